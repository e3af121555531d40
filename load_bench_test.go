package assignor_test

import (
	"cmp"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkLoadPass turns WithLoad on for every standard shape. Beside the time,
// it reports the share of partitions that moved, and the settled peak over a
// floor that no plan can beat.
func BenchmarkLoadPass(b *testing.B) {
	for _, shape := range slices.Concat(standardWorkloads, cliffWorkloads, shapeWorkloads()) {
		for _, start := range []workloadStart{shape.start, startUnaware, startPiled} {
			w := shape
			w.load, w.start = true, start
			b.Run(w.name+"/"+cmp.Or(string(start), "settled"), func(b *testing.B) {
				g := w.build(b)
				g.input(benchCooperative).measure(b, g.ours(benchCooperative))

				plan, _, err := settle(g.ours(benchCooperative), g.testGroup, g.rules)
				require.NoError(b, err)
				loads := testLoads(g.loads)
				floor := max(loads.bound(g.testGroup), loads.crowdedLevel(g.testGroup))
				b.ReportMetric(loads.peak(g.testGroup, plan)/floor, "peak/floor")
				b.ReportMetric(float64(countRevoked(g.testGroup, plan))/float64(g.totalPartitions()), "moved")
			})
		}
	}
}

// crowdedLevel is a peak that subscriptions force on members of equal weight:
// some k members must carry all of the topics that nobody else reads. It finds
// them by spreading each topic's load as if partitions could be split.
func (loads testLoads) crowdedLevel(g testGroup) (forced float64) {
	readers := newRuleBook(g, testRules{}).readers
	total, parts := make([]float64, len(g.Topics)), make([][]float64, len(g.Topics))
	for t, topic := range g.Topics {
		total[t] = loads.sum(holdings{topic.Name: partitionSpan(0, topic.Partitions)})
		parts[t] = slices.Repeat([]float64{1}, len(readers[t]))
	}
	level := slices.Repeat([]float64{1}, len(g.Members))
	for range 1000 {
		next := make([]float64, len(level))
		for t := range parts {
			var sum float64
			for i, m := range readers[t] {
				parts[t][i] = max(parts[t][i]/level[m], 1e-30)
				sum += parts[t][i]
			}
			for i, m := range readers[t] {
				parts[t][i] *= total[t] / sum
				next[m] += parts[t][i]
			}
		}
		level = next
	}

	descending := slices.Sorted(slices.Values(level))
	slices.Reverse(descending)
	// confined[k] is the load of the topics whose lowest reader is the k-th highest member.
	confined := make([]float64, len(level))
	for t := range readers {
		if len(readers[t]) > 0 {
			lowest := slices.MinFunc(readers[t], func(a, b int) int { return cmp.Compare(level[a], level[b]) })
			confined[sort.Search(len(level), func(k int) bool { return descending[k] < level[lowest] })-1] += total[t]
		}
	}
	var carried float64
	for k, load := range confined {
		carried += load
		forced = max(forced, carried/float64(k+1))
	}
	return forced
}
