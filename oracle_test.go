package assignor_test

import (
	"cmp"
	"flag"
	"fmt"
	"iter"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// For a longer hunt, or for the smallest group that fails:
//
//	go test -run Oracle -oracle.seeds 5000 -oracle.members 3 -oracle.partitions 4
var (
	oracleFirstSeed  = flag.Uint64("oracle.seed", 0, "first seed of the oracle tests")
	oracleSeeds      = flag.Uint64("oracle.seeds", 0, "histories for each mix of options (0: each test's own number)")
	oracleMembers    = flag.Int("oracle.members", 0, "most members that a group starts with (0: each test's own)")
	oracleTopics     = flag.Int("oracle.topics", 0, "most topics in a group (0: each test's own)")
	oraclePartitions = flag.Int("oracle.partitions", 0, "most partitions that a topic starts with (0: each test's own)")
)

var (
	smallGroups    = groupSize{Members: 6, Topics: 5, Partitions: 7}
	midSizedGroups = groupSize{Members: 40, Topics: 10, Partitions: 100}
	largeGroups    = groupSize{Members: 8, Topics: 20, Partitions: 2500}
)

// oracleTrial is a number of seeded histories, half eager and half cooperative.
type oracleTrial struct {
	size       groupSize
	seeds      uint64
	rebalances int // in each history
	judge      func(testGroup, testRules, testPlan) error
}

func TestOracleWithoutOptions(t *testing.T) {
	t.Parallel()
	oracleTrial{smallGroups, 900, 6, checkAgainstOracle}.run(t, 0)
}

func TestOracleWithOptions(t *testing.T) {
	t.Parallel()
	for f := features(1); f < featurePins; f++ {
		t.Run(f.String(), func(t *testing.T) { oracleTrial{smallGroups, 28, 6, checkAgainstOracle}.run(t, f) })
	}
}

func TestOracleWithPins(t *testing.T) {
	t.Parallel()
	for f := featurePins; f <= allFeatures; f++ {
		t.Run(f.String(), func(t *testing.T) { oracleTrial{smallGroups, 10, 4, checkAgainstOracle}.run(t, f) })
	}
}

// Classes of equal members, and long chains of moves, need more than a handful of members.
func TestOracleOnMidSizedGroups(t *testing.T) {
	t.Parallel()
	for f := range allFeatures + 1 {
		trial := oracleTrial{midSizedGroups, 1, 2, checkOptimal}
		if f == 0 {
			trial.seeds = 20
		}
		t.Run(f.String(), func(t *testing.T) { trial.run(t, f) })
	}
}

// The solver shares arcs between topics that have many readers in common.
func TestOracleOnOverlappingSubscriptions(t *testing.T) {
	t.Parallel()
	crowded := groupSize{Members: 90, Topics: 8, Partitions: 40, Overlapping: true}
	for _, f := range []features{0, featureWeights | featurePins, featureRacks, featureRacks | featureEvenTopics, allFeatures} {
		t.Run(f.String(), func(t *testing.T) { oracleTrial{crowded, 4, 2, checkOptimal}.run(t, f) })
	}
}

// Few partitions, many members and racks leave some partitions with no local member to spare.
func TestOracleWithMoreMembersThanPartitions(t *testing.T) {
	t.Parallel()
	idle := groupSize{Members: 24, Topics: 4, Partitions: 4}
	for _, f := range []features{0, featureRacks, featureRacks | featureEvenTopics, allFeatures &^ (featureWeights | featurePins)} {
		t.Run(f.String(), func(t *testing.T) { oracleTrial{idle, 120, 4, checkOptimal}.run(t, f) })
	}
}

// Some loops change their method where a topic's readers are a small part of the
// group, which takes more members than the random histories have.
func TestOracleOnWideGroups(t *testing.T) {
	t.Parallel()
	for seed := range trialSeeds(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := workload{
			members: 60 + rng.IntN(60), topics: 30 + rng.IntN(90), partitions: 1 + rng.IntN(12), width: 2 + rng.IntN(5),
			reads: huntChoice(rng, readsRandom, readsRandom, readsPopular, readsWindow, readsTree),
			start: huntChoice(rng, startSettled, startSettled, startGrown, startFresh, startScattered),
			join:  rng.IntN(4), leave: rng.IntN(4), zones: huntChoice(rng, 0, 0, 0, 3, 12), replicas: 1 + rng.IntN(2),
		}
		g := w.build(t)
		plan := mustSettle(t, g.ours(benchSticky), g.testGroup, g.rules)
		require.NoError(t, checkOptimal(g.testGroup, g.rules, plan), "seed %d: %+v", seed, w)
	}
}

// Here the counts that would be best if everyone read everything can be met, though
// each topic has only two readers.
func TestOracleOnPairsWithATopicEach(t *testing.T) {
	t.Parallel()
	const pairs, partitions = 20, 4
	for seed := range trialSeeds(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		g := freshGroup(numberedTopics(slices.Repeat([]int32{partitions}, pairs)...), numberedMembers(2*pairs)...)
		before := testPlan{}
		for i := range g.Members {
			g.Members[i].Topics, before[g.Members[i].ID] = []string{g.Topics[i/2].Name}, holdings{}
		}
		for i, topic := range g.Topics {
			for p := range int32(partitions) {
				if owner := rng.IntN(3); owner < 2 {
					held := before[g.Members[2*i+owner].ID]
					held[topic.Name] = append(held[topic.Name], p)
				}
			}
		}
		g = g.after(before)
		require.NoError(t, checkOptimal(g, testRules{}, mustSettle(t, assignor.Sticky(), g, testRules{})), "seed %d", seed)
	}
}

func TestShortcutsScoreAsTheFullSolverDoes(t *testing.T) {
	t.Parallel()
	var skipped assignor.SkippedShortcuts
	for seed := range trialSeeds(512) {
		// Half go without options, since most options rule a shortcut out.
		maker := newGroupMaker(seed, groupSize{Members: 12, Topics: 5, Partitions: 16}, features(seed/2*(seed%2))&allFeatures)
		g := maker.event(maker.group())
		rules := maker.rules(g)
		inFull := rules.balancerWith(skipped.AssignInFull)
		want, got := scorePlan(g, rules, mustSettle(t, inFull, g, rules)), scorePlan(g, rules, mustSettle(t, rules.balancer(false), g, rules))
		require.Equal(t, rules.rank(want), rules.rank(got), "seed %d\nrules: %#v\ngroup: %v", seed, rules, g)
	}
	require.GreaterOrEqual(t, min(skipped.FreshAndEven, skipped.Matching, skipped.AsIfAlike, skipped.RacksTie, skipped.Tokens, skipped.WholePools), 5, "%+v", skipped)
}

// These networks are large enough for the search to prefetch, and too large for the oracle.
func TestManyRacksScoreAsTheFullSolverDoes(t *testing.T) {
	t.Parallel()
	var skipped assignor.SkippedShortcuts
	for seed := range trialSeeds(6) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := workload{
			members: 800 + rng.IntN(800), topics: 300, partitions: 30, width: 20, zones: huntChoice(rng, 12, 100), replicas: 2,
			reads: huntChoice(rng, readsRandom, readsWindow, readsTree), start: huntChoice(rng, startUnaware, startRange, startScattered),
			leave: rng.IntN(50), evenTopics: seed%2 == 0, maxWeight: []int{0, 7, 10_000}[seed%3],
		}
		requireFullSolversScore(t, w, &skipped)
	}
	require.Positive(t, min(skipped.Tokens, skipped.WholePools, skipped.Islands), "%+v", skipped)
}

func requireFullSolversScore(t *testing.T, w workload, skipped *assignor.SkippedShortcuts) {
	t.Helper()
	g := w.build(t)
	inFull := g.rules.balancerWith(skipped.AssignInFull)
	score := func(b *assignor.Balancer) planScore {
		return scorePlan(g.testGroup, g.rules, mustSettle(t, b, g.testGroup, g.rules))
	}
	require.Equal(t, g.rules.rank(score(inFull)), g.rules.rank(score(g.ours(benchSticky))), "%+v", w)
}

// requireOptimalHistory takes a small group, with some of these features, through a few events.
func requireOptimalHistory(t *testing.T, seed uint64, among features, balancer func(testRules) *assignor.Balancer) {
	t.Helper()
	maker := newGroupMaker(seed, groupSize{Members: 14, Topics: 8, Partitions: 30, Extreme: seed%7 == 0}, features(seed)&among)
	g := maker.group()
	for step := range 3 {
		rules := maker.rules(g)
		plan := mustSettle(t, balancer(rules), g, rules)
		require.NoError(t, checkOptimal(g, rules, plan), "seed %d, rebalance %d\nrules: %#v\ngroup: %v", seed, step, rules, g)
		g = maker.event(g.after(plan))
	}
}

func TestOracleWithErrands(t *testing.T) {
	t.Parallel()
	requireOptimalWithShortcut(t, []int{0, 3, 12}, assignor.AssignWithErrands)
}

func TestOracleWithFoldedNodes(t *testing.T) {
	t.Parallel()
	requireOptimalWithShortcut(t, []int{2, 5, 12, 100}, assignor.AssignWithFolds)
}

// requireOptimalWithShortcut forces one that is otherwise for large networks. That it was
// taken shows in a plan that breaks its ties another way.
func requireOptimalWithShortcut(t *testing.T, racks []int, assign func(always bool) assignor.StrategyFunc) {
	t.Helper()
	var otherPlans int
	for seed := range trialSeeds(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := workload{
			members: 60 + rng.IntN(60), topics: 30 + rng.IntN(60), partitions: 1 + rng.IntN(16), width: 3 + rng.IntN(12),
			reads: huntChoice(rng, readsRandom, readsPopular, readsWindow, readsTree),
			start: huntChoice(rng, startUnaware, startRange, startFresh, startScattered),
			leave: rng.IntN(9), zones: huntChoice(rng, racks...), replicas: 1 + rng.IntN(2),
			evenTopics: seed%2 == 0, maxWeight: []int{0, 7, 10_000}[seed%3],
		}
		g := w.build(t)
		plan := func(always bool) testPlan {
			return mustSettle(t, g.rules.balancerWith(assign(always)), g.testGroup, g.rules)
		}
		with := plan(true)
		require.NoError(t, checkOptimal(g.testGroup, g.rules, with), "seed %d: %+v", seed, w)
		if !reflect.DeepEqual(with, plan(false)) {
			otherPlans++
		}
	}
	require.GreaterOrEqual(t, otherPlans, 10)
}

// Prices differ most where subscriptions nest and weights are unequal, so rounds are slowest there.
func TestOracleOnSlowRounds(t *testing.T) {
	t.Parallel()
	for seed := range trialSeeds(8) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := workload{
			members: 30 + rng.IntN(30), topics: 40 + rng.IntN(40), partitions: 10 + rng.IntN(30), sizes: sizesRandom, reads: readsNested,
			start: startFresh, zones: huntChoice(rng, 3, 12), replicas: 1 + rng.IntN(2), evenTopics: true, maxWeight: huntChoice(rng, 17, 1000),
		}
		g := w.build(t)
		require.NoError(t, checkOptimal(g.testGroup, g.rules, mustSettle(t, g.ours(benchSticky), g.testGroup, g.rules)), "seed %d: %+v", seed, w)
	}
}

// In smaller or sparser groups than these, too few arcs are far for any to be shelved.
func TestOracleWithShelvedArcs(t *testing.T) {
	t.Parallel()
	for seed := range trialSeeds(6) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := workload{
			members: 70 + rng.IntN(30), topics: 900 + rng.IntN(300), partitions: 7, sizes: sizesRandom, reads: readsNested,
			start: huntChoice(rng, startFresh, startRange), zones: []int{0, 0, 5}[seed%3], replicas: 2,
			evenTopics: seed%2 == 0, maxWeight: huntChoice(rng, 10, 1000),
		}
		g := w.build(t)
		require.NoError(t, checkOptimal(g.testGroup, g.rules, mustSettle(t, g.ours(benchSticky), g.testGroup, g.rules)), "seed %d: %+v", seed, w)
	}
}

// Above 10,000 partitions a budget may cut the search for spread short, but only
// where spread ranks last.
func TestOracleOnLargeGroups(t *testing.T) {
	t.Parallel()
	var large int
	judge := func(g testGroup, rules testRules, plan testPlan) error {
		var partitions int32
		for _, topic := range g.Topics {
			partitions += topic.Partitions
		}
		if partitions > 10_000 {
			large++
			rules.AnySpread = !rules.EvenTopics
		}
		return checkOptimal(g, rules, plan)
	}
	for _, f := range []features{0, featureRacks | featureWeights, featureRacks | featureWeights | featureEvenTopics} {
		t.Run(f.String(), func(t *testing.T) { oracleTrial{largeGroups, 1, 1, judge}.run(t, f) })
	}
	require.Positive(t, large)
}

func (trial oracleTrial) run(t *testing.T, f features) {
	size := trial.size
	size.Members = cmp.Or(*oracleMembers, size.Members)
	size.Topics = cmp.Or(*oracleTopics, size.Topics)
	size.Partitions = cmp.Or(*oraclePartitions, size.Partitions)
	for seed := range trialSeeds(trial.seeds) {
		size.Extreme = (seed+uint64(f))%3 == 0
		maker := newGroupMaker(seed, size, f)
		cooperative := maker.oneIn(2)
		g := maker.group()
		for step := range trial.rebalances {
			rules := maker.rules(g)
			plan, judged, err := settleAndJudge(g, rules, cooperative, trial.judge)
			require.NoError(t, err, "seed %d, rebalance %d, cooperative %t\nrules: %#v\ngroup: %v\nplan: %v", seed, step, cooperative, rules, judged, plan)
			if g = maker.event(judged.after(plan)); maker.oneIn(4) {
				g = maker.event(g)
			}
		}
	}
}

// settleAndJudge also returns the group that the plan answers for. That is g, unless a cooperative
// keeper must let go of a slot, since the second round cannot know who that was.
func settleAndJudge(g testGroup, rules testRules, cooperative bool, judge func(testGroup, testRules, testPlan) error) (testPlan, testGroup, error) {
	plan, _, err := settle(rules.balancer(cooperative), g, rules)
	if err == nil && cooperative && newRuleBook(g, rules).keeperMustLetGo() {
		var first testPlan
		first, err = runRound(rules.balancer(true), g)
		g = g.after(first)
	}
	if err == nil {
		err = judge(g, rules, plan)
	}
	return plan, g, err
}

// trialSeeds yields this many seeds, unless the flags ask for others.
func trialSeeds(count uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := range cmp.Or(*oracleSeeds, count) {
			if !yield(*oracleFirstSeed + i) {
				return
			}
		}
	}
}

func checkAgainstOracle(g testGroup, rules testRules, plan testPlan) error {
	got, best := scorePlan(g, rules, plan), oracleScore(g, rules)
	if rules.rank(got) != rules.rank(best) {
		return fmt.Errorf("score %+v, but the oracle's is %+v: %w", got, best, checkOptimal(g, rules, plan))
	}
	return nil
}

// options are those of a silent balancer that follows the rules.
func (rules testRules) options(more ...assignor.Option) []assignor.Option {
	silent := []assignor.Option{assignor.WithLogger(slog.New(slog.DiscardHandler))}
	return slices.Concat(silent, more, rules.planOptions())
}

// planOptions are those that the rules call for.
func (rules testRules) planOptions() (options []assignor.Option) {
	if rules.Racks {
		options = append(options, assignor.WithRacks())
	}
	if rules.EvenTopics {
		options = append(options, assignor.WithEvenTopics())
	}
	for _, set := range rules.Sets {
		options = append(options, assignor.WithCopartitioning(set...))
	}
	return options
}

// balancer returns a silent sticky balancer that follows the rules.
func (rules testRules) balancer(cooperative bool, more ...assignor.Option) *assignor.Balancer {
	opts := rules.options(more...)
	switch custom := rules.Pins != nil || rules.Only != nil; {
	case custom && cooperative:
		return assignor.NewCooperative("pinned", rules.pinThen(assignor.AssignSticky), opts...)
	case custom:
		return rules.balancerWith(assignor.AssignSticky, more...)
	case cooperative:
		return assignor.CooperativeSticky(opts...)
	default:
		return assignor.Sticky(opts...)
	}
}

// balancerWith returns a silent eager balancer that pins as the rules say, and leaves the rest to assign.
func (rules testRules) balancerWith(assign assignor.StrategyFunc, more ...assignor.Option) *assignor.Balancer {
	return assignor.New("pinned", rules.pinThen(assign), rules.options(more...)...)
}

func (rules testRules) pinThen(assign assignor.StrategyFunc) assignor.StrategyFunc {
	return func(g *assignor.Group, p *assignor.Plan) error {
		rules.pin(g, p)
		return assign(g, p)
	}
}

func (rules testRules) pin(g *assignor.Group, p *assignor.Plan) {
	named := func(ids ...string) []assignor.Member {
		return slices.DeleteFunc(slices.Clone(g.Members()), func(m assignor.Member) bool { return !slices.Contains(ids, m.ID()) })
	}
	for _, topic := range g.Topics() {
		if ids, ok := rules.Only[topic.Name()]; ok {
			p.Restrict(topic, named(ids...)...)
		}
		for partition := range topic.Partitions() {
			switch id, ok := rules.Pins[testPart{topic.Name(), partition}]; {
			case ok && id == "":
				p.Skip(topic, partition)
			case ok:
				p.Assign(topic, partition, named(id)[0])
			}
		}
	}
}
