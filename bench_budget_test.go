package assignor_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// BenchmarkSpreadBudget measures how far from the best spread the work budget
// leaves large groups, and how long the best takes. It is eager, so that one
// round gives the whole plan.
func BenchmarkSpreadBudget(b *testing.B) {
	unbounded := benchSide{"unbounded", (*benchCase).runUnbounded}
	benchWorkloads(b, budgetWorkloads(), []benchProtocol{benchSticky}, benchOurs, unbounded)
}

// budgetWorkloads are those of the named groups, and of the hunt's first, to which the budget applies.
func budgetWorkloads() []workload {
	const alwaysExactUpTo, drawn = 10_000, 30
	workloads := slices.Concat(standardWorkloads, cliffWorkloads, shapeWorkloads(), optionWorkloads(),
		slices.Concat(growthWorkloads()...), hugeWorkloads, worstWorkloads)
	for seed := range uint64(drawn) {
		workloads = append(workloads, huntWorkload(seed))
	}
	return slices.DeleteFunc(workloads, func(w workload) bool {
		return w.topics*w.partitions <= alwaysExactUpTo || w.evenTopics || w.load
	})
}

func TestSpentBudgetCostsOnlySpread(t *testing.T) {
	w := workload{members: 120, topics: 30, partitions: 400, reads: readsWindow, width: 6, start: startGrown, join: 80, maxWeight: 5}
	g := w.build(t)
	scoreWith := func(budget int64) planScore {
		plan, _, err := settle(g.ours(benchCooperative, assignor.WithSpreadBudget(budget)), g.testGroup, g.rules)
		require.NoError(t, err)
		return scorePlan(g.testGroup, g.rules, plan)
	}
	best, cutShort := scoreWith(math.MaxInt64), scoreWith(1)
	require.Greater(t, cutShort.Spread, best.Spread)
	cutShort.Spread = best.Spread
	require.Equal(t, best, cutShort)
}

// spreadGap is how far above the best a budget leaves the spread, in percent.
func spreadGap(t *testing.T, w workload, budget int64) float64 {
	t.Helper()
	g := w.build(t)
	spreadWith := func(budget int64) float64 {
		plan := mustSettle(t, g.ours(benchSticky, assignor.WithSpreadBudget(budget)), g.testGroup, g.rules)
		return float64(scorePlan(g.testGroup, g.rules, plan).Spread)
	}
	return 100 * (spreadWith(budget)/spreadWith(math.MaxInt64) - 1)
}

// meanOverNeighbours measures so many groups that differ by a few members. On one alone,
// the way that ties fall can decide what a budget costs.
func meanOverNeighbours(w workload, groups int, measure func(workload) float64) (mean float64) {
	for range groups {
		mean += measure(w) / float64(groups)
		w.members += 7
	}
	return mean
}

// With no round after the budget is spent, these would leave 1.7% to 3.4%.
func TestSpentBudgetLeavesSpreadNearTheBest(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		workload
		budget int64
	}{
		{workload{
			members: 4194, topics: 188, partitions: 132, sizes: sizesRandom, reads: readsPopular, width: 27,
			start: startRange, leave: 735, zones: 12, replicas: 1, maxWeight: 36,
		}, 800_000},
		{workload{members: 968, topics: 363, partitions: 45, reads: readsWindow, width: 191, start: startPiled, leave: 4}, 2_000_000},
		{workload{members: 300, topics: 2000, partitions: 7, sizes: sizesRandom, reads: readsWindow, width: 600, join: 20}, 1},
	} {
		gap := meanOverNeighbours(c.workload, 3, func(w workload) float64 { return spreadGap(t, w, c.budget) })
		require.Positive(t, gap)
		require.Less(t, gap, 0.3, "%+v", c.workload)
	}
}

// runUnbounded fails if the budget has cost anything but spread.
func (c *benchCase) runUnbounded(b *testing.B) {
	balancer := c.group.ours(c.protocol, assignor.WithSpreadBudget(math.MaxInt64))
	best, bounded := c.settledScore(b, balancer, c.in.measure(b, balancer)), c.checkOurs(b)
	require.GreaterOrEqual(b, bounded.Spread, best.Spread)
	b.ReportMetric(100*float64(bounded.Spread-best.Spread)/float64(best.Spread), "spread-gap-%")
	bounded.Spread = best.Spread
	require.Equal(b, c.group.rules.rank(best), c.group.rules.rank(bounded))
}
