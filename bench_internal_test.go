package assignor

// WithSpreadBudget lets tests spend the budget at once, and benchmarks lift it.
func WithSpreadBudget(work int64) Option { return option(func(c *config) { c.spreadBudget = work }) }

// SplitFrom lets tests use two goroutines on any group, and benchmarks on none.
func (b *Balancer) SplitFrom(bytes int64) *Balancer {
	b.splitFrom = bytes
	return b
}
