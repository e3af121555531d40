package assignor

import "math"

// waterLevel pours units into the convex arcs among these, cheapest first, and
// returns what the last one costs. Every unit below that level is used, and
// some of those at it. A right guess makes it a single pass.
func waterLevel(arcs []arc, units, guess int64) int64 {
	if units == 0 {
		return 0
	}
	low, high := int64(1), int64(math.MaxInt64)
	for level := guess; ; {
		switch g := gauge(arcs, level); {
		case g.units >= units && g.units-g.atTop < units:
			return g.top
		case g.units >= units:
			high = g.top - 1
		case g.next == math.MaxInt64:
			return g.top // the arcs are full
		default:
			low = g.next
		}
		if high == math.MaxInt64 {
			level = max(low, 2*level)
		} else {
			level = low + (high-low)/2
		}
	}
}

// A reading is the convex arcs filled up to some level.
type reading struct {
	units int64
	top   int64 // the cost of the dearest unit used
	atTop int64 // how many units cost that much
	next  int64 // the cost of the cheapest unit left
}

func gauge(arcs []arc, level int64) reading {
	r := reading{next: math.MaxInt64}
	for i := range arcs {
		a := &arcs[i]
		if !a.isConvex() {
			continue
		}
		flow := a.flowAt(level)
		r.units += int64(flow)
		cost := a.unitCost(flow)
		if flow > a.lo && cost >= r.top {
			if cost > r.top {
				r.top, r.atTop = cost, 0
			}
			r.atTop++
		}
		if flow < a.hi {
			r.next = min(r.next, cost+2*int64(a.cost))
		}
	}
	return r
}
