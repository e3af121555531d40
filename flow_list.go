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

func (c partCursors) at(v int32, part int) *int32 { return &c[stepParts*int(v)+part] }

func (c partCursors) take(v int32, part int) int32 {
	next := c.at(v, part)
	*next++
	return *next - 1
}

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

func (n *network) countSteps(sizes partCursors, anyTokens bool) {
	arcs := n.arcs
	for i := range arcs {
		a := &arcs[i]
		if !a.isOpen() {
			continue
		}
		atTail := a.partAtTail()
		atHead := partToward - atTail
		if anyTokens && n.nodes[a.tail].isToken() {
			atTail, atHead = partAway, partSlots
		}
		*sizes.at(a.tail, atTail)++
		*sizes.at(a.head, atHead)++
	}
}

// placeParts puts the tokens' options first.
func (n *network) placeParts(cursors partCursors, tokens int32) (total int32) {
	for v := int32(0); int(v) < len(n.nodes) && tokens > 0; v++ {
		if node, next := &n.nodes[v], cursors.at(v, partAway); node.isToken() {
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
	arcs, steps, stepOf, anyTokens := n.arcs, n.steps, n.stepOf, n.hasTokens()
	for i := range arcs {
		a, w := &arcs[i], way(2*i)
		if stepOf[w] = none; !a.isOpen() {
			continue
		}
		if anyTokens && n.nodes[a.tail].isToken() {
			option, slot, cost := cursors.take(a.tail, partAway), cursors.take(a.head, partSlots), a.firstUnitCost()
			steps[option], steps[slot] = costedStep(a.head, cost), costedStep(n.nodes[a.tail].token(), cost)
			continue
		}
		part := a.partAtTail()
		out := cursors.take(a.tail, part)
		steps[out], stepOf[w] = step{a.head, w}, out|-int32(oneIf(part == partEither))
		in := cursors.take(a.head, partToward-part)
		steps[in], stepOf[w+back] = step{a.tail, w + back}, in
	}
}
