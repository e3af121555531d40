package assignor

// In a fresh group nothing tells apart the members that have the same pools, rack
// and weight. Such twins are solved for as one member, whose convex arcs are as
// wide as they are many. Its partitions then go to them in turn. That leaves them
// within one of each other, in every lane and in all, just as those arcs reckon: see
// wide-fresh-racks.

// solveByTwins reports false, and changes nothing, unless they halve the group.
func (task *stickyTask) solveByTwins(lanesByPool []int32) bool {
	// One lane has little to save, and its order of dealing is promised.
	if len(lanesByPool) < 2 || !task.isFresh() {
		return false
	}
	twins, areFew := task.findTwins(len(task.members) / 2)
	if !areFew {
		return false
	}
	task.merge(twins).solveByFlow(lanesByPool)
	task.dealToTwins(lanesByPool, twins)
	return true
}

// findTwins lists them, in the order of their first, unless they make over so many lists.
func (task *stickyTask) findTwins(most int) (twins lists, areFew bool) {
	traits, traitsOf := newListSet(task.scratch, most+1, 2*(most+1)), task.scratch.take(len(task.members))
	for m := range task.members {
		rack := int32(none)
		if task.rackSetOf != nil {
			rack = task.rackOf[m]
		}
		if traitsOf[m] = traits.intern([]int32{rack, task.members[m].weight}); int(traitsOf[m]) == most {
			return lists{}, false
		}
	}
	members := newSplitter(task.scratch, traitsOf, most)
	if !members.split(&task.candidates, most) {
		return lists{}, false
	}
	kindOf, firstOf := members.finish()
	return listByKey(task.scratch, kindOf, len(firstOf)), true
}

// merge returns a task in which the first of each list of twins stands for them all.
func (task *stickyTask) merge(twins lists) *stickyTask {
	merged, count := *task, int(twins.count())
	merged.members, merged.widthOf, merged.rackOf = make([]member, count), task.scratch.take(count), task.scratch.take(count)
	merged.claimants = nil
	numberOf := task.scratch.takeFilled(len(task.members), none)
	for i := range twins.count() {
		first := twins.at(i)[0]
		numberOf[first], merged.members[i], merged.widthOf[i] = i, task.members[first], int32(len(twins.at(i)))
		if task.rackSetOf != nil {
			merged.rackOf[i] = task.rackOf[first]
		}
	}
	merged.candidates = lists{task.scratch.clone(task.candidates.start), task.scratch.clone(task.candidates.items)}
	merged.candidates.renumber(numberOf)
	return &merged
}

func (task *stickyTask) dealToTwins(lanes []int32, twins lists) {
	nextOf := task.scratch.clone(twins.start)
	for _, t := range lanes {
		owners := task.plan.ownersOf(t)
		for i, kind := range owners {
			next := nextOf[kind]
			if owners[i], next = twins.items[next], next+1; next == twins.start[kind+1] {
				next = twins.start[kind]
			}
			nextOf[kind] = next
		}
	}
}

// width is how many twins a member stands for.
func (task *stickyTask) width(m int32) int32 {
	if task.widthOf == nil {
		return 1
	}
	return task.widthOf[m]
}
