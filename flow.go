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
	everyNode []int32
	isListed  bool

	search
}

type node struct {
	excess int64 // what comes in, less what goes out
	price  int64

	height int32
	cursor int32 // the next step to try
	heapAt int32 // place in the heap, from 1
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

// reserve keeps the first arcs and makes room for so many in all. One network
// follows another in the same memory.
func (n *network) reserve(kept, most int) {
	if n.arcs = n.arcs[:kept]; cap(n.arcs) < most {
		n.arcs = append(make([]arc, 0, most), n.arcs...)
	}
	n.isListed, n.tolerance, n.work = false, 0, 0
}

// addArc sets the fields in place, since copying a fresh struct stalls the
// processor: see million-leave.
func (n *network) addArc(tail, head, hi, cost, held int32) int32 {
	i := len(n.arcs)
	n.arcs = n.arcs[:i+1]
	a := &n.arcs[i]
	a.tail, a.head, a.flow, a.lo, a.hi, a.cost, a.held = tail, head, 0, 0, hi, cost, held
	return int32(i)
}

func (n *network) addPipe(tail, head, hi, cost int32) int32 {
	return n.addArc(tail, head, hi, cost, linear)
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
func (n *network) listSteps() {
	if n.isListed {
		return
	}
	count := len(n.nodes)
	numbers := zeroed(n.firstStep, 5*count+2)
	first, numbers := numbers[:count+2], numbers[count+2:]
	n.everyNode, n.touched = numbers[:count], numbers[count:count]
	n.active, n.spare = numbers[2*count:2*count], numbers[3*count:3*count]
	for v := range n.everyNode {
		n.everyNode[v] = int32(v)
	}
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() {
			first[a.tail+2]++
			first[a.head+2]++
		}
	}
	for v := 2; v < len(first); v++ {
		first[v] += first[v-1]
	}
	steps := zeroed(n.steps, int(first[len(first)-1]))
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() {
			steps[first[a.tail+1]], steps[first[a.head+1]] = step{a.head, int32(i)}, step{a.tail, ^int32(i)}
			first[a.tail+1]++
			first[a.head+1]++
		}
	}
	n.firstStep, n.steps, n.isListed = first, steps, true
}

// arcsByTail sorts some arcs by the node that they leave.
func (n *network) arcsByTail(scratch *slab, arcs []int32) lists {
	byTail := newListFiller(scratch, len(n.nodes))
	for _, i := range arcs {
		byTail.expect(n.arcs[i].tail, 1)
	}
	byTail.ready(scratch)
	for _, i := range arcs {
		byTail.add(n.arcs[i].tail, i)
	}
	return byTail.lists
}

// narrow tightens the bounds of a solved network until they admit its cheapest
// flows and no others, and wipes all costs and prices. Whatever is minimised next
// can then only break the ties of what was minimised before.
func (n *network) narrow() {
	open := 0
	for i := range n.arcs {
		a := &n.arcs[i]
		if gain := n.gain(a); a.isConvex() {
			a.lo, a.hi = a.flowAt(gain-1), a.flowAt(gain)
		} else if gain != int64(a.cost) {
			a.lo, a.hi = a.flow, a.flow
		}
		if a.cost, a.held = 0, linear; a.isOpen() {
			open++
		}
	}
	// Steps with no room do no harm, but are worth dropping once they are many.
	n.isListed = n.isListed && 3*open > len(n.steps)
	for v := range n.nodes {
		n.nodes[v].price = 0
	}
}

// fixAcyclicArcs fixes the flow of every arc that lies on no
// cycle of steps with room, and so cannot change. That only saves later work: see nested-fresh.
func (n *network) fixAcyclicArcs() {
	for v := range n.nodes {
		n.nodes[v].height = 0
	}
	c := componentSearch{network: n, stack: n.spare[:0]}
	for v := range n.nodes {
		if n.nodes[v].height == 0 {
			c.visit(int32(v))
		}
	}
	for i := range n.arcs {
		if a := &n.arcs[i]; n.nodes[a.tail].height != n.nodes[a.head].height {
			a.lo, a.hi = a.flow, a.flow
		}
	}
}

// A componentSearch is Tarjan's. It leaves the nodes of each strongly connected
// component with one negative height, from heights of 0.
type componentSearch struct {
	*network
	stack   []int32
	visited int32
}

func (c *componentSearch) visit(v int32) (lowest int32) {
	c.visited++
	rank, depth := c.visited, len(c.stack)
	c.nodes[v].height, c.stack, lowest = rank, append(c.stack, v), rank
	for _, s := range c.stepsFrom(v) {
		if other := c.nodes[s.to].height; other >= 0 && other < lowest && c.room(s) > 0 {
			if other == 0 {
				other = c.visit(s.to)
			}
			lowest = min(lowest, other)
		}
	}
	if lowest == rank {
		for _, w := range c.stack[depth:] {
			c.nodes[w].height = -rank
		}
		c.stack = c.stack[:depth]
	}
	return lowest
}
