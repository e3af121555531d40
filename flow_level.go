package assignor

import "math"

// waterLevel pours units into the convex arcs among these, cheapest first, and
// returns what the last one costs, less the price at its head. Every unit below that
// level is used, and some of those at it. A right guess makes it a single pass; after
// a wrong one it takes strides that double.
func (n *network) waterLevel(arcs []arc, units, guess, stride int64) int64 {
	low, high := int64(math.MinInt64), int64(math.MaxInt64)
	for level := guess; ; stride *= 2 {
		switch g := n.gauge(arcs, level); {
		case g.units >= units && g.units-g.atTop < units:
			return g.top
		case g.units >= units && g.atTop == 0:
			return min(g.next-1, guess) // the arcs are empty
		case g.units >= units:
			high = g.top - 1
		case g.next == math.MaxInt64:
			return max(g.top, guess) // the arcs are full
		default:
			low = g.next
		}
		switch {
		case high == math.MaxInt64:
			level = max(low, level+stride)
		case low == math.MinInt64:
			level = min(high, level-stride)
		default:
			level = low + (high-low)/2
		}
		stride = min(stride, math.MaxInt64/8)
	}
}

// unitsAtTop is how many of a convex arc's units cost as much as the last of a flow.
func (a *arc) unitsAtTop(flow int32) int32 {
	if a.width == 1 {
		return 1
	}
	return (flow-1)%a.width + 1
}

// A reading is the convex arcs filled up to some level.
type reading struct {
	units int64
	top   int64 // the cost of the dearest unit used
	atTop int64 // how many units cost that much
	next  int64 // the cost of the cheapest unit left
}

func (n *network) gauge(arcs []arc, level int64) reading {
	if r, arePlain := gaugePlain(arcs, n.nodes, level); arePlain {
		return r
	}
	return n.gaugeAny(arcs, level)
}

// gaugePlain is for arcs whose cost and width are 1, as they are without weights or twins.
// It needs no division, and no branch on the flow: see small-random.
func gaugePlain(arcs []arc, nodes []node, level int64) (r reading, arePlain bool) {
	r = reading{top: math.MinInt64, next: math.MaxInt64}
	for i := range arcs {
		a := &arcs[i]
		if !a.isConvex() {
			continue
		}
		if a.cost != 1 || a.width != 1 {
			return reading{}, false
		}
		price, held, lo, hi := nodes[a.head].price, int64(a.held), int64(a.lo), int64(a.hi)
		flow := min(max((level+price+1)>>1-held, lo), hi)
		last := 2*(held+flow) - 1 - price
		next := last + 2
		if flow == hi {
			next = math.MaxInt64
		}
		if flow == lo {
			last = math.MinInt64
		}
		if last > r.top {
			r.atTop = 0
		}
		r.units, r.top, r.next = r.units+flow, max(r.top, last), min(r.next, next)
		r.atTop += int64(oneIf(last == r.top))
	}
	if r.top == math.MinInt64 {
		r.atTop = 0
	}
	return r, true
}

func (n *network) gaugeAny(arcs []arc, level int64) reading {
	nodes, r := n.nodes, reading{top: math.MinInt64, next: math.MaxInt64}
	for i := range arcs {
		a := &arcs[i]
		if !a.isConvex() {
			continue
		}
		price := nodes[a.head].price
		flow := a.flowAt(level + price)
		r.units += int64(flow)
		cost := a.unitCost(flow) - price
		if flow > a.lo && cost >= r.top {
			if cost > r.top {
				r.top, r.atTop = cost, 0
			}
			r.atTop += int64(a.unitsAtTop(flow))
		}
		if flow < a.hi {
			r.next = min(r.next, cost+2*int64(a.cost))
		}
	}
	return r
}
