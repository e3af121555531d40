package assignor

import (
	"math"
	"slices"
)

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

// Claims are tidy if each member's are byte for byte what we would send it for the
// partitions that it wins, and it reads all of their topics. They mostly are, and
// then several passes over every partition can be spared: see one-topic.
type tidyClaims struct {
	// These count the claimed partitions. Both are nil unless the claims are tidy.
	ofMember, ofTopic []int32
}

func (g *Group) hasTidyClaims() bool { return g.tidy.ofMember != nil }

// claimCounts returns how many partitions each member is the sole claimant of.
func (g *Group) claimCounts() []int32 {
	if g.hasTidyClaims() {
		return g.tidy.ofMember
	}
	counts := g.scratch.take(len(g.members))
	for _, m := range g.claimantOf {
		if m >= 0 {
			counts[m]++
		}
	}
	return counts
}

// resolveClaims gives each partition to its newest claim. An old claim that
// nobody contests stands. A claim counts even on a topic that its member no
// longer reads, since a cooperative member still holds that partition.
func (g *Group) resolveClaims(r *roster, indexOf []int32) {
	if !slices.ContainsFunc(g.members, func(m member) bool { return m.hasClaims() }) {
		return
	}
	var room [fewOnStack]claimTarget
	g.claimantOf = g.scratch.takeFilled(g.partitionCount(), noMember)
	reader := claimReader{Group: g, claimantOf: g.claimantOf, topics: &r.topics, targets: resized(room[:], len(indexOf)), isTidy: true}
	reader.describeTargets(indexOf)
	claimed := g.scratch.take(len(g.members))
	for m := range g.members {
		if member := &g.members[m]; member.hasClaims() {
			claimed[m] = reader.read(int32(m), member.claims(), r.classTopics.at(member.class))
		}
	}
	if !slices.ContainsFunc(g.claimantOf, func(m int32) bool { return m != noMember }) {
		g.claimantOf = nil // or claims that were dropped would change how the solver breaks ties
	} else if reader.isTidy {
		g.tidy = tidyClaims{ofMember: claimed, ofTopic: reader.countsByTopic(indexOf)}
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
