package assignor_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// twinsWorkload is fresh, with few kinds of member, and most often unequal numbers of each.
func twinsWorkload(seed uint64) workload {
	rng := rand.New(rand.NewPCG(seed, 0))
	return workload{
		members: 20 + rng.IntN(100), topics: 2 + rng.IntN(12), partitions: 1 + rng.IntN(80), width: 2 + rng.IntN(3), start: startFresh,
		sizes: huntChoice(rng, sizesEqual, sizesRandom, sizesSkewed),
		reads: huntChoice(rng, readsAll, readsHalves, readsTeams, readsNested, readsWindow, readsTree),
		zones: huntChoice(rng, 0, 2, 3, 5), replicas: 1 + rng.IntN(2), maxWeight: huntChoice(rng, 0, 0, 2, 3),
		drainOneIn: huntChoice(rng, 0, 0, 2, 9), setSize: huntChoice(rng, 0, 0, 2), evenTopics: seed%2 == 0,
	}
}

func TestOracleOnTwins(t *testing.T) {
	t.Parallel()
	var skipped assignor.SkippedShortcuts
	for seed := range trialSeeds(150) {
		w := twinsWorkload(seed)
		g := w.build(t)
		for i := range g.Members {
			g.Members[i].Weight *= []int{1, 1, 3001}[seed%3] // which makes the costs large
		}
		require.NoError(t, checkOptimal(g.testGroup, g.rules, mustSettle(t, g.ours(benchSticky), g.testGroup, g.rules)), "seed %d: %+v", seed, w)
		requireFullSolversScore(t, w, &skipped)
	}
	require.GreaterOrEqual(t, skipped.Twins, 50)
}

// With an arc for each topic and member these would take over 20 MB.
func TestFreshTwinsNeedNoTableOfTopicsByMembers(t *testing.T) {
	for _, w := range []workload{
		{members: 1000, topics: 600, partitions: 18, start: startFresh, zones: 3, replicas: 1},
		{members: 1000, topics: 600, partitions: 18, start: startFresh, maxWeight: 4},
	} {
		g := w.build(t)
		require.Less(t, g.input(benchCooperative).allocatedBytes(t, g.ours(benchCooperative)), uint64(3<<20), "%+v", w)
	}
}

// A tie on one topic of a set voids a sole claim on the other. The group is then solved as
// fresh, by twins, though a member that is the first of none claims something.
func TestTwinsIgnoreClaimsThatASetVoids(t *testing.T) {
	t.Parallel()
	g := workload{members: 12, topics: 4, partitions: 6, start: startFresh, zones: 2, replicas: 1, setSize: 2}.build(t)
	lead, other := g.Topics[0].Name, g.Topics[1].Name
	claimed := g.after(testPlan{g.Members[0].ID: {other: {0}}, g.Members[1].ID: {other: {0}}, g.Members[11].ID: {lead: {0}}})
	require.NoError(t, checkOptimal(claimed, g.rules, mustSettle(t, g.rules.balancer(false), claimed, g.rules)))
}
