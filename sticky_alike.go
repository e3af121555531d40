package assignor

// An alikeSolver does without the coarse network in the usual case, where no rack,
// weight or pin sets members apart. If every member could take every partition,
// the best balance and the fewest moves would follow from their counts alone. No
// real plan can do better, so a plan that meets those counts is among the best.
// There is one whenever subscriptions are equal, and mostly where they overlap
// well: see small and random-leave.
//
// A member at or below its count keeps all that it owns, and takes more if it has
// room. One above it is a giver, and takes nothing new.
type alikeSolver struct {
	*stickyTask
	lanes []int32 // those with candidates, by pool
	free  []int32 // by topic: the partitions with no keeper

	counts             []memberCount
	givers, takerCount int32
	needy              int32 // the members that must get something
	undecided          int32 // the partitions that are free, or a giver's
}

// A memberCount is in undecided partitions.
type memberCount struct {
	lo, hi           int32 // what the member must get
	got              int32
	chances          int32 // the lanes left that could give it a spare unit
	isGiver, isTaker bool
}

// solveAsIfAlike reports false, and leaves the plan as it was, if it finds no plan.
func (task *stickyTask) solveAsIfAlike(lanesByPool []int32) bool {
	if task.rackSetOf != nil || !task.plan.isBlank || !task.hasEqualWeights() || task.claimants != nil && task.balancer.evenTopics {
		return false
	}
	var room [fewOnStack]memberCount
	s := alikeSolver{stickyTask: task, lanes: lanesByPool, free: task.scratch.take(len(task.topicNames)), counts: resized(room[:], len(task.members))}
	if open := s.keepEverything(); open > 0 {
		s.boundCounts(open)
	}
	misplaced := s.spreadByLane()
	if misplaced == 0 {
		return true
	}
	// A wide miss means tight subscriptions, which only the coarse network untangles.
	const nearMiss = 32
	if misplaced <= 1+s.undecided/nearMiss && s.spreadByFlow(lanesByPool) {
		return true
	}
	fill(task.plan.ownerOf, noMember)
	return false
}

// keepEverything gives every partition to its keeper for now. It counts those in
// got, sets hi for the candidates, and returns how many partitions there are.
func (s *alikeSolver) keepEverything() (open int32) {
	if s.hasTidyClaims() && s.poolsAreAudiences {
		return s.keepTidyClaims()
	}
	lastPoolOf, owned := s.scratch.takeFilled(len(s.members), none), s.scratch.take(len(s.members))
	pool := int32(none)
	for _, t := range s.lanes {
		if pool != s.poolOf[t] {
			pool = s.poolOf[t]
			markPool(lastPoolOf, s.candidates.at(pool), pool)
		}
		owners := s.plan.ownersOf(t)
		open, s.free[t] = open+int32(len(owners)), int32(len(owners))
		if s.claimants != nil {
			s.free[t] -= keepLane(owners, s.claimants[s.firstPart[t]:], owned, lastPoolOf, pool)
		}
	}
	for m, pool := range lastPoolOf {
		if pool != none {
			s.counts[m].got, s.counts[m].hi = owned[m], 1
		}
	}
	return open
}

// keepTidyClaims is keepEverything where every claimant is a candidate.
func (s *alikeSolver) keepTidyClaims() (open int32) {
	copy(s.plan.ownerOf, s.claimants)
	for t, claimed := range s.tidy.ofTopic {
		s.free[t] = s.sizeOf(int32(t)) - claimed
	}
	for m, claimed := range s.tidy.ofMember {
		s.counts[m].got, s.counts[m].hi = claimed, int32(oneIf(s.members[m].readsSome))
	}
	return int32(s.partitionCount())
}

func keepLane(owners, claimants, owned, lastPoolOf []int32, pool int32) (kept int32) {
	claimants, owned = claimants[:len(owners)], owned[:len(lastPoolOf)]
	for i, m := range claimants {
		if uint(m) < uint(len(lastPoolOf)) && lastPoolOf[m] == pool {
			owners[i] = m
			owned[m]++
			kept++
		}
	}
	return kept
}

// boundCounts shares the partitions evenly. The spare ones go first to members
// that own more than their share, since each of those saves a move.
func (s *alikeSolver) boundCounts(open int32) {
	var candidates, savers int32
	for m := range s.counts {
		candidates += s.counts[m].hi
	}
	share, spare := open/candidates, open%candidates
	for m := range s.counts {
		if s.counts[m].got > share {
			savers++
		}
	}
	s.undecided = open
	for m := range s.counts {
		c := &s.counts[m]
		if c.hi == 0 {
			continue
		}
		owned, saves := c.got, c.got > share
		c.lo, c.hi, c.got = share, share+1, 0
		if saves && savers <= spare {
			c.lo = c.hi
		} else if spare == 0 || !saves && savers >= spare {
			c.hi = c.lo
		}
		if c.isGiver = owned > c.lo; c.isGiver {
			c.got, s.givers = owned, s.givers+1
		} else {
			c.lo, c.hi, s.undecided = c.lo-owned, c.hi-owned, s.undecided-owned
			c.isTaker = c.hi > 0
			s.takerCount += int32(oneIf(c.isTaker))
		}
		s.needy += int32(oneIf(c.lo > 0))
	}
}

// appendTakers adds those of a pool's candidates that take new partitions.
func (s *alikeSolver) appendTakers(takers []int32, pool int32) []int32 {
	counts, end, takers := s.counts, len(takers), takers[:cap(takers)]
	for _, m := range s.candidates.at(pool) {
		takers[end] = m
		end += oneIf(counts[m].isTaker)
	}
	return takers[:end]
}

// spreadByFlow hands the counts to the fine network, which can repair a near miss. To hand it
// s.lanes would move the counts off the stack.
func (s *alikeSolver) spreadByFlow(lanesByPool []int32) bool {
	fill(s.plan.ownerOf, noMember)
	flow := newSolver(s.stickyTask)
	flow.addShares(0)
	keepsAll := make([]bool, len(s.counts))
	for m, c := range s.counts {
		flow.arcs[m].lo, flow.arcs[m].hi, keepsAll[m] = c.lo, c.hi, !c.isGiver
	}
	flow.takeInventory(lanesByPool, keepsAll, s.undecided)
	routes := newLists(s.scratch, len(flow.stocks), len(s.candidates.items))
	for i := range flow.stocks {
		routes.items = s.appendTakers(routes.items, flow.stocks[i].pool)
		flow.stocks[i].node = routes.close()
	}
	fine := flow.newFineNetwork(routes, nil)
	fine.guessSpread()
	if !fine.tryToDrain() {
		return false
	}
	fine.deal()
	return true
}
