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
	rackSets := int32(1)
	if s.rackSetOf != nil {
		rackSets = s.rackSets.count()
	}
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
}

func (s *pileSorter) addWhole(t int32) {
	first, owners, pool := s.firstPart[t], s.plan.ownersOf(t), s.poolOf[t]
	items, claimants, lastPoolOf, keepsAll := s.items, s.claimants, s.lastPoolOf, s.keepsAll
	for i, owner := range owners {
		if owner != noMember {
			continue
		}
		p := first + int32(i)
		if keeper := keeperOf(p, pool, claimants, lastPoolOf); uint(keeper) < uint(len(keepsAll)) && keepsAll[keeper] {
			owners[i] = keeper
		} else {
			items = append(items, item{p, keeper})
		}
	}
	if len(items) > len(s.items) {
		p := s.newPile(t, 0)
		p.first, p.end, s.items = int32(len(s.items)), int32(len(items)), items
	}
}

func (s *pileSorter) addByRacks(t int32) {
	first, owners, firstPile := s.firstPart[t], s.plan.ownersOf(t), len(s.piles)
	rackSets := s.rackSetOf[first:]
	for i, owner := range owners {
		if owner == noMember {
			if p := s.pileOf[rackSets[i]]; int(p) >= firstPile {
				s.piles[p].end++
			} else {
				s.newPile(t, rackSets[i]).end++
			}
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
			s.items[p.end] = item{first + int32(i), keeperOf(first+int32(i), s.poolOf[t], s.claimants, s.lastPoolOf)}
			p.end++
		}
	}
}

func keeperOf(p, pool int32, claimants, lastPoolOf []int32) int32 {
	if int(p) < len(claimants) {
		if m := claimants[p]; m >= 0 && lastPoolOf[m] == pool {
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
