package assignor

// Lists of members that are neighbours in topic order often have most in common.
// Those move to a block that both lead to, and so on up a binary tree. A member
// that reads a long run of topics then has a few arcs, not one for each topic:
// see window-double.
type blockTree struct {
	blocks  []block // the leaves come first
	members []int32 // of all blocks
	leaves  int32

	leastMembers int     // of a block above others
	markOf       []int32 // by member
	mark         int32
}

type block struct {
	firstMember, endMember int32 // those that its parent does not have
	parent                 int32 // or none
	hub                    int32 // its node; until then 0, or none once it is booked
}

func (t *blockTree) membersOf(b *block) []int32 { return t.members[b.firstMember:b.endMember] }

func (t *blockTree) hasUpperBlocks() bool { return len(t.blocks) > int(t.leaves) }

// plant makes a leaf of each list, and will write over their items.
func (t *blockTree) plant(leaves lists, leastShared int, markOf []int32) {
	t.leaves, t.members, t.leastMembers, t.markOf, t.mark = leaves.count(), leaves.items, leastShared, markOf, 0
	t.blocks = resized(t.blocks, int(t.leaves)+min(int(t.leaves), len(t.members)/leastShared))[:t.leaves]
	for i := range t.blocks {
		t.blocks[i] = block{firstMember: leaves.start[i], endMember: leaves.start[i+1], parent: none}
	}
}

// shareMembers returns the block of the members that some leaves all have, or
// none if they are too few to pay for its hub.
func (t *blockTree) shareMembers(leaves []int32) int32 {
	switch len(leaves) {
	case 0:
		return none
	case 1:
		return leaves[0]
	}
	a, b := t.shareMembers(leaves[:len(leaves)/2]), t.shareMembers(leaves[len(leaves)/2:])
	if a == none || b == none {
		return none
	}
	left, right := &t.blocks[a], &t.blocks[b]
	const leastPart = 4
	fewest := min(len(t.membersOf(left)), len(t.membersOf(right)))
	if fewest < t.leastMembers {
		return none
	}
	common := t.markCommon(t.membersOf(left), t.membersOf(right))
	if common < t.leastMembers || leastPart*common < fewest {
		return none
	}
	parent := int32(len(t.blocks))
	t.blocks = append(t.blocks, t.cutCommon(left, right, common))
	left.parent, right.parent = parent, parent
	return parent
}

// markCommon gives the latest mark to the members of both lists, and counts them.
func (t *blockTree) markCommon(a, b []int32) (common int) {
	t.mark += 2
	markOf, inA := t.markOf, t.mark-1
	for _, m := range a {
		markOf[m] = inA
	}
	for _, m := range b {
		isInBoth := oneIf(markOf[m] == inA)
		markOf[m], common = inA+int32(isInBoth), common+isInBoth
	}
	return common
}

// cutCommon takes the marked members out of both blocks. It returns a block of them,
// in the room that this leaves behind the right one.
func (t *blockTree) cutCommon(left, right *block, common int) block {
	whole, markOf, mark := t.membersOf(right), t.markOf, t.mark
	kept := 0
	for _, m := range whole {
		whole[kept] = m
		kept += oneIf(markOf[m] != mark)
	}
	shared, members, found := whole[kept:], t.membersOf(left), 0
	for i, m := range members {
		members[i-found] = m
		if found < common {
			shared[found] = m
		}
		found += oneIf(markOf[m] == mark)
	}
	left.endMember, right.endMember = left.endMember-int32(common), right.endMember-int32(common)
	return block{firstMember: right.endMember, endMember: right.endMember + int32(common), parent: none}
}
