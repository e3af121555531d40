package assignor

import (
	"math"
	"slices"
)

// priceFromDeficits prices nodes by their distance to the nearest deficit, which
// makes the shortest paths free, and sets heights along them. It makes the
// sources that it reaches active, and says whether there are any.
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
	n.searchBack(sources, math.MaxInt64)
	n.isStuck = len(n.active) < sources
	for _, v := range unbalanced {
		if n.heights[v] == unvisited {
			n.heights[v], n.touched = stranded, append(n.touched, v)
		}
	}
	slices.Reverse(n.active) // the farthest go first, and gather the rest on their way
	return len(n.active) > 0
}

// searchBack goes on from the nodes that are reached until so many sources are, or
// the work is at its end.
//
// It is Dijkstra's search, with a queue in place of the frontier for steps of length
// 0. The nodes that are left count as just as far as the last, so a small repair
// costs little in a large network.
func (n *network) searchBack(sources int, end int64) {
	var distance int64
	n.scansLeft = scansBeforeHeap
	for next := 0; len(n.active) < sources && n.work < end && (next < len(n.touched) || len(n.heap) > 0); {
		if next < len(n.touched) {
			// Batches start small, since the search may be about to end.
			batch := n.touched[next:min(next+min(1+next/4, prefetchBatch), len(n.touched))]
			n.scanStepsInto(batch, distance)
			next += len(batch)
			continue
		}
		distance = n.reachNearest(distance)
	}
	n.clearFrontier()
	for i := 0; i < len(n.touched) && distance > 0; i++ {
		n.nodes[n.touched[i]].price += distance
	}
	n.work += int64(len(n.touched))
}

func (n *network) reach(v int32, distance int64, height int32) {
	node := &n.nodes[v]
	node.price, node.cursor, n.heights[v] = node.price-distance, node.firstStep[n.mirror&back], height
	if n.touched = append(n.touched, v); node.excess > 0 {
		n.active = append(n.active, v)
	}
}

// A lead is a way into a node that the search has reached, from one that it has not.
type lead struct {
	from, to int32
	way      way
}

const leadBatch = 128 // a power of two

// scanStepsInto gathers leads without a branch, and follows them a batch at a time.
func (n *network) scanStepsInto(batch []int32, distance int64) {
	inward, heights := n.mirror^back, n.heights
	n.prefetchSteps(batch, inward)
	leads, found := &n.leads, 0
	for _, v := range batch {
		steps := n.stepsOf(v, inward)
		n.work += int64(len(steps))
		for len(steps) > 0 {
			some := steps[:min(len(steps), leadBatch-found)]
			for _, s := range some {
				l := &leads[found&(leadBatch-1)]
				l.from, l.to, l.way = s.to, v, s.way^inward
				found += oneIf(heights[s.to] == unvisited)
			}
			if steps = steps[len(some):]; found > leadBatch/2 {
				n.follow(leads[:found], distance)
				found = 0
			}
		}
	}
	n.follow(leads[:found], distance)
	if n.hasTokens() {
		n.scanMovesInto(batch, distance)
	}
}

func (n *network) follow(leads []lead, distance int64) {
	nodes, heights, ruler := n.nodes, n.heights, n.searchRuler()
	n.prefetchLeads(leads)
	for _, l := range leads {
		if heights[l.from] == unvisited && n.hasRoom(l.way) {
			n.offer(l.from, distance, n.length(ruler, l.way, nodes[l.to].price+distance-nodes[l.from].price), heights[l.to]+1)
		}
	}
}

func (n *network) scanMovesInto(batch []int32, distance int64) {
	inward, heights, nodes, ruler := n.mirror^back, n.heights, n.nodes, n.searchRuler()
	for _, v := range batch {
		slots, price := n.slotsOf(v), nodes[v].price+distance
		n.work += int64(len(slots))
		for _, slot := range slots {
			for _, far := range n.farEnds(v, slot, inward) {
				if heights[far.to] == unvisited {
					n.offer(far.to, distance, ruler.moveLength(slot, far, inward, price-nodes[far.to].price), heights[v]+1)
				}
			}
		}
	}
}

// offer shows a node a path that is so much longer than the search's distance.
func (n *network) offer(v int32, distance, length int64, height int32) {
	if at := n.nodes[v].heapAt; length == 0 {
		n.reach(v, distance, height)
	} else if at == 0 || distance+length < n.heap[at-1].distance {
		n.approach(heapEntry{distance + length, v, height})
	}
}
