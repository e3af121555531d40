package assignor

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// nearlyKeptPlan is a valid plan that moves or skips a few of a group's tidy claims.
func nearlyKeptPlan(t *testing.T, rng *rand.Rand) *Plan {
	t.Helper()
	members, counts := claimingGroup(rng)
	p := withClaims(t, CooperativeSticky(), members, counts)
	g := p.group
	for topic := range int32(len(g.topicNames)) {
		subscribers := g.subscribersOf(topic)
		for part := g.firstPart[topic]; part < g.firstPart[topic+1]; part++ {
			if p.ownerOf[part] = g.claimantOf[part]; rng.IntN(40) == 0 {
				p.ownerOf[part] = skippedPart
			} else if p.ownerOf[part] == noMember || rng.IntN(10) == 0 {
				p.ownerOf[part] = subscribers[rng.IntN(len(subscribers))]
			}
		}
	}
	return p
}

// withChangesListed leaves the original to go through every partition.
func withChangesListed(p *Plan) *Plan {
	listed := *p
	listed.ownerOf = slices.Clone(p.ownerOf)
	listed.listChanges(math.MaxInt16)
	return &listed
}

func TestChangesAreListedUpToALimit(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		p := nearlyKeptPlan(t, rand.New(rand.NewPCG(seed, 0)))
		want := []int32{}
		for part, m := range p.ownerOf {
			if m != p.group.claimantOf[part] {
				want = append(want, int32(part))
			}
		}
		p.listChanges(len(want))
		require.Equal(t, want, p.changed, "seed %d", seed)
		p.listChanges(len(want) - 1)
		require.False(t, p.areChangesListed(), "seed %d", seed)
	}
}

func TestChangesAloneShowWhetherAPlanIsValid(t *testing.T) {
	t.Parallel()
	verdicts := map[error]int{}
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		p := nearlyKeptPlan(t, rng)
		for range rng.IntN(3) {
			p.ownerOf[rng.IntN(len(p.ownerOf))] = noMember + rng.Int32N(int32(len(p.group.members))+1)
		}
		listed := withChangesListed(p)
		want := p.validate()
		require.Equal(t, want == nil, listed.areChangesValid(), "seed %d: %v", seed, want)
		require.Equal(t, want, listed.validate(), "seed %d", seed)
		verdicts[errors.Unwrap(want)]++
	}
	for _, verdict := range []error{nil, ErrForgotten, ErrNotSubscribed} {
		require.Greater(t, verdicts[verdict], 100, "plans with the verdict %v", verdict)
	}
}

func TestListedChangesAreHeldBackAsOthersAre(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		p := nearlyKeptPlan(t, rand.New(rand.NewPCG(seed, 0)))
		if seed%2 == 1 {
			longer := int32(oneIf(p.group.sizeOf(1) > p.group.sizeOf(0)))
			p.joinedSets = lists{start: []int32{0, 2}, items: []int32{longer, 1 - longer}}
		}
		listed := withChangesListed(p)
		require.Equal(t, p.holdBack(), listed.holdBack(), "seed %d", seed)
		want, err := writeAssignments(p, nil)
		require.NoError(t, err)
		got, err := writeAssignments(listed, nil)
		require.NoError(t, err)
		require.Equal(t, want, got, "seed %d", seed)
	}
}
