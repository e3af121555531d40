package assignor

import (
	"math"
	"slices"
)

func (r *Report) measureLoad(p *Plan) {
	g := p.group
	if g.loads == nil {
		return
	}
	for i, entry := range p.ownerOf {
		if m := plannedOwner(entry); m != noMember {
			r.Members[m].Load = addLoads(r.Members[m].Load, g.loads[i])
		}
	}
	r.Load = new(LoadReport)
	var total, totalWeight, largestWeight float64
	for index, isCandidate := range p.candidatesForAnything() {
		if m := r.Members[index]; isCandidate && !m.Draining || m.Count+m.Awaiting > 0 {
			weight := float64(m.Weight)
			total, totalWeight, largestWeight = addLoads(total, m.Load), totalWeight+weight, max(largestWeight, weight)
			r.Load.Peak = max(r.Load.Peak, m.Load/weight)
		}
	}
	if totalWeight > 0 {
		r.Load.Bound = max(total/totalWeight, p.heaviestLoad()/largestWeight)
	}
}

// candidatesForAnything says, by member, whether its subscription, the plan's
// restrictions and the co-partitioned sets let it have some topic.
func (p *Plan) candidatesForAnything() []bool {
	g := p.group
	isCandidate, isJoined := make([]bool, len(g.members)), make([]bool, len(g.topicNames))
	mark := func(members []int32) {
		for _, m := range members {
			isCandidate[m] = true
		}
	}
	for set := range p.joinedSets.count() {
		topics := p.joinedSets.at(set)
		members := slices.Clone(p.candidates(topics[0]))
		for _, t := range topics {
			members, isJoined[t] = keepCommon(members, p.candidates(t)), true
		}
		mark(members)
	}
	isMarked := make([]bool, g.audiences.count())
	for t, audience := range g.audienceOf {
		switch {
		case isJoined[t]:
		case p.isRestricted(int32(t)):
			mark(p.candidates(int32(t)))
		case !isMarked[audience]:
			isMarked[audience] = true
			mark(g.audiences.at(audience))
		}
	}
	return isCandidate
}

// heaviestLoad is that of a planned partition, with all of its parts.
func (p *Plan) heaviestLoad() (heaviest float64) {
	g := p.group
	loads := slices.Clone(g.loads)
	for set := range p.joinedSets.count() {
		topics := p.joinedSets.at(set)
		joined := loads[g.firstPart[topics[0]]:]
		for _, t := range topics[1:] {
			for i, load := range g.loads[g.firstPart[t]:g.firstPart[t+1]] {
				joined[i] = addLoads(joined[i], load)
			}
		}
	}
	for i, load := range loads {
		if p.ownerOf[i] != skippedPart {
			heaviest = max(heaviest, load)
		}
	}
	return heaviest
}

// addLoads stops short of infinity, which JSON cannot write.
func addLoads(a, b float64) float64 { return min(a+b, math.MaxFloat64) }
