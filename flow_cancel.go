package assignor

// A canceller makes a nearly cheapest flow the cheapest without taking it apart. It
// is Bellman and Ford's search: sweeps over the arcs lower each price to what a
// neighbour offers, and note which neighbour. Where those form a cycle, a unit sent
// round it saves cost. A sweep that changes nothing proves the invariant.
//
// A sweep finds only a few cycles, so this suits a flow whose prices are further
// off than it is itself: see weights-even-topics.
type canceller struct {
	*network
	labels  []label // by node
	numbers []int32 // a mark for each node, and each arc's flow at the start
	changes int64   // in this sweep
}

// A label is a node's price, and the step that set it.
type label struct {
	price int64
	from  int32 // or none
	way   way
}

// cancelCycles solves the network for what its flow adds up to now. If so much
// work is not enough, it changes nothing and reports false.
func (c *canceller) cancelCycles(mostWork int64) bool {
	nodes := len(c.nodes)
	c.labels, c.numbers = resized(c.labels, nodes), resized(c.numbers, nodes+len(c.arcs))
	flows := c.numbers[nodes:]
	for v := range c.labels {
		c.labels[v] = label{price: c.nodes[v].price, from: none}
	}
	for i := range flows {
		flows[i] = c.arcs[i].flow
	}
	for end := c.work + mostWork; c.work < end; {
		if c.sweep(); c.changes == 0 {
			for v := range c.labels {
				c.nodes[v].price = c.labels[v].price
			}
			c.tolerance = 0
			return true
		}
		c.cancelLongCycles(c.numbers[:nodes])
	}
	for i, flow := range flows {
		c.setFlow(int32(i), flow)
	}
	return false
}

func (c *canceller) sweep() {
	arcs, labels := c.arcs, c.labels
	c.changes = 0
	for i := len(arcs) - 1; i >= 0; i-- {
		a := &arcs[i]
		tail, head := labels[a.tail].price, labels[a.head].price
		next, last := a.marginalCosts()
		if oneIf(head-tail > next)&oneIf(a.flow < a.hi) != 0 {
			c.lower(a.head, label{tail + next, a.tail, way(2*i) + along})
		} else if oneIf(head-tail < last)&oneIf(a.flow > a.lo) != 0 {
			c.lower(a.tail, label{head - last, a.head, way(2*i) + back})
		}
	}
	// Arcs in order are quicker to look at than a search's steps, and labels slower to change.
	c.work += int64(len(arcs))/4 + 2*c.changes + 1
}

// lower gives a node a new label, unless that closes a short cycle. Cancelling it at
// once keeps the lower price from spreading, which would hide other cycles.
func (c *canceller) lower(v int32, to label) {
	const shortCycle = 32
	c.changes++
	if c.arcs[to.way.arc()].isConvex() { // any cycle that saves something has one
		for w, left := to.from, shortCycle; w != none && left > 0; w, left = c.labels[w].from, left-1 {
			if w == v {
				c.labels[v].from, c.labels[v].way = to.from, to.way
				c.cancel(v)
				return
			}
		}
	}
	c.labels[v] = to
}

func (c *canceller) cancelLongCycles(marks []int32) {
	clear(marks)
	for start := range int32(len(c.labels)) {
		v := start
		for ; v != none && marks[v] == 0; v = c.labels[v].from {
			marks[v] = start + 1
		}
		if v != none && marks[v] == start+1 {
			c.cancel(v)
		}
	}
}

// cancel sends a unit round the cycle that a node lies on, and forgets its steps.
func (c *canceller) cancel(v int32) {
	for l := &c.labels[v]; l.from != none; l = &c.labels[v] {
		c.setFlow(l.way.arc(), c.arcs[l.way.arc()].flow+1-2*int32(l.way&back))
		v, l.from = l.from, none
	}
}
