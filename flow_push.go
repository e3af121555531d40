package assignor

// pushDownhill lets sources take turns, so that one with no good path cannot
// starve the rest.
func (n *network) pushDownhill() {
	for len(n.active) > 0 && n.deficit > 0 {
		turn := n.active
		n.active, n.spare = n.spare[:0], turn
		for i, v := range turn {
			if i%prefetchBatch == 0 {
				n.prefetchPushes(turn[i:min(i+prefetchBatch, len(turn))])
			}
			n.discharge(v)
		}
	}
}

// discharge pushes a node's excess downhill, and reprices it if some is left.
func (n *network) discharge(v int32) {
	from, heights, outward := &n.nodes[v], n.heights, n.mirror&back
	height, steps := heights[v], n.steps[:from.endStep[outward]]
	if height == stranded || n.deficit == 0 {
		return
	}
	for at := int(from.cursor); at < len(steps); at++ {
		s := steps[at]
		if heights[s.to] >= height || !n.hasRoom(s.way^outward) {
			continue
		}
		if gain := n.nodes[s.to].price - from.price; n.pushLength(s.way^outward, gain) == 0 {
			if n.push(from, s.to, s.way^outward, gain); from.excess == 0 {
				from.cursor = int32(at)
				return
			}
			if steps[at] != s { // noteChange has put another in its place
				at--
			}
		}
	}
	if from.endStep[back] < from.endSlot {
		if n.moveTokens(v); from.excess == 0 {
			return
		}
	}
	if n.reprice(v); heights[v] != stranded {
		n.active = append(n.active, v)
	}
}

// moveTokens goes on with a discharge, through the node's slots.
func (n *network) moveTokens(v int32) {
	from, heights, outward := &n.nodes[v], n.heights, n.mirror&back
	height := heights[v]
	for at := max(from.cursor, from.endStep[back]); at < from.endSlot; at++ {
		slot := n.steps[at]
		for _, far := range n.farEnds(v, slot) {
			if heights[far.to] >= height || n.moveLength(slot, far, n.nodes[far.to].price-from.price) != 0 {
				continue
			}
			if heights[far.to] == 0 && n.nodes[far.to].excess == 0 { // its deficit is gone
				n.reprice(far.to)
				continue
			}
			if n.holders[slot.to] = far; outward == back {
				n.holders[slot.to] = step{v, slot.way}
			}
			if n.deliver(from, far.to, 1); from.excess == 0 {
				from.cursor = at
				return
			}
			break
		}
	}
}

// push sends as much as a way can carry at no reduced cost.
func (n *network) push(from *node, v int32, w way, gain int64) {
	to, a := &n.nodes[v], &n.arcs[w.arc()]
	var room int32
	switch {
	case w&back == along && a.isConvex():
		room = a.flowAt(gain+n.tolerance) - a.flow
	case a.isConvex():
		room = a.flow - a.flowAt(-gain-n.tolerance-1)
	case w&back == along:
		room = a.hi - a.flow
	default:
		room = a.flow - a.lo
	}
	units := min(int64(room), from.excess)
	isRefused := n.heights[v] == 0 && units > -to.excess
	if isRefused {
		units = -to.excess
	}
	if units > 0 {
		n.noteChange(w.arc())
		a.flow += int32(w.signed(units))
		n.deliver(from, v, units)
	}
	if isRefused {
		n.reprice(v)
	}
}

func (n *network) deliver(from *node, v int32, units int64) {
	to := &n.nodes[v]
	n.work++
	if to.excess < 0 {
		n.deficit -= units
	} else if to.excess == 0 {
		n.active = append(n.active, v)
		if n.heights[v] == unvisited {
			n.reprice(v)
		}
	}
	from.excess, to.excess = from.excess-units, to.excess+units
}
