package assignor

import "slices"

// A matcher does without the networks where members outnumber partitions. If each
// partition gets a member of its own, balance and spread could not be better. Nor
// could moves, if every owner keeps one. So only locality is left to prove. See
// surplus-racks.
type matcher struct {
	*stickyTask
	matches  []match // by member
	nextOf   []int32 // by pool: the candidate to ask first
	searches int32
	patience int // how many more candidates it may ask
}

// A match is a member's partition.
type match struct {
	part, lane int32
	// stamp is 0 for a member that has none. A search may take the partition
	// away only if its own stamp is higher.
	stamp int32
}

const (
	keptStamp   = unbounded
	provenStamp = keptStamp + 1
)

// solveByMatching reports false, and leaves the plan as it was, if it finds no best plan.
func (task *stickyTask) solveByMatching(lanesByPool []int32) bool {
	var partitions int32
	for _, t := range lanesByPool {
		partitions += task.sizeOf(t)
	}
	if int(partitions) > len(task.members) || !task.plan.isBlank || !task.hasEqualWeights() {
		return false
	}
	const asksPerCandidate = 8
	s := matcher{
		stickyTask: task, matches: make([]match, len(task.members)), nextOf: task.scratch.take(int(task.candidates.count())),
		patience: asksPerCandidate * len(task.candidates.items),
	}
	s.keepOneEach(lanesByPool)
	if task.rackSetOf != nil && s.placeAll(lanesByPool, true) || s.placeAll(lanesByPool, false) {
		if task.rackSetOf == nil || s.isMostLocal() {
			return true
		}
	}
	fill(task.plan.ownerOf, noMember)
	return false
}

func (s *matcher) keepOneEach(lanesByPool []int32) {
	if s.claimants == nil {
		return
	}
	lastPoolOf, pool := s.scratch.takeFilled(len(s.members), none), int32(none)
	for _, t := range lanesByPool {
		if pool != s.poolOf[t] {
			pool = s.poolOf[t]
			markPool(lastPoolOf, s.candidates.at(pool), pool)
		}
		for p := s.firstPart[t]; p < s.firstPart[t+1]; p++ {
			if m := s.claimants[p]; m >= 0 && lastPoolOf[m] == pool && s.matches[m].stamp == 0 {
				s.matches[m], s.plan.ownerOf[p] = match{p, t, keptStamp}, m
			}
		}
	}
}

// placeAll says whether it placed every open partition.
func (s *matcher) placeAll(lanesByPool []int32, onlyLocal bool) bool {
	placed := true
	for _, t := range lanesByPool {
		for p := s.firstPart[t]; p < s.firstPart[t+1] && s.patience > 0; p++ {
			if s.plan.ownerOf[p] == noMember {
				s.searches++
				placed = s.place(match{p, t, s.searches}, onlyLocal) && placed
			}
		}
	}
	return placed && s.patience > 0
}

// place gives a partition to the next member that has none, or else to one whose
// partition it can place in turn.
func (s *matcher) place(wanted match, onlyLocal bool) bool {
	pool := s.poolOf[wanted.lane]
	candidates, next := s.candidates.at(pool), &s.nextOf[pool]
	for range candidates {
		if int(*next) == len(candidates) {
			*next = 0
		}
		m := candidates[*next]
		*next++
		if s.patience--; s.matches[m].stamp == 0 && (!onlyLocal || s.isLocal(s.rackSetOf[wanted.part], m)) {
			s.matches[m], s.plan.ownerOf[wanted.part] = wanted, m
			return true
		}
	}
	for i := 0; i < len(candidates) && s.patience > 0; i++ {
		m := candidates[i]
		if held := &s.matches[m]; held.stamp < wanted.stamp && (!onlyLocal || s.isLocal(s.rackSetOf[wanted.part], m)) {
			if held.stamp = wanted.stamp; s.place(*held, onlyLocal) {
				*held, s.plan.ownerOf[wanted.part] = wanted, m
				return true
			}
		}
	}
	return false
}

// isMostLocal says whether no plan has more local partitions. By Berge's lemma none
// does, unless a chain of local moves leads from a remote partition to a member
// that has no local one.
func (s *matcher) isMostLocal() bool {
	for m, held := range s.matches {
		if held.stamp != 0 && !s.holdsLocal(int32(m)) && !s.isHemmedIn(held) {
			return false
		}
	}
	return true
}

func (s *matcher) holdsLocal(m int32) bool {
	return s.matches[m].stamp != 0 && s.isLocal(s.rackSetOf[s.matches[m].part], m)
}

// isHemmedIn says whether no such chain starts at a partition.
func (s *matcher) isHemmedIn(from match) bool {
	candidates := s.candidates.at(s.poolOf[from.lane])
	s.patience -= len(candidates)
	return s.patience > 0 && !slices.ContainsFunc(candidates, func(m int32) bool {
		if s.matches[m].stamp == provenStamp || !s.isLocal(s.rackSetOf[from.part], m) {
			return false
		}
		if !s.holdsLocal(m) {
			return true
		}
		s.matches[m].stamp = provenStamp
		return !s.isHemmedIn(s.matches[m])
	})
}
