package assignor_test

import (
	"fmt"
	"slices"
	"strings"
)

// The oracle is the sticky strategies' definition, written as plainly as it
// can be: one convex min-cost flow, slot -> (member, lane) -> member -> sink,
// whose costs are vectors compared in rank order. It shares no code with the
// solver.

// oracleScore returns the score of a best plan for g. Compare it to a plan's
// through rules.rank: without Racks, its Locality means nothing.
func oracleScore(g testGroup, rules testRules) planScore {
	n := newFlowNetwork(newRuleBook(g, rules))
	for _, start := range n.slotNode {
		n.sendOne(start)
	}
	holderOf := map[slot]int{}
	for _, a := range n.arcs {
		if a.places && a.flow > 0 {
			holderOf[a.slot] = a.member
		}
	}
	return n.score(func(s slot) int {
		if m, ok := holderOf[s]; ok {
			return m
		}
		return nobody
	})
}

// checkOptimal says how a valid, settled plan can be improved, or returns nil.
// A flow is cheapest exactly when no cycle of negative cost is left in it,
// which is far quicker to test than to solve: thousands of partitions are fine.
func checkOptimal(g testGroup, rules testRules, plan testPlan) error {
	n := newFlowNetwork(newRuleBook(g, rules))
	holder, _ := n.holders(plan)
	for i, a := range n.arcs {
		if a.places && holder[n.parts(a.slot)[0]][a.slot.partition] == a.member {
			cell := n.outOf[a.to]
			n.arcs[i].flow++
			n.arcs[cell].flow++
			n.arcs[n.outOf[n.arcs[cell].to]].flow++
		}
	}
	var moves []string
	var gain rankedCost
	for _, step := range n.negativeCycle() {
		gain = gain.plus(n.cost(step), 1)
		if a := n.arcs[step.arc]; a.places && step.forward {
			topic := n.Topics[n.parts(a.slot)[0]].Name
			moves = append(moves, fmt.Sprintf("%s[%d] to %s", topic, a.slot.partition, g.Members[a.member].ID))
		}
	}
	if moves == nil {
		return nil
	}
	return fmt.Errorf("not optimal: moving %s changes the ranked cost by %v", strings.Join(moves, ", "), gain)
}

func (a rankedCost) plus(b rankedCost, times int64) rankedCost {
	return rankedCost{a[0] + times*b[0], a[1] + times*b[1], a[2] + times*b[2], a[3] + times*b[3], a[4] + times*b[4]}
}

// A flowArc's k-th unit costs (2k - 1) times its cost. One that places a slot
// on a member carries a single unit.
type flowArc struct {
	from, to int
	cost     rankedCost
	flow     int64
	places   bool
	slot     slot
	member   int
}

// A flowStep sends one more unit along an arc, or takes one back.
type flowStep struct {
	arc     int
	forward bool
}

type flowNetwork struct {
	*ruleBook
	arcs     []flowArc
	steps    [][]flowStep // by node: the steps that start there
	outOf    []int        // by node: its last arc out, which but for slots is its only one
	slotNode []int
}

const flowSink = 0

func newFlowNetwork(r *ruleBook) *flowNetwork {
	n := &flowNetwork{ruleBook: r}
	n.addNode()
	unit := r.unitCosts()
	memberNode := make([]int, len(r.Members))
	for m := range r.Members {
		memberNode[m] = n.addNode()
		n.addArc(flowArc{from: memberNode[m], to: flowSink, cost: r.rules.rank(planScore{Balance: unit[m]})})
	}
	cellNode := make([]int, len(r.Members)) // of the current lane
	for s := range r.slots {
		if s.partition == 0 {
			clear(cellNode)
		}
		if r.pins[s] == skipped {
			continue
		}
		node := n.addNode()
		n.slotNode = append(n.slotNode, node)
		for m := range r.Members {
			if !r.allows(s, m) {
				continue
			}
			if cellNode[m] == 0 {
				cellNode[m] = n.addNode()
				n.addArc(flowArc{from: cellNode[m], to: memberNode[m], cost: r.rules.rank(planScore{Spread: unit[m]})})
			}
			n.addArc(flowArc{from: node, to: cellNode[m], cost: r.rules.rank(r.placementCost(s, m)), places: true, slot: s, member: m})
		}
	}
	return n
}

func (n *flowNetwork) addNode() int {
	n.steps, n.outOf = append(n.steps, nil), append(n.outOf, 0)
	return len(n.steps) - 1
}

func (n *flowNetwork) addArc(a flowArc) {
	n.outOf[a.from] = len(n.arcs)
	n.steps[a.from] = append(n.steps[a.from], flowStep{len(n.arcs), true})
	n.steps[a.to] = append(n.steps[a.to], flowStep{len(n.arcs), false})
	n.arcs = append(n.arcs, a)
}

func (n *flowNetwork) isOpen(step flowStep) bool {
	a := &n.arcs[step.arc]
	if step.forward {
		return !a.places || a.flow == 0
	}
	return a.flow > 0
}

func (n *flowNetwork) cost(step flowStep) rankedCost {
	a := &n.arcs[step.arc]
	if step.forward {
		return rankedCost{}.plus(a.cost, 2*a.flow+1)
	}
	return rankedCost{}.plus(a.cost, 1-2*a.flow)
}

func (n *flowNetwork) ends(step flowStep) (from, to int) {
	a := &n.arcs[step.arc]
	if step.forward {
		return a.from, a.to
	}
	return a.to, a.from
}

// flowSearch is the state of a Bellman-Ford search.
type flowSearch struct {
	distance []rankedCost
	reached  []bool
	changed  []bool
	via      []*flowStep
}

func (n *flowNetwork) newSearch() flowSearch {
	nodes := len(n.steps)
	return flowSearch{make([]rankedCost, nodes), make([]bool, nodes), make([]bool, nodes), make([]*flowStep, nodes)}
}

// relax makes one pass and returns the last node that it improved, or nobody.
func (n *flowNetwork) relax(s flowSearch) int {
	last := nobody
	for from := range slices.Backward(n.steps) {
		if !s.changed[from] {
			continue
		}
		s.changed[from] = false
		for i, step := range n.steps[from] {
			if !n.isOpen(step) {
				continue
			}
			_, to := n.ends(step)
			if distance := s.distance[from].plus(n.cost(step), 1); !s.reached[to] || distance.compare(s.distance[to]) < 0 {
				s.distance[to], s.reached[to], s.changed[to], s.via[to] = distance, true, true, &n.steps[from][i]
				last = to
			}
		}
	}
	return last
}

// sendOne adds a unit along the cheapest path from start to the sink, which
// keeps the flow the cheapest for the slots sent so far.
func (n *flowNetwork) sendOne(start int) {
	s := n.newSearch()
	s.reached[start], s.changed[start] = true, true
	for n.relax(s) != nobody {
		continue
	}
	for node := flowSink; node != start; {
		step := *s.via[node]
		if step.forward {
			n.arcs[step.arc].flow++
		} else {
			n.arcs[step.arc].flow--
		}
		node, _ = n.ends(step)
	}
}

func (n *flowNetwork) negativeCycle() (cycle []flowStep) {
	s := n.newSearch()
	for node := range n.steps {
		s.reached[node], s.changed[node] = true, true
	}
	for node := n.relax(s); node != nobody; node = n.relax(s) {
		// A trail back that outlasts the number of nodes has entered a cycle.
		for range n.steps {
			if s.via[node] != nil {
				node, _ = n.ends(*s.via[node])
			}
		}
		if s.via[node] == nil {
			continue
		}
		for at := node; at != node || cycle == nil; at, _ = n.ends(*s.via[at]) {
			cycle = append(cycle, *s.via[at])
		}
		return cycle
	}
	return nil
}
