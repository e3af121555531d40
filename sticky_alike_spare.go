package assignor

import "math/bits"

// handOutSpareUnits gives them to the most urgent of a lane's portions. Unlike the
// fine network it can always supply one, so it needs a threshold and no ranking.
func (l *laneSpreader) handOutSpareUnits(portions []portion, spare int32) (fit bool) {
	counts := l.counts
	if l.needy == 0 {
		for i := 0; i < len(portions) && spare > 0; i++ {
			if p, c := &portions[i], &counts[portions[i].member]; p.spareRoom() > 0 && c.got < c.hi {
				p.halves, c.got, spare = p.halves+1, c.got+1, spare-1
			}
		}
		return spare == 0
	}
	urgencies := l.urgencies[:len(portions)]
	least, atLeast := weighUrgencies(urgencies, portions, counts, spare)
	for i := range portions {
		if urgencies[i] < least {
			continue
		}
		if urgencies[i] == least {
			if atLeast == 0 {
				continue
			}
			atLeast--
		}
		portions[i].halves++
		counts[portions[i].member].got++
	}
	return true
}

// weighUrgencies returns the least that gets one of the spare units, and how many do at it.
func weighUrgencies(urgencies []int32, portions []portion, counts []memberCount, spare int32) (least, atLeast int32) {
	var withUrgency [topUrgency + 1]int32
	var seen uint64
	for i, p := range portions[:len(urgencies)] {
		if p.spareRoom() == 0 {
			urgencies[i] = none
			continue
		}
		c := &counts[p.member]
		urgency := urgencyOf(c.lo-c.got, c.hi-c.got, c.chances) & topUrgency
		withUrgency[urgency]++
		c.chances--
		urgencies[i], seen = urgency, seen|1<<uint(urgency)
	}
	for ; seen != 0; seen &^= 1 << least {
		if least = int32(bits.Len64(seen) - 1); spare <= withUrgency[least] {
			break
		}
		spare -= withUrgency[least]
	}
	return least, spare
}
