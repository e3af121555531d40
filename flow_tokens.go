package assignor

import "math"

// A token is a node with one unit to place and no way in, such as a lone
// partition. With many racks most nodes are, and visiting each would be most of a
// search: see tree-100-racks.
//
// So a search leaves them out. A token always lies at one of its options, the
// cheapest at the prices, and moving it is one step from there to another. Each of
// those nodes has a slot for it.
type tokens struct {
	seeksTokens bool    // looking for them is worth a pass over the arcs
	holders     []step  // by token: the option at which it lies
	firstOption []int32 // by token, plus one: where its options are among the steps
}

func (t *tokens) hasTokens() bool { return len(t.holders) > 0 }

func (v *node) isToken() bool { return v.heapAt < 0 }

func (v *node) token() int32 { return ^v.heapAt }

// An option is a step to a node, and a slot one to a token. Both have a cost in
// place of a way.
func costedStep(to int32, cost int64) step { return step{to, way(int32(cost))} }

func (s step) cost() int64 { return int64(int32(s.way)) }

// firstUnitCost is that of the first unit above an arc's lower bound.
func (a *arc) firstUnitCost() int64 {
	if a.isConvex() {
		return a.unitCost(a.lo + 1)
	}
	return int64(a.cost)
}

// findTokens numbers them, and returns how many there are.
func (n *network) findTokens(marks []int32) (tokens int32) {
	const hasWayOut, isNoToken, flagBits = 1, 2, 2 // above these is the flow that it could take back
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() {
			marks[a.tail] = (marks[a.tail] + (a.flow-a.lo)<<flagBits) | hasWayOut | isNoToken*int32(oneIf(a.firstUnitCost() > math.MaxInt32))
			marks[a.head] |= isNoToken
		}
	}
	for v, mark := range marks {
		if node := &n.nodes[v]; mark&(hasWayOut|isNoToken) == hasWayOut && node.excess+int64(mark>>flagBits) == 1 {
			node.heapAt, tokens = ^tokens, tokens+1
		}
	}
	return tokens
}

func (n *network) optionsOf(token int32) []step {
	return n.steps[n.firstOption[token]:n.firstOption[token+1]]
}

func (n *network) slotsOf(v int32) []step {
	return n.steps[n.nodes[v].endStep[back]:n.nodes[v].endSlot]
}

// isFilled says whether the token of a node's slot lies in it. It takes no branch.
func (n *network) isFilled(v int32, slot step) bool {
	holder := n.holders[slot.to]
	return uint32(holder.to^v)|uint32(holder.way^slot.way) == 0
}

// farEnds returns where the token of a node's slot could go from it or, in the mirror,
// come from. The node itself may be among them.
func (n *network) farEnds(v int32, slot step) []step {
	if n.mirror == back {
		return n.holders[slot.to : slot.to+1]
	}
	if n.isFilled(v, slot) {
		return n.optionsOf(slot.to)
	}
	return nil
}

// layTokens lays each where it was, unless that is too dear, and else at the
// cheapest option that lacks the most.
func (n *network) layTokens() {
	n.takeTokensOffArcs()
	for token, holder := range n.holders {
		var best step
		least, excess := int64(math.MaxInt64), int64(0)
		for _, option := range n.optionsOf(int32(token)) {
			node := &n.nodes[option.to]
			if cost := option.cost() - node.price; cost < least || cost == least && node.excess < excess {
				best, least, excess = option, cost, node.excess
			}
		}
		if holder.to != none {
			if holder.cost()-n.nodes[holder.to].price <= least+n.tolerance {
				continue
			}
			n.nodes[holder.to].excess--
		}
		n.holders[token] = best
		n.nodes[best.to].excess++
	}
}

// takeTokensOffArcs leaves each at the first of its arcs that had flow, if any had.
func (n *network) takeTokensOffArcs() {
	for token := range n.holders {
		n.holders[token].to = none
	}
	for i := 0; i < len(n.arcs) && n.hasTokens(); i++ {
		if a := &n.arcs[i]; a.flow > a.lo && n.nodes[a.tail].isToken() {
			holder, head := &n.holders[n.nodes[a.tail].token()], &n.nodes[a.head]
			if head.excess, a.flow = head.excess-int64(a.flow-a.lo), a.lo; holder.to == none {
				*holder, head.excess = costedStep(a.head, a.firstUnitCost()), head.excess+1
			}
		}
	}
}

// putTokensOnArcs also gives them a price and a height, so that the rest of the solver need not know of them.
func (n *network) putTokensOnArcs() {
	for i := 0; i < len(n.arcs) && n.hasTokens(); i++ {
		a := &n.arcs[i]
		if node := &n.nodes[a.tail]; node.isToken() && a.isOpen() {
			if holder := &n.holders[node.token()]; *holder == costedStep(a.head, a.firstUnitCost()) {
				node.excess, node.price = 0, n.nodes[a.head].price-holder.cost()
				a.flow, holder.to, n.heights[a.tail] = a.flow+1, none, n.heights[a.head]
			}
		}
	}
}
