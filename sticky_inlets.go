package assignor

// An inlet lets some of a lane's partitions go from a pile or a hub to a member.
type inlet struct {
	from, member int32
	hi           int32 // unbounded, unless the partitions are the member's own
	id           int32 // its holding, if they are; the others are numbered after those
}

func (in *inlet) keeps() bool { return in.hi != unbounded }

// An outlet is all that a member gets of a lane.
type outlet struct {
	lane  int32
	held  int32 // what the plan gives the member of this lane for good
	arc   int32 // or none
	votes int32 // see sampleNodes
}

// in resets the outlet if it is of an earlier lane.
func (o *outlet) in(lane int32) *outlet {
	if o.lane != lane {
		o.lane, o.held, o.arc, o.votes = lane, 0, none, 0
	}
	return o
}

func (f *fineNetwork) forgetOutlets() {
	for m := range f.outlets {
		f.outlets[m].lane = none
	}
}

func (f *fineNetwork) countHeld(s *section) {
	if f.claimants == nil && f.plan.isBlank {
		return
	}
	outlets, lane := f.outlets, s.lane()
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

// listInlets lists those of a section, node by node. The next call overwrites them.
func (f *fineNetwork) listInlets(s *section) []inlet {
	found, id := 0, s.firstInlet
	for v := s.firstNode; v < s.firstCell; v++ {
		more := listRouteInlets(f.inlets[found:], f.routes.at(^f.memberAt[v]), v, id, f.sink())
		found, id = found+more, id+int32(more)
		if pile := int(v - s.firstNode); pile < len(s.piles) && f.movesOutrankSpread() {
			p := &s.piles[pile]
			holdings := f.holdingsOf(p)
			listHoldingInlets(f.inlets[found:], holdings, v, p.firstHolding)
			found += len(holdings)
		}
	}
	s.endInlet = id
	return f.inlets[:found]
}

// listRouteInlets passes over the routes to hubs. Inlined, its loop would run out of
// registers: see odd-skewed-racks.
//
//go:noinline
func listRouteInlets(inlets []inlet, routes []int32, from, firstID, members int32) (found int) {
	for _, m := range routes {
		if m < members {
			in := &inlets[found]
			in.from, in.member, in.hi, in.id = from, m, unbounded, firstID+int32(found)
			found++
		}
	}
	return found
}

func listHoldingInlets(inlets []inlet, holdings []holding, from, firstID int32) {
	inlets = inlets[:len(holdings)]
	for i, h := range holdings {
		in := &inlets[i]
		in.from, in.member, in.hi, in.id = from, h.member, h.count, firstID+int32(i)
	}
}

const mostArcsPerInlet = 2 // its own, and one into a new cell

func (f *fineNetwork) addInlets(lane int32, inlets []inlet) {
	n, outlets, unit := &f.network, f.outlets, f.unit
	for i := range inlets {
		in := &inlets[i]
		o, most := outlets[in.member].in(lane), n.arcs[in.member].hi
		if f.makeRoom(mostArcsPerInlet); o.arc == none {
			o.arc = n.addArc(in.from, in.member, min(in.hi, most), unit[in.member], o.held, f.width(in.member))
			continue
		}
		n.addPipe(in.from, f.cellBefore(o.arc), in.hi, 0)
		n.arcs[o.arc].hi = min(n.arcs[o.arc].hi+in.hi, most)
	}
}

// makeRoom grows the arcs by twice the factor of the time before. A sample that outgrows
// its room seldom needs that for every inlet, but allocations must stay few.
func (f *fineNetwork) makeRoom(arcs int) {
	if len(f.arcs)+arcs+f.arcsForMoves > cap(f.arcs) {
		f.growths++
		f.growArcs(int(min(int64(cap(f.arcs))<<f.growths+int64(arcs), int64(f.mostArcs))) + f.arcsForMoves)
	}
}

// cellBefore returns the cell that feeds an outlet, and makes it if need be.
func (f *fineNetwork) cellBefore(outlet int32) int32 {
	a := f.arcs[outlet]
	if f.memberAt[a.tail] < 0 {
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
