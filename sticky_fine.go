package assignor

// The fine network has, for each lane with open partitions, a copy of the routes
// that are still open in the coarse one. All that a member gets of a lane passes
// one convex arc, its outlet, which prices spread. Where several arcs feed an
// outlet, they meet in a node of their own, a cell.
type fineNetwork struct {
	*solver
	sections  []section
	memberAt  []int32 // by node: the member, for a member or its cell; else none
	mostArcs  int
	undecided int32 // partitions
	cellRoom  int   // how many more cells fit before the arcs need more memory

	outlets []outlet // by member, in the current lane
}

// A section is one lane's part of the fine network.
type section struct {
	piles              []pile
	firstNode, endNode int32
	firstArc, endArc   int32
	spareUnits         int32 // how many units at its water level it has to hand out
}

type outlet struct {
	lane int32
	held int32 // what the plan gives the member of this lane for good
	arc  int32 // or none
}

// A routeCopier builds the fine network from the coarse one.
type routeCopier struct {
	*fineNetwork
	routes lists   // by coarse node: the nodes that it leads to
	copyOf []int32 // by coarse hub: its latest copy
}

// newFineNetwork keeps the shares' bounds from the network before it.
func (s *solver) newFineNetwork(routes lists) *fineNetwork {
	members := len(s.members)
	f := &fineNetwork{solver: s, outlets: make([]outlet, members)}
	copier := routeCopier{fineNetwork: f, routes: routes, copyOf: s.scratch.take(int(routes.count()))}
	f.findSections()
	arcs, nodes, cells := copier.measure()
	// Few of the inlets that might share a cell do, so room for the rest can wait.
	f.mostArcs, f.cellRoom = arcs+cells, cells/8
	f.reserve(members, arcs+f.cellRoom)
	f.memberAt = s.scratch.take(nodes + cells)[:0]
	for m := range f.arcs {
		share := &f.arcs[f.addNode(int32(m))]
		share.flow, share.cost, share.held, f.outlets[m].lane = 0, 0, linear, none
	}
	f.addNode(none)
	for i := range f.sections {
		copier.addSection(&f.sections[i])
	}

	f.nodes = zeroed(f.nodes, len(f.memberAt))
	for _, s := range f.sections {
		for _, p := range s.piles {
			f.nodes[p.node].excess = int64(p.size)
			f.undecided += p.size
		}
	}
	f.nodes[f.sink()].excess = -int64(f.undecided)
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
			open = append(open, p)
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

// measure returns upper bounds. Each cell adds an arc and a node to the others.
func (c *routeCopier) measure() (arcs, nodes, cells int) {
	arcs, nodes = len(c.members), len(c.members)+1
	for i := range c.piles {
		p := &c.piles[i]
		node := c.stocks[p.stock].node
		moreArcs, moreNodes := c.measureRoutes(node, p.lane)
		arcs, nodes = arcs+moreArcs, nodes+moreNodes
		if c.rackSetOf != nil {
			for _, to := range c.routes.at(node) {
				cells += oneIf(to < c.sink())
			}
		}
	}
	if c.movesOutrankSpread() {
		keeps := c.holdingCount()
		if arcs += keeps; c.rackSetOf != nil {
			cells += keeps
		}
	}
	return arcs, nodes, cells
}

// measureRoutes counts what copyRoutes will add.
func (c *routeCopier) measureRoutes(v, lane int32) (arcs, nodes int) {
	arcs, nodes = len(c.routes.at(v)), 1
	if c.rackSetOf == nil {
		return arcs, nodes
	}
	for _, to := range c.routes.at(v) {
		if to > c.sink() && c.copyOf[to] != ^lane {
			c.copyOf[to] = ^lane
			moreArcs, moreNodes := c.measureRoutes(to, lane)
			arcs, nodes = arcs+moreArcs, nodes+moreNodes
		}
	}
	return arcs, nodes
}

func (f *fineNetwork) holdingCount() (holdings int) {
	for i := range f.piles {
		holdings += len(f.holdingsOf(&f.piles[i]))
	}
	return holdings
}

func (c *routeCopier) addSection(s *section) {
	lane := s.piles[0].lane
	s.firstNode, s.firstArc = int32(len(c.memberAt)), int32(len(c.arcs))
	if c.claimants != nil || !c.plan.isBlank {
		c.countHeld(s)
	}
	for i := range s.piles {
		p := &s.piles[i]
		p.node = c.addNode(none)
		if c.copyRoutes(s, c.stocks[p.stock].node, p.node); c.movesOutrankSpread() {
			for _, h := range c.holdingsOf(p) {
				c.addInlet(p.node, h.member, lane, h.count)
			}
		}
	}
	s.endNode, s.endArc = int32(len(c.memberAt)), int32(len(c.arcs))
}

func (f *fineNetwork) countHeld(s *section) {
	outlets, lane := f.outlets, s.piles[0].lane
	for _, m := range f.plan.ownersOf(lane) {
		if m >= 0 {
			outlets[m].in(lane).held++
		}
	}
	for i := range s.piles {
		for _, h := range f.holdingsOf(&s.piles[i]) {
			outlets[h.member].held -= h.count
		}
	}
}

func (c *routeCopier) copyRoutes(s *section, original, copied int32) {
	lane, sink := s.piles[0].lane, c.sink()
	for _, to := range c.routes.at(original) {
		if to < sink {
			c.addInlet(copied, to, lane, unbounded)
			continue
		}
		if c.copyOf[to] < s.firstNode {
			c.copyOf[to] = c.addNode(none)
			c.copyRoutes(s, to, c.copyOf[to])
		}
		c.addPipe(copied, c.copyOf[to], unbounded, 0)
	}
}

// in resets the outlet if it is of an earlier lane.
func (o *outlet) in(lane int32) *outlet {
	if o.lane != lane {
		o.lane, o.held, o.arc = lane, 0, none
	}
	return o
}

// addInlet lets up to so many of a lane's partitions go from a node to a member.
func (f *fineNetwork) addInlet(from, m, lane, hi int32) {
	o, most := f.outlets[m].in(lane), f.arcs[m].hi
	if o.arc == none {
		o.arc = f.addArc(from, m, min(hi, most), f.unit[m], o.held)
		return
	}
	f.addPipe(from, f.cellBefore(o.arc), hi, 0)
	f.arcs[o.arc].hi = min(f.arcs[o.arc].hi+hi, most)
}

// cellBefore returns the cell that feeds an outlet, and makes it if need be.
func (f *fineNetwork) cellBefore(outlet int32) int32 {
	a := f.arcs[outlet]
	if f.memberAt[a.tail] == none {
		if f.cellRoom--; f.cellRoom < 0 {
			f.reserve(len(f.arcs), f.mostArcs)
		}
		cell := f.addNode(a.head)
		// Only a keep arc has a bound of its own. A needless one could end up fixed,
		// and would then bar a keep arc beside it.
		hi := int32(unbounded)
		if f.movesOutrankSpread() {
			hi = a.hi
		}
		f.arcs[f.addPipe(a.tail, cell, hi, 0)].flow = a.flow
		f.arcs[outlet].tail = cell
	}
	return f.arcs[outlet].tail
}
