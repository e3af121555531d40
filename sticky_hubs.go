package assignor

// Hubs keep the coarse network small, by letting many stocks share one set of
// arcs to the members. Each crew has a hub, and each pool a remote hub:
//
//	stock -> hub of a rack that holds it, or of no rack -> members of that crew
//	stock -> remote hub, at a cost in locality -> hubs of the pool's crews
//
// A hub that would not pay for itself is left out, and arcs lead past it: see
// teams-100-racks. Without racks a pool has one stock, which is its own hub.
type hubTree struct {
	*coarseNetwork
	blockTree // its leaves are the crews or, without racks, the pools
	crews     crews
	crewIn    []crewOfPool // by rack plus one
	surveyed  int32        // how many surveys there have been
}

// A crewOfPool is what survey found in one rack.
type crewOfPool struct {
	surveyed int32 // the rest is of an earlier pool unless this is the tree's
	crew     int32
	stocks   int32 // how many are local to it
	isDirect bool  // the pool does not use its hub
}

// nodeCost is what a node costs a search, counted in arcs.
const nodeCost = 16

// cellsCost is for arcs that lead straight from some nodes to some members. It
// reckons that one member in four keeps two of them open, and so needs a cell in
// the fine network: see dense-racks-weights.
func cellsCost(from, members int64) int64 { return min(from-1, 1) * members * nodeCost / 4 }

// start reuses the memory of an earlier tree.
func (t *hubTree) start(c *coarseNetwork) {
	*t = hubTree{coarseNetwork: c, blockTree: t.blockTree}
	marks := c.scratch.take(len(c.members))
	if c.rackSetOf == nil {
		t.plant(lists{c.candidates.start, c.scratch.clone(c.candidates.items)}, c.leastShared, marks)
		pools := c.scratch.take(int(t.leaves))
		numberFromZero(pools)
		t.shareMembers(pools)
		return
	}
	t.crews, t.crewIn = c.findCrews(), make([]crewOfPool, c.rackCount+1)
	t.plant(t.crews.members, c.leastShared, marks)
	for rack := range t.crews.byRack.count() {
		t.shareMembers(t.crews.byRack.at(rack))
	}
}

// mostArcs bounds those that addStocks will add.
func (t *hubTree) mostArcs() (arcs int) {
	for stocks := range t.stocksByPool {
		if t.rackSetOf == nil {
			arcs += t.bookHub(stocks[0].pool)
			continue
		}
		more, hasHubs := t.survey(stocks)
		for _, crew := range t.crews.ofPool.at(stocks[0].pool) {
			if hasHubs && !t.crewIn[t.crews.rackOf[crew]].isDirect {
				arcs += t.bookHub(crew)
			}
		}
		arcs += int(more)
	}
	return arcs
}

// bookHub counts the arcs of a block and of those above it, the first time only.
func (t *hubTree) bookHub(i int32) (arcs int) {
	for ; i != none && t.blocks[i].hub == 0; i = t.blocks[i].parent {
		t.blocks[i].hub, arcs = none, arcs+len(t.membersOf(&t.blocks[i]))+oneIf(t.blocks[i].parent != none)
	}
	return arcs
}

// survey decides which hubs the stocks of a pool use, and bounds the arcs that lead
// from them and from its remote hub.
func (t *hubTree) survey(stocks []stock) (arcs int64, hasHubs bool) {
	members, crews := int64(len(t.candidates.at(stocks[0].pool))), t.crews.ofPool.at(stocks[0].pool)
	withoutHubs := int64(len(stocks)) * members
	if len(crews) == 0 {
		return withoutHubs, false
	}
	t.surveyed++
	for _, crew := range crews {
		t.crewIn[t.crews.rackOf[crew]] = crewOfPool{surveyed: t.surveyed, crew: crew}
	}
	for i := range stocks {
		for _, rack := range t.rackSets.at(stocks[i].rackSet) {
			if rack < t.rackCount {
				t.crewIn[rack+1].stocks++
			}
		}
	}
	t.crewIn[none+1].stocks = int32(len(stocks))
	arcs, hubsCost := int64(len(stocks)), int64(nodeCost)
	for _, crew := range crews {
		in, b := &t.crewIn[t.crews.rackOf[crew]], &t.blocks[crew]
		from, to, pools := int64(in.stocks)+1, int64(len(t.membersOf(b))), int64(t.crews.pools[crew])
		// Each pool that has the crew bears its part of the hub.
		if in.isDirect = b.parent == none && from*to <= from+(to+nodeCost-cellsCost(from, to))/pools; in.isDirect {
			arcs += from * to
		} else {
			arcs, hubsCost = arcs+from, hubsCost+(to+nodeCost)/pools
		}
	}
	if withoutHubs+cellsCost(int64(len(stocks)), members) <= arcs+hubsCost {
		return withoutHubs, false
	}
	return arcs, true
}

// hubOf puts a block in the network if it is not yet, after those above it.
func (t *hubTree) hubOf(i int32) int32 {
	b := &t.blocks[i]
	if b.hub > 0 {
		return b.hub
	}
	if b.parent == none {
		b.hub = t.addNode()
	} else {
		above := t.hubOf(b.parent)
		b.hub = t.addNode()
		t.addPipe(b.hub, above, unbounded, 0)
	}
	for _, m := range t.membersOf(b) {
		t.addPipe(b.hub, m, unbounded, 0)
	}
	return b.hub
}

// addStocks gives the stocks of a pool their nodes and their routes.
func (t *hubTree) addStocks(stocks []stock) {
	pool := stocks[0].pool
	if t.rackSetOf == nil {
		stocks[0].node = t.hubOf(pool)
		t.addKeepArcs(&stocks[0])
		return
	}
	_, hasHubs := t.survey(stocks)
	var remote int32
	if hasHubs {
		remote = t.addRemoteHub(pool)
	}
	for i := range stocks {
		st := &stocks[i]
		if st.node = t.addNode(); hasHubs {
			t.addLocalRoutes(st)
			t.addPipe(st.node, remote, unbounded, st.remoteCost)
		} else {
			n, first := &t.network, len(t.arcs)
			for _, m := range t.candidates.at(pool) {
				n.addPipe(st.node, m, unbounded, 0)
			}
			t.chargeLocality(st, n.arcs[first:])
		}
		t.addKeepArcs(st)
	}
}

// addRemoteHub comes after the hubs of the pool's crews.
func (t *hubTree) addRemoteHub(pool int32) (remote int32) {
	crews := t.crews.ofPool.at(pool)
	for _, crew := range crews {
		if !t.crewIn[t.crews.rackOf[crew]].isDirect {
			t.hubOf(crew)
		}
	}
	remote = t.addNode()
	for _, crew := range crews {
		if rack := t.crews.rackOf[crew] - 1; rack != none {
			t.addRoutes(remote, rack)
		}
	}
	return remote
}

func (t *hubTree) addLocalRoutes(st *stock) {
	for _, rack := range t.rackSets.at(st.rackSet) {
		if rack < t.rackCount {
			t.addRoutes(st.node, rack)
		}
	}
	t.addRoutes(st.node, none)
}

// addRoutes leads from a node to the latest pool's crew in a rack, if it has one.
func (t *hubTree) addRoutes(from, rack int32) {
	in := &t.crewIn[rack+1]
	if in.surveyed != t.surveyed {
		return
	}
	if b := &t.blocks[in.crew]; !in.isDirect {
		t.addPipe(from, b.hub, unbounded, 0)
	} else {
		for _, m := range t.membersOf(b) {
			t.addPipe(from, m, unbounded, 0)
		}
	}
}
