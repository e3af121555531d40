package assignor

import "slices"

// A crew is the candidates of a pool that are in one rack, or in none. Pools that are
// neighbours in topic order differ by few members, and so in few racks. In the others
// they have the same crew, which needs one hub only: see window-100-racks-weights.
type crews struct {
	members lists   // by crew, ascending
	ofPool  lists   // by pool: its crews
	byRack  lists   // by rack plus one: its crews, in the order of their pools
	pools   []int32 // by crew: how many have it
	rackOf  []int32 // by crew: its rack plus one
}

// findCrews takes the first so many candidates of each pool: all of them, or none.
func (task *stickyTask) findCrews(sizeOfPool []int32) crews {
	pools, racks, scratch := len(sizeOfPool), int(task.rackCount)+1, task.scratch
	var most, candidates int
	for _, size := range sizeOfPool {
		most, candidates = most+min(int(size), racks), candidates+int(size)
	}
	scratch.reserve(5*most + candidates + len(task.members) + pools + 4*racks + 4)
	c := crews{
		members: newLists(scratch, most, candidates), ofPool: newLists(scratch, pools, most),
		pools: scratch.take(most), rackOf: scratch.take(most)[:0],
	}
	sorter := rackSorter{task.rackOf, scratch.take(racks), scratch.take(racks), scratch.take(len(task.members))}
	latestIn := scratch.takeFilled(racks, none)
	for pool, size := range sizeOfPool {
		sorter.eachRack(task.candidates.at(int32(pool))[:size], func(rack int32, members []int32) {
			crew := &latestIn[rack]
			if *crew == none || !slices.Equal(c.members.at(*crew), members) {
				c.members.items, c.rackOf = append(c.members.items, members...), append(c.rackOf, rack)
				*crew = c.members.close()
			}
			c.ofPool.items = append(c.ofPool.items, *crew)
			c.pools[*crew]++
		})
		c.ofPool.close()
	}
	c.byRack = listByKey(scratch, c.rackOf, racks)
	return c
}

// A rackSorter takes time with the members that it is given, not with the racks.
type rackSorter struct {
	rackOf []int32 // by member
	endOf  []int32 // by rack plus one; all 0 between uses

	racks, sorted []int32
}

// eachRack visits the members of each rack in turn, with its number plus one.
func (s *rackSorter) eachRack(members []int32, visit func(rack int32, members []int32)) {
	racks := s.racks[:0]
	for _, m := range members {
		rack := s.rackOf[m] + 1
		if s.endOf[rack]++; s.endOf[rack] == 1 {
			racks = append(racks, rack)
		}
	}
	var start int32
	for _, rack := range racks {
		s.endOf[rack], start = start, start+s.endOf[rack]
	}
	for _, m := range members {
		end := &s.endOf[s.rackOf[m]+1]
		s.sorted[*end] = m
		*end++
	}
	start = 0
	for _, rack := range racks {
		visit(rack, s.sorted[start:s.endOf[rack]])
		start, s.endOf[rack] = s.endOf[rack], 0
	}
}
