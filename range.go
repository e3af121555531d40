package assignor

// Range returns the eager balancer of protocol "range", which gives the plans of
// Java's RangeAssignor. It cuts each topic into consecutive runs, one for each
// subscriber, and the first members get the longer ones.
//
// Topics with equal subscribers and partition counts are cut alike, which joins
// rely on. The first members collect the extra partition of every topic, and it
// is not sticky: [WithCopartitioning] serves joins without these costs.
//
// Java follows racks as soon as a member has one, and Range only [WithRacks].
// Members then prefer partitions with a replica in their rack to consecutive
// ones. Each topic is still shared evenly, and topics are still cut alike.
func Range(opts ...CommonOption) *Balancer {
	return newBalancer(protocolRange, formatPlain, StrategyFunc(AssignRange), opts)
}

// AssignRange deals the plan's open partitions as [Range] does, as if they were
// all that there is. It follows [WithRacks].
func AssignRange(g *Group, p *Plan) error { return p.fillWith(g, dealRanges) }

func dealRanges(g *Group, p *Plan) {
	if racks := g.racksToFollow(); racks != nil {
		dealRangesByRack(g, p, racks)
		return
	}
	for t := range int32(len(g.topicNames)) {
		owners, open := p.ownersOf(t), g.sizeOf(t)
		if !p.isBlank {
			open = countOpen(owners)
		}
		switch candidates := p.candidates(t); {
		case len(candidates) == 0:
		case int(open) == len(owners) && len(owners) >= leastRun*len(candidates):
			cutIntoRuns(owners, candidates)
		default:
			dealTopicRanges(owners, open, candidates)
		}
	}
}

// cutIntoRuns is dealTopicRanges for a large topic that is all open: see one-topic.
func cutIntoRuns(owners, candidates []int32) {
	base, extra := len(owners)/len(candidates), len(owners)%len(candidates)
	for place, m := range candidates {
		length := base + oneIf(place < extra)
		fill(owners[:length], m)
		owners = owners[length:]
	}
}

func dealTopicRanges(owners []int32, open int32, candidates []int32) {
	base, extra := open/int32(len(candidates)), open%int32(len(candidates))
	i := 0
	for place, m := range candidates[:min(len(candidates), int(open))] {
		room := base
		if int32(place) < extra {
			room++
		}
		for ; room > 0; i++ {
			if owners[i] == noMember {
				owners[i] = m
				room--
			}
		}
	}
}
