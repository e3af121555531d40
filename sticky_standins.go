package assignor

// A pool cannot tell apart the rack sets that differ only in racks where it has no
// candidate. One of them stands in for the rest, so that their partitions share a stock,
// and in each lane a pile: see few-members-100-racks and sparse-fresh-racks.
//
// That is done where a set is local in one of the pool's racks, in none or in all. Sets
// that are local in several seldom match.
type standIns struct {
	*stickyTask
	pool       int32
	poolRacks  int32 // how many its candidates are in
	allInRacks bool  // none of them lacks one

	// By rack:
	lastPoolIn  []int32
	soleLocalIn []int32 // the pool's first set that is local in this rack alone, or none

	// By rack set:
	standInOf []int32
	chosenFor []int32 // the pool for which that holds
}

func (task *stickyTask) newStandIns(scratch *slab) standIns {
	racks, sets := int(task.rackCount), int(task.rackSetCount())
	return standIns{
		stickyTask: task, lastPoolIn: scratch.takeFilled(racks, none), soleLocalIn: scratch.take(racks),
		standInOf: scratch.take(sets), chosenFor: scratch.takeFilled(sets, none),
	}
}

func (s *standIns) startPool(pool int32) {
	s.pool, s.poolRacks, s.allInRacks = pool, 0, true
	for _, m := range s.candidates.at(pool) {
		if rack := s.rackOf[m]; rack == none {
			s.allInRacks = false
		} else if s.lastPoolIn[rack] != pool {
			s.lastPoolIn[rack], s.soleLocalIn[rack], s.poolRacks = pool, none, s.poolRacks+1
		}
	}
}

// of returns the same for a set until the next pool starts.
func (s *standIns) of(rackSet int32) int32 {
	if s.chosenFor[rackSet] != s.pool {
		s.choose(rackSet)
	}
	return s.standInOf[rackSet]
}

func (s *standIns) choose(rackSet int32) {
	if s.chosenFor[rackSet] = s.pool; rackSet == noRacks { // the only one, if locality is no aim
		return
	}
	var localRacks, localRack int32
	for _, rack := range s.rackSets.at(rackSet) {
		if rack < s.rackCount && s.lastPoolIn[rack] == s.pool {
			localRacks, localRack = localRacks+1, rack
		}
	}
	standIn := rackSet
	switch {
	case localRacks == 0 || localRacks == s.poolRacks && s.allInRacks:
		standIn = noRacks // no plan can change the locality of either kind
	case localRacks == 1:
		if s.soleLocalIn[localRack] == none {
			s.soleLocalIn[localRack] = rackSet
		}
		standIn = s.soleLocalIn[localRack]
	}
	s.standInOf[rackSet] = standIn
}
