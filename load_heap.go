package assignor

import "math"

// ranked is a member or a zone. Of two at one level, the lower id comes first.
type ranked struct {
	level float64
	id    int32
}

var unranked = ranked{math.Inf(1), noMember}

func (a ranked) isBelow(b ranked) bool {
	return a.level < b.level || a.level == b.level && a.id < b.id
}

// A levelHeap has its lowest entry first. container/heap would cost two
// interface calls a step in the pass's hottest loop: see BenchmarkLoadPass.
type levelHeap []ranked

func (h levelHeap) top() ranked {
	if len(h) == 0 {
		return unranked
	}
	return h[0]
}

func (h levelHeap) init() {
	for i := len(h)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
}

func (h levelHeap) sink(i int) {
	entry := h[i]
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].isBelow(h[child]) {
			child++
		}
		if !h[child].isBelow(entry) {
			break
		}
		h[i] = h[child]
	}
	h[i] = entry
}

// A lazyHeap is put in order only once its top changes. With many pools and
// racks, most never are: see nested-load.
type lazyHeap struct {
	levelHeap
	isInOrder bool
}

// findTop is for when all of the entries are in.
func (h *lazyHeap) findTop() {
	entries, top, at := h.levelHeap, h.levelHeap[0], 0
	for i, entry := range entries {
		if entry.isBelow(top) {
			top, at = entry, i
		}
	}
	entries[0], entries[at] = top, entries[0]
}

func (h *lazyHeap) replaceTop(entry ranked) {
	if h.levelHeap[0] = entry; h.isInOrder {
		h.sink(0)
		return
	}
	h.init()
	h.isInOrder = true
}
