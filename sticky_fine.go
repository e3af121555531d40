package assignor

// The fine network has, for each lane with open partitions, a copy of the routes
// that are still open in the coarse one. All that a member gets of a lane passes
// one convex arc, its outlet, which prices spread. Where several inlets feed an
// outlet, they meet in a node of their own, a cell.
type fineNetwork struct {
	*solver
	routes   lists // by coarse node: the nodes that it leads to
	sections []section
	// memberAt is by node: the member, for a member or its cell. For a pile or a
	// hub it is below 0, the complement of the coarse node that it copies.
	memberAt  []int32
	undecided int32 // partitions

	mostArcs     int // for spread
	arcsForMoves int // at most; they have room from the start, or that stage would copy all: see weights-even-topics
	growths      int // see makeRoom

	outlets []outlet // by member, in the current lane
	inlets  []inlet  // room for listInlets
	resting
}

// A section is one lane's part of the fine network. Its nodes are piles, hubs and
// cells, in that order.
type section struct {
	piles                         []pile
	firstNode, firstCell, endNode int32
	firstArc, endArc              int32
	firstInlet, endInlet          int32 // of those that are no holding
	spareUnits                    int32 // how many units at its water level it has to hand out
}

func (s *section) lane() int32 { return s.piles[0].lane }

func (s *section) pileAt(node int32) *pile { return &s.piles[node-s.firstNode] }

// A routeCopier builds the fine network from the coarse one.
type routeCopier struct {
	*fineNetwork
	copyOf    []int32 // by coarse hub: its latest copy
	copies    []int32 // by coarse node: how many it has
	nextInlet int32
}

// newFineNetwork keeps the shares' bounds from the network before it. Without
// movesOf, no inlet rests.
func (s *solver) newFineNetwork(routes lists, movesOf []int32) *fineNetwork {
	members := len(s.members)
	f := &s.fine
	*f = fineNetwork{solver: s, routes: routes, outlets: make([]outlet, members)}
	marks := s.scratch.take(2 * int(routes.count()))
	copier := routeCopier{fineNetwork: f, copyOf: marks[:routes.count()], copies: marks[routes.count():], nextInlet: int32(len(s.holdings))}
	f.findSections()
	size := copier.measure()
	f.mostArcs, f.inlets = size.arcs+size.cells+mostArcsPerInlet, make([]inlet, size.arcsInLane)
	// Few of the inlets that might share a cell do, so room for the rest can wait. In a
	// small network that is more a matter of chance: see odd-small-racks.
	const spareCells = 64
	room := min(size.arcs+size.cells/8+spareCells, f.mostArcs)
	sample := copier.planSample(movesOf, size)
	if sample > 0 {
		room = min(sample+sample/2, room)
	}
	cellsForMoves := len(f.holdings) * oneIf(f.balancer.evenTopics && f.rackSetOf != nil)
	f.arcsForMoves, f.mayGrow = mostArcsPerInlet*cellsForMoves, sample > 0 || cellsForMoves > 0
	f.reserve(members, room+f.arcsForMoves)
	s.scratch.expect(size.nodes)
	f.memberAt = s.scratch.take(size.nodes + size.cells + cellsForMoves)[:0]
	for m := range f.arcs {
		share := &f.arcs[f.addNode(int32(m))]
		share.flow, share.cost, share.held = 0, 0, linear
	}
	f.addNode(none)
	f.forgetOutlets()
	for i := range f.sections {
		copier.addSection(&f.sections[i])
	}
	f.nodes = zeroed(resized(f.nodes, len(f.memberAt)+cellsForMoves), len(f.memberAt))
	f.supplyPiles()
	return f
}

// findSections drops the piles that were settled whole, and groups the rest by lane.
func (f *fineNetwork) findSections() {
	open, lanes := f.piles[:0], 0
	for _, p := range f.piles {
		if p.size > 0 {
			if len(open) == 0 || open[len(open)-1].lane != p.lane {
				lanes++
			}
			open, f.undecided = append(open, p), f.undecided+p.size
		}
	}
	f.piles, f.sections = open, make([]section, 0, lanes)
	for len(open) > 0 {
		end := 1
		for end < len(open) && open[end].lane == open[0].lane {
			end++
		}
		f.sections, open = append(f.sections, section{piles: open[:end]}), open[end:]
	}
}

func (f *fineNetwork) addNode(member int32) int32 {
	f.memberAt = append(f.memberAt, member)
	return int32(len(f.memberAt) - 1)
}

// supplyPiles sets the excess of a network with no flow.
func (f *fineNetwork) supplyPiles() {
	for v := range f.nodes {
		f.nodes[v].excess = 0
	}
	for i := range f.piles {
		f.nodes[f.piles[i].node].excess = int64(f.piles[i].size)
	}
	for m, kept := range f.keptAtRest {
		f.nodes[m].excess = int64(kept)
	}
	f.nodes[f.sink()].excess = -int64(f.undecided)
}

// A fineSize has upper bounds. Each cell adds an arc and a node to the others.
type fineSize struct{ arcs, arcsInLane, nodes, cells int }

func (c *routeCopier) measure() fineSize {
	size := fineSize{arcs: len(c.members), nodes: len(c.members) + 1}
	for i := range c.sections {
		before := size.arcs
		for j := range c.sections[i].piles {
			c.measurePile(&c.sections[i].piles[j], &size)
		}
		size.arcsInLane = max(size.arcsInLane, size.arcs-before)
	}
	return size
}

func (c *routeCopier) measurePile(p *pile, size *fineSize) {
	node, keeps := c.stocks[p.stock].node, len(c.holdingsOf(p))*oneIf(c.movesOutrankSpread())
	c.measureRoutes(node, p.lane, size)
	if size.arcs += keeps; c.rackSetOf != nil {
		size.cells += keeps
		for _, to := range c.routes.at(node) {
			size.cells += oneIf(to < c.sink())
		}
	}
}

func (c *routeCopier) measureRoutes(v, lane int32, size *fineSize) {
	size.arcs, size.nodes = size.arcs+len(c.routes.at(v)), size.nodes+1
	if c.copies[v]++; c.rackSetOf == nil {
		return
	}
	for _, to := range c.routes.at(v) {
		if to > c.sink() && c.copyOf[to] != ^lane {
			c.copyOf[to] = ^lane
			c.measureRoutes(to, lane, size)
		}
	}
}

func (c *routeCopier) addSection(s *section) {
	s.firstNode, s.firstArc, s.firstInlet = int32(len(c.memberAt)), int32(len(c.arcs)), c.nextInlet
	for i := range s.piles {
		s.piles[i].node = c.addNode(^c.stocks[s.piles[i].stock].node)
	}
	for v := s.firstNode; int(v) < len(c.memberAt) && c.rackSetOf != nil; v++ {
		c.copyRoutesToHubs(s, v)
	}
	s.firstCell = int32(len(c.memberAt))
	c.countHeld(s)
	inlets := c.listInlets(s)
	if c.hasResting() {
		inlets = c.keepAwake(s, inlets)
	}
	c.addInlets(s.lane(), inlets)
	s.endNode, s.endArc, c.nextInlet = int32(len(c.memberAt)), int32(len(c.arcs)), s.endInlet
}

func (c *routeCopier) copyRoutesToHubs(s *section, from int32) {
	for _, to := range c.routes.at(^c.memberAt[from]) {
		if to > c.sink() {
			if c.copyOf[to] < s.firstNode {
				c.copyOf[to] = c.addNode(^to)
			}
			c.makeRoom(1)
			c.addPipe(from, c.copyOf[to], unbounded, 0)
		}
	}
}
