package assignor

import "slices"

// minimiseMoves ranks moves below spread, for [WithEvenTopics]. It narrows the
// fine network to the plans with the best spread, and only then adds keep arcs.
func (f *fineNetwork) minimiseMoves() {
	f.narrow()
	var reach hubReach
	if f.rackSetOf != nil {
		reach = f.findHubReach()
		keeps := f.mostKeepers()
		f.arcs, f.memberAt = slices.Grow(f.arcs, 2*keeps), slices.Grow(f.memberAt, keeps)
	}
	hubOf := f.scratch.take(len(f.members))
	for m := range f.outlets {
		f.outlets[m].lane = none
	}
	for _, s := range f.sections {
		lane := s.piles[0].lane
		for i := s.firstArc; i < s.endArc; i++ {
			if a := &f.arcs[i]; a.head < f.sink() && a.hi > 0 {
				f.outletOf(a.head, lane).arc, hubOf[a.head] = i, a.tail
			}
		}
		for i := range s.piles {
			p := &s.piles[i]
			if f.rackSetOf != nil {
				reach.startAt(p.node)
			}
			f.eachKeeper(p, func(m, count int32) {
				switch outlet := f.outletOf(m, lane).arc; {
				case outlet == none:
				case hubOf[m] == p.node:
					// The pile feeds the outlet, which has one undecided unit at most.
					if a := &f.arcs[outlet]; count >= a.hi {
						a.cost = -1
					}
				case reach.includes(hubOf[m]):
					f.addPipe(p.node, f.cellBefore(outlet), min(count, f.arcs[outlet].hi), -1)
				}
			})
		}
	}
	f.nodes = append(f.nodes, make([]node, len(f.memberAt)-len(f.nodes))...)
	f.steps, f.search = nil, search{}
	f.minimiseLinear(f.scratch)
}

// A hubReach says which hubs a pile may still send to, directly or through its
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
	r.links = f.arcsByTail(f.scratch, func(a *arc) bool { return a.hi > 0 && a.head > f.sink() })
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
