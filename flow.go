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

	residual
	tokens
	search
	errands
	shelf
	islands
}

type node struct {
	excess int64 // what comes in, less what goes out
	price  int64

	firstStep, endStep [2]int32 // by direction: see stepsOf
	endSlot            int32    // its slots follow its steps
	cursor             int32    // the next step or slot to try

	heapAt   int32 // above 0 in the frontier, and its place once that is a heap; below 0 for a token
	via      int32 // where its shortest lead comes from
	nearness int64 // farthest less its distance by that lead; 0 if it has none, or is reached
}

// A linear arc costs the same for every unit. On a convex one the k-th unit costs
// (2k - 1) times as much, where the first held units were there before the flow.
// One of some width is so many of those side by side, which take units in turn.
type arc struct {
	tail, head   int32
	flow, lo, hi int32
	cost         int32
	held         int32 // or linear
	width        int32
}

const (
	linear    = -1
	unbounded = math.MaxInt32 / 2 // above any flow, and two of them still add up
)

func (a *arc) isConvex() bool { return a.held != linear }

func (a *arc) isOpen() bool { return a.lo < a.hi }

// fixIf takes no branch, since about half of all arcs are fixed, in no order.
func (a *arc) fixIf(condition bool) {
	lo, hi, flow := a.lo, a.hi, a.flow
	if condition {
		lo, hi = flow, flow
	}
	a.lo, a.hi = lo, hi
}

// unitCost returns the cost of a convex arc's k-th unit of flow.
func (a *arc) unitCost(k int32) int64 {
	if a.width > 1 {
		k = (k + a.width - 1) / a.width
	}
	return int64(a.cost) * (2*int64(a.held+k) - 1)
}

// marginalCosts returns what one unit more would cost, and what one less would save.
func (a *arc) marginalCosts() (next, last int64) {
	if a.isConvex() {
		return a.unitCost(a.flow + 1), a.unitCost(a.flow)
	}
	return int64(a.cost), int64(a.cost)
}

// flowAt returns the flow of a convex arc that carries every unit up to a price.
func (a *arc) flowAt(price int64) int32 {
	if a.cost != 1 {
		if price < int64(a.cost)*int64(2*a.held+1) { // as for most arcs, which spares a division
			return a.lo
		}
		price /= int64(a.cost)
	}
	units := (price+1)>>1 - int64(a.held)
	if a.width > 1 {
		units = min(max(units, 0), unbounded) * int64(a.width)
	}
	return int32(min(max(units, int64(a.lo)), int64(a.hi)))
}

// reserve keeps the first arcs and makes room for so many in all. One network
// follows another in the same memory.
func (n *network) reserve(kept, most int) {
	n.arcs = n.arcs[:kept]
	n.growArcs(most)
	n.isListed, n.heights, n.tolerance, n.work = false, nil, 0, 0
}

// growArcs makes room for so many in all.
func (n *network) growArcs(most int) {
	if cap(n.arcs) < most {
		n.arcs = append(make([]arc, 0, most), n.arcs...)
	}
}

// addArc sets the fields in place, since copying a fresh struct stalls the
// processor: see million-leave.
func (n *network) addArc(tail, head, hi, cost, held, width int32) int32 {
	i := len(n.arcs)
	n.arcs = n.arcs[:i+1]
	a := &n.arcs[i]
	a.tail, a.head, a.flow, a.lo, a.hi, a.cost, a.held, a.width = tail, head, 0, 0, hi, cost, held, width
	return int32(i)
}

func (n *network) addPipe(tail, head, hi, cost int32) int32 {
	return n.addArc(tail, head, hi, cost, linear, 1)
}

func (n *network) setFlow(i, flow int32) {
	a := &n.arcs[i]
	if change := int64(flow - a.flow); change != 0 {
		n.nodes[a.tail].excess -= change
		n.nodes[a.head].excess += change
		if a.flow = flow; n.isListed {
			n.noteChange(i)
		}
	}
}

// gain returns how much the price rises along an arc.
func (n *network) gain(a *arc) int64 { return n.nodes[a.head].price - n.nodes[a.tail].price }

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
	arcs, open := n.arcs, 0
	for i := range arcs {
		a := &arcs[i]
		if gain := n.gain(a); a.isConvex() {
			a.lo, a.hi = a.flowAt(gain-1), a.flowAt(gain)
		} else {
			a.fixIf(gain != int64(a.cost))
		}
		a.cost, a.held, open = 0, linear, open+oneIf(a.isOpen())
	}
	// Steps with no room do no harm, but are worth dropping once they are many.
	n.isListed = n.isListed && !n.hasTokens() && 3*open > len(n.steps)
	n.wipePrices()
}

func (n *network) wipePrices() {
	for v := range n.nodes {
		n.nodes[v].price = 0
	}
}
