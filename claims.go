package assignor

import "math"

// A tie is stored in place of a claimant. It names one of the tied members, so
// that a later claim can be compared with theirs. tie is its own inverse.
func tie(m int32) int32 { return noMember - 1 - m }

// claimant returns a partition's sole newest claimant, noMember, or a tie.
func (g *Group) claimant(p int32) int32 {
	if g.claimantOf == nil {
		return noMember
	}
	return g.claimantOf[p]
}

// resolveClaims gives each partition to its newest claim. An old claim that
// nobody contests stands. A claim counts even on a topic that its member no
// longer reads, since a cooperative member still holds that partition.
func (g *Group) resolveClaims(topics *nameSet, indexOf []int32) {
	for i := range g.members {
		m, topic := int32(i), int32(none)
		_, entries := entriesOf(g.members[m].claims())
		if len(entries) > 0 && g.claimantOf == nil {
			g.claimantOf = g.scratch.takeFilled(g.partitionCount(), noMember)
		}
		for len(entries) > 0 {
			var name, partitions []byte
			name, entries = cutName(entries)
			partitions, entries = cutPartitions(entries)
			if topic = topics.find(name, topic+1); topic == none || indexOf[topic] == none {
				continue
			}
			t := indexOf[topic]
			claimants := g.claimantOf[g.firstPart[t]:g.firstPart[t+1]]
			for ; len(partitions) >= 4; partitions = partitions[4:] {
				p := uint32(int32At(partitions, 0))
				if p >= uint32(len(claimants)) {
					continue
				}
				if claimants[p] == noMember {
					claimants[p] = m
				} else {
					claimants[p] = g.newerClaim(claimants[p], m)
				}
			}
		}
	}
}

// newerClaim merges two claimants, each of which may also be noMember or a tie.
func (g *Group) newerClaim(a, b int32) int32 {
	if a == b || b == noMember {
		return a
	}
	if a == noMember {
		return b
	}
	memberA, memberB := max(a, tie(a)), max(b, tie(b))
	switch ageA, ageB := g.claimRank(memberA), g.claimRank(memberB); {
	case ageA > ageB:
		return a
	case ageA < ageB:
		return b
	}
	return tie(memberA)
}

// claimRank is a member's generation, unless that is not below this round's.
// Then it dates from before the group was reset, and is the oldest of all.
func (g *Group) claimRank(m int32) int32 {
	generation := g.members[m].generation
	if round := g.info.Generation; round > 0 && generation >= round {
		return math.MinInt32
	}
	return generation
}
