package assignor

// deal turns the fine network's counts into partitions. Keepers keep their lowest.
// The rest of each pile goes out in ascending order, to its takers in turn.
func (f *fineNetwork) deal() {
	const longestRoute = 4 // pile, remote hub, hub, cell, member
	arcs, memberAt := f.arcs, f.memberAt
	used := f.scratch.take(int(min(int64(len(arcs)), longestRoute*int64(f.undecided))))[:0]
	for i := len(f.members); i < len(arcs); i++ {
		if arcs[i].flow > 0 && memberAt[arcs[i].tail] < 0 {
			used = append(used, int32(i))
		}
	}
	d := dealer{fineNetwork: f, ways: f.arcsByTail(f.scratch, used), turns: make([]turn, len(f.nodes))}
	for i := range f.piles {
		p := &f.piles[i]
		owners, places := f.plan.ownersOf(p.lane), f.placesOf(p)
		for left := d.settleHoldings(p); left > 0; places = places[1:] {
			if owner := &owners[places[0]]; *owner == noMember {
				v := p.node
				for memberAt[v] < 0 {
					v = d.follow(v)
				}
				*owner, left = memberAt[v], left-1
			}
		}
	}
}

type dealer struct {
	*fineNetwork
	ways  lists  // by pile or hub: its arcs that carry flow
	turns []turn // by the same
}

// A turn goes round a node's ways, and drops those that are used up as it goes.
type turn struct{ next, kept, end int32 }

// settleHoldings takes what stays out of a pile's flow and releases the rest. It
// returns how many of its partitions are then open.
func (d *dealer) settleHoldings(p *pile) (open int32) {
	holdings, toGive := d.holdingsOf(p), d.tally
	if len(holdings) == 0 {
		return p.size
	}
	var held, kept int32
	for i, h := range holdings {
		if !d.isAtRest(p.firstHolding + int32(i)) {
			toGive[h.member], held = h.count, held+h.count
		}
	}
	for _, i := range d.ways.at(p.node) {
		a := &d.arcs[i]
		if m := d.memberAt[a.head]; m >= 0 {
			stays := min(a.flow, toGive[m])
			a.flow, toGive[m], kept = a.flow-stays, toGive[m]-stays, kept+stays
		}
	}
	d.release(p, held-kept)
	return p.size - kept
}

// follow uses up one unit of the next arc from v that has any, and returns its head.
func (d *dealer) follow(v int32) int32 {
	t, ways := &d.turns[v], d.ways.at(v)
	if t.end == 0 {
		t.end = int32(len(ways))
	}
	for {
		if t.next == t.end {
			*t = turn{end: t.kept}
		}
		i := ways[t.next]
		t.next++
		if a := &d.arcs[i]; a.flow > 0 {
			a.flow--
			ways[t.kept] = i
			t.kept++
			return a.head
		}
	}
}
