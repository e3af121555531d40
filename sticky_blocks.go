package assignor

// Pools that are neighbours in topic order often have most candidates in common.
// Those move to a block that both lead to, and so on up a binary tree. A member
// that reads a long run of topics then has a few arcs, not one for each topic:
// see window-double.
type blockTree struct {
	blocks       []block // the pools come first
	members      []int32 // of all blocks
	hubsPerBlock int32   // at most
}

type block struct {
	members          []int32 // those that its parent does not have
	parent           int32   // or none
	mostHubs         int32
	firstHub, endHub int32 // 0 until it is in the network
}

// findBlocks reuses the memory of an earlier tree.
func (t *blockTree) findBlocks(task *stickyTask) {
	pools := task.candidates.count()
	t.blocks, t.hubsPerBlock = resized(t.blocks, 2*int(pools))[:0], task.rackCount+1
	t.members = append(t.members[:0], task.candidates.items...)
	candidates := lists{start: task.candidates.start, items: t.members}
	for pool := range pools {
		t.addBlock(candidates.at(pool))
	}
	t.shareMembers(0, pools, task.scratch.take(len(task.members)))
}

func (t *blockTree) addBlock(members []int32) int32 {
	t.blocks = append(t.blocks, block{members: members, parent: none, mostHubs: min(int32(len(members)), t.hubsPerBlock)})
	return int32(len(t.blocks) - 1)
}

// shareMembers returns the block of the members that some pools all have, or
// none if they are too few to pay for its hubs.
func (t *blockTree) shareMembers(first, end int32, common []int32) int32 {
	if end-first == 1 {
		return first
	}
	a, b := t.shareMembers(first, (first+end)/2, common), t.shareMembers((first+end)/2, end, common)
	if a == none || b == none {
		return none
	}
	const worthSharing = 4
	left, right := &t.blocks[a], &t.blocks[b]
	common = keepCommon(append(common[:0], left.members...), right.members)
	if len(common) < worthSharing+nodeCost*int(t.hubsPerBlock-1) || worthSharing*len(common) < min(len(left.members), len(right.members)) {
		return none
	}
	left.members, right.members = dropCommon(left.members, common), dropCommon(right.members, common)
	freed := left.members[len(left.members):]
	left.parent = t.addBlock(append(freed, common...))
	right.parent = left.parent
	return left.parent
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
