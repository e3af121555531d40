package assignor

import "math/bits"

// A step's length is its reduced cost, if there is no tolerance. With one, pushes count
// every step within it as free. The search does not, or prices would lag behind the flow
// and the next round would have to undo much of it.

// roundingBits are 0 once the search has rounded up the length of a convex step or of a
// token's move. A long round spends the tolerance on that, which gets prices to the flow
// sooner: see teams-100-racks-weights.
func (n *network) roundingBits() int64 {
	if !n.roundsUp {
		return 0
	}
	return 1<<bits.Len64(uint64(n.tolerance)/2) - 1
}

// convexCost is that of sending one more unit by a way.
func (a *arc) convexCost(w way) int64 { return w.signed(a.unitCost(a.flow + 1 - int32(w&back))) }

// pushLength is that of a way with room that gains so much in price.
func (n *network) pushLength(w way, gain int64) int64 {
	if n.ignoresCosts {
		return 0
	}
	a := &n.arcs[w.arc()]
	if a.isConvex() {
		return lengthBeyond(n.tolerance, a.convexCost(w)-gain)
	}
	// Tolerance lets flow onto a linear arc, but leaves none too cheap: it could not be filled.
	return lengthBeyond(n.tolerance&(int64(w&back)-1), w.signed(int64(a.cost))-gain)
}

// moveLength is as pushLength, for a token's move between a slot and a far end.
func (n *network) moveLength(slot, far step, gain int64) int64 {
	return lengthBeyond(n.tolerance, n.mirror.signed(far.cost()-slot.cost())-gain)
}

func lengthBeyond(tolerance, reducedCost int64) int64 {
	if reducedCost > tolerance {
		return reducedCost
	}
	return 0
}
