package assignor

// The search works in phases. Each finds the cheapest paths from all excess at
// once, changes prices so that those paths cost nothing, and pushes what it can
// along them. Pushing on a step of reduced cost 0 keeps the network's invariant,
// and each phase moves at least one unit, so the search ends.
type search struct {
	sources []int32 // the nodes with excess
	settled []int32 // the nodes that this phase reached, in order
	heap    []heapEntry

	excess, deficit int64

	// ignoresCosts makes the search a plain maximum flow.
	ignoresCosts bool
	// tolerance is how far a convex step's reduced cost may be from 0 and still
	// count as 0. While it is above 0, the flow is only nearly the cheapest.
	tolerance int64
	work      int64 // steps looked at
}

type heapEntry struct {
	distance int64
	node     int32
}

func (n *network) clearSources() { n.sources, n.excess, n.deficit = n.sources[:0], 0, 0 }

func (n *network) addIfSource(v int32) {
	if excess := n.nodes[v].excess; excess > 0 {
		n.sources, n.excess = append(n.sources, v), n.excess+excess
	} else {
		n.deficit -= excess
	}
}

// findSources looks through the whole network, and says whether it has excess.
func (n *network) findSources(scratch *slab) bool {
	n.clearSources()
	for v := range n.nodes {
		if n.steps == nil && n.nodes[v].excess != 0 {
			n.listSteps(scratch)
		}
		n.addIfSource(int32(v))
	}
	return n.excess > 0
}

// maximise moves all of the excess that can move among some nodes, at any cost.
func (n *network) maximise(among []int32) {
	n.clearSources()
	for _, v := range among {
		n.addIfSource(v)
	}
	n.ignoresCosts = true
	for n.phase() > 0 {
		continue
	}
	n.ignoresCosts = false
}

// minimiseLinear solves a network whose arcs are linear and whose prices are 0.
func (n *network) minimiseLinear(scratch *slab) {
	for i := range n.arcs {
		if a := &n.arcs[i]; a.cost < 0 {
			n.setFlow(a, a.hi)
		} else if a.cost > 0 {
			n.setFlow(a, a.lo)
		}
	}
	n.findSources(scratch)
	for n.phase() > 0 {
		continue
	}
}

// minimiseConvex solves a network that meets the invariant. An exact phase may
// move a single unit over each convex arc, so while progress is slow the
// tolerance widens, from the given one up; then it shrinks back to 0 in rounds.
// Once the work is over budget it only widens, which ends the search soon.
func (n *network) minimiseConvex(scratch *slab, leastTolerance, budget int64) {
	const (
		factor       = 4
		slowProgress = 16 // phases still needed, at this phase's pace
		maxTolerance = 1 << 58
	)
	for isFirstRound := true; ; isFirstRound = false {
		n.findSources(scratch)
		for moved := n.phase(); moved > 0; moved = n.phase() {
			if n.excess > 0 && n.work > budget || isFirstRound && n.excess > slowProgress*moved {
				n.tolerance = min(max(factor*n.tolerance, leastTolerance), maxTolerance)
			}
		}
		if n.tolerance == 0 || n.work > budget {
			return
		}
		n.tighten(min(n.tolerance, n.worstError()) / factor)
	}
}

// worstError returns the least tolerance under which the invariant holds.
func (n *network) worstError() (worst int64) {
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isConvex() {
			gain := n.gain(a)
			if a.flow < a.hi {
				worst = max(worst, gain-a.unitCost(a.flow+1))
			}
			if a.flow > a.lo {
				worst = max(worst, a.unitCost(a.flow)-gain)
			}
		}
	}
	return worst
}

// tighten restores the invariant under a smaller tolerance, which makes new excess.
func (n *network) tighten(tolerance int64) {
	n.tolerance = tolerance
	n.work += 2 * int64(len(n.arcs))
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isConvex() {
			gain := n.gain(a)
			n.setFlow(a, min(max(a.flow, a.flowAt(gain-tolerance-1)), a.flowAt(gain+tolerance)))
		}
	}
}

// phase returns how much excess it moved, which is 0 only if none can move.
func (n *network) phase() (moved int64) {
	if min(n.excess, n.deficit) == 0 {
		return 0
	}
	if n.settleUpToDeficits() {
		left := n.sources[:0]
		for _, v := range n.sources {
			source := &n.nodes[v]
			sent := n.push(v, source.excess)
			if source.excess, moved = source.excess-sent, moved+sent; source.excess > 0 {
				left = append(left, v)
			}
		}
		n.sources, n.excess, n.deficit = left, n.excess-moved, n.deficit-moved
	}
	for _, v := range n.settled {
		n.nodes[v].rank = 0
	}
	return moved
}

// settleUpToDeficits is Dijkstra's search, with a queue in place of the heap for
// steps of length 0. It stops once it has found a deficit for all of the excess,
// reprices what it settled, and says whether it found any.
func (n *network) settleUpToDeficits() bool {
	n.settled = n.settled[:0]
	for _, v := range n.sources {
		n.settle(v, 0)
	}
	var distance, found int64
	for next, wanted := 0, min(n.excess, n.deficit); found < wanted; {
		if next < len(n.settled) {
			found += n.scan(n.settled[next], distance)
			next++
			continue
		}
		if len(n.heap) == 0 {
			break
		}
		for distance = n.heap[0].distance; len(n.heap) > 0 && n.heap[0].distance == distance; {
			if v := n.popNearest(); n.nodes[v].rank == 0 {
				found += n.settle(v, distance)
			}
		}
	}
	for _, entry := range n.heap {
		n.nodes[entry.node].heapAt = 0
	}
	n.heap = n.heap[:0]
	for _, v := range n.settled {
		n.nodes[v].price += n.nodes[v].distance - distance
	}
	return found > 0
}

// settle returns the node's deficit.
func (n *network) settle(v int32, distance int64) int64 {
	n.settled = append(n.settled, v)
	node := &n.nodes[v]
	node.distance, node.rank = distance, int32(len(n.settled))
	node.nearAt, node.farAt = n.firstStep[v], n.firstStep[v]
	return max(-node.excess, 0)
}

// scan tries every step from a settled node, and returns the deficit that it settles.
func (n *network) scan(v int32, distance int64) (found int64) {
	price, steps := n.nodes[v].price, n.stepsFrom(v)
	n.work += int64(len(steps))
	for _, s := range steps {
		to := &n.nodes[s.to]
		if to.rank != 0 {
			continue
		}
		var a *arc
		var length int64
		if s.arc >= 0 {
			if a = &n.arcs[s.arc]; a.flow == a.hi {
				continue
			}
			length = a.unitCost(a.flow + 1)
		} else {
			if a = &n.arcs[^s.arc]; a.flow == a.lo {
				continue
			}
			length = -a.unitCost(a.flow)
		}
		length += price - to.price
		if n.ignoresCosts || length <= 0 || length <= n.tolerance && a.isConvex() {
			found += n.settle(s.to, distance)
		} else if to.heapAt == 0 || distance+length < n.heap[to.heapAt-1].distance {
			n.approach(s.to, distance+length)
		}
	}
	return found
}

// push passes up to offer units on from v, and returns how many found a deficit.
// It serves v's neighbours first. Beyond them it only goes to nodes that were
// settled later, so it never runs in a circle.
func (n *network) push(v int32, offer int64) int64 {
	from, end := &n.nodes[v], n.firstStep[v+1]
	left := offer - from.absorb(offer)
	for ; left > 0 && from.nearAt < end; from.nearAt++ {
		s := n.steps[from.nearAt]
		if to := &n.nodes[s.to]; to.excess < 0 {
			if left -= n.carry(s, to.absorb(min(left, n.freeRoom(s)))); left == 0 {
				return offer
			}
		}
	}
	for ; left > 0 && from.farAt < end; from.farAt++ {
		s := n.steps[from.farAt]
		if to := &n.nodes[s.to]; to.rank > from.rank && to.farAt < n.firstStep[s.to+1] {
			if room := n.freeRoom(s); room > 0 {
				if left -= n.carry(s, n.push(s.to, min(left, room))); left == 0 {
					return offer
				}
			}
		}
	}
	return offer - left
}

func (v *node) absorb(offer int64) int64 {
	taken := min(offer, max(-v.excess, 0))
	v.excess += taken
	return taken
}

func (n *network) carry(s step, units int64) int64 {
	if s.arc >= 0 {
		n.arcs[s.arc].flow += int32(units)
	} else {
		n.arcs[^s.arc].flow -= int32(units)
	}
	return units
}

// freeRoom returns how much a step can carry at no reduced cost.
func (n *network) freeRoom(s step) int64 {
	room := n.room(s)
	if room == 0 || n.ignoresCosts {
		return int64(room)
	}
	a := &n.arcs[max(s.arc, ^s.arc)]
	switch gain := n.gain(a); {
	case !a.isConvex():
		if gain != int64(a.cost) {
			return 0
		}
	case s.arc >= 0:
		room = a.flowAt(gain+n.tolerance) - a.flow
	default:
		room = a.flow - a.flowAt(gain-n.tolerance-1)
	}
	return int64(max(room, 0))
}

// approach puts a node in the heap, or moves it up. container/heap would allocate.
func (n *network) approach(v int32, distance int64) {
	at := n.nodes[v].heapAt
	if at == 0 {
		if n.heap == nil {
			n.heap = make([]heapEntry, 0, len(n.nodes))
		}
		n.heap = append(n.heap, heapEntry{})
		at = int32(len(n.heap))
	}
	for ; at > 1 && n.heap[at/2-1].distance > distance; at /= 2 {
		n.placeInHeap(at, n.heap[at/2-1])
	}
	n.placeInHeap(at, heapEntry{distance, v})
}

func (n *network) popNearest() int32 {
	size := int32(len(n.heap) - 1)
	nearest, last := n.heap[0].node, n.heap[size]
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
	n.heap, n.nodes[nearest].heapAt = n.heap[:size], 0
	return nearest
}

func (n *network) placeInHeap(at int32, entry heapEntry) {
	n.heap[at-1], n.nodes[entry.node].heapAt = entry, at
}
