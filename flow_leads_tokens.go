package assignor

// scanMovesInto follows the leads that some nodes have by their slots.
func (n *network) scanMovesInto(batch []int32) {
	found := 0
	for _, v := range batch {
		slots := n.slotsOf(v)
		n.work += int64(len(slots))
		for len(slots) > 0 {
			some := slots[:min(len(slots), leadBatch-found)]
			if slots = slots[len(some):]; n.mirror == back {
				found = n.siftFilledSlots(v, some, found)
			} else {
				found = n.leadToHolders(v, some, found)
			}
			if found > leadBatch/2 {
				n.followMoves(found)
				found = 0
			}
		}
	}
	n.followMoves(found)
}

// followMoves takes so many leads or, in the mirror, filled slots. One node has too few of
// those for the waits for their options to overlap: see nested-racks-near-ties.
func (n *network) followMoves(found int) {
	if n.mirror == back {
		n.prefetchOptions(n.sifted[:found])
		found = n.leadToOptions(n.sifted[:found])
	}
	n.follow(found)
}

// leadToHolders adds to so many leads that were found before. The batch has room for all.
func (n *network) leadToHolders(v int32, slots []step, found int) int {
	lowBits := n.roundingBits()
	for _, slot := range slots {
		holder, l := n.holders[slot.to], &n.leads[inBatch(found)]
		l.node, l.via, l.cost, l.lowBits = holder.to, v, slot.cost()-holder.cost(), lowBits
		found += oneIf(n.heights[holder.to] == unvisited)
	}
	return found
}

// siftFilledSlots adds to so many that were found before. Inlined, its loop would run out of registers.
//
//go:noinline
func (n *network) siftFilledSlots(v int32, slots []step, found int) int {
	for _, slot := range slots {
		n.sifted[inBatch(found)] = slot
		found += oneIf(n.isFilled(v, slot))
	}
	return found
}

// leadToOptions follows the leads whenever they fill the batch, and returns how many are left.
func (n *network) leadToOptions(filledSlots []step) (found int) {
	lowBits := n.roundingBits()
	for _, slot := range filledSlots {
		via := n.holders[slot.to].to
		for _, option := range n.optionsOf(slot.to) {
			l := &n.leads[inBatch(found)]
			l.node, l.via, l.cost, l.lowBits = option.to, via, option.cost()-slot.cost(), lowBits
			if found += oneIf(n.heights[option.to] == unvisited); found == leadBatch {
				n.follow(found)
				found = 0
			}
		}
	}
	return found
}
