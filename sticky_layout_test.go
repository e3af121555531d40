package assignor_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

func requireEveryLayout(t *testing.T, seen assignor.Layouts) {
	t.Helper()
	require.GreaterOrEqual(t, min(seen.Islands, seen.SharedCrews, seen.BlocksOfCrews, seen.BlocksOfPools), 5, "%+v", seen)
}

// Islands and blocks are only for large groups unless they are forced.
func TestOracleWithIslandsAndBlocks(t *testing.T) {
	t.Parallel()
	var seen assignor.Layouts
	for seed := range trialSeeds(400) {
		requireOptimalHistory(t, seed, allFeatures, func(rules testRules) *assignor.Balancer { return rules.balancerWith(seen.Assign(0)) })
	}
	requireEveryLayout(t, seen)
}

func TestOracleWithHubsForSomePoolsOnly(t *testing.T) {
	t.Parallel()
	var seen assignor.Layouts
	for seed := range trialSeeds(300) {
		smallPool := 4 << (seed % 4)
		requireOptimalHistory(t, seed, allFeatures, func(rules testRules) *assignor.Balancer { return rules.balancerWith(seen.Assign(smallPool)) })
	}
	require.GreaterOrEqual(t, seen.SmallAndLargePools, 50)
}

// Without hubs, 20 members with many topics would take 1.6 times as long.
func TestFewMembersHaveHubsOnlyForManyTopics(t *testing.T) {
	t.Parallel()
	for topics, want := range map[int]int32{1: 0, 40: 3} {
		g := workload{members: 20, topics: topics, partitions: 30, zones: 3, replicas: 1, start: startRange, evenTopics: true}.build(t)
		crews := int32(-1)
		mustSettle(t, g.rules.balancerWith(assignor.AssignCountingCrews(&crews)), g.testGroup, g.rules)
		require.Equal(t, want, crews, "%d topics", topics)
	}
}

func TestOracleWithIslandsAndBlocksOnWideGroups(t *testing.T) {
	t.Parallel()
	var seen assignor.Layouts
	for seed := range trialSeeds(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := workload{
			members: 40 + rng.IntN(80), topics: 30 + rng.IntN(90), partitions: 1 + rng.IntN(12), width: 3 + rng.IntN(20),
			sizes: huntChoice(rng, sizesEqual, sizesRandom, sizesSkewed),
			reads: huntChoice(rng, readsWindow, readsWindow, readsNested, readsTree, readsTeams),
			start: huntChoice(rng, startSettled, startUnaware, startRange, startFresh, startScattered),
			join:  rng.IntN(9), leave: rng.IntN(9), zones: huntChoice(rng, 0, 2, 5, 12), replicas: 1 + rng.IntN(2),
			evenTopics: seed%2 == 0, maxWeight: []int{0, 7, 10_000}[seed%3],
		}
		g := w.build(t)
		plan := mustSettle(t, g.rules.balancerWith(seen.Assign(0)), g.testGroup, g.rules)
		require.NoError(t, checkOptimal(g.testGroup, g.rules, plan), "seed %d: %+v", seed, w)
	}
	requireEveryLayout(t, seen)
}
