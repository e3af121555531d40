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
			n.reach(v, 0)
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
	var leads leadBatches
	n.scansLeft = scansBeforeHeap
	for next := 0; len(n.active) < sources && n.work < end && (next < len(n.touched) || len(n.heap) > 0); {
		if next < len(n.touched) {
			// Batches start small, since the search may be about to end.
			batch := n.touched[next:min(next+min(1+next/4, prefetchBatch), len(n.touched))]
			if leads.scanStepsInto(n, batch); n.hasTokens() {
				leads.scanMovesInto(n, batch)
			}
			next += len(batch)
			continue
		}
		n.reachNearest()
	}
	n.clearFrontier()
	if nodes, distance := n.nodes, n.distance; distance > 0 {
		for _, v := range n.touched {
			nodes[v].price += distance
		}
	}
	n.distance, n.work = 0, n.work+int64(len(n.touched))
}

func (n *network) reach(v, height int32) {
	node := &n.nodes[v]
	node.price, node.nearness = node.price-n.distance, 0
	node.cursor, n.heights[v] = node.firstStep[n.mirror&back], height
	if n.touched = append(n.touched, v); node.excess > 0 {
		n.active = append(n.active, v)
	}
}
