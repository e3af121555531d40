package assignor

// The fine network has, for each lane with open partitions, a copy of the routes
// that are still open in the coarse one. All that a member gets of a lane passes
// one convex arc, its outlet, which prices spread. Where several arcs feed an
// outlet, they meet in a node of their own, a cell.
type fineNetwork struct {
	*solver
	network
	sections []section
	memberAt []int32 // by node: the member, for a member or its cell; else none

	outlets []outlet // by member, in the current lane
	tally   []int32  // by member; all 0 between uses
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
	held int32 // what the plan gives the member of this lane already
	arc  int32 // or none
}

// A routeCopier builds the fine network from the coarse one.
type routeCopier struct {
	*fineNetwork
	routes lists   // by coarse node: the nodes that it leads to
	copyOf []int32 // by coarse hub: its latest copy
}

func newFineNetwork(c *coarseNetwork) *fineNetwork {
	f := &fineNetwork{solver: c.solver, outlets: make([]outlet, len(c.members)), tally: c.keepArcOf}
	clear(f.tally)
	copier := routeCopier{fineNetwork: f, routes: c.openRoutes(), copyOf: c.scratch.take(len(c.nodes))}
	f.findSections()
	arcs, nodes := copier.mostArcsAndNodes()
	f.arcs, f.memberAt = make([]arc, 0, arcs), c.scratch.take(nodes)[:0]
	for m, share := range c.arcs[:c.sink()] {
		f.addArc(arc{tail: f.addNode(int32(m)), head: f.sink(), lo: share.lo, hi: share.hi, held: linear})
		f.outlets[m].lane = none
	}
	f.addNode(none)
	for i := range f.sections {
		copier.addSection(&f.sections[i])
	}

	f.nodes = make([]node, len(f.memberAt))
	for _, s := range f.sections {
		for _, p := range s.piles {
			f.nodes[p.node].excess = int64(p.end - p.first)
			f.nodes[f.sink()].excess -= int64(p.end - p.first)
		}
	}
	return f
}

// findSections drops the piles that were settled whole, and groups the rest by lane.
func (f *fineNetwork) findSections() {
	open, lanes := f.piles[:0], 0
	for _, p := range f.piles {
		if p.first < p.end {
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

func (c *routeCopier) mostArcsAndNodes() (arcs, nodes int) {
	arcs, nodes = len(c.members), len(c.members)+1
	var visit func(v, lane int32)
	visit = func(v, lane int32) {
		arcs, nodes = arcs+len(c.routes.at(v)), nodes+1
		for _, to := range c.routes.at(v) {
			if to < c.sink() {
				break // it leads to members only
			} else if c.copyOf[to] != ^lane {
				c.copyOf[to] = ^lane
				visit(to, lane)
			}
		}
	}
	for i := range c.piles {
		visit(c.stocks[c.piles[i].stock].node, c.piles[i].lane)
	}
	if c.movesOutrankSpread() {
		keeps := c.mostKeepers()
		if arcs += keeps; c.rackSetOf != nil {
			arcs, nodes = arcs+keeps, nodes+keeps
		}
	}
	return arcs, nodes
}

func (f *fineNetwork) mostKeepers() (keepers int) {
	for _, p := range f.piles {
		st := &f.stocks[p.stock]
		most := len(f.candidates.at(st.pool))
		if f.movesOutrankSpread() {
			most = int(st.openKeeps)
		}
		keepers += min(int(p.end-p.first), most)
	}
	return keepers
}

func (c *routeCopier) addSection(s *section) {
	lane := s.piles[0].lane
	s.firstNode, s.firstArc = int32(len(c.memberAt)), int32(len(c.arcs))
	owners := c.plan.ownersOf(lane)
	for i := 0; i < len(owners); {
		end := runEnd(owners, i)
		if m := owners[i]; m >= 0 {
			c.outletOf(m, lane).held += int32(end - i)
		}
		i = end
	}
	for i := range s.piles {
		p := &s.piles[i]
		p.node = c.addNode(none)
		c.copyRoutes(s, c.stocks[p.stock].node, p.node)
		if c.movesOutrankSpread() {
			c.eachKeeper(p, func(m, count int32) { c.addInlet(p.node, m, lane, count) })
		}
	}
	s.endNode, s.endArc = int32(len(c.memberAt)), int32(len(c.arcs))
}

func (c *routeCopier) copyRoutes(s *section, original, copied int32) {
	lane := s.piles[0].lane
	for _, to := range c.routes.at(original) {
		if to < c.sink() {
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

// eachKeeper calls visit with each keeper in a pile, and how many it could keep.
func (f *fineNetwork) eachKeeper(p *pile, visit func(m, count int32)) {
	items := f.itemsOf(p)
	for _, it := range items {
		if it.keeper != noMember {
			f.tally[it.keeper]++
		}
	}
	for _, it := range items {
		if m := it.keeper; m != noMember && f.tally[m] > 0 {
			visit(m, f.tally[m])
			f.tally[m] = 0
		}
	}
}

func (f *fineNetwork) outletOf(m, lane int32) *outlet {
	o := &f.outlets[m]
	if o.lane != lane {
		*o = outlet{lane: lane, arc: none}
	}
	return o
}

// addInlet lets up to hi partitions go from a node to a member.
func (f *fineNetwork) addInlet(from, m, lane, hi int32) {
	o, room := f.outletOf(m, lane), f.arcs[m].hi
	if o.arc == none {
		o.arc = f.addArc(arc{tail: from, head: m, hi: min(hi, room), cost: f.unit[m], held: o.held})
		return
	}
	f.addPipe(from, f.cellBefore(o.arc), hi, 0)
	f.arcs[o.arc].hi = min(f.arcs[o.arc].hi+hi, room)
}

// cellBefore returns the cell that feeds an outlet, and makes it if need be.
func (f *fineNetwork) cellBefore(outlet int32) int32 {
	a := f.arcs[outlet]
	if f.memberAt[a.tail] == none {
		cell := f.addNode(a.head)
		f.addArc(arc{tail: a.tail, head: cell, flow: a.flow, hi: a.hi, held: linear})
		f.arcs[outlet].tail = cell
	}
	return f.arcs[outlet].tail
}
