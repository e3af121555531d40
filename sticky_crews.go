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

// usualSmallPool is about what a remote hub and the hubs of three racks cost.
const usualSmallPool = 4 * nodeCost

// candidatesForCrews returns none for a small pool, which so gets no hubs: see
// small-random-racks and sparse-fresh-racks. Its size goes by piles, not stocks, since the
// fine network copies the routes for each.
func (s *solver) candidatesForCrews(pool, piles int32) []int32 {
	if members := s.candidates.at(pool); int64(piles)*int64(len(members)) > int64(s.smallPool) {
		return members
	}
	return nil
}

func (s *solver) findCrews() crews {
	pools, racks, scratch := int(s.candidates.count()), int(s.rackCount)+1, s.scratch
	pilesOf := scratch.take(pools)
	for i := range s.piles {
		pilesOf[s.poolOf[s.piles[i].lane]]++
	}
	var most, candidates int
	for pool, piles := range pilesOf {
		size := len(s.candidatesForCrews(int32(pool), piles))
		most, candidates = most+min(size, racks), candidates+size
	}
	scratch.reserve(5*most + candidates + len(s.members) + pools + 4*racks + 4)
	c := crews{
		members: newLists(scratch, most, candidates), ofPool: newLists(scratch, pools, most),
		pools: scratch.take(most), rackOf: scratch.take(most)[:0],
	}
	sorter := rackSorter{s.rackOf, scratch.take(racks), scratch.take(racks), scratch.take(len(s.members))}
	latestIn := scratch.takeFilled(racks, none)
	for pool, piles := range pilesOf {
		sorter.eachRack(s.candidatesForCrews(int32(pool), piles), func(rack int32, members []int32) {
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
