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
		for j := range arcs {
			if a := &arcs[j]; a.isConvex() {
				f.setFlow(a, a.flowAt(level-1))
				if s.spareUnits -= a.flow; a.takesOneMoreAt(level) {
					f.tally[a.head]++
				}
			}
		}
	}
}

func (a *arc) takesOneMoreAt(level int64) bool {
	return a.isConvex() && a.flow < a.hi && a.unitCost(a.flow+1) == level
}

const topUrgency = 65

// urgency ranks a member's need for a spare unit: 0 if it is full, 1 if it can do
// without, and above that by the share of its chances left that it has to take.
func (f *fineNetwork) urgency(m int32) uint8 {
	share, count := &f.arcs[m], f.nodes[m].excess
	switch need := int64(share.lo) - count; {
	case need > 0:
		return uint8(min(2+need*(topUrgency-2)/int64(f.tally[m]), topUrgency))
	case count < int64(share.hi):
		return 1
	}
	return 0
}

// handOutSpareUnits serves the most urgent members, and among those the first.
func (f *fineNetwork) handOutSpareUnits() {
	type taker struct {
		arc     int32
		urgency uint8
	}
	takers := make([]taker, 0, len(f.members))
	for _, s := range f.sections {
		var count [topUrgency + 1]int32
		level := -f.nodes[s.firstNode].price
		takers = takers[:0]
		for i := s.firstArc; i < s.endArc; i++ {
			if a := &f.arcs[i]; a.takesOneMoreAt(level) {
				urgency := f.urgency(a.head)
				takers = append(takers, taker{i, urgency})
				count[urgency]++
				f.tally[a.head]--
			}
		}
		least, atLeast := uint8(topUrgency), s.spareUnits
		for ; least > 0 && count[least] < atLeast; least-- {
			atLeast -= count[least]
		}
		for _, t := range takers {
			if t.urgency == least {
				atLeast--
			}
			if t.urgency > least || t.urgency == least && atLeast >= 0 {
				f.setFlow(&f.arcs[t.arc], f.arcs[t.arc].flow+1)
			}
		}
	}
}
