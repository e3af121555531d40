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

// farthest is beyond every distance. Nodes count down from it, so that 0 can stand for none.
const farthest = math.MaxInt64

type heapEntry struct {
	nearness int64
	node     int32
}

// approach puts nodes in the frontier, or moves them up.
func (n *network) approach(some []int32) {
	// A search starts from a node that is never in the frontier, so one entry is always spare.
	if len(some) > 0 && cap(n.heap) < len(n.nodes) {
		n.heap = make([]heapEntry, 0, cap(n.nodes))
	}
	if n.scansLeft == 0 {
		for _, v := range some {
			n.raise(v)
		}
		return
	}
	heap, nodes, size := n.heap[:cap(n.heap)], n.nodes, len(n.heap)
	for _, v := range some {
		node := &nodes[v]
		heap[size].node = v
		size, node.heapAt = size+oneIf(node.heapAt == 0), 1
	}
	n.heap = n.heap[:size]
}

// raise passes over a node that was reached since it was seen. container/heap would allocate.
func (n *network) raise(v int32) {
	at, entry := n.nodes[v].heapAt, heapEntry{n.nodes[v].nearness, v}
	if entry.nearness == 0 {
		return
	}
	if at == 0 {
		n.heap = n.heap[:len(n.heap)+1]
		at = int32(len(n.heap))
	}
	for ; at > 1 && n.heap[at/2-1].nearness < entry.nearness; at /= 2 {
		n.placeInHeap(at, n.heap[at/2-1])
	}
	n.placeInHeap(at, entry)
}

// reachNearest reaches the frontier's nearest nodes.
func (n *network) reachNearest() {
	if n.scansLeft > 0 {
		n.scanForNearest()
		return
	}
	nearest := n.heap[0].nearness
	for n.distance = farthest - nearest; len(n.heap) > 0 && n.heap[0].nearness == nearest; {
		if v := n.popNearest(); n.nodes[v].nearness > 0 {
			n.reachByLead(v)
		}
	}
}

// scanForNearest also drops the nodes that were reached since they were seen.
func (n *network) scanForNearest() {
	entries, nodes := n.heap, n.nodes
	nearest, waiting := int64(0), 0
	for i := range entries {
		v := entries[i].node
		nearness := nodes[v].nearness
		isWaiting := oneIf(nearness > 0)
		nodes[v].heapAt, entries[waiting] = int32(isWaiting), heapEntry{nearness, v}
		waiting, nearest = waiting+isWaiting, max(nearest, nearness)
	}
	if n.heap = entries[:waiting]; waiting == 0 {
		return
	}
	n.distance = farthest - nearest
	for _, entry := range n.heap {
		if entry.nearness == nearest {
			n.reachByLead(entry.node)
		}
	}
	if n.scansLeft--; n.scansLeft == 0 {
		n.makeHeap()
	}
}

func (n *network) makeHeap() {
	unsorted := n.heap
	n.heap = n.heap[:0]
	for _, entry := range unsorted {
		n.nodes[entry.node].heapAt = 0
		n.raise(entry.node)
	}
}

func (n *network) clearFrontier() {
	nodes := n.nodes
	for _, entry := range n.heap {
		node := &nodes[entry.node]
		node.heapAt, node.nearness = 0, 0
	}
	n.heap = n.heap[:0]
}

func (n *network) popNearest() int32 {
	size := int32(len(n.heap) - 1)
	nearest, last := n.heap[0].node, n.heap[size]
	at := int32(1)
	for child := int32(2); child <= size; child = 2 * at {
		if child < size && n.heap[child].nearness > n.heap[child-1].nearness {
			child++
		}
		if n.heap[child-1].nearness <= last.nearness {
			break
		}
		n.placeInHeap(at, n.heap[child-1])
		at = child
	}
	n.placeInHeap(at, last)
	n.heap, n.nodes[nearest].heapAt = n.heap[:size], 0
	return nearest
}

func (n *network) placeInHeap(at int32, entry heapEntry) {
	n.heap[at-1], n.nodes[entry.node].heapAt = entry, at
}
