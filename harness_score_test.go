package assignor_test

import "slices"

// planScore is a plan's cost on each aim of the sticky strategies. Balance and
// Spread are divided by the group's common factor, so that with equal weights
// they are plain sums of squared counts.
type planScore struct {
	Draining, Balance, Locality, Moves, Spread int64
}

// rankedCost lists costs from the highest aim to the lowest.
type rankedCost [5]int64

func (a rankedCost) compare(b rankedCost) int { return slices.Compare(a[:], b[:]) }

// rank orders a score as the rules' options do; compare the results.
func (rules testRules) rank(s planScore) rankedCost {
	if !rules.Racks {
		s.Locality = 0
	}
	if rules.AnySpread {
		s.Spread = 0
	}
	if rules.EvenTopics {
		return rankedCost{s.Draining, s.Balance, s.Locality, s.Spread, s.Moves}
	}
	return rankedCost{s.Draining, s.Balance, s.Locality, s.Moves, s.Spread}
}

// scorePlan scores a valid, settled plan against the claims in g.
func scorePlan(g testGroup, rules testRules, plan testPlan) planScore {
	r := newRuleBook(g, rules)
	holder, _ := r.holders(plan)
	return r.score(func(s slot) int { return holder[r.parts(s)[0]][s.partition] })
}

func (r *ruleBook) score(holderOf func(slot) int) (total planScore) {
	unit := r.unitCosts()
	count, inLane := make([]int64, len(r.Members)), make([]int64, len(r.Members))
	lastLane := make([]int, len(r.Members))
	for s := range r.slots {
		m := holderOf(s)
		if m < 0 {
			continue
		}
		if lastLane[m] != s.lane {
			lastLane[m], inLane[m] = s.lane, 0
		}
		count[m]++
		inLane[m]++
		cost := r.placementCost(s, m)
		total.Draining += cost.Draining
		total.Balance += (2*count[m] - 1) * unit[m]
		total.Locality += cost.Locality
		total.Moves += cost.Moves
		total.Spread += (2*inLane[m] - 1) * unit[m]
	}
	return total
}

// placementCost is the part of a slot's cost that does not depend on what else m holds.
func (r *ruleBook) placementCost(s slot, m int) (cost planScore) {
	if r.Members[m].Draining {
		cost.Draining = 1
	}
	if !r.isLocal(s, m) {
		cost.Locality = 1
	}
	if keeper := r.keeper(s); keeper != nobody && keeper != m {
		cost.Moves = 1
	}
	return cost
}

// unitCosts returns each member's 1/weight as an integer.
func (r *ruleBook) unitCosts() []int64 {
	unit := make([]int64, len(r.Members))
	var common int64
	for m, member := range r.Members {
		unit[m] = 720_720_000 / int64(max(member.Weight, 1))
		for rest := unit[m]; rest != 0; {
			common, rest = rest, common%rest
		}
	}
	for m := range unit {
		unit[m] /= common
	}
	return unit
}
