package assignor

// Hubs keep the coarse network small, by letting many stocks share one set of
// arcs to the members. A pool has a hub for each rack of its candidates:
//
//	stock -> hub of a rack that holds it, or of no rack -> members of that rack
//	stock -> remote hub, at a cost in locality -> every other hub
//
// Where hubs would not save arcs, stocks lead straight to members: see
// sparse-leave-racks. Without racks a pool has one stock, which is its own hub.
//
// Pools that are neighbours in topic order often have most candidates in common.
// Those move to a block that both lead to, and so on up a binary tree. A member
// that reads a long run of topics then has a few arcs, not one for each topic:
// see window-double.
type hubTree struct {
	*coarseNetwork
	blocks    []block // the pools come first
	hubOfRack []int32 // by rack plus one: its latest hub
	rackOfHub []int32 // by node: its rack, for a hub
	firstHub  int32   // of the latest block
}

type block struct {
	members          []int32 // those that its parent does not have
	parent           int32   // or none
	mostHubs         int32
	stocks           int32 // of a pool
	firstHub, endHub int32 // 0 until it is in the network
}

func newHubTree(c *coarseNetwork) *hubTree {
	pools := c.candidates.count()
	t := &hubTree{coarseNetwork: c, blocks: make([]block, 0, 2*pools), hubOfRack: c.scratch.take(int(c.rackCount) + 1)}
	candidates := lists{start: c.candidates.start, items: append(c.scratch.take(len(c.candidates.items))[:0], c.candidates.items...)}
	for pool := range pools {
		t.addBlock(candidates.at(pool))
	}
	t.shareMembers(0, pools, c.scratch.take(len(c.members)))
	for i := range c.stocks {
		t.blocks[c.stocks[i].pool].stocks++
	}
	nodes := int(c.nodeCount) + len(c.stocks) + int(pools)
	for i := range t.blocks {
		nodes += int(t.blocks[i].mostHubs)
	}
	t.rackOfHub = c.scratch.take(nodes)
	return t
}

func (t *hubTree) addBlock(members []int32) int32 {
	t.blocks = append(t.blocks, block{members: members, parent: none, mostHubs: min(int32(len(members)), t.rackCount+1)})
	return int32(len(t.blocks) - 1)
}

// shareMembers returns the block of the members that some pools all have, or
// none if they are too few to pay for its hubs.
func (t *hubTree) shareMembers(first, end int32, common []int32) int32 {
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
	if len(common) < worthSharing*int(t.rackCount+1) || worthSharing*len(common) < min(len(left.members), len(right.members)) {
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

// needsHubs weighs a pool's arcs without hubs against its arcs and nodes with them.
func (b *block) needsHubs() bool {
	members, stocks := int64(len(b.members)), int64(b.stocks)
	return b.parent != none || stocks*members > members+3*int64(b.mostHubs)+2*stocks
}

// mostArcs counts those of the stocks too, but for their keep arcs.
func (t *hubTree) mostArcs() (arcs int) {
	for i := range t.blocks {
		b := &t.blocks[i]
		if int32(i) < t.candidates.count() && !b.needsHubs() {
			arcs += int(b.stocks) * len(b.members)
			continue
		}
		if arcs += len(b.members) + int(b.mostHubs); t.rackSetOf != nil && b.parent != none {
			arcs += int(b.mostHubs)
		}
	}
	for i := range t.stocks {
		if st := &t.stocks[i]; t.rackSetOf != nil && t.blocks[st.pool].needsHubs() {
			arcs += len(t.rackSets.at(st.rackSet)) + 2
		}
	}
	return arcs
}

// addHubs puts a block in the network, after those above it.
func (t *hubTree) addHubs(b *block) {
	var parent block
	if b.parent != none {
		if t.blocks[b.parent].endHub == 0 {
			t.addHubs(&t.blocks[b.parent])
		}
		parent = t.blocks[b.parent]
	}
	t.firstHub = t.nodeCount
	for hub := parent.firstHub; hub < parent.endHub; hub++ {
		t.addPipe(t.hubFor(t.rackOfHub[hub]), hub, unbounded, 0)
	}
	for _, m := range b.members {
		rack := int32(none)
		if t.rackSetOf != nil {
			rack = t.rackOf[m]
		}
		t.addPipe(t.hubFor(rack), m, unbounded, 0)
	}
	b.firstHub, b.endHub = t.firstHub, t.nodeCount
}

func (t *hubTree) hubFor(rack int32) int32 {
	hub := &t.hubOfRack[rack+1]
	if *hub < t.firstHub {
		*hub = t.addNode()
		t.rackOfHub[*hub] = rack
	}
	return *hub
}

// addStock gives a stock its node and its routes. A pool's stocks come in a row.
func (t *hubTree) addStock(st *stock) {
	pool := &t.blocks[st.pool]
	if !pool.needsHubs() {
		st.node = t.addNode()
		for _, m := range pool.members {
			t.addPipe(st.node, m, unbounded, t.localityCost(st, m))
		}
		return
	}
	isNewPool := pool.endHub == 0
	if isNewPool {
		t.addHubs(pool)
	}
	if t.rackSetOf == nil {
		st.node = pool.firstHub
		return
	}
	remote := pool.endHub
	if isNewPool {
		t.addNode()
		for hub := pool.firstHub; hub < pool.endHub; hub++ {
			if t.rackOfHub[hub] != none {
				t.addPipe(remote, hub, unbounded, 0)
			}
		}
	}
	st.node = t.addNode()
	for _, rack := range t.rackSets.at(st.rackSet) {
		if rack < t.rackCount && t.hubOfRack[rack+1] >= pool.firstHub {
			t.addPipe(st.node, t.hubOfRack[rack+1], unbounded, 0)
		}
	}
	if rackless := t.hubOfRack[none+1]; rackless >= pool.firstHub {
		t.addPipe(st.node, rackless, unbounded, 0)
	}
	t.addPipe(st.node, remote, unbounded, remoteCost)
}

// bypassSharedHubs rewrites routes so that a pool's hubs lead straight to members.
func (t *hubTree) bypassSharedHubs(routes lists) lists {
	shared := t.blocks[t.candidates.count():]
	if len(shared) == 0 {
		return routes
	}
	isShared := t.rackOfHub
	clear(isShared)
	for i := range shared {
		fill(isShared[shared[i].firstHub:shared[i].endHub], 1)
	}
	direct := newLists(t.scratch, int(routes.count()), len(routes.items)+len(t.candidates.items))
	for v := range routes.count() {
		if isShared[v] == 0 {
			heads := routes.at(v)
			// The arc to the parent is a hub's first.
			for ; len(heads) > 0 && isShared[heads[0]] == 1; heads = routes.at(heads[0]) {
				direct.items = append(direct.items, heads[1:]...)
			}
			direct.items = append(direct.items, heads...)
		}
		direct.close()
	}
	return direct
}
