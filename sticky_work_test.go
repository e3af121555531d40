package assignor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// workPerArc counts the steps that the general path takes to spread topics evenly.
func workPerArc(t *testing.T, w workload) int64 {
	t.Helper()
	w.evenTopics = true
	return workPerArcAsGiven(t, w)
}

func workPerArcAsGiven(t *testing.T, w workload, more ...assignor.Option) int64 {
	t.Helper()
	g, work := w.build(t), int64(-1)
	_, err := runRound(assignor.NewCooperative("counting", assignor.AssignCountingWork(&work), g.rules.options(more...)...), g.testGroup)
	require.NoError(t, err)
	require.GreaterOrEqual(t, work, int64(0), "nothing was counted")
	return work
}

// With weights and small topics very many plans tie. From a poor guess the repair
// would take one of the best apart and build it again, a dozen times over.
func TestTiesUnderWeightsTakeLittleWork(t *testing.T) {
	t.Parallel()
	for _, w := range []workload{
		{members: 400, topics: 40, partitions: 250, sizes: sizesSkewed, start: startFresh, maxWeight: 8000},
		{members: 700, topics: 40, partitions: 250, sizes: sizesSkewed, reads: readsHalves, start: startFresh, zones: 30, replicas: 3, maxWeight: 150},
		{members: 60, topics: 1000, partitions: 7, reads: readsRandom, width: 400, start: startFresh, zones: 5, replicas: 1, maxWeight: 26},
	} {
		require.Less(t, workPerArc(t, w), int64(40), "%+v", w)
	}
}

// Without the members' prices these take 9 to 16 steps an arc.
func TestGuessUnderWeightsLeavesLittleToRepair(t *testing.T) {
	t.Parallel()
	for _, w := range []workload{
		{members: 150, topics: 400, partitions: 20, sizes: sizesRandom, start: startFresh, maxWeight: 600},
		{members: 150, topics: 400, partitions: 20, sizes: sizesRandom, start: startFresh, zones: 5, replicas: 2, maxWeight: 600},
		{members: 150, topics: 400, partitions: 20, sizes: sizesRandom, start: startFresh, zones: 3, replicas: 1, maxWeight: 600},
	} {
		require.Less(t, workPerArc(t, w), int64(5), "%+v", w)
	}
}

// If the search took steps within the tolerance as free, this would take 129 steps an arc.
func TestPricesKeepUpWithATolerantFlow(t *testing.T) {
	t.Parallel()
	w := workload{
		members: 80, topics: 150, partitions: 100, sizes: sizesRandom, reads: readsTeams, width: 20,
		start: startFresh, zones: 30, replicas: 2, maxWeight: 7750,
	}
	require.Less(t, workPerArc(t, w), int64(100))
}

// With no arc shelved, these would take 66 and 55 steps an arc.
func TestLateRoundsPassOverFarArcs(t *testing.T) {
	t.Parallel()
	for w, most := range map[workload]float64{
		{members: 100, topics: 2000, partitions: 7, sizes: sizesRandom, reads: readsNested, start: startFresh, maxWeight: 10}: 58,
		{members: 600, topics: 240, partitions: 30, reads: readsWindow, width: 70, start: startFresh, maxWeight: 10_000}:      48,
	} {
		require.Less(t, meanOverNeighbours(w, 4, func(w workload) float64 { return float64(workPerArc(t, w)) }), most, "%+v", w)
	}
}

// With only their likeliest inlets awake, the large topics would make these take 19 steps an arc.
func TestLargeLanesAreSampledInFull(t *testing.T) {
	t.Parallel()
	w := workload{members: 349, topics: 236, partitions: 173, sizes: sizesSkewed, leave: 29, zones: 3, replicas: 1}
	require.Less(t, meanOverNeighbours(w, 8, func(w workload) float64 { return float64(workPerArcAsGiven(t, w)) }), 12.0)
}

// If it still told near ties apart, these would take 68 steps an arc.
func TestSpentBudgetMergesNearTies(t *testing.T) {
	t.Parallel()
	w := workload{
		members: 113, topics: 181, partitions: 91, sizes: sizesSkewed, reads: readsNested, start: startUnaware,
		join: 2, zones: 100, replicas: 3, maxWeight: 3099,
	}
	work := meanOverNeighbours(w, 6, func(w workload) float64 {
		return float64(workPerArcAsGiven(t, w, assignor.WithSpreadBudget(100_000)))
	})
	require.Less(t, work, 42.0)
}

// If the tolerance widened freely, these would take 182 steps an arc.
func TestBudgetKeepsTheToleranceNarrow(t *testing.T) {
	t.Parallel()
	w := workload{members: 300, topics: 2500, partitions: 8, reads: readsWindow, width: 100, start: startFresh}
	work := meanOverNeighbours(w, 4, func(w workload) float64 {
		return float64(workPerArcAsGiven(t, w, assignor.WithSpreadBudget(1_000_000)))
	})
	require.Less(t, work, 130.0)
}

// These take over three phases. To give up on them would add over half to the time.
func TestNearMissesAreRepairedWhileThePaceHolds(t *testing.T) {
	t.Parallel()
	for _, w := range []workload{
		{members: 26, topics: 125, partitions: 36, sizes: sizesRandom, reads: readsRandom, width: 46, start: startFresh},
		{members: 75, topics: 40, partitions: 2500, sizes: sizesRandom, reads: readsTeams, width: 2, start: startScattered, join: 17, leave: 6},
	} {
		var skipped assignor.SkippedShortcuts
		requireFullSolversScore(t, w, &skipped)
		require.Equal(t, 1, skipped.AsIfAlike, "%+v", w)
	}
}
