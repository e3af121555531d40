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
		if gain := n.nodes[s.to].price - from.price; n.length(s.way^outward, gain) == 0 {
			if n.push(from, s.to, s.way^outward, gain); from.excess == 0 {
				from.cursor = int32(at)
				return
			}
			if steps[at] != s { // noteCarrying has put another in its place
				at--
			}
		}
	}
	if n.reprice(v); heights[v] != stranded {
		n.active = append(n.active, v)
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
	if w&back == back {
		a.flow -= int32(units)
	} else if units > 0 {
		if a.flow == a.lo {
			n.noteCarrying(w.arc())
		}
		a.flow += int32(units)
	}
	n.work++
	if to.excess < 0 {
		n.deficit -= units
	} else if to.excess == 0 && units > 0 {
		n.active = append(n.active, v)
		if n.heights[v] == unvisited {
			n.reprice(v)
		}
	}
	from.excess, to.excess = from.excess-units, to.excess+units
	if isRefused {
		n.reprice(v)
	}
}

// reprice lowers a node's price just enough to free a step from it, and lifts
// the node above the lowest that such a step leads to.
func (n *network) reprice(v int32) {
	from, heights, outward := &n.nodes[v], n.heights, n.mirror&back
	if heights[v] == unvisited {
		n.touched = append(n.touched, v)
	}
	if n.work > n.phaseEnd {
		heights[v] = stranded
		return
	}
	steps := n.stepsOf(v, outward)
	n.work += int64(len(steps)) + 4
	nodes, price := n.nodes, from.price
	shortest, lowest, at := int64(noRoom), int32(stranded), 0
	for i, s := range steps {
		height := heights[s.to]
		if shortest == 0 && height >= lowest || !n.hasRoom(s.way^outward) {
			continue
		}
		if length := n.length(s.way^outward, nodes[s.to].price-price); length < shortest || length == shortest && height < lowest {
			shortest, lowest, at = length, height, i
			if length == 0 && height <= heights[v] && heights[v] != unvisited {
				break // discharge found none lower
			}
		}
	}
	if shortest == noRoom || lowest == stranded {
		heights[v] = stranded
		return
	}
	if n.tolerance > 0 && shortest > 0 {
		at = 0 // the new price may free earlier steps too
	}
	from.price, heights[v], from.cursor = from.price-shortest, lowest+1, from.firstStep[outward]+int32(at)
}
