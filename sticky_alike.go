package assignor

import "slices"

// solveAsIfAlike skips the coarse network where racks play no part. If every
// member could take every partition, the best balance and the fewest moves would
// follow from the members' counts alone. No real plan can do better, so a plan
// that meets those counts is among the best. There is one whenever subscriptions
// are equal, and mostly where they overlap well: see small and random-leave.
//
// It reports false, and leaves the plan as it was, if it finds none.
func (s *solver) solveAsIfAlike() bool {
	areAlike := s.candidates.count() == 1
	var pins []int32
	if !areAlike && !s.plan.isBlank {
		pins = slices.Clone(s.plan.ownerOf)
	}
	owned, open := s.countOwned()
	if open == 0 {
		return true
	}
	keepsAll, takes, undecided := s.boundShares(owned, open)
	s.takeInventory(keepsAll, undecided)

	fine := s.newFineNetwork(s.routesTo(takes))
	// A poor first guess means tight subscriptions, which the coarse network untangles.
	const poorGuess = 8
	if misplaced := fine.guessSpread(); (areAlike || misplaced <= int64(len(s.items))/poorGuess) && fine.repairSpread() {
		fine.finish()
		return true
	}
	if copy(s.plan.ownerOf, pins); pins == nil {
		fill(s.plan.ownerOf, noMember)
	}
	return false
}

// countOwned opens the share of every candidate. It returns how many open
// partitions each could keep, and how many there are in all.
func (s *solver) countOwned() (owned []int32, open int32) {
	s.addShares(0)
	owned = s.scratch.take(len(s.members))
	pool := int32(none)
	for _, t := range s.lanesByPool {
		if pool != s.poolOf[t] {
			pool = s.poolOf[t]
			for _, m := range s.candidates.at(pool) {
				s.lastPoolOf[m] = pool
			}
		}
		owners := s.plan.ownersOf(t)
		if s.plan.isBlank {
			open += int32(len(owners))
		} else {
			open += countOpen(owners)
		}
		if s.movesOutrankSpread() {
			lastPoolOf := s.lastPoolOf
			for i, m := range s.claimants[s.firstPart[t]:][:len(owners)] {
				if m >= 0 && lastPoolOf[m] == pool && owners[i] == noMember {
					owned[m]++
				}
			}
		}
	}
	for m, pool := range s.lastPoolOf {
		if pool != none {
			s.arcs[m].hi = unbounded
		}
	}
	return owned, open
}

// boundShares leaves each share with the counts that are best for balance and
// moves. A member at or below its count keeps all that it owns, and one above it
// takes nothing new. It also returns how many partitions are left to decide.
func (s *solver) boundShares(owned []int32, open int32) (keepsAll, takes []bool, undecided int32) {
	shares := s.arcs
	level := waterLevel(shares, int64(open), s.guessLevel(shares, int64(open)))
	spare, saved := open, int32(0) // the units at the level, and those that would save a move
	for m := range shares {
		share := &shares[m]
		share.lo, share.hi = share.flowAt(level-1), share.flowAt(level)
		if spare -= share.lo; share.isOpen() && owned[m] >= share.hi {
			saved++
		}
	}
	flags := make([]bool, 2*len(shares))
	keepsAll, takes, undecided = flags[:len(shares)], flags[len(shares):], open
	for m := range shares {
		share := &shares[m]
		if saves := owned[m] >= share.hi; saves && saved <= spare {
			share.lo = share.hi
		} else if !saves && saved >= spare {
			share.hi = share.lo
		}
		if owned[m] <= share.lo {
			share.lo, share.hi, undecided = share.lo-owned[m], share.hi-owned[m], undecided-owned[m]
			keepsAll[m], takes[m] = s.movesOutrankSpread(), share.hi > 0
		}
	}
	return keepsAll, takes, undecided
}

// routesTo leads each stock to those of its candidates that take partitions.
func (s *solver) routesTo(takes []bool) lists {
	size := 0
	for i := range s.stocks {
		size += len(s.candidates.at(s.stocks[i].pool))
	}
	routes := newLists(s.scratch, len(s.stocks), size)
	for i := range s.stocks {
		items := routes.items
		for _, m := range s.candidates.at(s.stocks[i].pool) {
			if takes[m] {
				items = append(items, m)
			}
		}
		routes.items = items
		s.stocks[i].node = routes.close()
	}
	return routes
}
