package assignor

// A portion is what a member takes of a lane or, below 0, what it gives.
type portion struct {
	member int32
	// halves is twice its units, plus one if it could take a spare unit too.
	halves int32
}

func (p portion) units() int32 { return p.halves >> 1 }

func (p portion) spareRoom() int32 { return p.halves & 1 }

// A laneSpreader makes the guess of guessSpread with no network. Weights are
// equal, so a water level is just a count. See medium and one-topic.
//
// Its methods only shorten or extend its slices. To store another would move their arrays off the stack.
type laneSpreader struct {
	alikeSolver
	portions []portion
	endOf    []int32 // by topic: where its portions end
	spareOf  []int32 // by topic: the units at its water level that it has to hand out

	takers    []int32 // of the current pool
	takerPool int32
	held      []int32   // by member plus one: its count in the current lane; all 0 between lanes
	holdings  []holding // of the current lane's givers
	urgencies []int32   // of the current lane's portions
}

// spreadByLane shares each lane as evenly as it could be on its own. It returns
// how far that leaves members from their counts; at 0 the plan is the best.
func (s *alikeSolver) spreadByLane() (misplaced int32) {
	if s.undecided == 0 {
		return 0
	}
	l := laneSpreader{
		alikeSolver: *s, endOf: s.scratch.take(len(s.topicNames)), spareOf: s.scratch.take(len(s.topicNames)),
		takers: s.scratch.take(len(s.members)), takerPool: none, held: s.scratch.take(len(s.members) + 1),
	}
	var portionRoom [8 * fewOnStack]portion
	var holdingRoom [fewOnStack + 1]holding
	l.portions = resized(portionRoom[:], l.mostPortions())[:0]
	l.holdings = resized(holdingRoom[:], int(s.givers)+1)[:0]
	for _, t := range s.lanes {
		if (s.free[t] > 0 || s.givers > 0) && !l.pour(t) {
			return unbounded // no repair could make room for it
		}
		l.endOf[t] = int32(len(l.portions))
	}
	if misplaced = s.misplaced(); misplaced > 0 {
		return misplaced
	}
	if s.needy > 0 {
		l.urgencies = s.scratch.take(len(s.members))
	}
	var start int32
	for _, t := range s.lanes {
		if portions := l.portions[start:l.endOf[t]]; len(portions) > 0 {
			if !l.handOutSpareUnits(portions, l.spareOf[t]) {
				return 1 // at least
			}
			l.deal(t, portions)
		}
		start = l.endOf[t]
	}
	return s.misplaced()
}

func (s *alikeSolver) misplaced() (units int32) {
	for m := range s.counts {
		c := &s.counts[m]
		units += max(c.got-c.hi, c.lo-c.got-c.chances, 0)
	}
	return units
}

func (l *laneSpreader) takersOf(pool int32) []int32 {
	if l.takerCount == int32(len(l.members)) {
		return l.candidates.at(pool)
	}
	if pool != l.takerPool {
		found := len(l.appendTakers(l.takers[:0], pool))
		l.takers = l.takers[:found]
		l.takerPool = pool
	}
	return l.takers
}

// mostPortions has room to try one lane in full.
func (l *laneSpreader) mostPortions() int {
	most := len(l.members)
	for _, t := range l.lanes {
		if l.free[t] > 0 || l.givers > 0 {
			takers := min(l.takerCount, l.needy+2*l.undecided)
			most += min(len(l.candidates.at(l.poolOf[t])), int(takers+min(l.givers, l.sizeOf(t))))
		}
	}
	return most
}

// pour fills a lane's portions to just below its water level, and keeps those that
// have or could get something. It says whether the lane's takers have room for it.
func (l *laneSpreader) pour(t int32) (fits bool) {
	owners, pool, units := l.plan.ownersOf(t), l.poolOf[t], l.free[t]
	candidates, size := l.candidates.at(pool), int32(len(owners))
	// Every holder is in both lists, so the shorter one will do.
	holders := owners
	if units == size {
		holders = nil
	} else if tally(l.held, owners); len(candidates) < len(owners) {
		holders = candidates
	}
	if l.givers > 0 {
		l.listHoldings(holders)
	}
	if fits = true; units > 0 || len(l.holdings) > 0 {
		portions, spare, spareRoom := l.fillToWaterLevel(l.takersOf(pool), units, 1+(size-1)/int32(len(candidates)), size)
		l.keepPortions(portions)
		l.spareOf[t], fits = spare, spare <= spareRoom
	}
	clearTally(l.held, holders)
	return fits
}

// tally counts owners, one place up so that noMember needs no test.
func tally(held, owners []int32) {
	for _, m := range owners {
		held[m+1]++
	}
}

func clearTally(held, holders []int32) {
	const clearedPerStore = 16
	if len(held) < clearedPerStore*len(holders) {
		clear(held)
		return
	}
	held[noMember+1] = 0
	for _, m := range holders {
		held[m+1] = 0
	}
}

// listHoldings takes the givers out of the tally.
func (l *laneSpreader) listHoldings(holders []int32) {
	holdings, held, counts, found := l.holdings[:cap(l.holdings)], l.held[1:][:len(l.counts)], l.counts, 0
	for _, holder := range holders {
		if m := uint(holder); m < uint(len(counts)) {
			count := held[m] & -int32(oneIf(counts[m].isGiver))
			holdings[found] = holding{holder, count}
			held[m], found = held[m]-count, found+oneIf(count > 0)
		}
	}
	l.holdings = l.holdings[:found]
}

// fillToWaterLevel finds the lowest count to which the lane must be filled to take
// all of the units, or else the highest that there can be. A right guess makes it
// a single pass.
func (l *laneSpreader) fillToWaterLevel(takers []int32, units, guess, highest int32) (portions []portion, spare, spareRoom int32) {
	low, high := int32(1), highest
	for level, step := guess, int32(1); ; step = min(2*step, highest) {
		portions, below, at := l.fillBelow(level, takers)
		switch {
		case below+at < int64(units) && level < high:
			low = level + 1
			level = min(level+step, (low+high)/2)
		case below >= int64(units):
			high = level - 1
			level = max(level-step, (low+high)/2)
		default:
			return portions, units - int32(below), int32(at)
		}
	}
}

// fillBelow lists portions in the room after those that are kept. It counts the
// units below a level, and the room at it.
func (l *laneSpreader) fillBelow(level int32, takers []int32) (portions []portion, below, at int64) {
	portions = l.portions[len(l.portions):][:len(takers)+len(l.holdings)]
	counts, held := l.counts, l.held[1:][:len(l.counts)]
	var halves, odd int64
	for i, m := range takers {
		p := portion{m, min(max(2*(level-held[m])-1, 0), 2*counts[m].hi)}
		portions[i], halves, odd = p, halves+int64(p.halves), odd+int64(p.spareRoom())
	}
	given := portions[len(takers):][:len(l.holdings)]
	for i, h := range l.holdings {
		p := portion{h.member, min(2*(level-h.count)-1, 0)}
		given[i], halves, odd = p, halves+int64(p.halves), odd+int64(p.spareRoom())
	}
	return portions, (halves - odd) / 2, odd
}

// keepPortions books a lane's portions. Of the members that have only room for a
// spare unit, and no need of one, it keeps no more than could ever be filled.
func (l *laneSpreader) keepPortions(portions []portion) {
	counts, kept, optional := l.counts, 0, l.undecided
	for _, p := range portions {
		if p.halves == 0 {
			continue
		}
		c := &counts[p.member]
		if optional <= 0 && p.halves == 1 && c.lo == 0 {
			continue
		}
		c.got, c.chances, optional = c.got+p.units(), c.chances+p.spareRoom(), optional-p.spareRoom()
		portions[kept] = p
		kept++
	}
	l.portions = l.portions[:len(l.portions)+kept]
}
