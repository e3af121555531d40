package assignor

import "math"

// A network is a min-cost flow problem, and knows nothing of Kafka. Its flow is
// always within every arc's bounds, but need not add up at every node: solving
// it means moving each node's excess to the nodes in deficit.
//
// Every node has a price, and a step's reduced cost is its cost less the price
// that it gains. Invariant: no step that has room has a negative reduced cost.
// Once no excess is left, that proves the flow the cheapest.
type network struct {
	arcs  []arc
	nodes []node

	// The steps from v span firstStep[v] up to firstStep[v+1]. They are listed
	// only once a search needs them, which a good first guess avoids.
	firstStep []int32
	steps     []step

	search
}

type node struct {
	excess int64 // what comes in, less what goes out
	price  int64

	// These hold during one phase of the search.
	distance int64
	rank     int32 // place in the order of settling, from 1; 0 if not settled
	heapAt   int32 // place in the heap, from 1
	nearAt   int32 // the next step to try for a deficit right behind it
	farAt    int32 // the next step to follow further
}

// A linear arc costs the same for every unit. On a convex one the k-th unit costs
// (2k - 1) times as much, where the first held units were there before the flow.
type arc struct {
	tail, head   int32
	flow, lo, hi int32
	cost         int32
	held         int32 // or linear
}

const (
	linear    = -1
	unbounded = math.MaxInt32 / 2 // above any flow, and two of them still add up
)

// A step sends flow along an arc, or takes it back.
type step struct {
	to  int32
	arc int32 // its complement if the step goes back
}

func (a *arc) isConvex() bool { return a.held != linear }

func (a *arc) isOpen() bool { return a.lo < a.hi }

// unitCost returns the cost of the arc's k-th unit of flow.
func (a *arc) unitCost(k int32) int64 {
	if !a.isConvex() {
		return int64(a.cost)
	}
	return int64(a.cost) * (2*int64(a.held+k) - 1)
}

// flowAt returns the flow of a convex arc that carries every unit up to a price.
func (a *arc) flowAt(price int64) int32 {
	if a.cost != 1 {
		price /= int64(a.cost)
	}
	return int32(min(max((price+1)>>1-int64(a.held), int64(a.lo)), int64(a.hi)))
}

func (n *network) addArc(a arc) int32 {
	n.arcs = append(n.arcs, a)
	return int32(len(n.arcs) - 1)
}

// addPipe adds a linear arc.
func (n *network) addPipe(tail, head, hi, cost int32) int32 {
	return n.addArc(arc{tail: tail, head: head, hi: hi, cost: cost, held: linear})
}

func (n *network) setFlow(a *arc, flow int32) {
	if change := int64(flow - a.flow); change != 0 {
		n.nodes[a.tail].excess -= change
		n.nodes[a.head].excess += change
		a.flow = flow
	}
}

// gain returns how much the price rises along an arc.
func (n *network) gain(a *arc) int64 { return n.nodes[a.head].price - n.nodes[a.tail].price }

func (n *network) stepsFrom(v int32) []step { return n.steps[n.firstStep[v]:n.firstStep[v+1]] }

// room returns how much a step can carry, whatever it costs.
func (n *network) room(s step) int32 {
	if s.arc >= 0 {
		return n.arcs[s.arc].hi - n.arcs[s.arc].flow
	}
	return n.arcs[^s.arc].flow - n.arcs[^s.arc].lo
}

// listSteps leaves out the arcs whose flow is fixed.
func (n *network) listSteps(scratch *slab) {
	first := scratch.take(len(n.nodes) + 2)
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() {
			first[a.tail+2]++
			first[a.head+2]++
		}
	}
	for v := 2; v < len(first); v++ {
		first[v] += first[v-1]
	}
	steps := make([]step, first[len(first)-1])
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() {
			steps[first[a.tail+1]], steps[first[a.head+1]] = step{a.head, int32(i)}, step{a.tail, ^int32(i)}
			first[a.tail+1]++
			first[a.head+1]++
		}
	}
	n.firstStep, n.steps = first, steps
	n.sources, n.settled = scratch.take(len(n.nodes))[:0], scratch.take(len(n.nodes))[:0]
}

// arcsByTail lists those of the arcs that are wanted, by the node they leave.
func (n *network) arcsByTail(scratch *slab, isWanted func(*arc) bool) lists {
	byTail := newListFiller(scratch, len(n.nodes))
	for i := range n.arcs {
		if a := &n.arcs[i]; isWanted(a) {
			byTail.expect(a.tail, 1)
		}
	}
	byTail.ready(scratch)
	for i := range n.arcs {
		if a := &n.arcs[i]; isWanted(a) {
			byTail.add(a.tail, int32(i))
		}
	}
	return byTail.lists
}

// narrow tightens the bounds of a solved network until they admit its cheapest
// flows and no others, and wipes all costs and prices. Whatever is minimised next
// can then only break the ties of what was minimised before.
func (n *network) narrow() {
	for i := range n.arcs {
		a := &n.arcs[i]
		if gain := n.gain(a); a.isConvex() {
			a.lo, a.hi = a.flowAt(gain-1), a.flowAt(gain)
		} else if gain != int64(a.cost) {
			a.lo, a.hi = a.flow, a.flow
		}
		a.cost, a.held = 0, linear
	}
	for v := range n.nodes {
		n.nodes[v].price = 0
	}
}

// fixAcyclicArcs fixes the flow of every arc that lies on no cycle of steps with
// room, and so cannot change. It only saves later work: see nested-fresh.
func (n *network) fixAcyclicArcs() {
	c := componentSearch{network: n, stack: n.settled[:0]}
	for v := range n.nodes {
		if n.nodes[v].rank == 0 {
			c.visit(int32(v))
		}
	}
	for i := range n.arcs {
		if a := &n.arcs[i]; n.nodes[a.tail].rank != n.nodes[a.head].rank {
			a.lo, a.hi = a.flow, a.flow
		}
	}
	for v := range n.nodes {
		n.nodes[v].rank = 0
	}
}

// A componentSearch is Tarjan's. It leaves the nodes of each strongly connected
// component with one negative rank.
type componentSearch struct {
	*network
	stack   []int32
	visited int32
}

func (c *componentSearch) visit(v int32) (lowest int32) {
	c.visited++
	rank, depth := c.visited, len(c.stack)
	c.nodes[v].rank, c.stack, lowest = rank, append(c.stack, v), rank
	for _, s := range c.stepsFrom(v) {
		if other := c.nodes[s.to].rank; other >= 0 && other < lowest && c.room(s) > 0 {
			if other == 0 {
				other = c.visit(s.to)
			}
			lowest = min(lowest, other)
		}
	}
	if lowest == rank {
		for _, w := range c.stack[depth:] {
			c.nodes[w].rank = -rank
		}
		c.stack = c.stack[:depth]
	}
	return lowest
}
