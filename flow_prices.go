package assignor

import "slices"

// priceFromDeficits prices nodes by their distance to the nearest deficit, which
// makes the shortest paths free, and sets heights along them. It makes the
// sources that it reaches active, and says whether there are any.
//
// It is Dijkstra's search, backward, with a queue in place of the heap for steps
// of length 0. Once it has reached every source, the nodes that are left count
// as just as far, so a small repair costs little in a large network.
func (n *network) priceFromDeficits() bool {
	unbalanced, sources := append(n.spare[:0], n.touched...), 0
	n.touched, n.active = n.touched[:0], n.active[:0]
	for _, v := range unbalanced {
		if n.nodes[v].excess < 0 {
			n.reach(v, 0, 0)
		} else {
			sources++
		}
	}
	var distance int64
	for next := 0; len(n.active) < sources && (next < len(n.touched) || len(n.heap) > 0); {
		if next < len(n.touched) {
			n.scanStepsInto(n.touched[next], distance)
			next++
			continue
		}
		for distance = n.heap[0].distance; len(n.heap) > 0 && n.heap[0].distance == distance; {
			if entry := n.popNearest(); n.nodes[entry.node].height == unvisited {
				n.reach(entry.node, distance, entry.height)
			}
		}
	}
	for _, entry := range n.heap {
		n.nodes[entry.node].heapAt = 0
	}
	n.heap = n.heap[:0]
	for _, v := range n.touched {
		n.nodes[v].price += distance
	}
	n.work += int64(len(n.touched))

	for _, v := range unbalanced {
		if node := &n.nodes[v]; node.height == unvisited {
			node.height, n.touched = stranded, append(n.touched, v)
		}
	}
	slices.Reverse(n.active) // the farthest go first, and gather the rest on their way
	return len(n.active) > 0
}

func (n *network) reach(v int32, distance int64, height int32) {
	node := &n.nodes[v]
	node.price, node.height, node.cursor = node.price-distance, height, n.firstStep[v]
	if n.touched = append(n.touched, v); node.excess > 0 {
		n.active = append(n.active, v)
	}
}

func (n *network) scanStepsInto(v int32, distance int64) {
	oldPrice, height, steps := n.nodes[v].price+distance, n.nodes[v].height+1, n.stepsFrom(v)
	n.work += int64(len(steps))
	nodes := n.nodes
	for _, s := range steps {
		from := &nodes[s.to]
		if from.height != unvisited {
			continue
		}
		if length := n.length(^s.arc^n.mirror, oldPrice-from.price); length == 0 {
			n.reach(s.to, distance, height)
		} else if length != noRoom && (from.heapAt == 0 || distance+length < n.heap[from.heapAt-1].distance) {
			n.approach(heapEntry{distance + length, s.to, height})
		}
	}
}

type heapEntry struct {
	distance     int64
	node, height int32
}

// approach puts a node in the heap, or moves it up. container/heap would allocate.
func (n *network) approach(entry heapEntry) {
	at := n.nodes[entry.node].heapAt
	if at == 0 {
		if len(n.heap) == cap(n.heap) {
			n.heap = slices.Grow(n.heap, len(n.nodes)-len(n.heap))
		}
		n.heap = n.heap[:len(n.heap)+1]
		at = int32(len(n.heap))
	}
	for ; at > 1 && n.heap[at/2-1].distance > entry.distance; at /= 2 {
		n.placeInHeap(at, n.heap[at/2-1])
	}
	n.placeInHeap(at, entry)
}

func (n *network) popNearest() heapEntry {
	size := int32(len(n.heap) - 1)
	nearest, last := n.heap[0], n.heap[size]
	at := int32(1)
	for child := int32(2); child <= size; child = 2 * at {
		if child < size && n.heap[child].distance < n.heap[child-1].distance {
			child++
		}
		if n.heap[child-1].distance >= last.distance {
			break
		}
		n.placeInHeap(at, n.heap[child-1])
		at = child
	}
	n.placeInHeap(at, last)
	n.heap, n.nodes[nearest.node].heapAt = n.heap[:size], 0
	return nearest
}

func (n *network) placeInHeap(at int32, entry heapEntry) {
	n.heap[at-1], n.nodes[entry.node].heapAt = entry, at
}
