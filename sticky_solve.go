package assignor

// solve keeps owners up to an even share, and gives the rest to the emptiest candidates.
func (task *stickyTask) solve() {
	count := task.scratch.take(len(task.members))
	share := int32((task.partitionCount() + len(count) - 1) / max(len(count), 1))
	for _, keeping := range []bool{true, false} {
		for _, t := range task.lanes {
			candidates, owners := task.candidates.at(task.poolOf[t]), task.plan.ownersOf(t)
			for i := range owners {
				if owners[i] != noMember || len(candidates) == 0 {
					continue
				}
				m := candidates[0]
				if keeping {
					if task.claimants == nil {
						continue
					}
					if m = task.claimants[int(task.firstPart[t])+i]; !isAmongSorted(candidates, m) || count[m] >= share {
						continue
					}
				} else {
					for _, other := range candidates {
						if count[other] < count[m] {
							m = other
						}
					}
				}
				owners[i] = m
				count[m]++
			}
		}
	}
}
