package assignor

import "math"

// The search pushes excess along steps of reduced cost 0, which keeps the
// network's invariant. Heights guide it: a node's height estimates how many such
// steps lead from it to a deficit, and excess only goes downhill.
//
// It works in phases. A phase first sets prices and heights all at once, so that
// every source has a path, and so it moves at least one unit. Where a path is
// used up, its nodes are repriced one by one, until that has cost about as much
// as the phase's start.
type search struct {
	scope []int32 // the nodes being solved; no step with room leaves them
	// touched is the nodes that a phase gave a height. Between phases it is
	// those with an excess or a deficit.
	touched       []int32
	active, spare []int32 // the sources of this turn and of the next
	heap          []heapEntry

	excess, deficit int64

	// mirror is -1 while the search sees the network in reverse, with excess and
	// prices negated, and otherwise 0. A phase serves many sources from one
	// deficit well, and in the mirror many deficits from one source.
	mirror int32
	// ignoresCosts makes the search a plain maximum flow.
	ignoresCosts bool
	// tolerance is how far a convex step's reduced cost may be from 0 and still
	// count as 0. While it is above 0, the flow is only nearly the cheapest.
	tolerance int64

	work     int64 // steps looked at
	phaseEnd int64 // the work at which this phase stops repricing
}

// Heights that are no estimate.
const (
	unvisited = math.MaxInt32 / 2
	stranded  = math.MaxInt32 // has no way on during this phase
)

const noRoom = math.MaxInt64

// drain runs phases until no more excess can move. After each it asks goOn, if
// that is set, and tells it how much moved. Unless it may use the mirror,
// deficits only shrink, and never change place.
func (n *network) drain(scope []int32, mayMirror bool, goOn func(moved int64) bool) {
	n.scope = scope
	n.keepUnbalanced(scope)
	pace, otherPace := math.Inf(1), math.Inf(1) // units for the work, in each direction
	for min(n.excess, n.deficit) > 0 {
		// The smaller side moves, so that no surplus wanders about.
		if mayMirror && (n.excess > n.deficit || n.excess == n.deficit && otherPace > pace) {
			n.turnMirror()
			otherPace = pace
		}
		before, start := n.deficit, n.work
		if !n.priceFromDeficits() {
			break
		}
		n.phaseEnd = n.work + (n.work - start)
		n.pushDownhill()
		moved := before - n.deficit
		pace = float64(moved) / float64(n.work-start)
		if n.keepUnbalanced(n.touched); goOn != nil && !goOn(moved) {
			break
		}
	}
	if n.mirror != 0 {
		n.turnMirror()
	}
}

// keepUnbalanced forgets the heights of some nodes, and sums what they have left.
func (n *network) keepUnbalanced(nodes []int32) {
	n.touched, n.excess, n.deficit = n.touched[:0], 0, 0
	for _, v := range nodes {
		node := &n.nodes[v]
		if node.height = unvisited; node.excess != 0 {
			n.touched = append(n.touched, v)
			n.excess, n.deficit = n.excess+max(node.excess, 0), n.deficit+max(-node.excess, 0)
		}
	}
}

func (n *network) turnMirror() {
	n.mirror, n.excess, n.deficit = ^n.mirror, n.deficit, n.excess
	for _, v := range n.scope {
		node := &n.nodes[v]
		node.excess, node.price = -node.excess, -node.price
	}
}

// pushDownhill lets sources take turns, so that one with no good path cannot
// starve the rest.
func (n *network) pushDownhill() {
	for len(n.active) > 0 && n.deficit > 0 {
		turn := n.active
		n.active, n.spare = n.spare[:0], turn
		for _, v := range turn {
			n.discharge(v)
		}
	}
}

// discharge pushes a node's excess downhill, and reprices it if some is left.
func (n *network) discharge(v int32) {
	nodes := n.nodes
	from, start := &nodes[v], nodes[v].cursor
	height := from.height
	if height == stranded || n.deficit == 0 {
		return
	}
	for i, s := range n.steps[start:n.firstStep[v+1]] {
		to := &nodes[s.to]
		if to.height >= height {
			continue
		}
		units := min(n.freeRoom(s.arc^n.mirror, to.price-from.price), from.excess)
		if units == 0 {
			continue
		}
		isRefused := to.height == 0 && units > -to.excess
		if isRefused {
			units = -to.excess
		}
		n.carry(s.arc^n.mirror, int32(units))
		n.work++
		if to.excess < 0 {
			n.deficit -= units
		} else if to.excess == 0 && units > 0 {
			n.active = append(n.active, s.to)
			if to.height == unvisited {
				n.reprice(s.to)
			}
		}
		from.excess, to.excess = from.excess-units, to.excess+units
		if isRefused {
			n.reprice(s.to)
		}
		if from.excess == 0 {
			from.cursor = start + int32(i)
			return
		}
	}
	if n.reprice(v); from.height != stranded {
		n.active = append(n.active, v)
	}
}

func (n *network) carry(stepArc, units int32) {
	if stepArc >= 0 {
		n.arcs[stepArc].flow += units
	} else {
		n.arcs[^stepArc].flow -= units
	}
}

// freeRoom returns how much a step that gains so much in price can carry at no
// reduced cost.
func (n *network) freeRoom(stepArc int32, gain int64) int64 {
	a := &n.arcs[max(stepArc, ^stepArc)]
	isExact := n.ignoresCosts || !a.isConvex()
	switch {
	case stepArc >= 0 && !isExact:
		return int64(a.flowAt(gain+n.tolerance) - a.flow)
	case stepArc < 0 && !isExact:
		return int64(a.flow - a.flowAt(-gain-n.tolerance-1))
	case stepArc >= 0 && (n.ignoresCosts || gain == int64(a.cost)):
		return int64(a.hi - a.flow)
	case stepArc < 0 && (n.ignoresCosts || -gain == int64(a.cost)):
		return int64(a.flow - a.lo)
	}
	return 0
}

// length returns the reduced cost of a step that gains so much in price: 0 if
// that counts as 0, and noRoom if the step is full.
func (n *network) length(stepArc int32, gain int64) int64 {
	a := &n.arcs[max(stepArc, ^stepArc)]
	var length int64
	switch {
	case stepArc >= 0 && a.flow < a.hi:
		length = a.unitCost(a.flow+1) - gain
	case stepArc < 0 && a.flow > a.lo:
		length = -a.unitCost(a.flow) - gain
	default:
		return noRoom
	}
	if n.ignoresCosts || length <= n.tolerance && a.isConvex() {
		return 0
	}
	return length
}

// reprice lowers a node's price just enough to free a step from it, and lifts
// the node above the lowest that such a step leads to.
func (n *network) reprice(v int32) {
	from := &n.nodes[v]
	if from.height == unvisited {
		n.touched = append(n.touched, v)
	}
	if n.work > n.phaseEnd {
		from.height = stranded
		return
	}
	steps := n.stepsFrom(v)
	n.work += int64(len(steps)) + 4
	nodes, price := n.nodes, from.price
	shortest, lowest, at := int64(noRoom), int32(stranded), 0
	for i, s := range steps {
		to := &nodes[s.to]
		if shortest == 0 && to.height >= lowest {
			continue
		}
		if length := n.length(s.arc^n.mirror, to.price-price); length < shortest || length == shortest && to.height < lowest {
			shortest, lowest, at = length, to.height, i
		}
	}
	if shortest == noRoom || lowest == stranded {
		from.height = stranded
		return
	}
	if n.tolerance > 0 && shortest > 0 {
		at = 0 // the new price may free earlier steps too
	}
	from.price, from.height, from.cursor = from.price-shortest, lowest+1, n.firstStep[v]+int32(at)
}
