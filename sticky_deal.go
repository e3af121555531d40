package assignor

// deal turns the fine network's counts into partitions. Keepers keep their lowest.
// The rest of each pile goes out in ascending order, to its takers in turn.
func (f *fineNetwork) deal() {
	isHub := func(v int32) bool { return f.memberAt[v] == none }
	d := dealer{fineNetwork: f, turns: make([]turn, len(f.nodes))}
	d.ways = f.arcsByTail(f.scratch, func(a *arc) bool { return a.flow > 0 && isHub(a.tail) })
	for i := range f.piles {
		p := &f.piles[i]
		for _, it := range d.keep(p) {
			v := p.node
			for isHub(v) {
				v = d.follow(v)
			}
			f.plan.ownerOf[it.part] = f.memberAt[v]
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

// keep assigns the items that stay, and returns the others.
func (d *dealer) keep(p *pile) []item {
	items, ways := d.itemsOf(p), d.ways.at(p.node)
	if d.claimants == nil {
		return items
	}
	for _, i := range ways {
		if m := d.memberAt[d.arcs[i].head]; m != none {
			d.tally[m] = d.arcs[i].flow
		}
	}
	freed := items[:0]
	for _, it := range items {
		if it.keeper != noMember && d.tally[it.keeper] > 0 {
			d.tally[it.keeper]--
			d.plan.ownerOf[it.part] = it.keeper
		} else {
			freed = append(freed, it)
		}
	}
	for _, i := range ways {
		if m := d.memberAt[d.arcs[i].head]; m != none {
			d.arcs[i].flow, d.tally[m] = d.tally[m], 0
		}
	}
	return freed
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
