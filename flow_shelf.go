package assignor

// Rounds under a small tolerance move prices little, so an empty convex arc that is far
// too dear mostly stays empty. Under weights most arcs of a dense network are such, and
// every phase would read them: see nested-fresh-weights and window-weights.
//
// So they are shelved until the rounds end. A shelved arc counts as fixed, since it
// holds the complement of its upper bound.
type shelf struct {
	shelfMargin int64 // an arc is far if it is too dear by so many tolerances; 0 shelves none
	hasShelved  bool
}

const usualShelfMargin = 3

func (n *network) shelveFarArcs(tolerance int64) {
	if margin := n.shelfMargin * tolerance; margin > 0 && n.hasManyFarArcs(margin) {
		n.shelveBeyond(margin)
	}
}

// shelveBeyond needs a flow that adds up, which the other arcs can then carry again.
func (n *network) shelveBeyond(margin int64) {
	for i := range n.arcs {
		if a := &n.arcs[i]; n.isFar(a, margin) {
			a.hi = ^a.hi
		}
	}
	n.hasShelved, n.isListed = true, false
	n.listSteps(n.seeksTokens) // at once, since a token may be due to move with no excess to show for it
}

func (n *network) isFar(a *arc, margin int64) bool {
	return a.isConvex() && a.isOpen() && a.flow == a.lo && a.firstUnitCost()-n.gain(a) > margin
}

// hasManyFarArcs says from a sample whether they would repay listing the steps again.
func (n *network) hasManyFarArcs(margin int64) bool {
	const stride, leastPart = 61, 4
	far, open := 0, 0
	for i := 0; i < len(n.arcs); i += stride {
		a := &n.arcs[i]
		far, open = far+oneIf(n.isFar(a, margin)), open+oneIf(a.isOpen())
	}
	return leastPart*far > open
}

// unshelve widens the tolerance to cover any arc that has become too cheap meanwhile.
func (n *network) unshelve() {
	for i := range n.arcs {
		a := &n.arcs[i]
		a.hi = max(a.hi, ^a.hi)
	}
	n.hasShelved, n.isListed, n.tolerance = false, false, max(n.tolerance, n.worstError())
}
