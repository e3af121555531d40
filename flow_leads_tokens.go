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
				found = n.leadToOptions(v, n.siftFilledSlots(v, some), found)
			} else {
				found = n.leadToHolders(v, some, found)
			}
			if found > leadBatch/2 {
				n.follow(found)
				found = 0
			}
		}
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

// siftFilledSlots would run out of registers if it were inlined.
//
//go:noinline
func (n *network) siftFilledSlots(v int32, slots []step) []step {
	filled := 0
	for _, slot := range slots {
		n.sifted[inBatch(filled)] = slot
		filled += oneIf(n.isFilled(v, slot))
	}
	return n.sifted[:filled]
}

// leadToOptions is as leadToHolders, but follows the leads whenever they fill the batch.
func (n *network) leadToOptions(v int32, filledSlots []step, found int) int {
	lowBits := n.roundingBits()
	for _, slot := range filledSlots {
		for _, option := range n.optionsOf(slot.to) {
			l := &n.leads[inBatch(found)]
			l.node, l.via, l.cost, l.lowBits = option.to, v, option.cost()-slot.cost(), lowBits
			if found += oneIf(n.heights[option.to] == unvisited); found == leadBatch {
				n.follow(found)
				found = 0
			}
		}
	}
	return found
}
