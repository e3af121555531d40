package assignor

import "slices"

// RoundRobin returns the eager balancer of protocol "roundrobin", which gives
// the plans of Java's RoundRobinAssignor. It deals all partitions in turn, by
// topic and number, passing over members that do not subscribe.
//
// Members with equal subscriptions end within one partition of each other. It
// is not sticky: a change of members moves most partitions.
func RoundRobin(opts ...CommonOption) *Balancer {
	return newBalancer(protocolRoundRobin, formatPlain, StrategyFunc(AssignRoundRobin), opts)
}

// AssignRoundRobin deals the plan's open partitions as [RoundRobin] does, as if
// they were all that there is.
func AssignRoundRobin(g *Group, p *Plan) error { return p.fillWith(g, dealInTurn) }

func dealInTurn(g *Group, p *Plan) {
	var next int32 // the member whose turn it is; it carries on from topic to topic
	for t := range int32(len(g.topicNames)) {
		next = dealTopicInTurn(p.ownersOf(t), p.candidates(t), next)
	}
}

func dealTopicInTurn(owners, candidates []int32, next int32) int32 {
	if len(candidates) == 0 {
		return next
	}
	turn, _ := slices.BinarySearch(candidates, next)
	for i, owner := range owners {
		if owner != noMember {
			continue
		}
		if turn == len(candidates) {
			turn = 0
		}
		owners[i], next = candidates[turn], candidates[turn]+1
		turn++
	}
	return next
}
