package assignor

import (
	"math"
	"slices"
)

// SkippedShortcuts counts the shortcuts that [AssignSticky] would have taken.
type SkippedShortcuts struct{ FreshAndEven, Matching, AsIfAlike, RacksTie, Tokens, WholePools int }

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
			} else if task.solveAsIfAlike(lanes) {
				skipped.AsIfAlike++
			} else {
				s := newSolver(task)
				s.weighPiles(lanes)
				skipped.Tokens += oneIf(s.seeksTokens)
				skipped.WholePools += oneIf(s.balancesWholePools)
			}
			copy(p.ownerOf, pins)
		}
		if racks := g.racksToFollow(); racks != nil && task.rackSetOf == nil {
			skipped.RacksTie++
			task.rackSetOf, task.rackSets, task.rackCount = racks.setOf, &racks.sets.lists, racks.memberRacks
			task.joinRacks(p.joinedSets)
		}
		s := newSolver(task)
		s.leastAllowance = math.MaxInt64
		s.solveInFull(task.lanesByPool())
		task.copyToJoinedTopics()
	})
}

// AssignCountingWork is the general path, and notes how many steps its last network took.
func AssignCountingWork(workPerArc *int64) StrategyFunc {
	return func(g *Group, p *Plan) error {
		return p.fillWith(g, func(g *Group, p *Plan) {
			task := newStickyTask(g, p)
			s, lanes := newSolver(task), task.lanesByPool()
			s.weighPiles(lanes)
			s.solveInFull(lanes)
			*workPerArc = s.work / int64(len(s.arcs))
		})
	}
}

// AssignWithErrands is the general path, with errands after every phase or none.
func AssignWithErrands(always bool) StrategyFunc {
	return func(g *Group, p *Plan) error {
		return p.fillWith(g, func(g *Group, p *Plan) {
			task := newStickyTask(g, p)
			s, lanes := newSolver(task), task.lanesByPool()
			if s.leastAllowance = math.MaxInt64; always {
				s.leastAllowance = 0
			}
			s.weighPiles(lanes)
			s.solveInFull(lanes)
		})
	}
}
