package assignor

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
}

func (v *inventory) itemsOf(p *pile) []item { return v.items[p.first:p.end] }

// tallyKeepers counts how many items each member could keep, and adds those that
// are new to the tally to keepers.
func tallyKeepers(keepers []int32, items []item, tally []int32) []int32 {
	keepers, found := keepers[:cap(keepers)], len(keepers)
	for i := range items {
		if m := items[i].keeper; uint(m) < uint(len(tally)) {
			keepers[found] = m
			found += oneIf(tally[m] == 0)
			tally[m]++
		}
	}
	return keepers[:found]
}

// stocksByPool yields the stocks of each pool in turn.
func (v *inventory) stocksByPool(yield func([]stock) bool) {
	for start, end := 0, 0; end < len(v.stocks); start = end {
		for end < len(v.stocks) && v.stocks[end].pool == v.stocks[start].pool {
			end++
		}
		if !yield(v.stocks[start:end]) {
			return
		}
	}
}

// takeInventory lists up to mostItems partitions. Those of a member that keeps
// all it owns go straight into the plan.
func (s *solver) takeInventory(lanesByPool []int32, keepsAll []bool, mostItems int32) {
	rackSets := s.rackSetCount()
	var piles int32
	for _, t := range lanesByPool {
		piles += min(s.sizeOf(t), rackSets)
	}
	piles = min(piles, mostItems)
	s.items, s.piles = make([]item, 0, mostItems), make([]pile, 0, piles)
	s.stocks = make([]stock, 0, min(int64(piles), int64(s.candidates.count())*int64(rackSets)))

	sorter := pileSorter{
		solver: s, keepsAll: keepsAll,
		lastPoolOf: s.scratch.takeFilled(len(s.members), none), pileOf: s.scratch.takeFilled(int(rackSets), none),
		nextItemOf: s.scratch.take(int(rackSets)),
	}
	pool := int32(none)
	for _, t := range lanesByPool {
		if pool != s.poolOf[t] && s.claimants != nil {
			pool = s.poolOf[t]
			markPool(sorter.lastPoolOf, s.candidates.at(pool), pool)
		}
		if s.rackSetOf == nil {
			sorter.addWhole(t)
		} else {
			sorter.addByRacks(t)
		}
	}
	for i := range s.piles {
		p := &s.piles[i]
		s.stocks[p.stock].size += p.end - p.first
	}
}

type pileSorter struct {
	*solver
	keepsAll   []bool  // by member, or nil
	lastPoolOf []int32 // see markPool
	pileOf     []int32 // by rack set: its latest pile
	nextItemOf []int32 // by rack set; all 0 between lanes
}

func (s *pileSorter) addWhole(t int32) {
	first, owners, pool := s.firstPart[t], s.plan.ownersOf(t), s.poolOf[t]
	items, end := s.items[:cap(s.items)], len(s.items)
	claimants, lastPoolOf, keepsAll := s.claimants, s.lastPoolOf, s.keepsAll
	for i, owner := range owners {
		if owner != noMember {
			continue
		}
		p := first + int32(i)
		if keeper := keeperOf(p, pool, claimants, lastPoolOf); uint(keeper) < uint(len(keepsAll)) && keepsAll[keeper] {
			owners[i] = keeper
		} else {
			items[end].part, items[end].keeper = p, keeper
			end++
		}
	}
	if end > len(s.items) {
		p := s.newPile(t, 0)
		p.first, p.end, s.items = int32(len(s.items)), int32(end), items[:end]
	}
}

func (s *pileSorter) addByRacks(t int32) {
	first, owners, firstPile := s.firstPart[t], s.plan.ownersOf(t), len(s.piles)
	rackSets, next := s.rackSetOf[first:][:len(owners)], s.nextItemOf
	for i, owner := range owners {
		if owner == noMember {
			if next[rackSets[i]]++; next[rackSets[i]] == 1 {
				s.newPile(t, rackSets[i])
			}
		}
	}
	for i := firstPile; i < len(s.piles); i++ {
		p := &s.piles[i]
		count := &next[s.stocks[p.stock].rackSet]
		p.first, p.end = int32(len(s.items)), int32(len(s.items))+*count
		*count, s.items = p.first, s.items[:p.end]
	}
	items, pool, claimants, lastPoolOf := s.items, s.poolOf[t], s.claimants, s.lastPoolOf
	for i, owner := range owners {
		if owner == noMember {
			at := &next[rackSets[i]]
			it := &items[*at]
			it.part, it.keeper = first+int32(i), keeperOf(first+int32(i), pool, claimants, lastPoolOf)
			*at++
		}
	}
	for _, p := range s.piles[firstPile:] {
		next[s.stocks[p.stock].rackSet] = 0
	}
}

func keeperOf(p, pool int32, claimants, lastPoolOf []int32) int32 {
	if uint(p) < uint(len(claimants)) {
		if m := claimants[p]; uint(m) < uint(len(lastPoolOf)) && lastPoolOf[m] == pool {
			return m
		}
	}
	return noMember
}

// newPile starts a lane's pile for a rack set, in a new stock if need be.
func (s *pileSorter) newPile(t, rackSet int32) *pile {
	previous, next := s.pileOf[rackSet], int32(len(s.piles))
	p := pile{lane: t, nextInStock: none, stock: int32(len(s.stocks))}
	if previous != none && s.poolOf[s.piles[previous].lane] == s.poolOf[t] {
		p.stock, s.piles[previous].nextInStock = s.piles[previous].stock, next
	} else {
		s.stocks = append(s.stocks, stock{pool: s.poolOf[t], rackSet: rackSet, firstPile: next})
	}
	s.pileOf[rackSet], s.piles = next, append(s.piles, p)
	return &s.piles[next]
}
