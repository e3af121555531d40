package assignor

import (
	"math"
	"slices"
)

// SkippedShortcuts counts the shortcuts that [AssignSticky] would have taken.
type SkippedShortcuts struct{ FreshAndEven, Matching, Twins, AsIfAlike, RacksTie, Tokens, OneLevel, WholePools, Resting, Islands int }

// AssignInFull is AssignSticky without its shortcuts.
func (skipped *SkippedShortcuts) AssignInFull(g *Group, p *Plan) error {
	return p.fillWith(g, func(g *Group, p *Plan) {
		task := newStickyTask(g, p)
		if task.isFreshAndEven() {
			skipped.FreshAndEven++
		} else {
			pins := slices.Clone(p.ownerOf)
			if lanes := task.lanesByPool(); task.solveByMatching(lanes) {
				skipped.Matching++
			} else if task.solveByTwins(lanes) {
				skipped.Twins++
			} else if task.solveAsIfAlike(lanes) {
				skipped.AsIfAlike++
			} else {
				s := newSolver(&task)
				s.chooseShortcuts(lanes)
				skipped.Tokens += oneIf(s.seeksTokens)
				skipped.OneLevel += oneIf(s.triesOneLevel)
				skipped.WholePools += oneIf(s.balancesWholePools)
				fine := s.solveCoarse(lanes)
				skipped.Resting += oneIf(fine != nil && fine.hasResting())
				skipped.Islands += oneIf(s.hasSplit())
			}
			copy(p.ownerOf, pins)
		}
		if racks := g.racksToFollow(); racks != nil && task.rackSetOf == nil {
			skipped.RacksTie++
			task.rackSetOf, task.rackSets, task.rackCount = slices.Clone(racks.setOf), &racks.sets.lists, racks.memberRacks
			task.joinRacks(p.joinedSets)
		}
		s := newSolver(&task)
		s.leastAllowance, s.sampling, s.islandsFrom, s.foldsFrom, s.shelfMargin = math.MaxInt64, sampling{}, math.MaxInt, math.MaxInt, 0
		s.solveInFull(task.lanesByPool())
		task.copyToJoinedTopics()
	})
}

// generalPath is a strategy that hands a ready solver to solve.
func generalPath(solve func(s *solver, lanesByPool []int32)) StrategyFunc {
	return func(g *Group, p *Plan) error {
		return p.fillWith(g, func(g *Group, p *Plan) {
			task := newStickyTask(g, p)
			s, lanes := newSolver(&task), task.lanesByPool()
			s.chooseShortcuts(lanes)
			s.smallPool = 0 // or the oracle's small groups would have no hubs
			solve(s, lanes)
			task.copyToJoinedTopics()
		})
	}
}

// AssignCountingWork is the general path, and notes how many steps its last network took.
func AssignCountingWork(workPerArc *int64) StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		s.solveInFull(lanes)
		*workPerArc = s.work / int64(len(s.arcs))
	})
}

// Stocks counts those of a coarse network, and the ones among them whose arcs cost locality.
type Stocks struct{ All, Racked int }

// Assign is the general path.
func (count *Stocks) Assign() StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		s.solveInFull(lanes)
		*count = Stocks{All: len(s.stocks)}
		for _, st := range s.stocks {
			count.Racked += oneIf(st.remoteCost > 0)
		}
	})
}

// AssignCountingCrews is the general path, on which small pools have none.
func AssignCountingCrews(crews *int32) StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		s.smallPool = usualSmallPool
		s.solveInFull(lanes)
		*crews = s.coarse.hubs.crews.members.count()
	})
}

// AssignWithErrands is the general path, with errands after every phase or none.
func AssignWithErrands(always bool) StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		if s.leastAllowance = math.MaxInt64; always {
			s.leastAllowance = 0
		}
		s.solveInFull(lanes)
	})
}

// LevelTries counts the tries at one level, by how they ended.
type LevelTries struct{ Met, Missed int }

// Assign is the general path, which tries one level whatever the members own.
func (tries *LevelTries) Assign() StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		s.triesOneLevel, s.balancesWholePools = s.hasCoarseCosts(), false
		if fine := s.solveCoarse(lanes); fine != nil {
			tries.Met += oneIf(!s.coarse.isBalanced())
			tries.Missed += oneIf(s.triesOneLevel && s.coarse.isBalanced())
			fine.solve()
		}
	})
}

// hasSplit says whether the network falls into islands that would be solved apart.
func (n *network) hasSplit() bool {
	_, areWorthwhile := n.findIslands()
	return areWorthwhile
}

// Layouts counts the groups whose networks had each of these.
type Layouts struct{ Islands, SharedCrews, BlocksOfCrews, BlocksOfPools, SmallAndLargePools int }

// Assign is the general path, on which islands, folds and blocks of any size pay.
func (seen *Layouts) Assign(smallPool int) StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		s.islandsFrom, s.foldsFrom, s.leastShared, s.smallPool = 0, 0, 1, smallPool
		fine := s.solveCoarse(lanes)
		hubs := &s.coarse.hubs
		seen.SmallAndLargePools += oneIf(s.rackSetOf != nil && hubs.leaves > 0 && slices.ContainsFunc(s.stocks, func(st stock) bool {
			return len(hubs.crews.ofPool.at(st.pool)) == 0
		}))
		seen.SharedCrews += oneIf(len(hubs.crews.ofPool.items) > int(hubs.crews.members.count()))
		seen.BlocksOfCrews += oneIf(hubs.hasUpperBlocks() && s.rackSetOf != nil)
		seen.BlocksOfPools += oneIf(hubs.hasUpperBlocks() && s.rackSetOf == nil)
		if fine != nil {
			seen.Islands += oneIf(s.balancer.evenTopics && s.hasSplit())
			fine.solve()
		}
	})
}

// AssignWithFolds is the general path, on which a network of any size is folded, or none.
func AssignWithFolds(always bool) StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		if s.foldsFrom = math.MaxInt; always {
			s.foldsFrom = 0
		}
		s.solveInFull(lanes)
	})
}

// Naps counts the fine networks in which inlets rested, by how that ended.
type Naps struct{ NoneWoke, SomeWoke, AllWoke int }

// Assign is the general path, on which inlets rest whenever they can, with a sample of this size.
func (naps *Naps) Assign(least, perMove, mostWakings, mostUpsetPercent int) StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		s.sampling = sampling{least: least, perMove: perMove, mostPercent: 1 << 20, mostWakings: mostWakings, mostUpsetPercent: mostUpsetPercent}
		if fine := s.solveCoarse(lanes); fine != nil {
			before := fine.countResting()
			fine.solve()
			after := fine.countResting()
			naps.NoneWoke += oneIf(before > 0 && after == before)
			naps.SomeWoke += oneIf(after > 0 && after < before)
			naps.AllWoke += oneIf(before > 0 && after == 0)
		}
	})
}

// A SampleTrial is how the repair of the usual sample went.
type SampleTrial struct {
	DisplacedPercent float64 // of all partitions, by the guess
	WorkPerArc       float64 // of the whole network
	IsKept           bool
}

// Assign is the general path. It leaves the trial blank if no inlet rests.
func (trial *SampleTrial) Assign() StrategyFunc {
	return generalPath(func(s *solver, lanes []int32) {
		fine := s.solveCoarse(lanes)
		if fine.guessSpread(); fine.hasResting() {
			trial.DisplacedPercent = 100 * float64(fine.displaced()) / float64(s.partitionCount())
			trial.IsKept = fine.repairSample()
			trial.WorkPerArc = float64(s.work) / float64(fine.mostArcs)
			fine.startOverAwake()
		}
		fine.repairSpread()
		fine.deal()
	})
}

func (r *resting) countResting() (inlets int) {
	for _, count := range r.countAtRest {
		inlets += oneIf(count != 0)
	}
	return inlets
}
