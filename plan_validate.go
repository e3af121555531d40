package assignor

// validate returns the first rule that the plan breaks. What Assign and Skip
// could not know is checked here, for the built-in strategies as for any other.
func (p *Plan) validate() error {
	if p.areChangesListed() && p.areChangesValid() {
		return p.err
	}
	g := p.group
	if g.allReadEverything() && firstOpen(p.ownerOf) == none { // one pass for all topics: see small and many-topics
		return p.err
	}
	// lastAudience[m] is the latest of m's audiences that has been looked at.
	lastAudience := g.scratch.takeFilled(len(g.members), none)
	marked := int32(none)
	for t := int32(0); int(t) < len(g.topicNames) && p.err == nil; t++ {
		owners, audience := p.ownersOf(t), g.audienceOf[t]
		outsider := none
		if subscribers := g.audiences.at(audience); len(subscribers) < len(g.members) {
			if marked != audience {
				marked = audience
				markPool(lastAudience, subscribers, audience)
			}
			if outsider = firstUnmarked(owners, lastAudience, audience); outsider == none {
				continue
			}
		}
		if i := firstOpen(owners); i != none {
			p.fail(ErrForgotten, g.topicNames[t], int32(i), "")
		} else if outsider != none {
			p.fail(ErrNotSubscribed, g.topicNames[t], int32(outsider), g.members[owners[outsider]].id())
		}
	}
	return p.err
}

// areChangesValid clears the whole plan, since a tidy claim is of a topic that its member reads.
func (p *Plan) areChangesValid() bool {
	g, t := p.group, int32(0)
	open := int32(len(p.ownerOf))
	for _, claimed := range g.tidy.ofTopic {
		open -= claimed
	}
	for _, part := range p.changed {
		t = g.topicFrom(t, part)
		owner := p.ownerOf[part]
		if owner != skippedPart && !g.subscribes(owner, t) {
			return false
		}
		open -= int32(oneIf(g.claimantOf[part] == noMember))
	}
	return open == 0
}

// firstUnmarked returns the first partition that is open or whose owner lacks a mark, or none.
// Inlined, its loop would run out of registers.
//
//go:noinline
func firstUnmarked(owners, markOf []int32, mark int32) int {
	isFine := func(m int32) bool { return uint(m) < uint(len(markOf)) && markOf[m] == mark || m == skippedPart }
	i := uint(0)
	for startsWithRun(owners[i:]) && isFine(owners[i]) {
		i += uint(runLength(owners[i:]))
	}
	for ; i < uint(len(owners)); i++ {
		if !isFine(owners[i]) {
			return int(i)
		}
	}
	return none
}
