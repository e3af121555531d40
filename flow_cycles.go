package assignor

// fixAcyclicArcs fixes the flow of every arc that lies on no cycle of steps with
// room, and so cannot change. That only saves later work: see nested-fresh.
func (n *network) fixAcyclicArcs() {
	// Any earlier listing of this network will do, if it has every node.
	if n.heights == nil || n.hasTokens() {
		n.isListed = false
		n.listSteps(false)
	}
	clear(n.heights)
	c := componentSearch{network: n, stack: n.spare[:0]}
	for v := range n.heights {
		if n.heights[v] == 0 {
			c.visit(int32(v))
		}
	}
	arcs, componentOf := n.arcs, n.heights
	for i := range arcs {
		a := &arcs[i]
		a.fixIf(componentOf[a.tail] != componentOf[a.head])
	}
}

// A componentSearch is Tarjan's. It leaves the nodes of each strongly connected
// component with one negative height, from heights of 0.
type componentSearch struct {
	*network
	stack   []int32
	visited int32
}

func (c *componentSearch) visit(v int32) (lowest int32) {
	c.visited++
	heights, rank, depth := c.heights, c.visited, len(c.stack)
	heights[v], c.stack, lowest = rank, append(c.stack, v), rank
	for _, s := range c.stepsOf(v, along) {
		if other := heights[s.to]; uint32(other) < uint32(lowest) && c.hasRoom(s.way) {
			if other == 0 {
				other = c.visit(s.to)
			}
			lowest = min(lowest, other)
		}
	}
	if lowest == rank {
		for _, w := range c.stack[depth:] {
			heights[w] = -rank
		}
		c.stack = c.stack[:depth]
	}
	return lowest
}
