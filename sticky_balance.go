package assignor

// balance finds how many partitions each member may hold in a best plan, and
// closes the arcs that no such plan uses.
//
// It pours the partitions over the members as if all could take any, which gives
// a level. Maximum flows then show which members cannot be filled to that level,
// and which cannot be kept down to it. No best plan passes a partition between
// either kind and the rest, so each is solved apart, at a level of its own. The
// rest are done. Neither kind can be everyone, so the recursion ends.
func (c *coarseNetwork) balance() {
	c.listSteps(false)
	fill(c.heights, stranded)
	// Stocks come first, so that free partitions are placed before others move.
	everyone := c.scratch.take(len(c.nodes) - 1)[:0]
	everyone = append(append(everyone, c.everyNode[c.sink()+1:]...), c.everyNode[:c.sink()]...)
	c.partOf = c.scratch.take(len(c.nodes))
	c.balancePart(everyone, make([]arc, 0, len(c.members)))
	for m := range c.members {
		c.arcs[m].cost, c.arcs[m].held = 0, linear
	}
	for i := len(c.members); i < len(c.arcs) && c.parts > 1; i++ {
		if a := &c.arcs[i]; c.partOf[a.tail] != c.partOf[a.head] {
			a.hi = 0
		}
	}
}

func (c *coarseNetwork) balancePart(part []int32, shares []arc) {
	if len(part) == 0 {
		return
	}
	var partitions int64
	shares = shares[:0]
	for _, v := range part {
		partitions += c.nodes[v].excess
		if v < c.sink() {
			partitions += int64(c.arcs[v].flow)
			shares = append(shares, c.openShare(v))
		}
	}
	var level int64
	if partitions > 0 {
		level = c.waterLevel(shares, partitions, c.guessLevel(shares, partitions), c.leastStep)
	}

	var starved, flooded []int32
	if c.fillTo(part, level-1, true); c.deficit > 0 {
		starved, part = c.cutOff(part, true)
	}
	// No deficit may change place now, or a member could lose a unit below the level.
	if c.fillTo(part, level, false); c.excess > 0 {
		flooded, part = c.cutOff(part, false)
	}
	c.parts++
	for _, v := range part {
		if c.heights[v], c.partOf[v] = stranded, c.parts; v < c.sink() {
			share, open := &c.arcs[v], c.openShare(v)
			c.setFlow(v, share.flow+int32(c.nodes[v].excess))
			share.lo, share.hi = open.flowAt(level-1), open.flowAt(level)
		}
	}
	c.balancePart(starved, shares)
	c.balancePart(flooded, shares)
}

// guessLevel is the water level of some shares if their weights are equal, and
// near it otherwise.
func (c *coarseNetwork) guessLevel(shares []arc, partitions int64) int64 {
	var weight int64
	for i := range shares {
		weight += int64(c.members[shares[i].tail].weight) * int64(shares[i].width)
	}
	first := &shares[0]
	return first.unitCost(1 + first.width*int32((partitions-1)*int64(c.members[first.tail].weight)/weight))
}

// openShare returns a member's arc to the sink, without its bounds.
func (c *coarseNetwork) openShare(m int32) arc {
	share := c.arcs[m]
	share.lo, share.hi = 0, unbounded
	return share
}

// fillTo asks every member for each unit up to a level, and delivers what it can.
func (c *coarseNetwork) fillTo(part []int32, level int64, mayMirror bool) {
	for _, v := range part {
		if v < c.sink() {
			share, open := &c.arcs[v], c.openShare(v)
			c.setFlow(v, open.flowAt(level))
			share.lo, share.hi = share.flow, share.flow
		}
	}
	c.maximise(part, mayMirror)
}

// cutOff separates the nodes that can reach a deficit, or else those that an
// excess can reach. The flow is at its maximum, so none crosses between the two.
// It strands the nodes that it cuts off, which keeps searches of the rest out of them.
func (c *coarseNetwork) cutOff(part []int32, towardDeficit bool) (cut, rest []int32) {
	reached, direction := c.spare[:0], way(oneIf(towardDeficit))
	for _, v := range part {
		if excess := c.nodes[v].excess; excess != 0 && (excess < 0) == towardDeficit {
			c.heights[v], reached = stranded, append(reached, v)
		}
	}
	for i := 0; i < len(reached); i++ {
		for _, s := range c.stepsOf(reached[i], direction) {
			if c.heights[s.to] == unvisited && c.hasRoom(s.way^direction) {
				c.heights[s.to], reached = stranded, append(reached, s.to)
			}
		}
	}

	cut, rest = part[:0], reached[:0]
	for _, v := range part {
		if c.heights[v] == stranded {
			cut = append(cut, v)
		} else {
			rest = append(rest, v)
		}
	}
	copy(part[len(cut):], rest)
	return cut, part[len(cut):]
}
