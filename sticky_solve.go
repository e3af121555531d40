package assignor

import "slices"

// A solver takes the aims in stages. Each is a min-cost flow from partitions
// to members, and leaves bounds that admit just its best plans for the next.
// docs/algorithm.md has the whole picture, and the oracle tests check it.
//
// Balance, locality and moves do not care which topic a partition is of, so they
// are solved on a coarse network of stocks. Only what they leave undecided goes
// into the fine network, which tells topics apart for the sake of spread.
type solver struct {
	stickyTask
	inventory
	network
	unit      []int32 // by member: the cost of its first partition
	leastStep int64   // by which a member's partition costs more than the one before

	triesOneLevel      bool
	balancesWholePools bool
	sampling           sampling
	islandsFrom        int // partitions
	foldsFrom          int // nodes that are no member
	leastShared        int // members, for a block above others
	smallPool          int // at most: its piles times its candidates

	tally []int32 // by member; all 0 between uses

	// Memory for the two networks' own parts.
	coarse coarseNetwork
	fine   fineNetwork
}

// In both networks node m is member m, and the sink is the next node. Arc m, the
// member's share, leads from it to the sink.
func (s *solver) sink() int32 { return int32(len(s.members)) }

func (task *stickyTask) solve() {
	if task.isFreshAndEven() {
		var next int32
		for _, t := range task.lanes {
			next = dealTopicInTurn(task.plan.ownersOf(t), task.candidates.at(task.poolOf[t]), next)
		}
		return
	}
	if lanes := task.lanesByPool(); !task.solveByMatching(lanes) && !task.solveByTwins(lanes) && !task.solveAsIfAlike(lanes) {
		task.solveByFlow(lanes)
	}
}

func (task *stickyTask) solveByFlow(lanesByPool []int32) {
	s := newSolver(task)
	s.chooseShortcuts(lanesByPool)
	s.solveInFull(lanesByPool)
}

// In a smaller group, looking for islands has little to save.
const usualIslandsFrom = 2000

func newSolver(task *stickyTask) *solver {
	s := &solver{stickyTask: *task, unit: task.unitCosts(), tally: task.scratch.take(len(task.members))}
	if len(s.unit) > 0 {
		s.leastStep = 2 * int64(slices.Min(s.unit))
	}
	s.errands, s.sampling = errands{depot: s.sink(), leastAllowance: usualLeastAllowance}, usualSampling
	s.islandsFrom, s.foldsFrom, s.leastShared, s.shelfMargin = usualIslandsFrom, usualFoldsFrom, nodeCost, usualShelfMargin
	return s
}

// chooseShortcuts turns on those that are likely to pay in this group.
func (s *solver) chooseShortcuts(lanesByPool []int32) {
	var piles, stocks int64 // at most
	var pool, room int32 = none, 0
	for _, t := range lanesByPool {
		if pool != s.poolOf[t] {
			pool, room = s.poolOf[t], s.rackSetCount()
		}
		more := min(s.sizeOf(t), room)
		piles, stocks, room = piles+int64(min(s.sizeOf(t), s.rackSetCount())), stocks+int64(more), room-more
	}
	const smallPile, candidatesPerStock, fewStocks = 3, 64, 8
	s.seeksTokens = smallPile*piles > int64(s.partitionCount())
	s.smallPool = usualSmallPool
	s.triesOneLevel = s.hasCoarseCosts() && s.wasAtOneLevel()
	// A few stocks make a network too small to repay a second one: see racks.fresh.
	s.balancesWholePools = !s.triesOneLevel && s.rackSetOf != nil && stocks > fewStocks && candidatesPerStock*stocks > int64(len(s.candidates.items))
}

func (s *solver) solveInFull(lanesByPool []int32) {
	if fine := s.solveCoarse(lanesByPool); fine != nil {
		fine.solve()
	}
}

// solveCoarse returns the network of what it leaves undecided, or nil if no partition is open.
func (s *solver) solveCoarse(lanesByPool []int32) *fineNetwork {
	coarse := &s.coarse
	coarse.solver = s
	if s.balancesWholePools {
		coarse.balanceWholePools(lanesByPool)
	}
	if s.takeInventory(lanesByPool, nil, int32(s.partitionCount())); len(s.piles) == 0 {
		return nil
	}
	if coarse.build(); !s.triesOneLevel || !coarse.minimiseCostsAtOneLevel() {
		coarse.balanceAndMinimiseCosts()
	}
	coarse.fixAcyclicArcs()
	coarse.settleKeepers()

	var movesOf []int32
	if s.movesOutrankSpread() {
		movesOf = coarse.countMoves()
	}
	return s.newFineNetwork(coarse.openRoutes(), movesOf)
}

func (f *fineNetwork) solve() {
	f.guessSpread()
	f.repairSpread()
	if f.claimants != nil && f.balancer.evenTopics {
		f.minimiseMoves()
	}
	f.deal()
}

// movesOutrankSpread is also false if there is nothing to move.
func (s *solver) movesOutrankSpread() bool { return s.claimants != nil && !s.balancer.evenTopics }

func (s *solver) hasCoarseCosts() bool { return s.rackSetOf != nil || s.movesOutrankSpread() }

// addShares starts a network with the members' shares, closed. Each holds what
// the plan gives its member for good.
func (s *solver) addShares(moreArcs int) {
	s.reserve(0, len(s.members)+moreArcs)
	for m := range s.sink() {
		s.addArc(m, s.sink(), 0, s.unit[m], 0, s.width(m))
	}
	if s.plan.isBlank {
		return
	}
	for _, t := range s.lanes {
		for _, m := range s.plan.ownersOf(t) {
			if m >= 0 {
				s.arcs[m].held++
			}
		}
	}
	for _, h := range s.holdings {
		s.arcs[h.member].held -= h.count
	}
}

// isFresh says whether no partition is pinned, or has an owner.
func (task *stickyTask) isFresh() bool {
	return task.plan.isBlank && !slices.ContainsFunc(task.claimants, func(m int32) bool { return m >= 0 })
}

// isFreshAndEven says whether RoundRobin's plan is among the best, as it is when
// nothing sets one member apart from another. That tie is promised to it.
func (task *stickyTask) isFreshAndEven() bool {
	if task.candidates.count() != 1 || task.rackSetOf != nil || !task.isFresh() {
		return false
	}
	members := task.candidates.at(0)
	return !slices.ContainsFunc(members, func(m int32) bool { return task.members[m].weight != task.members[members[0]].weight })
}

func (task *stickyTask) hasEqualWeights() bool {
	for m := range task.members {
		if task.members[m].weight != task.members[0].weight {
			return false
		}
	}
	return true
}

// weightScale is divisible by every weight up to 16, and by many beyond.
const weightScale = 720_720_000

// unitCosts returns 1/weight for each member, in the smallest whole numbers.
func (task *stickyTask) unitCosts() []int32 {
	unit := task.scratch.takeFilled(len(task.members), 1)
	if task.hasEqualWeights() {
		return unit
	}
	var divisor int32
	for m := range unit {
		unit[m] = weightScale / task.members[m].weight
		for rest := unit[m]; rest != 0; {
			divisor, rest = rest, divisor%rest
		}
	}
	for m := range unit {
		unit[m] /= divisor
	}
	return unit
}
