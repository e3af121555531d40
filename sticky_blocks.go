package assignor

// Lists of members that are neighbours in topic order often have most in common.
// Those move to a block that both lead to, and so on up a binary tree. A member
// that reads a long run of topics then has a few arcs, not one for each topic:
// see window-double.
type blockTree struct {
	blocks  []block // the leaves come first
	members []int32 // of all blocks
	leaves  int32
}

type block struct {
	firstMember, endMember int32 // those that its parent does not have
	parent                 int32 // or none
	hub                    int32 // its node, once it is in the network
}

func (t *blockTree) membersOf(b *block) []int32 { return t.members[b.firstMember:b.endMember] }

func (t *blockTree) hasUpperBlocks() bool { return len(t.blocks) > int(t.leaves) }

// plant makes a leaf of each list, and will write over their items.
func (t *blockTree) plant(leaves lists, leastShared int) {
	t.leaves, t.members = leaves.count(), leaves.items
	t.blocks = resized(t.blocks, int(t.leaves)+min(int(t.leaves), len(t.members)/leastShared))[:t.leaves]
	for i := range t.blocks {
		t.blocks[i] = block{firstMember: leaves.start[i], endMember: leaves.start[i+1], parent: none}
	}
}

// shareMembers returns the block of the members that some leaves all have, or
// none if they are too few to pay for its hub.
func (t *blockTree) shareMembers(leaves, common []int32, leastShared int) int32 {
	switch len(leaves) {
	case 0:
		return none
	case 1:
		return leaves[0]
	}
	a, b := t.shareMembers(leaves[:len(leaves)/2], common, leastShared), t.shareMembers(leaves[len(leaves)/2:], common, leastShared)
	if a == none || b == none {
		return none
	}
	const leastPart = 4
	left, right := t.membersOf(&t.blocks[a]), t.membersOf(&t.blocks[b])
	if min(len(left), len(right)) < leastShared {
		return none
	}
	common = keepCommon(append(common[:0], left...), right)
	if len(common) < leastShared || leastPart*len(common) < min(len(left), len(right)) {
		return none
	}
	parent := int32(len(t.blocks))
	t.blocks = append(t.blocks, block{firstMember: t.blocks[a].endMember - int32(len(common)), endMember: t.blocks[a].endMember, parent: none})
	for _, child := range [...]*block{&t.blocks[a], &t.blocks[b]} {
		child.endMember, child.parent = child.firstMember+int32(len(dropCommon(t.membersOf(child), common))), parent
	}
	copy(t.membersOf(&t.blocks[parent]), common)
	return parent
}

// dropCommon takes common out of a, which has all of it. Both ascend.
func dropCommon(a, common []int32) []int32 {
	rest := a[:0]
	for _, item := range a {
		if len(common) > 0 && common[0] == item {
			common = common[1:]
		} else {
			rest = append(rest, item)
		}
	}
	return rest
}
