package assignor

// The parts of a node's steps, in order.
const (
	partAway = iota
	partEither
	partToward
	partSlots
	stepParts
)

// partAtTail is where an open arc's step from its tail belongs. Its other step
// belongs in the opposite part.
func (a *arc) partAtTail() int { return oneIf(a.flow > a.lo) + oneIf(a.flow == a.hi) }

// partCursors has a number for each part of each node: first its size, and then
// where its next step goes.
type partCursors []int32

func (c partCursors) of(v int32) *[stepParts]int32 { return (*[stepParts]int32)(c[stepParts*int(v):]) }

// A nodePart is an index into partCursors.
type nodePart uint32

func partOfNode(v int32, part int) nodePart { return nodePart(v)*stepParts + nodePart(part) }

func (p nodePart) node() int32 { return int32(p / stepParts) }

func (p nodePart) is(part nodePart) bool { return p%stepParts == part }

// listSteps leaves out the arcs whose flow is fixed.
func (n *network) listSteps(withTokens bool) {
	if n.isListed {
		return
	}
	ways, nodes := 2*len(n.arcs), len(n.nodes)
	mostWays, mostNodes := ways, nodes
	if n.mayGrow {
		mostWays, mostNodes = 2*cap(n.arcs), cap(n.nodes)
	}
	numbers := resized(n.stepOf, mostWays+(listsPerSearch+1)*mostNodes)
	n.stepOf, n.firstOption = numbers[:ways], numbers[ways:ways+nodes]
	lists := numbers[ways+nodes:]
	for v := 0; v < nodes && n.hasTokens(); v++ {
		n.nodes[v].heapAt = 0
	}
	var tokens int32
	if withTokens {
		tokens = n.findTokens(zeroed(lists, nodes))
	}
	cursors := partCursors(zeroed(lists, stepParts*nodes))
	n.countSteps(cursors, tokens > 0)
	total := n.placeParts(cursors, tokens)
	if size := int(total + tokens); size > cap(n.steps) {
		if n.mayGrow {
			size = mostWays + mostNodes*oneIf(withTokens)
		}
		n.steps = make([]step, size)
	}
	n.steps, n.holders, n.isListed = n.steps[:total], n.steps[total:total+tokens], true
	n.writeSteps(cursors)
	n.moveSearchInto(lists)
}

// countSteps leaves in stepOf the part that each way belongs in, so that writeSteps need not
// read the arcs again: see small-random.
func (n *network) countSteps(sizes partCursors, anyTokens bool) {
	arcs, parts := n.arcs, n.stepOf
	for i := range arcs {
		a, at := &arcs[i], (*[2]int32)(parts[2*i:2*i+2:2*i+2])
		if !a.isOpen() {
			at[along] = none
			continue
		}
		part := a.partAtTail()
		atTail, atHead := partOfNode(a.tail, part), partOfNode(a.head, partToward-part)
		if anyTokens && n.nodes[a.tail].isToken() {
			atTail, atHead = partOfNode(a.tail, partAway), partOfNode(a.head, partSlots)
		}
		sizes[atTail]++
		sizes[atHead]++
		at[along], at[back] = int32(atTail), int32(atHead)
	}
}

// placeParts puts the tokens' options first.
func (n *network) placeParts(cursors partCursors, tokens int32) (total int32) {
	for v := int32(0); int(v) < len(n.nodes) && tokens > 0; v++ {
		if node, next := &n.nodes[v], &cursors.of(v)[partAway]; node.isToken() {
			n.firstOption[node.token()], *next, total = total, total, total+*next
		}
	}
	n.firstOption[tokens] = total
	for v := range int32(len(n.nodes)) {
		if node, next := &n.nodes[v], cursors.of(v); !node.isToken() {
			either := total + next[partAway]
			toward := either + next[partEither]
			slots := toward + next[partToward]
			node.firstStep[along], node.firstStep[back], node.endStep[along], node.endStep[back] = total, either, toward, slots
			node.endSlot = slots + next[partSlots]
			next[partAway], next[partEither], next[partToward], next[partSlots], total = total, either, toward, slots, node.endSlot
		}
	}
	return total
}

func (n *network) writeSteps(cursors partCursors) {
	steps, stepOf := n.steps, n.stepOf
	for w := 0; w < len(stepOf)-1; w += 2 {
		if stepOf[w] == none {
			continue
		}
		atTail, atHead := nodePart(stepOf[w]), nodePart(stepOf[w+1])
		out, in := cursors[atTail], cursors[atHead]
		cursors[atTail], cursors[atHead] = out+1, in+1
		if atHead.is(partSlots) {
			a := &n.arcs[w/2]
			cost := a.firstUnitCost()
			steps[out], steps[in], stepOf[w] = costedStep(a.head, cost), costedStep(n.nodes[a.tail].token(), cost), none
			continue
		}
		stepOf[w], stepOf[w+1] = out|-int32(oneIf(atTail.is(partEither))), in
		steps[out], steps[in] = step{atHead.node(), way(w)}, step{atTail.node(), way(w) + back}
	}
}
