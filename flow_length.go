package assignor

import "math/bits"

// A ruler turns a step's reduced cost into its length. With no tolerance, both
// kinds leave it as it is.
type ruler struct {
	freeUpTo int64
	lowBits  int64 // a convex step's length is rounded up until these are 0
}

// pushRuler counts every step within the tolerance as free.
func (n *network) pushRuler() ruler { return ruler{freeUpTo: n.tolerance} }

// searchRuler counts no step as free that is not, or prices would lag behind the
// flow and the next round would have to undo much of it. In a long round it spends
// the tolerance on rounding up, which gets them there sooner: see teams-100-racks-weights.
func (n *network) searchRuler() ruler {
	if !n.roundsUp {
		return ruler{}
	}
	return ruler{lowBits: 1<<bits.Len64(uint64(n.tolerance)/2) - 1}
}

// convexLength also serves a token's move.
func (r ruler) convexLength(reducedCost int64) int64 {
	if reducedCost > r.freeUpTo {
		return (reducedCost + r.lowBits) &^ r.lowBits
	}
	return 0
}

// length is that of a way with room that gains so much in price.
func (n *network) length(r ruler, w way, gain int64) int64 {
	if n.ignoresCosts {
		return 0
	}
	a, sign := &n.arcs[w.arc()], 1-2*int64(w&back)
	if !a.isConvex() {
		// Tolerance lets flow onto a linear arc, but leaves none too cheap: it could not be filled.
		if length := sign*int64(a.cost) - gain; length > r.freeUpTo&(int64(w&back)-1) {
			return length
		}
		return 0
	}
	return r.convexLength(sign*a.unitCost(a.flow+1-int32(w&back)) - gain)
}

// moveLength is as length, for a token's move between a slot and a far end.
func (r ruler) moveLength(slot, far step, direction way, gain int64) int64 {
	return r.convexLength((far.cost()-slot.cost())*(1-2*int64(direction)) - gain)
}
