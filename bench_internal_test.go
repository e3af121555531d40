package assignor

// WithoutSpreadBudget lets the benchmarks measure what the budget costs and saves.
func WithoutSpreadBudget() Option { return option(func(c *config) { c.exactSpread = true }) }
