package assignor

// The last few units are mostly stuck in small pockets of the network, yet a phase
// that moves them visits all of it: see window-even-topics. An errand is a search
// from one deficit that ends at the first source, and so stays in its pocket.
//
// One node, the depot, is next to so many others that a search which passed it
// would be everywhere. So it counts as a source too. What it lends comes back in
// the mirror, where the errands start from the sources.
type errands struct {
	depot int32
	// leastAllowance is the work for each unit below which another phase is the better bet.
	leastAllowance int64
}

const usualLeastAllowance = 2000

// runErrands tries to move all that a phase has left, for about the work of two more.
func (n *network) runErrands(phaseWork int64) {
	// Each way, a unit may take its part of the phase's work, and a little is advanced.
	allowance, advance := phaseWork/n.excess, phaseWork/16
	if allowance < n.leastAllowance || phaseWork < int64(len(n.scope)) {
		return
	}
	n.nodes[n.depot].excess += unbounded
	credit := n.serveDeficits(advance, allowance)
	if n.nodes[n.depot].excess -= unbounded; credit > 0 {
		n.turnMirror()
		n.serveDeficits(max(credit, advance), allowance)
		n.turnMirror()
	}
	n.keepUnbalanced(n.scope)
}

// serveDeficits may do as much work as it has credit, and earns some for each unit
// that it moves. It returns what is left, or 0 if it gives up.
func (n *network) serveDeficits(credit, allowance int64) int64 {
	for _, v := range n.scope {
		for n.nodes[v].excess < 0 {
			start := n.work
			moved := n.serve(v, start+credit)
			if credit += moved*allowance - (n.work - start); moved == 0 || credit <= 0 {
				return 0
			}
		}
	}
	return credit
}

// serve runs one errand, and returns how many units it moved.
func (n *network) serve(v int32, end int64) (moved int64) {
	n.touched, n.active = n.touched[:0], n.active[:0]
	n.reach(v, 0)
	if n.searchBack(1, end); len(n.active) > 0 {
		source, lack := &n.nodes[n.active[0]], -n.nodes[v].excess
		unneeded := max(source.excess-lack, 0)
		n.active, n.deficit, n.phaseEnd = n.active[:1], lack, 0
		source.excess -= unneeded
		n.pushDownhill()
		source.excess += unneeded
		moved = lack - n.deficit
	}
	for _, v := range n.touched {
		n.heights[v] = unvisited
	}
	return moved
}
