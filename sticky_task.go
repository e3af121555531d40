package assignor

import "slices"

// A stickyTask is a group as the sticky aims see it. Restrictions, co-partitioned
// sets and draining members are all folded in here, so a solver only has to give
// each open partition of each lane to one of that lane's candidates.
//
// A solver whose fields reach the heap holds a copy, so that the task needs no allocation.
type stickyTask struct {
	*Group
	plan *Plan

	members []member // the group's, or the first of each list of twins
	widthOf []int32  // by member: how many twins it stands for; nil if they are the group's

	// A lane is what the aims count as one topic: a lone topic, or the longest
	// topic of a set, which stands in for the others.
	lanes []int32 // topics, ascending

	// A pool is the lanes that have the same candidates.
	poolOf     []int32 // by topic; set for lanes only
	candidates lists   // by pool: members, ascending; may be empty
	// poolsAreAudiences is set if every topic is a lane, open to all of its subscribers.
	poolsAreAudiences bool

	// By partition of a lane, for all of its parts together:
	claimants []int32 // as Group.claimantOf; a claimant that is no candidate keeps nothing
	rackSetOf []int32 // a list in rackSets; nil if locality is no aim

	// These are set with rackSetOf.
	rackSets  *lists
	rackOf    []int32 // by member: a rack, or none
	rackCount int32   // the racks with a member are numbered below this
}

func newStickyTask(g *Group, p *Plan) (task stickyTask) {
	task = stickyTask{Group: g, plan: p, members: g.members, claimants: g.claimantOf}
	if racks := g.racksToFollow(); racks != nil {
		task.rackSetOf, task.rackSets, task.rackOf, task.rackCount = racks.setOf, &racks.sets.lists, racks.rackOf, racks.memberRacks
	}
	setOf := task.joinSets()
	if task.rackSetOf != nil && !task.racksMatter() {
		task.rackSetOf, task.rackCount = nil, 0
	}
	task.lanes = g.scratch.take(len(g.topicNames))[:0]
	for t := range int32(len(g.topicNames)) {
		if setOf == nil || setOf[t] == none || p.joinedSets.at(setOf[t])[0] == t {
			task.lanes = append(task.lanes, t)
		}
	}
	if setOf == nil && p.restrictionOf == nil && !slices.ContainsFunc(g.members, func(m member) bool { return m.draining }) {
		task.poolOf, task.candidates, task.poolsAreAudiences = g.audienceOf, g.audiences, true
	} else {
		task.formPools(setOf)
	}
	return task
}

func (task *stickyTask) formPools(setOf []int32) {
	p := task.plan
	pools := newListSet(task.scratch, int(task.audiences.count()), len(task.audiences.items))
	poolOfAudience := task.scratch.takeFilled(int(task.audiences.count()), none)
	task.poolOf = task.scratch.take(len(task.topicNames))
	members := task.scratch.take(len(task.members))
	for i, t := range task.lanes {
		parts := task.lanes[i : i+1]
		if setOf != nil && setOf[t] != none {
			parts = p.joinedSets.at(setOf[t])
		}
		audience := task.audienceOf[t]
		isPlain := !slices.ContainsFunc(parts, func(part int32) bool {
			return p.isRestricted(part) || task.audienceOf[part] != audience
		})
		if isPlain && poolOfAudience[audience] != none {
			task.poolOf[t] = poolOfAudience[audience]
			continue
		}
		members = append(members[:0], p.candidates(t)...)
		for _, part := range parts[1:] {
			members = keepCommon(members, p.candidates(part))
		}
		task.poolOf[t] = pools.intern(task.withoutDraining(members))
		if isPlain {
			poolOfAudience[audience] = task.poolOf[t]
		}
	}
	task.candidates = pools.lists
}

// withoutDraining meets the highest aim outright: a draining member is a
// candidate only where all are draining.
func (task *stickyTask) withoutDraining(members []int32) []int32 {
	if !slices.ContainsFunc(members, func(m int32) bool { return !task.members[m].draining }) {
		return members
	}
	return slices.DeleteFunc(members, func(m int32) bool { return task.members[m].draining })
}

// keepCommon cuts a down to the items that are in b too. Both ascend.
func keepCommon(a, b []int32) []int32 {
	common := a[:0]
	for _, item := range a {
		for len(b) > 0 && b[0] < item {
			b = b[1:]
		}
		if len(b) > 0 && b[0] == item {
			common = append(common, item)
		}
	}
	return common
}

// poolsByCandidates puts the pools with the fewest candidates first, so that
// greedy steps serve them before their members are full.
func (task *stickyTask) poolsByCandidates() []int32 {
	bySize := newListFiller(task.scratch, len(task.members)+1)
	for pool := range task.candidates.count() {
		bySize.expect(int32(len(task.candidates.at(pool))), 1)
	}
	bySize.ready(task.scratch)
	for pool := range task.candidates.count() {
		bySize.add(int32(len(task.candidates.at(pool))), pool)
	}
	return bySize.items
}

// lanesByPool returns the lanes that have candidates, in that order of pools.
func (task *stickyTask) lanesByPool() []int32 {
	if task.candidates.count() == 1 && len(task.candidates.items) > 0 {
		return task.lanes
	}
	lanesOf := newListFiller(task.scratch, int(task.candidates.count()))
	for _, t := range task.lanes {
		lanesOf.expect(task.poolOf[t], 1)
	}
	lanesOf.ready(task.scratch)
	for _, t := range task.lanes {
		lanesOf.add(task.poolOf[t], t)
	}
	lanes := task.scratch.take(len(task.lanes))[:0]
	for _, pool := range task.poolsByCandidates() {
		if len(task.candidates.at(pool)) > 0 {
			lanes = append(lanes, lanesOf.at(pool)...)
		}
	}
	return lanes
}

// markPool makes lastPoolOf[m] == pool the test for that pool's candidates.
func markPool(lastPoolOf, candidates []int32, pool int32) {
	for _, m := range candidates {
		lastPoolOf[m] = pool
	}
}

// rackSetCount is 1 if locality is no aim.
func (task *stickyTask) rackSetCount() int32 {
	if task.rackSetOf == nil {
		return 1
	}
	return task.rackSets.count()
}

// isLocal reports whether a partition in this rack set costs m no locality.
func (task *stickyTask) isLocal(rackSet, m int32) bool {
	return isLocalTo(task.rackOf[m], task.rackSets.at(rackSet))
}

// isLocalTo scans with no branch, which on a short set is quicker than a search: see small-random-racks.
func isLocalTo(rack int32, rackSet []int32) bool {
	matches := oneIf(rack == none)
	for _, other := range rackSet {
		matches |= oneIf(other == rack)
	}
	return matches != 0
}

// racksMatter is false if each partition is local to all members or to none, as
// when every zone holds a replica. All plans then tie on locality.
func (task *stickyTask) racksMatter() bool {
	anyRackless, checked := slices.Contains(task.rackOf, none), int32(none)
	for _, rackSet := range task.rackSetOf {
		if rackSet != checked {
			local, _ := slices.BinarySearch(task.rackSets.at(rackSet), task.rackCount)
			if int32(local) < task.rackCount && (local > 0 || anyRackless) {
				return true
			}
			checked = rackSet
		}
	}
	return false
}
