package assignor_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// Inlets rest only in large networks unless they are forced. The smaller the sample, the
// more often it has no plan at all, or a poor one.
func restingBalancer(naps *assignor.Naps, seed uint64, rules testRules, more ...assignor.Option) *assignor.Balancer {
	least, perMove, mostWakings := int(seed%3), int(seed/3%2), []int{10, 10, 10, 1, 0}[seed%5]
	mostUpsetPercent := []int{1000, 1000, 1000, 1000, 1000, 2, 0}[seed%7]
	return rules.balancerWith(naps.Assign(least, perMove, mostWakings, mostUpsetPercent), more...)
}

func TestOracleWithRestingInlets(t *testing.T) {
	t.Parallel()
	var naps assignor.Naps
	for seed := range trialSeeds(400) {
		requireOptimalHistory(t, seed, allFeatures&^featureEvenTopics, func(rules testRules) *assignor.Balancer { return restingBalancer(&naps, seed, rules) })
	}
	require.GreaterOrEqual(t, min(naps.NoneWoke, naps.SomeWoke, naps.AllWoke), 5, "%+v", naps)
}

func restingWorkload(seed uint64) workload {
	rng := rand.New(rand.NewPCG(seed, 0))
	return workload{
		members: 30 + rng.IntN(60), topics: 20 + rng.IntN(40), partitions: 1 + rng.IntN(60), width: 3 + rng.IntN(12),
		sizes: huntChoice(rng, sizesEqual, sizesRandom, sizesSkewed),
		reads: huntChoice(rng, readsAll, readsRandom, readsNested, readsWindow, readsTeams),
		start: huntChoice(rng, startSettled, startSettled, startUnaware, startGrown, startScattered, startWhole),
		join:  rng.IntN(4), leave: rng.IntN(4), zones: huntChoice(rng, 0, 3, 12), replicas: 1 + rng.IntN(2),
		maxWeight: huntChoice(rng, 0, 0, 7, 10_000),
	}
}

func TestOracleWithRestingInletsOnWideGroups(t *testing.T) {
	t.Parallel()
	var naps assignor.Naps
	for seed := range trialSeeds(40) {
		w := restingWorkload(seed)
		g := w.build(t)
		plan := mustSettle(t, restingBalancer(&naps, seed, g.rules), g.testGroup, g.rules)
		require.NoError(t, checkOptimal(g.testGroup, g.rules, plan), "seed %d: %+v", seed, w)
	}
	require.GreaterOrEqual(t, naps.SomeWoke, 10, "%+v", naps)
}

func TestRestingInletsCostOnlySpreadOnceTheBudgetIsSpent(t *testing.T) {
	t.Parallel()
	var naps assignor.Naps
	for seed := range trialSeeds(3) {
		w := restingWorkload(seed)
		w.partitions = 15_000 / w.topics
		g := w.build(t)
		plan := mustSettle(t, restingBalancer(&naps, seed, g.rules, assignor.WithSpreadBudget(1)), g.testGroup, g.rules)
		g.rules.AnySpread = true
		require.NoError(t, checkOptimal(g.testGroup, g.rules, plan), "seed %d: %+v", seed, w)
	}
	require.Positive(t, naps.SomeWoke, "%+v", naps)
}

// With the usual sample, inlets rest only in groups that are too large for the oracle.
func TestRestingInletsScoreAsTheFullSolverDoes(t *testing.T) {
	t.Parallel()
	var skipped assignor.SkippedShortcuts
	for _, w := range []workload{
		{members: 200, topics: 200, partitions: 200, zones: 3, replicas: 1, join: 1},
		{members: 499, topics: 83, partitions: 601, sizes: sizesRandom, zones: 3, replicas: 1, join: 2},
		{members: 300, topics: 120, partitions: 300, zones: 3, replicas: 1, maxWeight: 3, join: 1},
	} {
		requireFullSolversScore(t, w, &skipped)
	}
	require.Equal(t, 3, skipped.Resting)
}

// poorSample has subscriptions so tight that its sample holds no plan at all.
var poorSample = workload{name: "poor-sample", members: 522, topics: 7888, partitions: 12, reads: readsWindow, width: 991, start: startGrown, join: 35}

// Mending the first sample would leave the spread 35% above the best. The second could
// be mended, and checks a start over with racks and weights.
func TestRestingInletsStartOverFromAPoorSample(t *testing.T) {
	t.Parallel()
	wrongPrices := workload{
		members: 21_006, topics: 109, partitions: 917, sizes: sizesSkewed, start: startPiled, leave: 285, zones: 3, replicas: 3, maxWeight: 111,
	}
	for _, w := range []workload{poorSample, wrongPrices} {
		g := w.build(t)
		c := newBenchCase(g, benchSticky)
		unbounded := g.ours(benchSticky, assignor.WithSpreadBudget(math.MaxInt64))
		syncs, err := c.in.lead(unbounded)
		require.NoError(t, err)
		require.Equal(t, c.settledScore(t, unbounded, syncs), c.checkOurs(t), "%+v", w)
	}
}

func trySample(t *testing.T, w workload) (trial assignor.SampleTrial) {
	t.Helper()
	g := w.build(t)
	_, err := runRound(g.rules.balancerWith(trial.Assign()), g.testGroup)
	require.NoError(t, err)
	require.Greater(t, trial.DisplacedPercent, 2.0, "%+v", w)
	return trial
}

// Solved to the end, the first would take 7 steps an arc, and be dropped all the same.
func TestSampleThatStaysUpsetIsDroppedEarly(t *testing.T) {
	t.Parallel()
	for _, w := range []workload{
		{members: 400, topics: 2000, partitions: 14, reads: readsWindow, width: 500, start: startGrown, join: 15},
		{members: 800, topics: 700, partitions: 40, reads: readsNested, start: startGrown, maxWeight: 30},
	} {
		trial := trySample(t, w)
		require.False(t, trial.IsKept, "%+v", w)
		require.Less(t, trial.WorkPerArc, 1.5, "%+v", w)
	}
}

func TestSampleThatSoonSettlesIsKept(t *testing.T) {
	t.Parallel()
	w := workload{members: 2400, topics: 450, partitions: 55, reads: readsTeams, width: 70, start: startWhole, join: 220}
	require.True(t, trySample(t, w).IsKept)
}

// The best plan of this sample is 0.8% above the best of all.
func TestBudgetNeverCutsASampleShort(t *testing.T) {
	t.Parallel()
	var naps assignor.Naps
	w := workload{members: 300, topics: 2000, partitions: 7, sizes: sizesRandom, reads: readsWindow, width: 600, join: 20}
	g := w.build(t)
	scoreOf := func(b *assignor.Balancer) planScore {
		return scorePlan(g.testGroup, g.rules, mustSettle(t, b, g.testGroup, g.rules))
	}
	sampled := scoreOf(g.rules.balancerWith(naps.Assign(4, 3, 100, 1000), assignor.WithSpreadBudget(1)))
	require.Equal(t, scoreOf(g.ours(benchSticky, assignor.WithSpreadBudget(math.MaxInt64))), sampled)
	require.Positive(t, naps.SomeWoke)
	require.Less(t, spreadGap(t, w, 1), 0.1, "the usual sample is dropped, and the budget then applies")
}

// Lone partitions are tokens, which a search leaves out. Were they not counted as reached with
// their holders, a stuck search would wake the wrong inlets, and these would start over.
func TestStuckSearchAmongTokensWakesTheInletsThatItNeeds(t *testing.T) {
	t.Parallel()
	var naps assignor.Naps
	for members := 40; members < 60; members++ {
		g := workload{members: members, topics: 322, partitions: 1, reads: readsNested, join: members}.build(t)
		plan := mustSettle(t, g.rules.balancerWith(naps.Assign(4, 3, 10, 1000)), g.testGroup, g.rules)
		require.NoError(t, checkOptimal(g.testGroup, g.rules, plan), "%d members", members)
	}
	require.Positive(t, naps.SomeWoke)
	require.Zero(t, naps.AllWoke)
}

// A member holds one partition of most topics, so a giver's second and a taker's first are
// rare. If only some of those were in the sample, most of these would need over two wakings.
func TestRareInletsAreSampledInFull(t *testing.T) {
	t.Parallel()
	var naps assignor.Naps
	for members := 236; members < 244; members++ {
		g := workload{members: members, topics: 300, partitions: 240, zones: 3, replicas: 1, join: 1}.build(t)
		_, err := runRound(g.rules.balancerWith(naps.Assign(4, 3, 2, 1000)), g.testGroup)
		require.NoError(t, err)
	}
	require.Equal(t, 8, naps.NoneWoke+naps.SomeWoke, "%+v", naps)
}
