package assignor

// An exit is a node's best step or slot so far: the shortest, and of those the lowest.
type exit struct {
	length     int64
	height, at int32
}

func (e exit) isBeatenBy(length int64, height int32) bool {
	return length < e.length || length == e.length && height < e.height
}

// reprice lowers a node's price just enough to free a step from it, and lifts
// the node above the lowest that such a step leads to.
func (n *network) reprice(v int32) {
	from, height := &n.nodes[v], &n.heights[v]
	good := *height // an exit of length 0 to this height, since discharge found none lower
	if *height == unvisited {
		n.touched, good = append(n.touched, v), none
	}
	if n.work > n.phaseEnd {
		*height = stranded
		return
	}
	best := n.bestStep(v, good)
	if from.endStep[back] < from.endSlot && (best.length > 0 || best.height > good) {
		best = n.bestMove(v, good, best)
	}
	if best.height == stranded {
		*height = stranded
		return
	}
	if n.tolerance > 0 && best.length > 0 {
		best.at = from.firstStep[n.mirror&back] // the new price may free earlier steps too
	}
	from.price, *height, from.cursor = from.price-best.length, best.height+1, best.at
}

// bestStep stops at one of length 0 that leads to a good height.
func (n *network) bestStep(v, good int32) exit {
	nodes, heights, outward := n.nodes, n.heights, n.mirror&back
	steps, price, best := n.stepsOf(v, outward), nodes[v].price, exit{length: noRoom, height: stranded}
	n.work += int64(len(steps)) + 4
	for i, s := range steps {
		height := heights[s.to]
		if !best.isBeatenBy(0, height) || !n.hasRoom(s.way^outward) {
			continue
		}
		if length := n.pushLength(s.way^outward, nodes[s.to].price-price); best.isBeatenBy(length, height) {
			if best = (exit{length, height, int32(i)}); length == 0 && height <= good {
				break
			}
		}
	}
	best.at += nodes[v].firstStep[outward]
	return best
}

// bestMove goes on through the node's slots.
func (n *network) bestMove(v, good int32, best exit) exit {
	nodes, heights := n.nodes, n.heights
	slots, price := n.slotsOf(v), nodes[v].price
	n.work += int64(len(slots))
	for i, slot := range slots {
		for _, far := range n.farEnds(v, slot) {
			height := heights[far.to]
			if !best.isBeatenBy(0, height) || far.to == v {
				continue
			}
			if length := n.moveLength(slot, far, nodes[far.to].price-price); best.isBeatenBy(length, height) {
				if best = (exit{length, height, nodes[v].endStep[back] + int32(i)}); length == 0 && height <= good {
					return best
				}
			}
		}
	}
	return best
}
