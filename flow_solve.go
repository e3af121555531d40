package assignor

import "slices"

// maximise moves all of the excess that can move among some nodes, at any cost.
func (n *network) maximise(scope []int32, mayMirror bool) {
	n.ignoresCosts = true
	n.drain(scope, mayMirror, nil)
	n.ignoresCosts = false
}

// drainAll lists the steps only if there is something to search for.
func (n *network) drainAll(goOn func(moved int64) bool) {
	n.excess, n.deficit = 0, 0
	// A smaller tolerance may leave a token at too dear an option, with no excess to show for it.
	if n.isListed && n.hasTokens() || n.hasExcess() {
		n.listSteps(n.seeksTokens)
		n.layTokens()
		n.drain(n.everyNode, true, goOn)
		n.putTokensOnArcs()
	}
}

func (n *network) hasExcess() bool {
	return slices.ContainsFunc(n.nodes, func(v node) bool { return v.excess != 0 })
}

// tryToDrain gives up once some excess has no way on, or the pace so far promises no
// early end: see nested-whole-topics and window.topics. It says whether it finished.
func (n *network) tryToDrain() bool {
	const leastPhases, mostPhases = 3, 24
	var phases, moved int64
	n.drainAll(func(more int64) bool {
		phases, moved = phases+1, moved+more
		return !n.isStuck && (phases < leastPhases || phases*(moved+n.excess) <= mostPhases*moved)
	})
	return n.excess == 0
}

// minimiseLinear solves a network whose arcs are linear and whose prices are 0.
func (n *network) minimiseLinear() {
	for i := range n.arcs {
		a := &n.arcs[i]
		if flow := a.cheapestFlow(); flow != a.flow {
			n.setFlow(int32(i), flow)
		}
	}
	n.solveByIsland(func() { n.drainAll(nil) })
}

// cheapestFlow is that of a linear arc with no gain in price. Choosing takes no branch.
func (a *arc) cheapestFlow() int32 {
	flow, lo, hi := a.flow, a.lo, a.hi
	if a.cost < 0 {
		flow = hi
	}
	if a.cost > 0 {
		flow = lo
	}
	return flow
}
