package assignor

// deal lets givers keep their lowest partitions. The rest go out in ascending
// order, to the takers in turn.
func (l *laneSpreader) deal(t int32, portions []portion) {
	owners, toGive := l.plan.ownersOf(t), l.held
	takers, taken := 0, int32(0)
	for _, p := range portions {
		if units := p.units(); units > 0 {
			portions[takers], takers, taken = p, takers+1, taken+units
		} else if units < 0 {
			toGive[p.member+1] = -units
		}
	}
	if given := taken - l.free[t]; given > 0 {
		if lowest := releaseHighest(owners, toGive, given); l.free[t] == 0 {
			owners = owners[lowest:]
		}
	}
	dealOpen(owners, portions[:takers])
}

// releaseHighest opens so many partitions, and returns the lowest of them.
func releaseHighest(owners, toGive []int32, given int32) int {
	i := len(owners)
	for given > 0 {
		i--
		m := owners[i]
		gives := int32(oneIf(toGive[m+1] > 0))
		toGive[m+1], owners[i], given = toGive[m+1]-gives, m|-gives, given-gives
	}
	return i
}

func dealOpen(owners []int32, takers []portion) {
	for i := 0; len(takers) > 0; {
		kept := 0
		for _, p := range takers {
			for owners[i] != noMember {
				i++
			}
			owners[i], takers[kept] = p.member, portion{p.member, p.halves - 2}
			i, kept = i+1, kept+oneIf(p.units() > 1)
		}
		takers = takers[:kept]
	}
}
