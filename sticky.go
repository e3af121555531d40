package assignor

// Sticky returns the eager balancer of protocol "sticky". For any subscriptions
// its plan is the best on these aims, where a lower one only breaks the ties of
// those above it:
//
//  1. draining members get only what no other member can take;
//  2. balance: counts are as even as possible, by weight;
//  3. locality, with [WithRacks];
//  4. moves: as few partitions as possible change owner;
//  5. spread: each topic is shared as evenly as possible.
//
// [WithEvenTopics] swaps the last two. Without it, a work budget may cut the
// search for spread short on groups above 10,000 partitions.
//
// The balancer remembers its client's last assignment, so make one for each client.
func Sticky(opts ...Option) *Balancer {
	return newBalancer(protocolSticky, formatSticky, StrategyFunc(AssignSticky), opts)
}

// CooperativeSticky returns the balancer of protocol "cooperative-sticky". It
// has the aims of [Sticky], and members keep reading while they rebalance. A
// partition that moves is held back until its owner has let go, so a change
// settles in two rounds at most.
//
// A running group can go from an eager protocol to this one, but not back.
func CooperativeSticky(opts ...Option) *Balancer {
	return newBalancer(protocolCooperative, formatCooperative, StrategyFunc(AssignSticky), opts)
}

// AssignSticky places the plan's open partitions by the aims of [Sticky]. It
// counts what the plan gives each member already, and follows the members'
// profiles and the options that the balancer was built with.
func AssignSticky(g *Group, p *Plan) error { return p.fillWith(g, placeSticky) }

func placeSticky(g *Group, p *Plan) {
	g.markUsed(optionProfile | optionCopartitioning | optionLoad)
	task := newStickyTask(g, p)
	if p.err != nil {
		return
	}
	if !task.placeByLoad() {
		g.markUsed(optionEvenTopics)
		task.solve()
	}
	task.copyToJoinedTopics()
}
