package assignor

// WithSpreadBudget lets tests spend the budget at once, and benchmarks lift it.
func WithSpreadBudget(work int64) Option { return option(func(c *config) { c.spreadBudget = work }) }
