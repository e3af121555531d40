package assignor

import "slices"

// joinSets lets the longest topic of each co-partitioned set stand in for the
// rest: it takes on their pins, claims and racks. It returns each topic's set in
// the plan's joinedSets, or none; and nil if no set applies.
func (task *stickyTask) joinSets() (setOf []int32) {
	if len(task.balancer.sets) == 0 {
		return nil
	}
	sets := task.findSets()
	if task.plan.joinedSets = sets; sets.count() == 0 {
		return nil
	}
	setOf = task.scratch.takeFilled(len(task.topicNames), none)
	// The group's own stay as they are, for the strategy and the report.
	copies := slab{shared: task.scratch.take(len(task.claimants) + len(task.rackSetOf))}
	task.claimants, task.rackSetOf = copies.clone(task.claimants), copies.clone(task.rackSetOf)
	for set := range sets.count() {
		topics := sets.at(set)
		for _, t := range topics {
			setOf[t] = set
		}
		for _, t := range topics[1:] {
			task.joinPins(topics[0], t)
			task.joinClaims(topics[0], t)
		}
	}
	if task.rackSetOf != nil {
		task.joinRacks(sets)
	}
	return setOf
}

// findSets lists the sets that can be kept together, each with its longest topic first.
func (task *stickyTask) findSets() lists {
	sets := newLists(task.scratch, len(task.balancer.sets), len(task.topicNames))
	readers := task.scratch.take(len(task.members))
	for set, names := range task.balancer.sets {
		if fault := task.balancer.setFaults[set]; fault != "" {
			task.report(ProblemUnusedOption, "", fault)
		}
		for _, name := range names {
			if t := task.findTopic(name); t != none {
				sets.items = append(sets.items, t)
			}
		}
		topics := sets.pending()
		if len(topics) < 2 {
			sets.keepPending(0)
			continue
		}
		if !task.haveCommonReader(topics, readers) {
			task.report(ProblemCopartitioning, task.topicNames[topics[0]], "no member reads its whole set, so the topics are placed apart")
			sets.keepPending(0)
			continue
		}
		for i, t := range topics {
			if task.sizeOf(t) > task.sizeOf(topics[0]) {
				topics[0], topics[i] = t, topics[0]
			}
		}
		sets.close()
	}
	return sets
}

func (task *stickyTask) haveCommonReader(topics, readers []int32) bool {
	first := task.audienceOf[topics[0]]
	if !slices.ContainsFunc(topics, func(t int32) bool { return task.audienceOf[t] != first }) {
		return true
	}
	readers = append(readers[:0], task.audiences.at(first)...)
	for _, t := range topics[1:] {
		readers = keepCommon(readers, task.subscribersOf(t))
	}
	return len(readers) > 0
}

func (task *stickyTask) joinPins(lead, t int32) {
	p := task.plan
	if p.isBlank {
		return
	}
	leadOwners := p.ownersOf(lead)
	for i, m := range p.ownersOf(t) {
		if leadOwners[i] == noMember {
			leadOwners[i] = m
		} else if m != noMember && m != leadOwners[i] {
			p.fail(ErrSplitSet, task.topicNames[t], int32(i), task.members[pinnedMember(m, leadOwners[i])].id())
			return
		}
	}
}

// pinnedMember returns the first of two different pins that is not a skip.
func pinnedMember(a, b int32) int32 {
	if a == skippedPart {
		return b
	}
	return a
}

// joinClaims treats claims on the parts as rival claims on the whole.
func (task *stickyTask) joinClaims(lead, t int32) {
	if task.claimants == nil {
		return
	}
	joined := task.claimants[task.firstPart[lead]:]
	for i, claimant := range task.claimants[task.firstPart[t]:task.firstPart[t+1]] {
		if claimant != joined[i] {
			joined[i] = task.newerClaim(joined[i], claimant)
		}
	}
}

// joinRacks leaves a joined partition the racks that hold all of its parts.
func (task *stickyTask) joinRacks(sets lists) {
	apart := task.rackSets
	joined := newListSet(task.scratch, 2*int(apart.count()), 2*len(apart.items))
	for rackSet := range apart.count() {
		joined.intern(apart.at(rackSet))
	}
	task.rackSets = &joined.lists
	racks := task.scratch.take(int(task.rackCount))
	for set := range sets.count() {
		topics := sets.at(set)
		joinedSetOf := task.rackSetOf[task.firstPart[topics[0]]:]
		for _, t := range topics[1:] {
			for i, rackSet := range task.rackSetOf[task.firstPart[t]:task.firstPart[t+1]] {
				if rackSet != joinedSetOf[i] {
					racks = append(withRoom(racks[:0], len(joined.at(joinedSetOf[i]))), joined.at(joinedSetOf[i])...)
					joinedSetOf[i] = joined.intern(keepCommon(racks, apart.at(rackSet)))
				}
			}
		}
	}
}

// copyToJoinedTopics sends every part where its lane's partition goes.
func (task *stickyTask) copyToJoinedTopics() {
	sets := &task.plan.joinedSets
	for set := range sets.count() {
		topics := sets.at(set)
		for _, t := range topics[1:] {
			copy(task.plan.ownersOf(t), task.plan.ownersOf(topics[0]))
		}
	}
}
