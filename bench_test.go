package assignor_test

import (
	"flag"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

var (
	benchUnchecked = flag.Bool("bench.unchecked", false, "do not check the plans that benchmarks make; quicker, for profiling")
	// A shared machine's speed drifts, and -count would take all of one side's samples first.
	benchTurns = flag.Int("bench.turns", 1, "samples of each benchmark, taken in turn with those that it is compared to")
)

// Benchmarks are named workload/protocol/side, and build only what is selected:
//
//	go test -run '^$' -bench 'Leader/^medium$/^range$/ours'

// BenchmarkLeader is the main comparison with franz-go.
func BenchmarkLeader(b *testing.B) {
	benchWorkloads(b, slices.Concat(standardWorkloads, cliffWorkloads), benchProtocols, benchOurs, benchFranz, benchFloor)
}

// BenchmarkShapes compares on groups unlike the standard ones.
func BenchmarkShapes(b *testing.B) {
	benchWorkloads(b, shapeWorkloads(), []benchProtocol{benchCooperative}, benchOurs, benchFranz)
}

// BenchmarkNames compares on the standard groups, with topic names of other lengths.
func BenchmarkNames(b *testing.B) {
	benchWorkloads(b, nameWorkloads(), []benchProtocol{benchCooperative}, benchOurs, benchFranz)
}

// BenchmarkOptions sets each of our options against franz-go with none.
func BenchmarkOptions(b *testing.B) {
	benchWorkloads(b, optionWorkloads(), []benchProtocol{benchCooperative}, benchOurs, benchPlainFranz)
}

// BenchmarkObserver shows what a report adds to a rebalance.
func BenchmarkObserver(b *testing.B) {
	benchWorkloads(b, standardWorkloads, []benchProtocol{benchCooperative}, benchOurs, benchObserved)
}

// BenchmarkGrowth shows what ten times the members, topics or partitions costs.
func BenchmarkGrowth(b *testing.B) {
	for _, family := range growthWorkloads() {
		for range *benchTurns {
			for _, w := range family {
				benchWorkload(b, w, 1, []benchProtocol{benchCooperative}, benchOurs)
			}
		}
	}
}

// BenchmarkHuge runs groups of 10 million partitions and of 50,000 members.
func BenchmarkHuge(b *testing.B) {
	benchWorkloads(b, hugeWorkloads, benchProtocols, benchOurs)
}

// BenchmarkCores shows what the second goroutine saves, on groups that are large enough for one.
func BenchmarkCores(b *testing.B) {
	large := slices.DeleteFunc(slices.Clone(standardWorkloads), func(w workload) bool {
		return !slices.Contains([]string{"million-fresh", "million-leave", "many-topics", "double", "rollout", "random-leave", "racks"}, w.name)
	})
	benchWorkloads(b, large, []benchProtocol{benchSticky}, benchOurs, benchUnsplit)
}

// A benchSide is one of the things that are timed on the same input.
type benchSide struct {
	name string
	run  func(*benchCase, *testing.B)
}

var (
	benchOurs       = benchSide{"ours", (*benchCase).runOurs}
	benchUnsplit    = benchSide{"unsplit", (*benchCase).runUnsplit}
	benchObserved   = benchSide{"observed", (*benchCase).runObserved}
	benchFranz      = benchSide{"franz-go", (*benchCase).runFranz}
	benchPlainFranz = benchSide{"franz-go", (*benchCase).runPlainFranz}
	benchFloor      = benchSide{"floor", (*benchCase).runFloor}
)

func benchWorkloads(b *testing.B, workloads []workload, protocols []benchProtocol, sides ...benchSide) {
	b.Helper()
	for _, w := range workloads {
		benchWorkload(b, w, *benchTurns, protocols, sides...)
	}
}

func benchWorkload(b *testing.B, w workload, turns int, protocols []benchProtocol, sides ...benchSide) {
	b.Helper()
	b.Run(w.name, func(b *testing.B) {
		if *benchDescribe {
			w.describe()
		}
		group := sync.OnceValue(func() benchGroup { return w.build(b) })
		for _, protocol := range protocols {
			b.Run(string(protocol), func(b *testing.B) {
				c := newBenchCase(group(), protocol)
				for range turns {
					for _, side := range sides {
						b.Run(side.name, func(b *testing.B) { side.run(c, b) })
					}
				}
			})
		}
	})
}

// benchCase is one workload under one protocol. It checks each side once,
// however often it is repeated.
type benchCase struct {
	group    benchGroup
	protocol benchProtocol
	in       benchInput
	ourScore *planScore // once our plan is checked
	compared bool
}

func newBenchCase(g benchGroup, protocol benchProtocol) *benchCase {
	if !protocol.isSticky() {
		g.rules.Sets = nil // Range and RoundRobin have no such option
	}
	return &benchCase{group: g, protocol: protocol, in: g.input(protocol)}
}

func (c *benchCase) runOurs(b *testing.B) {
	c.in.measure(b, c.group.ours(c.protocol))
	if !*benchUnchecked {
		c.checkOurs(b)
	}
}

func (c *benchCase) runUnsplit(b *testing.B) {
	c.in.measure(b, c.group.ours(c.protocol).SplitFrom(splitNever))
}

func (c *benchCase) runObserved(b *testing.B) {
	c.in.measure(b, c.group.ours(c.protocol, assignor.WithObserver(func(assignor.Report) {})))
}

// runFranz fails if franz-go's plan is the better one: a ratio would then mean nothing.
func (c *benchCase) runFranz(b *testing.B) {
	franz := c.group.franz(c.protocol)
	syncs := c.in.measure(b, franz)
	if *benchUnchecked || c.compared || !c.protocol.isSticky() {
		return
	}
	c.compared = true
	ours, theirs := c.checkOurs(b), c.settledScore(b, franz, syncs)
	rules := c.group.rules
	require.LessOrEqual(b, rules.rank(ours).compare(rules.rank(theirs)), 0, "ours scores %+v, franz-go's %+v", ours, theirs)
}

func (c *benchCase) runPlainFranz(b *testing.B) {
	c.in.measure(b, c.protocol.franz())
}

func (c *benchCase) runFloor(b *testing.B) {
	syncs, err := c.in.lead(c.group.ours(c.protocol))
	require.NoError(b, err)
	c.in.measureFloor(b, syncs)
}

// checkOurs requires that our plan is valid, and returns its score.
func (c *benchCase) checkOurs(tb testing.TB) planScore {
	tb.Helper()
	if c.ourScore == nil {
		ours := c.group.ours(c.protocol)
		syncs, err := c.in.lead(ours)
		require.NoError(tb, err)
		score := c.settledScore(tb, ours, syncs)
		c.ourScore = &score
	}
	return *c.ourScore
}

// settledScore checks a balancer's answer and scores it. A cooperative answer
// that holds partitions back is scored by the round that completes it.
func (c *benchCase) settledScore(tb testing.TB, balancer kgo.GroupBalancer, syncs []kmsg.SyncGroupRequestGroupAssignment) planScore {
	tb.Helper()
	checked := func(g benchGroup, syncs []kmsg.SyncGroupRequestGroupAssignment, mayHoldBack bool) testPlan {
		plan, err := decodePlan(syncs)
		require.NoError(tb, err)
		require.NoError(tb, checkPlan(g.testGroup, g.rules, plan, mayHoldBack))
		return plan
	}
	plan := checked(c.group, syncs, balancer.IsCooperative())
	if balancer.IsCooperative() && countRevoked(c.group.testGroup, plan) > 0 {
		next := c.group
		next.testGroup = next.after(plan)
		syncs, err := next.input(c.protocol).lead(balancer)
		require.NoError(tb, err)
		plan = checked(next, syncs, false)
	}
	return scorePlan(c.group.testGroup, c.group.rules, plan)
}
