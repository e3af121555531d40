package assignor_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// A try at one level seldom misses unless it is forced.
func TestOracleAtOneLevel(t *testing.T) {
	t.Parallel()
	var tries assignor.LevelTries
	for seed := range trialSeeds(256) {
		requireOptimalHistory(t, seed, allFeatures, func(rules testRules) *assignor.Balancer { return rules.balancerWith(tries.Assign()) })
	}
	require.GreaterOrEqual(t, min(tries.Met, tries.Missed), 50, "%+v", tries)
}

func TestOracleAtOneLevelOnWideGroups(t *testing.T) {
	t.Parallel()
	var tries assignor.LevelTries
	for seed := range trialSeeds(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := workload{
			members: 40 + rng.IntN(60), topics: 30 + rng.IntN(60), partitions: 1 + rng.IntN(16), width: 2 + rng.IntN(14),
			reads: huntChoice(rng, readsRandom, readsPopular, readsWindow, readsNested, readsTree),
			start: huntChoice(rng, startSettled, startUnaware, startRange, startScattered),
			join:  rng.IntN(9), leave: rng.IntN(9), zones: huntChoice(rng, 0, 3, 12), replicas: 1 + rng.IntN(2),
			evenTopics: seed%4 == 0, maxWeight: []int{0, 7, 10_000}[seed%3],
		}
		g := w.build(t)
		plan := mustSettle(t, g.rules.balancerWith(tries.Assign()), g.testGroup, g.rules)
		require.NoError(t, checkOptimal(g.testGroup, g.rules, plan), "seed %d: %+v", seed, w)
	}
	require.GreaterOrEqual(t, min(tries.Met, tries.Missed), 5, "%+v", tries)
}

func TestOneLevelIsTriedWhereTheGroupHadOne(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		workload
		tries int
	}{
		{workload{name: "one leaves", leave: 1}, 1},
		{workload{name: "as many join", join: 30}, 1},
		{workload{name: "weights", join: 1, maxWeight: 7}, 1},
		{workload{name: "random subscriptions", leave: 1, reads: readsRandom, width: 10}, 1},
		{workload{name: "twice as many join", join: 60}, 0},
		{workload{name: "weights just turned on", start: startUnaware, maxWeight: 7}, 0},
		{workload{name: "sparse subscriptions", leave: 1, reads: readsRandom, width: 1}, 0},
	} {
		var skipped assignor.SkippedShortcuts
		c.members, c.topics, c.partitions, c.zones, c.replicas = 30, 20, 25, 3, 1
		requireFullSolversScore(t, c.workload, &skipped)
		require.Equal(t, c.tries, skipped.OneLevel, c.name)
	}
}
