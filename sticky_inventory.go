package assignor

import "cmp"

// An inventory sorts the open partitions into heaps of interchangeable ones, so
// that the networks can work on counts.
type inventory struct {
	items  []item
	piles  []pile  // those of a lane are adjacent
	stocks []stock // those of a pool are adjacent
}

// An item is an open partition.
type item struct {
	part   int32
	keeper int32 // its owner, if that is a candidate; else noMember
}

// A pile is the open partitions of one lane with one rack set.
type pile struct {
	first, end  int32 // its items, ascending
	lane        int32
	stock       int32
	nextInStock int32 // a pile, or none
	node        int32 // in the fine network
}

// A stock is the piles of one pool with one rack set.
type stock struct {
	pool, rackSet int32
	size          int32
	firstPile     int32

	// In the coarse network:
	node               int32
	firstKeep, endKeep int32 // its arcs for partitions that stay
	openKeeps          int32 // how many of those are undecided at its end
}

func (v *inventory) itemsOf(p *pile) []item { return v.items[p.first:p.end] }

// takeInventory starts with the pools that have the fewest candidates, so that
// greedy steps serve them before their members are full.
func (s *solver) takeInventory() {
	pools, rackSets := s.candidates.count(), int32(1)
	if s.rackSetOf != nil {
		rackSets = s.rackSets.count()
	}
	lanesOf := newListFiller(s.scratch, int(pools))
	var items, piles int32
	for _, t := range s.lanes {
		lanesOf.expect(s.poolOf[t], 1)
		items, piles = items+s.sizeOf(t), piles+min(s.sizeOf(t), rackSets)
	}
	lanesOf.ready(s.scratch)
	for _, t := range s.lanes {
		lanesOf.add(s.poolOf[t], t)
	}
	order := s.scratch.take(int(pools))
	for pool := range order {
		order[pool] = int32(pool)
	}
	sortIfNeeded(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(len(s.candidates.at(a)), len(s.candidates.at(b))), cmp.Compare(a, b))
	})

	s.items, s.piles = make([]item, 0, items), make([]pile, 0, piles)
	s.stocks = make([]stock, 0, min(int64(piles), int64(pools)*int64(rackSets)))
	sorter := pileSorter{
		solver:     s,
		lastPoolOf: s.scratch.takeFilled(len(s.members), none),
		pileOf:     s.scratch.takeFilled(int(rackSets), none),
	}
	for _, pool := range order {
		for _, m := range s.candidates.at(pool) {
			sorter.lastPoolOf[m] = pool
		}
		if len(s.candidates.at(pool)) > 0 {
			for _, t := range lanesOf.at(pool) {
				sorter.addLane(t)
			}
		}
	}
}

type pileSorter struct {
	*solver
	lastPoolOf []int32 // by member: the latest pool that it is a candidate of
	pileOf     []int32 // by rack set: its latest pile
}

func (s *pileSorter) addLane(t int32) {
	first, owners, pool := s.firstPart[t], s.plan.ownersOf(t), s.poolOf[t]
	firstPile := len(s.piles)
	if s.rackSetOf == nil {
		items := s.items
		for i, owner := range owners {
			if p := first + int32(i); owner == noMember {
				items = append(items, item{p, s.keeperOf(p, pool)})
			}
		}
		if len(items) > len(s.items) {
			p := s.pileFor(t, 0)
			p.first, p.end, s.items = int32(len(s.items)), int32(len(items)), items
		}
	} else {
		s.sortByRacks(t)
	}
	for i := firstPile; i < len(s.piles); i++ {
		p := &s.piles[i]
		s.stocks[p.stock].size += p.end - p.first
	}
}

func (s *pileSorter) sortByRacks(t int32) {
	first, owners, firstPile := s.firstPart[t], s.plan.ownersOf(t), len(s.piles)
	rackSets := s.rackSetOf[first:]
	for i, owner := range owners {
		if owner == noMember {
			s.pileFor(t, rackSets[i]).end++
		}
	}
	for i := firstPile; i < len(s.piles); i++ {
		p, start := &s.piles[i], int32(len(s.items))
		s.items = s.items[:start+p.end]
		p.first, p.end = start, start
	}
	for i, owner := range owners {
		if owner == noMember {
			p := &s.piles[s.pileOf[rackSets[i]]]
			s.items[p.end] = item{first + int32(i), s.keeperOf(first+int32(i), s.poolOf[t])}
			p.end++
		}
	}
}

func (s *pileSorter) keeperOf(p, pool int32) int32 {
	if s.claimants != nil {
		if m := s.claimants[p]; m >= 0 && s.lastPoolOf[m] == pool {
			return m
		}
	}
	return noMember
}

// pileFor finds or makes a lane's pile for a rack set, and that pile's stock.
func (s *pileSorter) pileFor(t, rackSet int32) *pile {
	previous, next := s.pileOf[rackSet], int32(len(s.piles))
	if previous != none && s.piles[previous].lane == t {
		return &s.piles[previous]
	}
	p := pile{lane: t, nextInStock: none, stock: int32(len(s.stocks))}
	if previous != none && s.poolOf[s.piles[previous].lane] == s.poolOf[t] {
		p.stock, s.piles[previous].nextInStock = s.piles[previous].stock, next
	} else {
		s.stocks = append(s.stocks, stock{pool: s.poolOf[t], rackSet: rackSet, firstPile: next})
	}
	s.pileOf[rackSet], s.piles = next, append(s.piles, p)
	return &s.piles[next]
}
