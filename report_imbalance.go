package assignor

import (
	"cmp"
	"slices"
)

func (r *Report) measureImbalance(p *Plan) {
	g := p.group
	tally := ownerTally{group: g, count: make([]int64, len(g.members))}
	r.Imbalance = tally.imbalance(p.ownerOf, g.sharersAmong(g.readers()))
	byAudience := make([]sharers, g.audiences.count())
	for audience := range byAudience {
		byAudience[audience] = g.sharersAmong(g.audiences.at(int32(audience)))
	}
	for t := range r.Topics {
		r.Topics[t].Imbalance = tally.imbalance(p.ownersOf(int32(t)), byAudience[g.audienceOf[t]])
	}
}

// readers returns the members that subscribe to some topic of the group.
func (g *Group) readers() (readers []int32) {
	isReader := make([]bool, len(g.members))
	for _, m := range g.audiences.items {
		if !isReader[m] {
			isReader[m], readers = true, append(readers, m)
		}
	}
	return readers
}

// sharers are members among whom some partitions should be even.
type sharers struct {
	heaviestFirst []int32
	totalWeight   int64
}

func (g *Group) sharersAmong(members []int32) (s sharers) {
	for _, m := range members {
		if !g.members[m].draining {
			s.heaviestFirst, s.totalWeight = append(s.heaviestFirst, m), s.totalWeight+int64(g.members[m].weight)
		}
	}
	slices.SortFunc(s.heaviestFirst, func(a, b int32) int { return cmp.Compare(g.members[b].weight, g.members[a].weight) })
	return s
}

// An ownerTally holds buffers that serve one topic after another.
type ownerTally struct {
	group   *Group
	count   []int64 // by member; all 0 between calls
	holders []int32
}

// imbalance takes time by partitions, not by subscribers: of the members that
// hold nothing, only the heaviest can be the furthest below its share.
func (o *ownerTally) imbalance(owners []int32, s sharers) int {
	members, total := o.group.members, int64(0)
	o.holders = o.holders[:0]
	for _, entry := range owners {
		if m := plannedOwner(entry); m != noMember && !members[m].draining {
			if o.count[m] == 0 {
				o.holders = append(o.holders, m)
			}
			o.count[m]++
			total++
		}
	}
	if total == 0 {
		return 0
	}
	if i := slices.IndexFunc(s.heaviestFirst, func(m int32) bool { return o.count[m] == 0 }); i >= 0 {
		o.holders = append(o.holders, s.heaviestFirst[i])
	}
	var above, below int64 // in partitions times the total weight, to stay whole
	for _, m := range o.holders {
		excess := o.count[m]*s.totalWeight - total*int64(members[m].weight)
		above, below, o.count[m] = max(above, excess), min(below, excess), 0
	}
	return int((above - below) / s.totalWeight)
}
