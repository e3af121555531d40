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
func (g *Group) resolveClaims(topics *nameTable, indexOf []int32) {
	var targets []claimTarget
	for m := range g.members {
		if claims := g.members[m].claims(); len(claims) > 4 {
			if g.claimantOf == nil {
				g.claimantOf, targets = g.scratch.takeFilled(g.partitionCount(), noMember), g.claimTargets(topics, indexOf)
			}
			g.addClaims(int32(m), claims, topics, targets)
		}
	}
}

// A claimTarget is one of the roster's topics, as a claim names it.
type claimTarget struct {
	field       fourWords
	tailAt      uint8
	first, size uint32 // its partitions
}

func (g *Group) claimTargets(topics *nameTable, indexOf []int32) []claimTarget {
	targets := make([]claimTarget, len(indexOf))
	for topic, t := range indexOf {
		target := &targets[topic]
		if field := topics.field(int32(topic)); isFourWords(field) {
			target.field, target.tailAt = endsOf(field), uint8(len(field)-2*wordSize)
		} else {
			target.field.a = math.MaxUint64
		}
		if t != none {
			target.first, target.size = uint32(g.firstPart[t]), uint32(g.sizeOf(t))
		}
	}
	return targets
}

func (g *Group) addClaims(m int32, array []byte, topics *nameTable, targets []claimTarget) {
	next := int32(0)
	for at := 4; at < len(array); {
		field, end := fieldAt(array, at)
		topic := topics.find(field)
		at = end + 4 + 4*int(max(int32At(array, end), 0))
		if topic == none {
			continue
		}
		first, size := targets[topic].first, targets[topic].size
		for end += 4; end < at; end += 4 {
			p := uint32(int32At(array, end))
			if p >= size {
				continue
			}
			if claimant := &g.claimantOf[first+p]; *claimant == noMember {
				*claimant = m
			} else {
				*claimant = g.newerClaim(*claimant, m)
			}
		}
		if topic == next {
			bytes, entries := addClaimsInOrder(g.claimantOf, m, array[at:], targets[topic+1:])
			at, topic = at+bytes, topic+int32(entries)
		}
		next = topic + 1
	}
}

// addClaimsInOrder takes entries for as long as each is of the next target, and
// claims only what nobody has. It needs no lookup: see million-leave.
func addClaimsInOrder(claimantOf []int32, m int32, entries []byte, targets []claimTarget) (bytes, taken int) {
	var at uint32
	for taken = 0; taken < len(targets); taken++ {
		target := &targets[taken]
		start, tailAt := int(at), int(at+uint32(target.tailAt))
		if tailAt+24 > len(entries) {
			break
		}
		head, tail := entries[start:start+16:start+16], entries[tailAt:tailAt+24:tailAt+24]
		if wordAt(head, 0) != target.field.a || wordAt(head, 8) != target.field.b || wordAt(tail, 0) != target.field.c || wordAt(tail, 8) != target.field.d {
			break
		}
		count, p, end := int32At(tail, 16), uint32(int32At(tail, 20)), uint32(tailAt+24)
		if count <= 0 {
			break
		}
		for {
			if p >= target.size || claimantOf[target.first+p] != noMember {
				return int(at), taken
			}
			claimantOf[target.first+p] = m
			if count--; count == 0 {
				break
			}
			p, end = uint32(int32At(entries, int(end))), end+4
		}
		at = end
	}
	return int(at), taken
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
