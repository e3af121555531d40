package assignor

import "slices"

// wakeSome wakes resting inlets that are unsound: as arcs, they would break the network's
// invariant. If its search is stuck, it also wakes those at the edge of what that reached.
func (f *fineNetwork) wakeSome(samples int64, isStuck bool) {
	defer clear(f.tally)
	for i := range f.sections {
		s := &f.sections[i]
		if f.wakeAmong(s, f.listUnsound(s), samples); isStuck {
			f.wakeAmong(s, f.listAtEdge(s), samples)
		}
	}
}

// wakeAmong wakes up to so many samples for each node, and for each member by the tally. One
// price that is off can speak against thousands of inlets, of which a few will set it right.
// Each gets its first even if the other end has had enough, or its price would stay off.
func (f *fineNetwork) wakeAmong(s *section, inlets []inlet, samples int64) {
	from, ofNode, mostForNode := int32(none), int64(0), samples*int64(f.sampleOfNode(s))
	for _, in := range inlets {
		if from != in.from {
			from, ofNode = in.from, 0
		}
		ofMember := int64(f.tally[in.member])
		if min(ofNode, ofMember) == 0 || ofNode < mostForNode && ofMember < samples*int64(f.sampleOfMember(in.member)) {
			ofNode, f.tally[in.member] = ofNode+1, f.tally[in.member]+1
			f.wake(s, in)
		}
	}
}

// wake gives an inlet its arc, with the flow that the prices call for.
func (f *fineNetwork) wake(s *section, in inlet) {
	held := int32(f.countAtRest[in.id]) - 1
	if in.keeps() {
		held -= in.hi
		s.pileAt(in.from).size += in.hi
		f.nodes[in.from].excess += int64(in.hi)
		f.nodes[in.member].excess -= int64(in.hi)
	}
	f.countAtRest[in.id], f.isListed = 0, false
	f.makeRoom(1)
	i := f.addArc(in.from, in.member, min(in.hi, f.arcs[in.member].hi), f.unit[in.member], held, f.width(in.member))
	// At a tie it stays as it was.
	f.setFlow(i, f.arcs[i].flowAt(f.gain(&f.arcs[i])-int64(oneIf(!in.keeps()))))
}

func (f *fineNetwork) listAtEdge(s *section) []inlet {
	return slices.DeleteFunc(f.listInlets(s), func(in inlet) bool {
		return !f.isAtRest(in.id) || f.isReached(in.from) == f.isReached(in.member)
	})
}

// listUnsound is listInlets for the unsound alone. Few are, so it writes no other
// down: see racks.topics and odd-skewed-racks.
func (f *fineNetwork) listUnsound(s *section) []inlet {
	unsound, id := f.inlets[:0], s.firstInlet
	for v := s.firstNode; v < s.firstCell; v++ {
		if unsound, id = f.appendUnsoundRoutes(unsound, v, id); int(v-s.firstNode) < len(s.piles) {
			unsound = f.appendUnsoundHoldings(unsound, s.pileAt(v))
		}
	}
	return unsound
}

// appendUnsoundRoutes numbers a node's routes to members, and returns the next id.
func (f *fineNetwork) appendUnsoundRoutes(unsound []inlet, from, id int32) ([]inlet, int32) {
	counts, unit, price := f.countAtRest, f.unit, f.nodes[from].price+f.tolerance
	members := f.nodes[:len(unit)]
	for _, m := range f.routes.at(^f.memberAt[from]) {
		if uint(m) < uint(len(members)) {
			count := int64(counts[id]) - 1
			if next := int64(unit[m]) * (2*count + 1); members[m].price-price > next && count >= 0 {
				unsound = append(unsound, inlet{from: from, member: m, hi: unbounded, id: id})
			}
			id++
		}
	}
	return unsound, id
}

func (f *fineNetwork) appendUnsoundHoldings(unsound []inlet, p *pile) []inlet {
	holdings, unit, price := f.holdingsOf(p), f.unit, f.nodes[p.node].price-f.tolerance
	counts, members := f.countAtRest[p.firstHolding:][:len(holdings)], f.nodes[:len(unit)]
	for i, h := range holdings {
		count := int64(counts[i]) - 1
		if last := int64(unit[h.member]) * (2*count - 1); members[h.member].price-price < last && count >= 0 {
			unsound = append(unsound, inlet{from: p.node, member: h.member, hi: h.count, id: p.firstHolding + int32(i)})
		}
	}
	return unsound
}
