package assignor

// scanMovesInto follows the leads that some nodes have by their slots.
func (b *leadBatches) scanMovesInto(n *network, batch []int32) {
	found := 0
	for _, v := range batch {
		slots := n.slotsOf(v)
		n.work += int64(len(slots))
		for len(slots) > 0 {
			some := slots[:min(len(slots), leadBatch-found)]
			if slots = slots[len(some):]; n.mirror == back {
				found = b.siftFilledSlots(n, v, some, found)
			} else {
				found = b.leadToHolders(n, v, some, found)
			}
			if found > leadBatch/2 {
				b.followMoves(n, found)
				found = 0
			}
		}
	}
	b.followMoves(n, found)
}

// followMoves takes so many leads or, in the mirror, filled slots. One node has too few of
// those for the waits for their options to overlap: see nested-racks-near-ties.
func (b *leadBatches) followMoves(n *network, found int) {
	if n.mirror == back {
		n.prefetchOptions(b.sifted[:found])
		found = b.leadToOptions(n, b.sifted[:found])
	}
	b.follow(n, found)
}

// leadToHolders adds to so many leads that were found before. The batch has room for all.
func (b *leadBatches) leadToHolders(n *network, v int32, slots []step, found int) int {
	lowBits := n.roundingBits()
	for _, slot := range slots {
		holder, l := n.holders[slot.to], &b.leads[inBatch(found)]
		l.node, l.via, l.cost, l.lowBits = holder.to, v, slot.cost()-holder.cost(), lowBits
		found += oneIf(n.heights[holder.to] == unvisited)
	}
	return found
}

// siftFilledSlots adds to so many that were found before. Inlined, its loop would run out of registers.
//
//go:noinline
func (b *leadBatches) siftFilledSlots(n *network, v int32, slots []step, found int) int {
	for _, slot := range slots {
		b.sifted[inBatch(found)] = slot
		found += oneIf(n.isFilled(v, slot))
	}
	return found
}

// leadToOptions follows the leads whenever they fill the batch, and returns how many are left.
func (b *leadBatches) leadToOptions(n *network, filledSlots []step) (found int) {
	lowBits := n.roundingBits()
	for _, slot := range filledSlots {
		via := n.holders[slot.to].to
		for _, option := range n.optionsOf(slot.to) {
			l := &b.leads[inBatch(found)]
			l.node, l.via, l.cost, l.lowBits = option.to, via, option.cost()-slot.cost(), lowBits
			if found += oneIf(n.heights[option.to] == unvisited); found == leadBatch {
				b.follow(n, found)
				found = 0
			}
		}
	}
	return found
}
