package assignor

// The coarse network leads from stocks to members. A partition stays with its
// keeper by a keep arc, which costs one less than going there any other way.
//
// Without racks, each stock has an arc to each candidate. With them, a pool has a
// hub for each rack, so that its stocks share one set of arcs to the members:
//
//	stock -> hub of a rack that holds it, or of no rack -> members of that rack
//	stock -> remote hub, at a cost above all moves -> every other hub
type coarseNetwork struct {
	*solver
	network
	nodeCount  int32
	remoteCost int32
	keepArcOf  []int32 // by member: its latest keep arc
}

func (s *solver) newCoarseNetwork() *coarseNetwork {
	c := &coarseNetwork{solver: s, nodeCount: s.sink() + 1, remoteCost: int32(len(s.items)) + 1}
	c.arcs = make([]arc, 0, c.mostArcs())
	c.keepArcOf = s.scratch.take(len(s.members))
	for m := range s.members {
		c.addArc(arc{tail: int32(m), head: s.sink(), hi: unbounded, cost: s.unit[m]})
	}
	if !s.plan.isBlank {
		for _, t := range s.lanes {
			for _, m := range s.plan.ownersOf(t) {
				if m >= 0 {
					c.arcs[m].held++
				}
			}
		}
	}
	var hubs rackHubs
	if s.rackSetOf != nil {
		hubs.ofRack = s.scratch.take(int(s.rackCount) + 1)
	}
	for i := range s.stocks {
		st := &s.stocks[i]
		if s.rackSetOf == nil {
			st.node = c.addNode()
			for _, m := range s.candidates.at(st.pool) {
				c.addPipe(st.node, m, unbounded, 0)
			}
		} else {
			if i == 0 || st.pool != s.stocks[i-1].pool {
				c.addHubs(&hubs, st.pool)
			}
			c.addRackStock(&hubs, st)
		}
		c.addKeepArcs(st)
	}

	c.nodes = make([]node, c.nodeCount)
	c.nodes[s.sink()].excess = -int64(len(s.items))
	for _, st := range s.stocks {
		c.nodes[st.node].excess = int64(st.size)
	}
	for i := range c.arcs {
		if a := &c.arcs[i]; a.cost < 0 {
			c.setFlow(a, a.hi) // start from the current assignment, and repair it
		}
	}
	return c
}

func (c *coarseNetwork) addNode() int32 {
	c.nodeCount++
	return c.nodeCount - 1
}

// movesOutrankSpread is also false if there is nothing to move.
func (s *solver) movesOutrankSpread() bool { return s.claimants != nil && !s.balancer.evenTopics }

func (c *coarseNetwork) mostArcs() int {
	arcs := len(c.members)
	for i, st := range c.stocks {
		candidates := len(c.candidates.at(st.pool))
		if i == 0 || st.pool != c.stocks[i-1].pool {
			arcs += candidates + min(candidates, int(c.rackCount))
		}
		if c.rackSetOf != nil {
			arcs += len(c.rackSets.at(st.rackSet)) + 2
		}
		if c.movesOutrankSpread() {
			arcs += min(candidates, int(st.size))
		}
	}
	return arcs
}

// rackHubs are the hubs of the current pool.
type rackHubs struct {
	remote int32
	ofRack []int32 // by rack plus one; those up to remote are of earlier pools
}

func (c *coarseNetwork) addHubs(hubs *rackHubs, pool int32) {
	hubs.remote = c.addNode()
	for _, m := range c.candidates.at(pool) {
		hub := &hubs.ofRack[c.rackOf[m]+1]
		if *hub < hubs.remote {
			if *hub = c.addNode(); c.rackOf[m] != none {
				c.addPipe(hubs.remote, *hub, unbounded, 0)
			}
		}
		c.addPipe(*hub, m, unbounded, 0)
	}
}

func (c *coarseNetwork) addRackStock(hubs *rackHubs, st *stock) {
	st.node = c.addNode()
	for _, rack := range c.rackSets.at(st.rackSet) {
		if rack < c.rackCount && hubs.ofRack[rack+1] > hubs.remote {
			c.addPipe(st.node, hubs.ofRack[rack+1], unbounded, 0)
		}
	}
	if rackless := hubs.ofRack[none+1]; rackless > hubs.remote {
		c.addPipe(st.node, rackless, unbounded, 0)
	}
	c.addPipe(st.node, hubs.remote, unbounded, c.remoteCost)
}

func (c *coarseNetwork) addKeepArcs(st *stock) {
	st.firstKeep = int32(len(c.arcs))
	for p := st.firstPile; p != none && c.movesOutrankSpread(); p = c.piles[p].nextInStock {
		for _, it := range c.itemsOf(&c.piles[p]) {
			if it.keeper == noMember {
				continue
			}
			if c.keepArcOf[it.keeper] < st.firstKeep {
				cost := int32(-1)
				if c.rackSetOf != nil && !c.isLocal(st.rackSet, it.keeper) {
					cost += c.remoteCost
				}
				c.keepArcOf[it.keeper] = c.addPipe(st.node, it.keeper, 0, cost)
			}
			c.arcs[c.keepArcOf[it.keeper]].hi++
		}
	}
	st.endKeep = int32(len(c.arcs))
}

// settleKeepers takes out of the problem what every best plan agrees on. A
// partition that must stay is assigned, and one that must go loses its keeper.
func (c *coarseNetwork) settleKeepers() {
	for i := range c.stocks {
		st := &c.stocks[i]
		for k := st.firstKeep; k < st.endKeep; k++ {
			a, share := &c.arcs[k], &c.arcs[c.arcs[k].head]
			if c.keepArcOf[a.head] = k; a.isOpen() {
				st.openKeeps++
			}
			share.lo, share.hi = max(share.lo-a.lo, 0), share.hi-a.lo
		}
		for p := st.firstPile; p != none && st.openKeeps < st.endKeep-st.firstKeep; p = c.piles[p].nextInStock {
			c.settlePile(&c.piles[p])
		}
	}
}

func (c *coarseNetwork) settlePile(p *pile) {
	items := c.itemsOf(p)
	left := items[:0]
	for _, it := range items {
		if it.keeper != noMember {
			if a := &c.arcs[c.keepArcOf[it.keeper]]; a.lo > 0 {
				c.plan.ownerOf[it.part] = it.keeper
				continue
			} else if a.hi == 0 {
				it.keeper = noMember
			}
		}
		left = append(left, it)
	}
	p.end = p.first + int32(len(left))
}

// openRoutes lists by node the nodes that a moving partition may go on to.
func (c *coarseNetwork) openRoutes() lists {
	for _, st := range c.stocks {
		for k := st.firstKeep; k < st.endKeep; k++ {
			c.arcs[k].hi = 0
		}
	}
	routes := newListFiller(c.scratch, len(c.nodes))
	open := c.arcs[c.sink():c.sink()]
	for _, a := range c.arcs[c.sink():] {
		if a.hi > 0 && (a.head > c.sink() || c.arcs[a.head].hi > 0) {
			open = append(open, a)
			routes.expect(a.tail, 1)
		}
	}
	routes.ready(c.scratch)
	for i := range open {
		routes.add(open[i].tail, open[i].head)
	}
	return routes.lists
}
