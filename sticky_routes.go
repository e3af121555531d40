package assignor

// openRoutes lists by node the nodes that a moving partition may go on to.
func (c *coarseNetwork) openRoutes() lists {
	for _, st := range c.stocks {
		for k := st.firstKeep; k < st.endKeep; k++ {
			c.arcs[k].hi = 0
		}
	}
	// The coarse network is done with, so its open routes move to the front of its arcs.
	shares, arcs, open := c.arcs[:c.sink()], c.arcs[c.sink():], 0
	for i := range arcs {
		tail, head, room := arcs[i].tail, arcs[i].head, arcs[i].hi
		if int(head) < len(shares) {
			room = min(room, shares[head].hi)
		}
		arcs[open].tail, arcs[open].head = tail, head
		open += oneIf(room > 0)
	}
	routes := newListFiller(c.scratch, len(c.nodes))
	for i := range arcs[:open] {
		routes.expect(arcs[i].tail, 1)
	}
	routes.ready(c.scratch)
	for i := range arcs[:open] {
		routes.add(arcs[i].tail, arcs[i].head)
	}
	if c.hubs.leaves == 0 || c.rackSetOf == nil && !c.hubs.hasUpperBlocks() {
		return routes.lists
	}
	return c.hubs.shortenRoutes(routes.lists)
}

// A routeShortener takes out the hubs that would not pay in the fine network, which
// copies routes for each lane. Those are the blocks above the leaves, and the leaves
// to which a pool has one route left: see racks.topics.
type routeShortener struct {
	routes, short lists
	kindOf        []int32 // by node: one of the kinds below, or 0
	feedersOf     []int32 // by node: the current pool's routes to it
}

const (
	leafHub = 1 + iota
	upperHub
)

func (t *hubTree) shortenRoutes(routes lists) lists {
	nodes := int(routes.count())
	s := routeShortener{routes: routes, kindOf: t.scratch.take(nodes), feedersOf: t.scratch.take(nodes)}
	for i, b := range t.blocks {
		if b.hub > 0 {
			s.kindOf[b.hub] = leafHub + int32(oneIf(int32(i) >= t.leaves))
		}
	}
	// Each candidate may be listed once more for its crew's hub, and once for a route past that.
	s.short = newLists(t.scratch, nodes, len(routes.items)+len(t.candidates.items)*(1+oneIf(t.rackSetOf != nil)))
	for s.short.count() <= t.sink() {
		s.short.close()
	}
	for stocks := range t.stocksByPool {
		s.shortenUpTo(stocks[len(stocks)-1].node + 1)
	}
	return s.short
}

// shortenUpTo takes the nodes that were added for the next pool. Each comes after
// those that it leads to.
func (s *routeShortener) shortenUpTo(end int32) {
	first := s.short.count()
	for v := first; v < end; v++ {
		s.countFeeders(v, 1)
	}
	for v := first; v < end; v++ {
		switch s.kindOf[v] {
		case leafHub:
			s.addMembersOf(v)
		case 0:
			s.addRoutesOf(v)
		}
		s.short.close()
	}
	for v := first; v < end; v++ {
		s.countFeeders(v, -1)
	}
}

func (s *routeShortener) countFeeders(v, change int32) {
	if s.kindOf[v] == 0 {
		for _, to := range s.routes.at(v) {
			s.feedersOf[to] += change
		}
	}
}

// addMembersOf goes up the tree. A hub's route to its parent is its first.
func (s *routeShortener) addMembersOf(hub int32) {
	heads := s.routes.at(hub)
	for ; len(heads) > 0 && s.kindOf[heads[0]] == upperHub; heads = s.routes.at(heads[0]) {
		s.short.items = append(s.short.items, heads[1:]...)
	}
	s.short.items = append(s.short.items, heads...)
}

func (s *routeShortener) addRoutesOf(v int32) {
	for _, to := range s.routes.at(v) {
		if s.kindOf[to] == leafHub && (s.feedersOf[to] == 1 || len(s.short.at(to)) == 0) {
			s.short.items = append(s.short.items, s.short.at(to)...)
		} else {
			s.short.items = append(s.short.items, to)
		}
	}
}
