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
		f.setFlow(int32(m), min(max(int32(f.nodes[m].excess), share.lo), share.hi))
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
			tally[a.head] += int32(a.spareRoomAt(level))
		}
		s.spareUnits = spare
	}
}

// spareRoomAt is 1 if a convex arc's next unit costs just so much, and else 0.
func (a *arc) spareRoomAt(level int64) int {
	return oneIf(a.flow < a.hi) & oneIf(a.unitCost(a.flow+1) == level)
}

// handOutSpareUnits first supplies what was poured.
func (f *fineNetwork) handOutSpareUnits() {
	lines, ranking := f.newSupplyLines(), newUrgencyRanking(f.scratch, len(f.members))
	arcs, nodes, chances, allPipes := f.arcs, f.nodes, f.tally, f.scratch.take(len(lines.nextOf))
	for i := range f.sections {
		s := &f.sections[i]
		level, pipes := -nodes[s.firstNode].price, allPipes[:0]
		for j := s.firstArc; j < s.endArc; j++ {
			if a := &arcs[j]; !a.isConvex() {
				pipes = append(pipes, j)
			} else if a.spareRoomAt(level) == 1 {
				share, got := &arcs[a.head], int32(nodes[a.head].excess)
				ranking.add(j, urgencyOf(share.lo-got, share.hi-got, chances[a.head]))
				chances[a.head]--
			}
		}
		lines.lay(s, pipes)
		for v := s.firstNode; v < s.endNode; v++ {
			if node := &nodes[v]; node.excess < 0 {
				node.excess += int64(lines.draw(v, int32(-node.excess)))
			}
		}
		for _, j := range ranking.takeAll() {
			if s.spareUnits == 0 {
				break
			}
			a := &arcs[j]
			got := lines.draw(a.tail, 1)
			a.flow, s.spareUnits = a.flow+got, s.spareUnits-got
			nodes[a.head].excess += int64(got)
		}
	}
}
