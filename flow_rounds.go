package assignor

// Where many flows cost the same, as with weights and small topics, the flow is
// nearly the cheapest after a few rounds, but its prices are still off by the whole
// tolerance. Each further round would take most of it apart only to build it again.
// A roundLog sees that coming.
type roundLog struct {
	rounds int
	// After the last round. The cost may wrap, but not the difference of two.
	cost, work int64
}

// workToSpare is asked after each round, with the tolerance of the next. If that
// would unsettle far more units than this one moved for the better, it returns about
// the work of a few such rounds, and otherwise 0.
func (l *roundLog) workToSpare(n *network, next int64) int64 {
	const (
		mostlyWasted, roundsSpared = 3, 4
		workPerUnit                = 700 // about what a round takes for each that it unsettles
	)
	if next < toleranceFactor*toleranceFactor { // few rounds are left to spare
		return 0
	}
	cost, flow, unsettled := n.weighRound(next)
	improved, work := (l.cost-cost)/n.tolerance, n.work-l.work
	if l.rounds == 0 {
		improved = flow / 8 // a guess, with no cost to compare
	}
	*l = roundLog{l.rounds + 1, cost, n.work}
	if unsettled <= mostlyWasted*max(improved, 0) {
		return 0
	}
	return roundsSpared * max(work, workPerUnit*unsettled)
}

// weighRound sums the convex arcs' cost and flow, and the units that a tolerance
// would change. What is left to move counts at its price.
func (n *network) weighRound(tolerance int64) (cost, flow, unsettled int64) {
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isConvex() {
			count, change := int64(a.held+a.flow), int64(n.flowWithin(a, tolerance)-a.flow)
			cost, flow, unsettled = cost+int64(a.cost)*count*count, flow+int64(a.flow), unsettled+max(change, -change)
		}
	}
	for v := range n.nodes {
		cost -= n.nodes[v].excess * n.nodes[v].price
	}
	return cost, flow, unsettled
}
