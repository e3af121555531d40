package assignor

import (
	"cmp"
	"math"
	"slices"
)

// Above this many partitions, and only where spread ranks last, the search for
// it stops after a fixed amount of work for each arc. A small network gets more,
// since being exact costs it little time.
const (
	alwaysExactUpTo   = 10_000
	spreadWorkPerArc  = 16
	spreadWorkAtLeast = 1 << 22
)

// guessSpread shares each lane as evenly as it could be on its own. If that gives
// every member its count, the plan is the best.
func (f *fineNetwork) guessSpread() {
	f.pourLanes()
	f.handOutSpareUnits()
	for m := range f.members {
		share := &f.arcs[m]
		f.setFlow(share, min(max(int32(f.nodes[m].excess), share.lo), share.hi))
	}
}

// repairSpread moves what the guess left over, at the least cost.
func (f *fineNetwork) repairSpread() {
	budget := int64(math.MaxInt64)
	if f.partitionCount() > alwaysExactUpTo && !f.balancer.evenTopics {
		budget = cmp.Or(f.balancer.spreadBudget, max(spreadWorkPerArc*int64(len(f.arcs)), spreadWorkAtLeast))
	}
	f.minimiseConvex(2*int64(slices.Min(f.unit)), budget)
}

// pourLanes fills each lane's outlets to just below its water level, and prices
// its nodes to match. It tallies for each member the lanes that could give it
// one more unit at no extra cost.
func (f *fineNetwork) pourLanes() {
	var level int64
	for i := range f.sections {
		s := &f.sections[i]
		arcs := f.arcs[s.firstArc:s.endArc]
		for _, p := range s.piles {
			s.spareUnits += p.end - p.first
		}
		level = waterLevel(arcs, int64(s.spareUnits), level)
		for v := s.firstNode; v < s.endNode; v++ {
			f.nodes[v].price = -level
		}
		nodes, tally, spare := f.nodes, f.tally, s.spareUnits
		for j := range arcs {
			a := &arcs[j]
			if !a.isConvex() {
				continue
			}
			if a.flow = a.flowAt(level - 1); a.flow > 0 {
				nodes[a.tail].excess -= int64(a.flow)
				nodes[a.head].excess += int64(a.flow)
				spare -= a.flow
			}
			if a.takesOneMoreAt(level) {
				tally[a.head]++
			}
		}
		s.spareUnits = spare
	}
}

func (a *arc) takesOneMoreAt(level int64) bool {
	return a.isConvex() && a.flow < a.hi && a.unitCost(a.flow+1) == level
}

func (f *fineNetwork) handOutSpareUnits() {
	arcs, nodes, chances := f.arcs, f.nodes, f.tally
	takers, urgencies := f.keepers, f.scratch.take(len(f.members))
	for i := range f.sections {
		s := &f.sections[i]
		var ranking urgencyRanking
		level, found := -nodes[s.firstNode].price, 0
		for j := s.firstArc; j < s.endArc; j++ {
			if a := &arcs[j]; a.takesOneMoreAt(level) {
				share, got := &arcs[a.head], int32(nodes[a.head].excess)
				takers[found], urgencies[found] = j, ranking.add(share.lo-got, share.hi-got, chances[a.head])
				found++
				chances[a.head]--
			}
		}
		cutoff := ranking.cutoffFor(s.spareUnits)
		for j, urgency := range urgencies[:found] {
			if cutoff.admits(urgency) == 1 {
				a := &arcs[takers[j]]
				a.flow++
				nodes[a.tail].excess--
				nodes[a.head].excess++
			}
		}
	}
}
