package assignor

// At its water level a lane has spare units, which any of several members could
// take at the same cost. They go to the most urgent, and among those to the first.
// Any choice is as good for that lane; this one mostly makes the counts add up.

const topUrgency = 65

// An urgencyRanking counts the members that could take a spare unit, by urgency.
type urgencyRanking [topUrgency + 1]int32

// add returns a member's urgency: 0 if it has no room, 1 if it has no need, and
// above that the share of its chances left that it has to take.
func (r *urgencyRanking) add(need, room, chances int32) int32 {
	urgency := min(max(room, 0), 1)
	if need > 0 {
		urgency = 2 + int32(uint32(min(need, chances))*(topUrgency-2)/uint32(chances))
	}
	r[urgency]++
	return urgency
}

// An urgencyCutoff admits everyone above an urgency, and the first few at it.
type urgencyCutoff struct{ urgency, few int32 }

func (r *urgencyRanking) cutoffFor(units int32) urgencyCutoff {
	urgency := int32(topUrgency)
	for ; urgency > 0 && r[urgency] < units; urgency-- {
		units -= r[urgency]
	}
	return urgencyCutoff{urgency, units}
}

// admits returns 1 or 0.
func (c *urgencyCutoff) admits(urgency int32) int {
	c.few -= int32(oneIf(urgency == c.urgency))
	return oneIf(urgency+int32(oneIf(c.few >= 0)) > c.urgency)
}
