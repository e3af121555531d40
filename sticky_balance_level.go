package assignor

import (
	"math"
	"slices"
)

// In most groups subscriptions overlap enough for every member to reach the same
// level, and a group that did before an event mostly does after it. The search for
// locality and moves can then start at that level, and proves it by finding a plan: see
// window-double and dense-join-racks.

// wasAtOneLevel says whether half of the members or more own something, and are as well
// balanced as they could be if all read everything. Without that hint a try often
// fails, which can treble the time: see sparse-leave-racks.
func (s *solver) wasAtOneLevel() bool {
	if s.claimants == nil { // as for twins, which the group's claims do not number
		return false
	}
	owners, dearestOwned, cheapestNext := 0, int64(0), int64(math.MaxInt64)
	for m, owned := range s.claimCounts() {
		if owned > 0 {
			share := arc{cost: s.unit[m]}
			owners, dearestOwned, cheapestNext = owners+1, max(dearestOwned, share.unitCost(owned)), min(cheapestNext, share.unitCost(owned+1))
		}
	}
	return 2*owners >= len(s.members) && dearestOwned <= cheapestNext
}

// minimiseCostsAtOneLevel does the work of balance and minimiseCosts. If no plan meets
// that level it reports false, and leaves its flow for balance to start from.
func (c *coarseNetwork) minimiseCostsAtOneLevel() bool {
	shares := c.arcs[:c.sink()]
	for m := range shares {
		shares[m].hi = 0
	}
	for _, m := range c.candidates.items {
		shares[m].hi = unbounded
	}
	open, partitions := slices.Clone(shares), -c.nodes[c.sink()].excess
	level := c.waterLevel(open, partitions, c.guessLevel(open, partitions), c.leastStep)
	for m := range c.sink() {
		share := &shares[m]
		share.lo, share.hi, share.cost, share.held = open[m].flowAt(level-1), open[m].flowAt(level), 0, linear
		c.setFlow(m, min(max(int32(c.nodes[m].excess), share.lo), share.hi))
	}
	if c.drainAll(nil); c.excess == 0 { // build left every arc at its cheapest flow
		c.narrow()
		return true
	}
	for m := range c.sink() {
		c.setFlow(m, 0)
		shares[m] = open[m]
	}
	c.wipePrices()
	c.isListed = false
	return false
}
