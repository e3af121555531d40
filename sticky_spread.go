package assignor

import (
	"math"
	"slices"
)

// Above this many partitions, and only where spread ranks last, the search for
// it stops after a fixed amount of work for each arc.
const (
	alwaysExactUpTo   = 10_000
	spreadWorkPerArc  = 16
	spreadWorkAtLeast = 1 << 18
)

// guessSpread shares each lane as evenly as it could be on its own, and returns
// how many partitions that leaves over. Mostly none, and then the plan is the best.
func (f *fineNetwork) guessSpread() (misplaced int64) {
	f.pourLanes()
	f.handOutSpareUnits()
	for m := range f.members {
		share := &f.arcs[m]
		f.setFlow(share, min(max(int32(f.nodes[m].excess), share.lo), share.hi))
	}
	for v := range f.nodes {
		misplaced += max(f.nodes[v].excess, 0)
	}
	return misplaced
}

// repairSpread moves what the guess left over at the least cost, and says
// whether all of it found a place.
func (f *fineNetwork) repairSpread() bool {
	budget := int64(math.MaxInt64)
	if f.partitionCount() > alwaysExactUpTo && !f.balancer.evenTopics && !f.balancer.exactSpread {
		budget = spreadWorkAtLeast + spreadWorkPerArc*int64(len(f.arcs))
	}
	return f.minimiseConvex(2*int64(slices.Min(f.unit)), budget)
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

const topUrgency = 65

// urgency ranks a member's need for a spare unit: 0 if it is full, 1 if it can do
// without, and above that by the share of its chances left that it has to take.
func urgency(share *arc, count, chances int32) int32 {
	switch need := share.lo - count; {
	case need >= chances:
		return topUrgency
	case need > 0:
		return 2 + int32(uint32(need)*(topUrgency-2)/uint32(chances))
	case count < share.hi:
		return 1
	}
	return 0
}

// handOutSpareUnits serves the most urgent members, and among those the first.
func (f *fineNetwork) handOutSpareUnits() {
	arcs, nodes, chances := f.arcs, f.nodes, f.tally
	takers, urgencies := f.keepers, f.scratch.take(len(f.members))
	for i := range f.sections {
		s := &f.sections[i]
		var count [topUrgency + 1]int32
		level, found := -nodes[s.firstNode].price, 0
		for j := s.firstArc; j < s.endArc; j++ {
			if a := &arcs[j]; a.takesOneMoreAt(level) {
				u := urgency(&arcs[a.head], int32(nodes[a.head].excess), chances[a.head])
				takers[found], urgencies[found] = j, u
				found++
				count[u]++
				chances[a.head]--
			}
		}
		least, atLeast := int32(topUrgency), s.spareUnits
		for ; least > 0 && count[least] < atLeast; least-- {
			atLeast -= count[least]
		}
		for j, u := range urgencies[:found] {
			if u == least {
				atLeast--
			}
			if u > least || u == least && atLeast >= 0 {
				a := &arcs[takers[j]]
				a.flow++
				nodes[a.tail].excess--
				nodes[a.head].excess++
			}
		}
	}
}
