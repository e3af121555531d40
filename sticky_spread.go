package assignor

import "cmp"

// Above this many partitions, and only where spread ranks last, the search for
// it is cut short after a fixed amount of work for each arc. A small network gets
// more, since being exact costs it little time.
const (
	alwaysExactUpTo   = 10_000
	spreadWorkPerArc  = 16
	spreadWorkAtLeast = 1 << 24
)

// guessSpread shares each lane as evenly as it could be on its own. If that gives
// every member its count, the plan is the best.
func (f *fineNetwork) guessSpread() {
	f.pourAtGoodPrices()
	optional := f.askForShares()
	f.handOutSpareUnits(optional)
	for m, room := range optional {
		f.setFlow(int32(m), f.arcs[m].flow+min(max(int32(f.nodes[m].excess), 0), room))
	}
}

// askForShares sets each as low as the prices allow, and returns how much more it may carry.
func (f *fineNetwork) askForShares() (optional []int32) {
	optional = f.scratch.take(len(f.members))
	for m := range f.sink() {
		share := &f.arcs[m]
		lo, hi := share.lo, share.hi
		if gain := f.gain(share); gain > 0 {
			lo = hi
		} else if gain < 0 {
			hi = lo
		}
		f.setFlow(m, lo)
		optional[m] = hi - lo
	}
	return optional
}

// repairSpread moves what the guess left over, at the least cost.
func (f *fineNetwork) repairSpread() {
	if f.hasResting() {
		if f.repairSample() {
			return
		}
		f.startOverAwake()
	}
	minimise := func() { f.minimiseConvex(f.leastStep, f.spreadBudget()) }
	if f.balancer.evenTopics { // there is no budget to share among islands
		f.solveFolded(func() { f.solveByIsland(minimise) })
	} else {
		f.solveFolded(minimise)
	}
}

func (f *fineNetwork) spreadBudget() int64 {
	if f.balancer.evenTopics || f.partitionCount() <= alwaysExactUpTo {
		return noBudget
	}
	return cmp.Or(f.balancer.spreadBudget, max(spreadWorkPerArc*int64(f.mostArcs), spreadWorkAtLeast))
}

// In a network of fewer piles, hubs and cells, folding some away has little to save.
const usualFoldsFrom = 256

// solveFolded is not for a sample, which may have no flow that adds up.
func (f *fineNetwork) solveFolded(solve func()) {
	if !f.isWorthFolding() {
		solve()
		return
	}
	folds := f.foldNodes(f.scratch)
	solve()
	f.unfold(folds)
}

func (f *fineNetwork) isWorthFolding() bool {
	inner := len(f.nodes) - len(f.members)
	return inner >= f.foldsFrom && f.rackSetOf != nil && nodeCost*inner > len(f.arcs) && f.hasExcess()
}

// A laneLeveller finds the water level of one lane after another.
type laneLeveller struct {
	*fineNetwork
	rise int64 // of the last lane's level, and so the guess for the next
}

// level prices a lane's nodes to match its water level, which it returns.
func (l *laneLeveller) level(s *section) int64 {
	s.spareUnits = 0
	for _, p := range s.piles {
		s.spareUnits += p.size
	}
	before := -l.nodes[s.firstNode].price
	level := l.waterLevel(l.arcs[s.firstArc:s.endArc], int64(s.spareUnits), before+l.rise, l.leastStep)
	for v := s.firstNode; v < s.endNode; v++ {
		l.nodes[v].price = -level
	}
	l.rise = level - before
	return level
}

// pourLanes fills each lane's outlets to just below its water level. It tallies for
// each member the lanes that could give it one more unit at no extra cost.
func (f *fineNetwork) pourLanes() {
	leveller := laneLeveller{fineNetwork: f}
	for i := range f.sections {
		s := &f.sections[i]
		arcs, level := f.arcs[s.firstArc:s.endArc], leveller.level(s)
		nodes, tally, spare := f.nodes, f.tally, s.spareUnits
		for j := range arcs {
			a := &arcs[j]
			if !a.isConvex() {
				continue
			}
			gain := level + nodes[a.head].price
			if a.flow = a.flowAt(gain - 1); a.flow > 0 {
				nodes[a.tail].excess -= int64(a.flow)
				nodes[a.head].excess += int64(a.flow)
				spare -= a.flow
			}
			tally[a.head] += a.spareRoomAt(gain)
		}
		s.spareUnits = spare
	}
}

// spareRoomAt is how many more units of a convex arc cost just so much. It has none of them yet.
func (a *arc) spareRoomAt(cost int64) int32 {
	return min(a.hi-a.flow, a.width) & -int32(oneIf(a.unitCost(a.flow+1) == cost))
}

// handOutSpareUnits first supplies what was poured.
func (f *fineNetwork) handOutSpareUnits(optional []int32) {
	lines, ranking := f.newSupplyLines(), newUrgencyRanking(f.scratch, len(f.members))
	arcs, nodes, chances, allPipes := f.arcs, f.nodes, f.tally, f.scratch.take(len(lines.nextOf))
	for i := range f.sections {
		s := &f.sections[i]
		level, pipes := -nodes[s.firstNode].price, allPipes[:0]
		for j := s.firstArc; j < s.endArc; j++ {
			if a := &arcs[j]; !a.isConvex() {
				pipes = append(pipes, j)
			} else if room := a.spareRoomAt(level + nodes[a.head].price); room > 0 {
				need := -int32(nodes[a.head].excess)
				ranking.add(j, urgencyOf(need, need+optional[a.head], chances[a.head]))
				chances[a.head] -= room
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
			got := lines.draw(a.tail, min(a.width, a.hi-a.flow, s.spareUnits))
			a.flow, s.spareUnits = a.flow+got, s.spareUnits-got
			nodes[a.head].excess += int64(got)
		}
	}
}
