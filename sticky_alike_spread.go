package assignor

// A portion is a member's part of a lane's undecided partitions.
type portion struct {
	member int32
	units  int32 // until the lane is poured, what the member holds besides
	more   int32 // how many more it could take; after that, at no extra cost
}

// A laneSpreader makes the guess of guessSpread with no network. Weights are
// equal, so a water level is just a count. See medium and one-topic.
type laneSpreader struct {
	*alikeSolver
	portions []portion
	endOf    []int32 // by topic: where its portions end
	spareOf  []int32 // by topic: the units at its water level that it has to hand out

	takers    []int32 // of the current pool
	takerPool int32
	perMember []int32 // room for a value for each portion of a lane
}

// spreadByLane shares each lane as evenly as it could be on its own. It returns
// how far that leaves members from their counts; at 0 the plan is the best.
func (s *alikeSolver) spreadByLane() (misplaced int32) {
	if s.undecided == 0 {
		return 0
	}
	l := laneSpreader{
		alikeSolver: s, endOf: s.scratch.take(len(s.topicNames)), spareOf: s.scratch.take(len(s.topicNames)),
		takers: s.scratch.take(len(s.members)), takerPool: none, perMember: s.scratch.take(len(s.members)),
	}
	l.portions = make([]portion, 0, l.mostPortions())
	for _, t := range s.lanes {
		if s.free[t] > 0 || s.givers > 0 {
			misplaced += l.pour(t)
		}
		l.endOf[t] = int32(len(l.portions))
	}
	if misplaced += s.misplaced(); misplaced > 0 {
		return misplaced
	}
	var start int32
	for _, t := range s.lanes {
		if portions := l.portions[start:l.endOf[t]]; len(portions) > 0 {
			l.handOutSpareUnits(portions, l.spareOf[t])
			l.deal(s.plan.ownersOf(t), portions)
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
	if pool != l.takerPool {
		l.takers, l.takerPool = l.appendTakers(l.takers[:0], pool), pool
	}
	return l.takers
}

func (l *laneSpreader) mostPortions() (most int) {
	for _, t := range l.lanes {
		if l.free[t] > 0 || l.givers > 0 {
			takers, candidates := len(l.takersOf(l.poolOf[t])), len(l.candidates.at(l.poolOf[t]))
			most += takers + min(int(l.givers), int(l.sizeOf(t)), candidates-takers)
		}
	}
	return most
}

// pour fills a lane's portions to just below its water level, and keeps those that
// have or could get something. It returns how many partitions found no room.
func (l *laneSpreader) pour(t int32) (left int32) {
	portions, units := l.listPortions(t)
	if units == 0 {
		return 0
	}
	size := l.sizeOf(t)
	level := countLevel(portions, units, 1+(size-1)/int32(len(l.candidates.at(l.poolOf[t]))), size)
	counts, kept, spareRoom := l.counts, 0, int32(0)
	for _, p := range portions {
		below := level - 1 - p.units
		got, more := min(max(below, 0), p.more), int32(0)
		if uint32(below) < uint32(p.more) {
			more = 1
		}
		if got|more != 0 {
			c, out := &counts[p.member], &portions[kept]
			c.got, c.chances, units, spareRoom = c.got+got, c.chances+more, units-got, spareRoom+more
			out.member, out.units, out.more = p.member, got, more
			kept++
		}
	}
	l.portions, l.spareOf[t] = l.portions[:len(l.portions)+kept], units
	return max(units-spareRoom, 0)
}

// listPortions returns a lane's takers and givers, in the room after the
// portions so far, and how many partitions they share.
func (l *laneSpreader) listPortions(t int32) (portions []portion, units int32) {
	owners, counts, takers := l.plan.ownersOf(t), l.counts, l.takersOf(l.poolOf[t])
	holders := l.perMember[:0]
	if l.free[t] < int32(len(owners)) {
		holders = tallyHolders(holders, owners, counts)
	}
	portions, units = l.portions[len(l.portions):cap(l.portions)], l.free[t]
	for i, m := range takers {
		p, c := &portions[i], &counts[m]
		p.member, p.units, p.more = m, c.inLane, c.hi
	}
	end := len(takers)
	for _, m := range holders {
		c := &counts[m]
		if c.isGiver {
			p := &portions[end]
			p.member, p.units, p.more = m, 0, min(c.inLane, c.hi)
			end, units = end+1, units+c.inLane
		}
		c.inLane = 0
	}
	return portions[:end], units
}

func tallyHolders(holders, owners []int32, counts []memberCount) []int32 {
	holders, found := holders[:cap(holders)], 0
	for _, m := range owners {
		if uint(m) < uint(len(counts)) {
			if counts[m].inLane++; counts[m].inLane == 1 {
				holders[found] = m
				found++
			}
		}
	}
	return holders[:found]
}

// countLevel returns the lowest count to which the portions must be filled to
// take all of the units, or else the highest that there can be.
func countLevel(portions []portion, units, guess, highest int32) int32 {
	low, high := int32(1), highest
	for level, step := guess, int32(1); low < high; step = min(2*step, highest) {
		var below, at int64
		for _, p := range portions {
			below += int64(min(max(level-1-p.units, 0), p.more))
			at += int64(min(max(level-p.units, 0), p.more))
		}
		switch {
		case at < int64(units):
			low = level + 1
			level = min(level+step, (low+high)/2)
		case below >= int64(units):
			high = level - 1
			level = max(level-step, (low+high)/2)
		default:
			return level
		}
	}
	return high
}

func (l *laneSpreader) handOutSpareUnits(portions []portion, spare int32) {
	counts, urgencies := l.counts, l.perMember[:len(portions)]
	var ranking urgencyRanking
	for i, p := range portions {
		urgencies[i] = none
		if p.more > 0 {
			c := &counts[p.member]
			urgencies[i] = ranking.add(c.lo-c.got, c.hi-c.got, c.chances)
			c.chances--
		}
	}
	cutoff := ranking.cutoffFor(spare)
	for i, urgency := range urgencies {
		if cutoff.admits(urgency) {
			portions[i].units++
			counts[portions[i].member].got++
		}
	}
}

// deal lets givers keep their lowest partitions. The rest go out in ascending
// order, to the takers in turn.
func (l *laneSpreader) deal(owners []int32, portions []portion) {
	counts, takers := l.counts, 0
	for _, p := range portions {
		if c := &counts[p.member]; c.isGiver {
			c.inLane = p.units
		} else if p.units > 0 {
			portions[takers] = p
			takers++
		}
	}
	next, kept := 0, 0
	for i, m := range owners {
		if uint(m) < uint(len(counts)) {
			c := &counts[m]
			if !c.isGiver {
				continue
			}
			if c.inLane > 0 {
				c.inLane--
				continue
			}
		}
		if next == takers {
			next, kept, takers = 0, 0, kept
		}
		p := portions[next]
		owners[i] = p.member
		if next++; p.units > 1 {
			portions[kept].member, portions[kept].units = p.member, p.units-1
			kept++
		}
	}
}
