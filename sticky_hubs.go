package assignor

// Hubs keep the coarse network small, by letting many stocks share one set of
// arcs to the members. A pool has a hub for each rack of its candidates:
//
//	stock -> hub of a rack that holds it, or of no rack -> members of that rack
//	stock -> remote hub, at a cost in locality -> every other hub
//
// A hub that would not pay for itself is left out, and arcs lead past it: see
// teams-100-racks. Without racks a pool has one stock, which is its own hub.
type hubTree struct {
	*coarseNetwork
	blockTree
	rackOfHub []int32 // by node: its rack, for a hub
	firstHub  int32   // of the latest block

	// What survey found of the latest pool:
	racks      []int32     // those of its candidates, plus one
	groups     []rackGroup // by rack plus one
	nextInRack []int32     // by member: another, or none
}

// A rackGroup is a pool's candidates in one rack.
type rackGroup struct {
	size, first int32
	stocks      int32 // how many are local to them
	isDirect    bool  // they have no hub
	hub         int32 // the rack's latest, of any block
}

// nodeCost is what a node costs a search, counted in arcs.
const nodeCost = 16

// cellsCost is for arcs that lead straight from some nodes to some members. It
// reckons that one member in four keeps two of them open, and so needs a cell in
// the fine network: see dense-racks-weights.
func cellsCost(from, members int) int { return min(from-1, 1) * members * nodeCost / 4 }

func (t *hubTree) start(c *coarseNetwork) {
	*t = hubTree{
		coarseNetwork: c, blockTree: t.blockTree, groups: zeroed(t.groups, int(c.rackCount)+1),
		racks: c.scratch.take(int(c.rackCount) + 1)[:0], nextInRack: c.scratch.take(len(c.members)),
	}
	t.findBlocks(c.stickyTask)
}

// makeRoom returns an upper bound on the arcs that addStocks will add.
func (t *hubTree) makeRoom() (arcs int) {
	nodes := int(t.nodeCount) + len(t.stocks) + int(t.candidates.count())
	for i := range t.blocks {
		b := &t.blocks[i]
		if nodes += int(b.mostHubs); int32(i) >= t.candidates.count() {
			arcs += len(b.members) + int(b.mostHubs)
		}
	}
	t.rackOfHub = t.scratch.take(nodes)
	for stocks := range t.stocksByPool {
		more, _ := t.survey(stocks)
		arcs += more
	}
	return arcs
}

// survey decides which hubs the stocks of a pool get, and bounds their arcs.
func (t *hubTree) survey(stocks []stock) (arcs int, hasHubs bool) {
	for _, rack := range t.racks {
		t.groups[rack] = rackGroup{hub: t.groups[rack].hub}
	}
	t.racks = t.racks[:0]
	pool := &t.blocks[stocks[0].pool]
	if t.rackSetOf == nil {
		return len(pool.members) + 1, true
	}
	if pool.parent != none {
		for i := range stocks {
			arcs += len(t.rackSets.at(stocks[i].rackSet)) + 2
		}
		return arcs + len(pool.members) + 2*int(t.hubsPerBlock), true
	}
	withoutHubs := len(stocks) * len(pool.members)
	if withoutHubs <= len(pool.members)+nodeCost {
		return withoutHubs, false
	}
	t.groupByRack(pool.members, stocks)
	arcs, nodes := len(stocks), 1
	for _, rack := range t.racks {
		g := &t.groups[rack]
		from, to := int(g.stocks)+1, int(g.size)
		if g.isDirect = from*to+cellsCost(from, to) <= from+to+nodeCost; g.isDirect {
			arcs += from * to
		} else {
			arcs, nodes = arcs+from+to, nodes+1
		}
	}
	if withoutHubs+cellsCost(len(stocks), len(pool.members)) <= arcs+nodes*nodeCost {
		return withoutHubs, false
	}
	return arcs, true
}

func (t *hubTree) groupByRack(members []int32, stocks []stock) {
	for _, m := range members {
		g := &t.groups[t.rackOf[m]+1]
		if g.size == 0 {
			t.racks, g.first = append(t.racks, t.rackOf[m]+1), none
		}
		g.size, g.first, t.nextInRack[m] = g.size+1, m, g.first
	}
	for i := range stocks {
		for _, rack := range t.rackSets.at(stocks[i].rackSet) {
			if rack < t.rackCount && t.groups[rack+1].size > 0 {
				t.groups[rack+1].stocks++
			}
		}
	}
	t.groups[none+1].stocks = int32(len(stocks))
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
		if !t.groups[rack+1].isDirect {
			t.addPipe(t.hubFor(rack), m, unbounded, 0)
		}
	}
	b.firstHub, b.endHub = t.firstHub, t.nodeCount
}

func (t *hubTree) hubFor(rack int32) int32 {
	hub := &t.groups[rack+1].hub
	if *hub < t.firstHub {
		*hub = t.addNode()
		t.rackOfHub[*hub] = rack
	}
	return *hub
}

// addStocks gives the stocks of a pool their nodes and their routes.
func (t *hubTree) addStocks(stocks []stock) {
	pool := &t.blocks[stocks[0].pool]
	_, hasHubs := t.survey(stocks)
	var remote int32
	if hasHubs {
		if t.addHubs(pool); t.rackSetOf != nil {
			remote = t.addRemoteHub(pool)
		}
	}
	for i := range stocks {
		st := &stocks[i]
		switch {
		case t.rackSetOf == nil:
			st.node = pool.firstHub
		case hasHubs:
			st.node = t.addNode()
			for _, rack := range t.rackSets.at(st.rackSet) {
				if rack < t.rackCount {
					t.addRoutes(st.node, rack)
				}
			}
			t.addRoutes(st.node, none)
			t.addPipe(st.node, remote, unbounded, remoteCost)
		default:
			st.node = t.addNode()
			for _, m := range pool.members {
				t.addPipe(st.node, m, unbounded, t.localityCost(st, m))
			}
		}
		t.addKeepArcs(st)
	}
}

func (t *hubTree) addRemoteHub(pool *block) (remote int32) {
	remote = t.addNode()
	for hub := pool.firstHub; hub < pool.endHub; hub++ {
		if t.rackOfHub[hub] != none {
			t.addPipe(remote, hub, unbounded, 0)
		}
	}
	for _, rack := range t.racks {
		if rack-1 != none && t.groups[rack].isDirect {
			t.addRoutes(remote, rack-1)
		}
	}
	return remote
}

// addRoutes leads from a node to the latest pool's candidates in a rack.
func (t *hubTree) addRoutes(from, rack int32) {
	if g := &t.groups[rack+1]; g.isDirect {
		for m := g.first; m != none; m = t.nextInRack[m] {
			t.addPipe(from, m, unbounded, 0)
		}
	} else if g.hub >= t.firstHub {
		t.addPipe(from, g.hub, unbounded, 0)
	}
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
