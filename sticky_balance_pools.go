package assignor

// balanceWholePools ignores racks, which balance does not depend on, and so needs
// a far smaller network: see window-fresh-racks. It leaves the shares' bounds for the
// next network, and each pool with only the candidates that best plans may use.
func (c *coarseNetwork) balanceWholePools(lanesByPool []int32) {
	if c.stockWholePools(lanesByPool); len(c.stocks) == 0 {
		return
	}
	withRacks := c.stickyTask
	c.rackSetOf, c.rackCount, c.claimants = nil, 0, nil
	c.build()
	c.balance()
	if c.stickyTask = withRacks; c.parts == 1 {
		return
	}
	partOfPool := c.scratch.take(int(c.candidates.count()))
	for _, st := range c.stocks {
		partOfPool[st.pool] = c.partOf[st.node]
	}
	used := newLists(c.scratch, len(partOfPool), len(c.candidates.items))
	for pool, part := range partOfPool {
		for _, m := range c.candidates.at(int32(pool)) {
			if c.partOf[m] == part {
				used.items = append(used.items, m)
			}
		}
		used.close()
	}
	c.candidates = used
}

func (s *solver) stockWholePools(lanesByPool []int32) {
	s.stocks = make([]stock, 0, s.candidates.count())
	for _, t := range lanesByPool {
		open := countOpen(s.plan.ownersOf(t))
		if last := len(s.stocks) - 1; last >= 0 && s.stocks[last].pool == s.poolOf[t] {
			s.stocks[last].size += open
		} else if open > 0 {
			s.stocks = append(s.stocks, stock{pool: s.poolOf[t], size: open, firstPile: none})
		}
	}
}
