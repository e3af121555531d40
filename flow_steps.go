package assignor

// The residual network is what a search walks. It is listed only once a search
// needs it, which a good first guess avoids.
//
// Flow can be taken back only from an arc that carries some, and most never do.
// So a node's steps are kept in an order that lets a search pass over those:
//
//	arcs out, empty | arcs out or in, carrying | arcs in, empty
//
// The first two parts can take flow from the node, the last two can bring it
// some. An arc that has carried stays in the middle. See dense-fresh-racks.
type residual struct {
	steps    []step
	stepOf   []int32 // by way: its step, or none if its arc is not listed or in the middle
	isListed bool
}

// A step leads to a neighbour.
type step struct {
	to  int32
	way way
}

// A way is an arc and a direction: twice its index to send flow along it, plus one
// to take flow back.
type way uint32

const (
	along way = 0
	back  way = 1
)

func (w way) arc() int32 { return int32(w >> 1) }

// stepsOf returns those of a node that may have room: away from it or, with back,
// toward it.
func (n *network) stepsOf(v int32, direction way) []step {
	node := &n.nodes[v]
	return n.steps[node.firstStep[direction&back]:node.endStep[direction&back]]
}

func (n *network) everyStepOf(v int32) []step {
	return n.steps[n.nodes[v].firstStep[along]:n.nodes[v].endStep[back]]
}

// hasRoom says whether a way can carry more, whatever it costs.
func (n *network) hasRoom(w way) bool {
	a := &n.arcs[w.arc()]
	bound := a.hi
	if w&back == back {
		bound = a.lo
	}
	return a.flow != bound
}

// length returns the reduced cost of a way with room that gains so much in price,
// or 0 if it counts as 0.
func (n *network) length(w way, gain int64) int64 {
	if n.ignoresCosts {
		return 0
	}
	a, sign := &n.arcs[w.arc()], 1-2*int64(w&back)
	if !a.isConvex() {
		return sign*int64(a.cost) - gain
	}
	if length := int64(a.cost)*(sign*2*int64(a.held+a.flow)+1) - gain; length > n.tolerance {
		return length
	}
	return 0
}

// listSteps leaves out the arcs whose flow is fixed.
func (n *network) listSteps() {
	if n.isListed {
		return
	}
	arcs, nodes := n.arcs, len(n.nodes)
	numbers := resized(n.stepOf, 2*len(arcs)+listsPerSearch*nodes)
	stepOf, lists := numbers[:2*len(arcs)], numbers[2*len(arcs):]
	// Each of a node's three parts is filled through a cursor of its own.
	const parts = 3
	cursors := zeroed(lists, parts*nodes)
	for i := range arcs {
		if a := &arcs[i]; a.isOpen() {
			carries := oneIf(a.flow > a.lo)
			cursors[parts*int(a.tail)+carries]++
			cursors[parts*int(a.head)+2-carries]++
		}
	}
	var total int32
	for v := range n.nodes {
		node, next := &n.nodes[v], (*[parts]int32)(cursors[parts*v:])
		middle := total + next[0]
		node.firstStep, node.endStep[along] = [2]int32{total, middle}, middle+next[1]
		node.endStep[back] = node.endStep[along] + next[2]
		next[0], next[1], next[2], total = total, middle, node.endStep[along], node.endStep[back]
	}
	steps := resized(n.steps, int(total))
	for i := range arcs {
		a, at := &arcs[i], (*[2]int32)(stepOf[2*i:])
		if !a.isOpen() {
			at[along] = none
			continue
		}
		carries := oneIf(a.flow > a.lo)
		out, in := &cursors[parts*int(a.tail)+carries], &cursors[parts*int(a.head)+2-carries]
		steps[*out], steps[*in] = step{a.head, way(2 * i)}, step{a.tail, way(2*i) + back}
		at[along], at[back] = *out|-int32(carries), *in
		*out++
		*in++
	}
	n.steps, n.stepOf, n.isListed = steps, stepOf, true
	n.moveSearchInto(lists)
}

// noteCarrying moves the steps of an arc that has got some flow to the middle.
func (n *network) noteCarrying(i int32) {
	if n.stepOf[2*i] == none {
		return
	}
	tail, head := &n.nodes[n.arcs[i].tail], &n.nodes[n.arcs[i].head]
	tail.firstStep[back]--
	n.swapSteps(n.stepOf[2*i], tail.firstStep[back])
	n.swapSteps(n.stepOf[2*i+1], head.endStep[along])
	head.endStep[along]++
	n.stepOf[2*i] = none
}

func (n *network) swapSteps(at, edge int32) {
	n.steps[at], n.steps[edge] = n.steps[edge], n.steps[at]
	n.stepOf[n.steps[at].way] = at
}
