package assignor

// minimiseMoves ranks moves below spread, for [WithEvenTopics]. It narrows the
// fine network to the plans with the best spread, and only then adds keep arcs.
func (f *fineNetwork) minimiseMoves() {
	f.narrow()
	var reach hubReach
	if f.rackSetOf != nil {
		reach = f.findHubReach()
	}
	hubOf := f.scratch.take(len(f.members))
	f.forgetOutlets()
	for _, s := range f.sections {
		lane := s.lane()
		for i := s.firstArc; i < s.endArc; i++ {
			if a := &f.arcs[i]; a.head < f.sink() && a.hi > 0 {
				f.outlets[a.head].in(lane).arc, hubOf[a.head] = i, a.tail
			}
		}
		for i := range s.piles {
			p := &s.piles[i]
			if f.rackSetOf != nil {
				reach.startAt(p.node)
			}
			for _, h := range f.holdingsOf(p) {
				m, count := h.member, h.count
				switch outlet := f.outlets[m].in(lane).arc; {
				case outlet == none:
				case hubOf[m] == p.node:
					// The pile feeds the outlet, which has one undecided unit at most.
					if a := &f.arcs[outlet]; count >= a.hi {
						a.cost = -1
					}
				case reach.includes(hubOf[m]):
					f.addPipe(p.node, f.cellBefore(outlet), min(count, f.arcs[outlet].hi), -1)
				}
			}
		}
	}
	f.nodes = zeroed(f.nodes, len(f.memberAt)) // a narrowed network has no excess and no prices
	f.isListed = false
	f.minimiseLinear()
}

// A hubReach says which hubs or cells a pile may still send to, directly or through its
// lane's remote hub. A partition may stay only where it could also have moved.
type hubReach struct {
	*network
	links    lists   // by node: its open arcs to hubs
	remoteOf []int32 // by hub: the remote hub, if that may send to it; else 0
	markOf   []int32 // by hub: the latest pile that sends to it
	pile     int32
}

func (f *fineNetwork) findHubReach() hubReach {
	r := hubReach{network: &f.network, remoteOf: f.scratch.take(len(f.nodes)), markOf: f.scratch.take(len(f.nodes))}
	links := f.scratch.take(len(f.arcs))[:0]
	for i := range f.arcs {
		if a := &f.arcs[i]; a.hi > 0 && a.head > f.sink() {
			links = append(links, int32(i))
		}
	}
	r.links = f.arcsByTail(f.scratch, links)
	for _, p := range f.piles {
		r.markOf[p.node] = none
	}
	for _, i := range r.links.items {
		if a := &f.arcs[i]; r.markOf[a.tail] != none {
			r.remoteOf[a.head] = a.tail
		}
	}
	return r
}

func (r *hubReach) startAt(pile int32) {
	r.pile = pile
	for _, i := range r.links.at(pile) {
		r.markOf[r.arcs[i].head] = pile
	}
}

func (r *hubReach) includes(hub int32) bool {
	return r.markOf[hub] == r.pile || r.markOf[r.remoteOf[hub]] == r.pile
}
