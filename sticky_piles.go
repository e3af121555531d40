package assignor

// A pileSorter takes the inventory.
type pileSorter struct {
	*solver
	standIns     standIns
	keepsAll     []bool  // by member, or nil
	lastPoolOf   []int32 // see markPool
	claimantList []int32 // room for giveToClaimants
	pileOf       []int32 // by rack set: its latest pile
	nextPlaceOf  []int32 // by rack set; all 0 between lanes
}

// takeInventory lists no holding for a member that keeps all it owns, and up to
// mostHoldings for the rest.
func (s *solver) takeInventory(lanesByPool []int32, keepsAll []bool, mostHoldings int32) {
	rackSets, lanesAreWhole := s.rackSetCount(), s.rackSetOf == nil && s.plan.isBlank
	s.makeRoomForInventory(lanesByPool, lanesAreWhole, mostHoldings)
	const listsBySet, listsByRack = 4, 2 // in one allocation, since there may be a set for each partition
	forRacks := slab{shared: s.scratch.take(listsBySet*int(rackSets) + listsByRack*int(s.rackCount))}
	sorter := pileSorter{
		solver: s, keepsAll: keepsAll, standIns: s.newStandIns(&forRacks),
		lastPoolOf: s.scratch.takeFilled(len(s.members), none), pileOf: forRacks.takeFilled(int(rackSets), none),
		nextPlaceOf: forRacks.take(int(rackSets)), claimantList: s.scratch.take(len(s.members)),
	}
	pool := int32(none)
	for _, t := range lanesByPool {
		if pool != s.poolOf[t] {
			pool = s.poolOf[t]
			sorter.startPool(pool)
		}
		firstPile := len(s.piles)
		if !lanesAreWhole {
			sorter.sortLane(t)
		} else if size := s.sizeOf(t); size > 0 {
			sorter.newPile(t, noRacks).endPlace = size
		}
		for i := firstPile; i < len(s.piles); i++ {
			p := &s.piles[i]
			p.size = p.endPlace - p.firstPlace
			if p.free = p.size; s.claimants != nil {
				sorter.listHoldings(p)
			}
			s.stocks[p.stock].size += p.size
		}
	}
}

func (s *pileSorter) startPool(pool int32) {
	if s.claimants != nil {
		markPool(s.lastPoolOf, s.candidates.at(pool), pool)
	}
	if s.rackSetOf != nil {
		s.standIns.startPool(pool)
	}
}

func (s *solver) makeRoomForInventory(lanes []int32, lanesAreWhole bool, mostHoldings int32) {
	var piles, holdings, places, longest int32
	rackSets := s.rackSetCount()
	for _, t := range lanes {
		size := s.sizeOf(t)
		piles, places, longest = piles+min(size, rackSets), places+size, max(longest, size)
		holdings += int32(min(int64(size), int64(rackSets)*int64(len(s.candidates.at(s.poolOf[t])))))
	}
	s.piles, s.stocks = make([]pile, 0, piles), make([]stock, 0, min(int64(piles), int64(s.candidates.count())*int64(rackSets)))
	if s.claimants != nil {
		s.holdings = make([]holding, 0, min(holdings, mostHoldings))
	}
	if !lanesAreWhole {
		s.places = s.scratch.take(int(places))[:0]
		return
	}
	s.places = s.scratch.take(int(longest))
	numberFromZero(s.places)
}

// sortLane makes a pile for each rack set of a lane's open partitions.
func (s *pileSorter) sortLane(t int32) {
	owners, next, firstPile := s.plan.ownersOf(t), s.nextPlaceOf, len(s.piles)
	var rackSets []int32
	if s.rackSetOf != nil {
		rackSets = s.rackSetOf[s.firstPart[t]:][:len(owners)]
	}
	for i, owner := range owners {
		if owner == noMember {
			rackSet := s.standIns.of(rackSetAt(rackSets, i))
			if next[rackSet]++; next[rackSet] == 1 {
				s.newPile(t, rackSet)
			}
		}
	}
	for i := firstPile; i < len(s.piles); i++ {
		p := &s.piles[i]
		count := &next[s.stocks[p.stock].rackSet]
		p.firstPlace, p.endPlace = int32(len(s.places)), int32(len(s.places))+*count
		*count, s.places = p.firstPlace, s.places[:p.endPlace]
	}
	places := s.places
	for i, owner := range owners {
		if at := &next[s.standIns.standInOf[rackSetAt(rackSets, i)]]; owner == noMember {
			places[*at] = int32(i)
			*at++
		}
	}
	for i := firstPile; i < len(s.piles); i++ {
		next[s.stocks[s.piles[i].stock].rackSet] = 0
	}
}

func rackSetAt(rackSets []int32, i int) int32 {
	if i < len(rackSets) {
		return rackSets[i]
	}
	return noRacks
}

// newPile starts a lane's pile for a rack set, in a new stock if need be.
func (s *pileSorter) newPile(t, rackSet int32) *pile {
	previous, next := s.pileOf[rackSet], int32(len(s.piles))
	s.pileOf[rackSet], s.piles = next, s.piles[:next+1]
	p := &s.piles[next]
	p.lane, p.nextInStock, p.stock = t, none, int32(len(s.stocks))
	if previous != none && s.poolOf[s.piles[previous].lane] == s.poolOf[t] {
		p.stock, s.piles[previous].nextInStock = s.piles[previous].stock, next
	} else {
		s.stocks = append(s.stocks, stock{pool: s.poolOf[t], rackSet: rackSet, firstPile: next, remoteCost: s.remoteCostOf(rackSet)})
	}
	return p
}

func (s *pileSorter) remoteCostOf(rackSet int32) int32 {
	if s.rackSetOf == nil || rackSet == noRacks && s.standIns.allInRacks {
		return 0
	}
	return s.usualRemoteCost()
}

// listHoldings also gives a pile's partitions to their keepers.
func (s *pileSorter) listHoldings(p *pile) {
	claimants := giveToClaimants(s.plan.ownersOf(p.lane), s.claimants[s.firstPart[p.lane]:], s.placesOf(p), s.tally, s.claimantList)
	holdings, end, tally, keepsAll, pool := s.holdings[:cap(s.holdings)], len(s.holdings), s.tally, s.keepsAll, s.poolOf[p.lane]
	var kept, settled, lost int32
	for _, m := range claimants {
		count := tally[m]
		if s.lastPoolOf[m] != pool {
			lost += count
		} else if tally[m], kept = 0, kept+count; int(m) < len(keepsAll) && keepsAll[m] {
			settled += count
		} else {
			holdings[end].member, holdings[end].count = m, count
			end++
		}
	}
	if lost > 0 {
		s.release(p, lost)
	}
	p.firstHolding, p.endHolding, s.holdings = int32(len(s.holdings)), int32(end), holdings[:end]
	p.free, p.size = p.size-kept, p.size-settled
}

// giveToClaimants tallies them, and lists each once in the memory of list. Inlined,
// its loop would run out of registers: see random.topics.
//
//go:noinline
func giveToClaimants(owners, claimants, places, tally, list []int32) []int32 {
	claimants, list, found := claimants[:len(owners)], list[:len(tally)], 0
	for _, i := range places {
		if m := claimants[i]; uint(m) < uint(len(tally)) {
			if owners[i] = m; tally[m] == 0 {
				list[found] = m
				found++
			}
			tally[m]++
		}
	}
	return list[:found]
}
