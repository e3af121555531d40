package assignor

// The heap holds the nodes that a phase has seen but not reached, nearest first.
type heapEntry struct {
	distance     int64
	node, height int32
}

// approach puts a node in the heap, or moves it up. container/heap would allocate.
func (n *network) approach(entry heapEntry) {
	at := n.nodes[entry.node].heapAt
	if at == 0 {
		if len(n.heap) == cap(n.heap) {
			n.heap = append(make([]heapEntry, 0, cap(n.nodes)), n.heap...)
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
