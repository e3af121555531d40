package assignor

// deal turns the fine network's counts into partitions. Keepers keep their lowest.
// The rest of each pile goes out in ascending order, to its takers in turn.
func (f *fineNetwork) deal() {
	const longestRoute = 4 // pile, remote hub, hub, cell, member
	arcs, memberAt := f.arcs, f.memberAt
	used := f.scratch.take(int(min(int64(len(arcs)), longestRoute*int64(len(f.items)))))[:0]
	for i := len(f.members); i < len(arcs); i++ {
		if arcs[i].flow > 0 && memberAt[arcs[i].tail] == none {
			used = append(used, int32(i))
		}
	}
	d := dealer{fineNetwork: f, ways: f.arcsByTail(f.scratch, used), turns: make([]turn, len(f.nodes))}
	for i := range f.piles {
		p := &f.piles[i]
		for _, it := range d.keep(p) {
			v := p.node
			for memberAt[v] == none {
				v = d.follow(v)
			}
			f.plan.ownerOf[it.part] = memberAt[v]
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
			d.tally[m] += d.arcs[i].flow
		}
	}
	freed := items[:0]
	quota, ownerOf := d.tally, d.plan.ownerOf
	for _, it := range items {
		if it.keeper != noMember && quota[it.keeper] > 0 {
			quota[it.keeper]--
			ownerOf[it.part] = it.keeper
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
