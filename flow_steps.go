package assignor

// The residual network is what a search walks. It is listed only once a search
// needs it, which a good first guess avoids.
//
// Most arcs are empty or full, and so have room one way only. A node's steps are
// kept in an order that lets a search pass over those of the other way:
//
//	room away from it | room either way | room toward it | its slots
//
// An arc moves to the middle when its flow first changes, and stays there. See
// dense-fresh-racks.
type residual struct {
	steps    []step
	stepOf   []int32 // by way: its step, or none if its arc is not listed or in the middle
	isListed bool
	mayGrow  bool // arcs and nodes may be added later, so the lists leave room for as many as fit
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

// signed negates a cost or a flow for the way back.
func (w way) signed(amount int64) int64 { return amount * (1 - 2*int64(w&back)) }

// stepsOf returns those of a node that may have room: away from it or, with back,
// toward it.
func (n *network) stepsOf(v int32, direction way) []step {
	node := &n.nodes[v]
	return n.steps[node.firstStep[direction&back]:node.endStep[direction&back]]
}

// hasRoom says whether a way can carry more, whatever it costs.
func (n *network) hasRoom(w way) bool { return n.arcs[w.arc()].hasRoom(w) }

func (a *arc) hasRoom(w way) bool {
	bound, lo := a.hi, a.lo // both read first, so that choosing takes no branch
	if w&back == back {
		bound = lo
	}
	return a.flow != bound
}

func (a *arc) otherEnd(v int32) int32 { return a.tail ^ a.head ^ v }

// noteChange moves the steps of an arc to the middle, unless they are there.
func (n *network) noteChange(i int32) {
	at := (*[2]int32)(n.stepOf[2*i:])
	if at[along] == none {
		return
	}
	for _, step := range at {
		node := &n.nodes[n.arcs[i].otherEnd(n.steps[step].to)]
		if step < node.firstStep[back] {
			node.firstStep[back]--
			n.swapSteps(step, node.firstStep[back])
		} else {
			n.swapSteps(step, node.endStep[along])
			node.endStep[along]++
		}
	}
	at[along] = none
}

func (n *network) swapSteps(at, edge int32) {
	n.steps[at], n.steps[edge] = n.steps[edge], n.steps[at]
	n.stepOf[n.steps[at].way] = at
}
