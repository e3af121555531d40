package assignor

import "math"

// The search pushes excess along steps of reduced cost 0, which keeps the
// network's invariant. Heights guide it: a node's height estimates how many such
// steps lead from it to a deficit, and excess only goes downhill.
//
// It works in phases. A phase first sets prices and heights all at once, so that
// every source has a path, and so it moves at least one unit. Where a path is
// used up, its nodes are repriced one by one, until that has cost some part of
// what the phase's start did.
type search struct {
	everyNode []int32 // but the tokens
	scope     []int32 // the nodes being solved; any other that they lead to is stranded
	heights   []int32 // by node; apart from it, since most steps need no more
	// touched is the nodes that a phase gave a height. Between phases it is
	// those with an excess or a deficit.
	touched       []int32
	active, spare []int32 // the sources of this turn and of the next
	distance      int64   // how far the search from the deficits has come; 0 outside it
	frontier

	excess, deficit int64
	isStuck         bool // the latest phase met a source with no way to any deficit

	// mirror is back while the search sees the network in reverse, with excess and
	// prices negated, and otherwise 0. A phase serves many sources from one
	// deficit well, and in the mirror many deficits from one source.
	mirror way
	// ignoresCosts makes the search a plain maximum flow.
	ignoresCosts bool
	// tolerance is how far a step's reduced cost may be from 0 and still
	// count as 0. While it is above 0, the flow is only nearly the cheapest.
	tolerance int64
	roundsUp  bool // see roundingBits

	work     int64 // steps looked at
	phaseEnd int64 // the work at which this phase stops repricing
}

const listsPerSearch = 5

// moveSearchInto takes memory for so many lists of every node.
func (n *network) moveSearchInto(numbers []int32) {
	nodes := len(n.nodes)
	n.everyNode, n.heights, n.touched = numbers[:0], numbers[nodes:2*nodes], numbers[2*nodes:2*nodes]
	n.active, n.spare = numbers[3*nodes:3*nodes], numbers[4*nodes:4*nodes]
	for v := range n.nodes {
		if !n.nodes[v].isToken() {
			n.everyNode = append(n.everyNode, int32(v))
		}
	}
}

// Heights that are no estimate.
const (
	unvisited = math.MaxInt32 / 2
	stranded  = math.MaxInt32 // has no way on during this phase
)

// isReached says whether the latest search got to a node, if it ended with no way on.
func (n *network) isReached(v int32) bool { return n.heights[v] < unvisited }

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
		n.phaseEnd = n.work + (n.work-start)/4
		n.pushDownhill()
		pace = float64(before-n.deficit) / float64(n.work-start)
		if n.keepUnbalanced(n.touched); !n.ignoresCosts && n.excess > 0 {
			n.runErrands(n.work - start)
		}
		if goOn != nil && !goOn(before-n.deficit) {
			break
		}
	}
	if n.mirror != 0 {
		n.turnMirror()
	}
}

// keepUnbalanced forgets the heights of some nodes, and sums what they have left.
func (n *network) keepUnbalanced(some []int32) {
	nodes, heights, unbalanced, found := n.nodes, n.heights[:len(n.nodes)], n.touched[:len(some)], 0
	for _, v := range some {
		heights[v], unbalanced[found] = unvisited, v
		found += oneIf(nodes[v].excess != 0)
	}
	unbalanced = unbalanced[:found]
	var excess, deficit int64
	for _, v := range unbalanced {
		excess, deficit = excess+max(nodes[v].excess, 0), deficit+max(-nodes[v].excess, 0)
	}
	n.touched, n.excess, n.deficit = unbalanced, excess, deficit
}

func (n *network) turnMirror() {
	n.mirror, n.excess, n.deficit = n.mirror^back, n.deficit, n.excess
	for _, v := range n.scope {
		node := &n.nodes[v]
		node.excess, node.price = -node.excess, -node.price
	}
}
