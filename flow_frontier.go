package assignor

import "math"

// A frontier holds the nodes that a search has seen but not reached.
//
// Most searches meet only a few distances, and reach many of these nodes by a free step
// before their turn. So the frontier starts unsorted, and becomes a heap, nearest first,
// only after some scans: see small-random-racks and sparse-leave-racks.
type frontier struct {
	heap      []heapEntry
	scansLeft int
}

const scansBeforeHeap = 6

type heapEntry struct {
	distance     int64
	node, height int32
}

// approach puts a node in the frontier, or moves it up. container/heap would allocate.
func (n *network) approach(entry heapEntry) {
	at := n.nodes[entry.node].heapAt
	if at == 0 {
		if len(n.heap) == cap(n.heap) {
			n.heap = append(make([]heapEntry, 0, cap(n.nodes)), n.heap...)
		}
		n.heap = n.heap[:len(n.heap)+1]
		at = int32(len(n.heap))
	}
	for ; n.scansLeft == 0 && at > 1 && n.heap[at/2-1].distance > entry.distance; at /= 2 {
		n.placeInHeap(at, n.heap[at/2-1])
	}
	n.placeInHeap(at, entry)
}

// reachNearest reaches the frontier's nearest nodes, and returns the search's new distance.
func (n *network) reachNearest(distance int64) int64 {
	if n.scansLeft > 0 {
		return n.scanForNearest(distance)
	}
	for distance = n.heap[0].distance; len(n.heap) > 0 && n.heap[0].distance == distance; {
		if entry := n.popNearest(); n.heights[entry.node] == unvisited {
			n.reach(entry.node, distance, entry.height)
		}
	}
	return distance
}

// scanForNearest also drops the nodes that were reached since they were seen.
func (n *network) scanForNearest(distance int64) int64 {
	entries, heights, nodes := n.heap, n.heights, n.nodes
	nearest, waiting := int64(math.MaxInt64), 0
	for _, entry := range entries {
		nodes[entry.node].heapAt, entries[waiting] = 0, entry
		waiting += oneIf(heights[entry.node] == unvisited)
	}
	if n.heap = entries[:0]; waiting == 0 {
		return distance
	}
	for _, entry := range entries[:waiting] {
		nearest = min(nearest, entry.distance)
	}
	n.scansLeft--
	for _, entry := range entries[:waiting] {
		if entry.distance == nearest {
			n.reach(entry.node, nearest, entry.height)
		} else {
			n.approach(entry)
		}
	}
	return nearest
}

func (n *network) clearFrontier() {
	for _, entry := range n.heap {
		n.nodes[entry.node].heapAt = 0
	}
	n.heap = n.heap[:0]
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
