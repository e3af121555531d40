package assignor

import "math/bits"

// At its water level a lane has spare units, which any of several members could
// take at the same cost. They go to the most urgent, and among those to the first.
// Any choice is as good for that lane; this one mostly makes the counts add up.

const topUrgency = 63

// An urgencyRanking sorts the members that could take a spare unit.
type urgencyRanking struct {
	takers, urgencies, sorted []int32
	found                     int
	count                     [topUrgency + 1]int32 // by urgency
	seen                      uint64                // a bit for each urgency with a count
}

func newUrgencyRanking(scratch *slab, most int) urgencyRanking {
	return urgencyRanking{takers: scratch.take(most), urgencies: scratch.take(most), sorted: scratch.take(most)}
}

// urgencyOf is 0 for a member with no room, 1 for one with no need, and above that
// the share of its chances left that it has to take.
func urgencyOf(need, room, chances int32) int32 {
	if need > 0 {
		return 2 + int32(uint32(min(need, chances))*(topUrgency-2)/uint32(chances))
	}
	return int32(oneIf(room > 0))
}

func (r *urgencyRanking) add(taker, urgency int32) {
	r.takers[r.found], r.urgencies[r.found] = taker, urgency
	r.found++
	r.count[urgency&topUrgency]++
	r.seen |= 1 << (urgency & topUrgency)
}

// takeAll returns the takers, the most urgent first, and starts afresh.
func (r *urgencyRanking) takeAll() []int32 {
	end := int32(r.found)
	for ; r.seen != 0; r.seen &= r.seen - 1 {
		count := &r.count[bits.TrailingZeros64(r.seen)&topUrgency]
		end -= *count
		*count = end
	}
	takers, sorted := r.takers[:r.found], r.sorted
	for i, urgency := range r.urgencies[:len(takers)] {
		next := &r.count[urgency&topUrgency]
		sorted[*next] = takers[i]
		*next++
	}
	r.found, r.count = 0, [topUrgency + 1]int32{}
	return sorted[:len(takers)]
}
