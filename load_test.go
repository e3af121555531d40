package assignor_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// testLoads are by topic and partition.
type testLoads map[string][]float64

func (loads testLoads) option() assignor.Option {
	return assignor.WithLoad(func() (map[string][]float64, error) { return loads, nil })
}

func logNormalLoads(r *rand.Rand, g testGroup, sigma float64) testLoads {
	loads := testLoads{}
	for _, t := range g.Topics {
		for range t.Partitions {
			loads[t.Name] = append(loads[t.Name], math.Exp(sigma*r.NormFloat64()))
		}
	}
	return loads
}

// jittered returns the loads with each 2% higher or lower.
func (loads testLoads) jittered(r *rand.Rand, g testGroup) testLoads {
	next := testLoads{}
	for _, t := range g.Topics {
		for _, load := range loads[t.Name] {
			next[t.Name] = append(next[t.Name], load*pickOne(r, []float64{0.98, 1.02}))
		}
	}
	return next
}

func (loads testLoads) sum(held holdings) (sum float64) {
	for topic, partitions := range held {
		for _, p := range partitions {
			sum += loads[topic][p]
		}
	}
	return sum
}

func (m testMember) weight() float64 { return float64(max(m.Weight, 1)) }

func (loads testLoads) peak(g testGroup, plan testPlan) (peak float64) {
	for _, m := range g.Members {
		peak = max(peak, loads.sum(plan[m.ID])/m.weight())
	}
	return peak
}

// share and bound are for a group in which every member can take any partition.
func (loads testLoads) share(g testGroup) float64 {
	var total, weight float64
	for _, t := range g.Topics {
		total += loads.sum(holdings{t.Name: partitionSpan(0, t.Partitions)})
	}
	for _, m := range g.Members {
		weight += m.weight()
	}
	return total / weight
}

func (loads testLoads) bound(g testGroup) float64 {
	var heaviest, weight float64
	for _, t := range g.Topics {
		heaviest = max(heaviest, slices.Max(loads[t.Name]))
	}
	for _, m := range g.Members {
		weight = max(weight, m.weight())
	}
	return max(loads.share(g), heaviest/weight)
}

// giantsPeak is the lowest peak that the five heaviest partitions alone allow.
func (loads testLoads) giantsPeak(g testGroup) float64 {
	all := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(loads))...)))
	members := slices.SortedFunc(slices.Values(g.Members), func(a, b testMember) int { return b.Weight - a.Weight })
	giants := testGroup{Topics: []testTopic{{Name: "t1", Partitions: 5}}, Members: members[:min(5, len(members))]}
	return testLoads{"t1": all[len(all)-5:]}.lowestPeak(newRuleBook(giants, testRules{}))
}

// inZones puts members in three racks in turn, and each partition in one at random.
func inZones(r *rand.Rand, g testGroup) testGroup {
	zones := []string{"a", "b", "c"}
	g.Topics, g.Members = slices.Clone(g.Topics), slices.Clone(g.Members)
	for i := range g.Members {
		g.Members[i].Rack = zones[i%3]
	}
	for i := range g.Topics {
		t := &g.Topics[i]
		for t.Racks = nil; len(t.Racks) < int(t.Partitions); {
			t.Racks = append(t.Racks, []string{pickOne(r, zones)})
		}
	}
	return g
}

func TestLoadStaysWithinItsBound(t *testing.T) {
	t.Parallel()
	var worst, worstByCount, leastFed, moved, byCount float64 = 0, 0, 1, 0, 0
	var plans, outOfReach int
	for seed := range trialSeeds(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		members, sigma := 2+r.IntN(pickOne(r, []int{6, 20, 60})), pickOne(r, []float64{0.25, 0.5, 1, 1.5, 2})
		each := int32(members * pickOne(r, []int{4, 4, 5, 10}))
		all := freshGroup(numberedTopics(each, each, each), numberedMembers(members)...)
		rules, cooperative := testRules{Racks: r.IntN(3) == 0}, r.IntN(2) == 0
		if rules.Racks {
			all = inZones(r, all)
		}
		if r.IntN(3) == 0 {
			for i := range all.Members {
				all.Members[i].Weight = 1 + r.IntN(3)
			}
		}
		loads, newcomer := logNormalLoads(r, all, sigma), all.Members[members-1]

		step := func(name string, g testGroup, allowed float64) testPlan {
			plan := mustSettle(t, rules.balancer(cooperative, loads.option()), g, rules)
			ratio := loads.peak(g, plan) / loads.bound(g)
			if plans++; ratio > allowed {
				outOfReach++
				require.LessOrEqual(t, loads.peak(g, plan), 1.05*loads.giantsPeak(g), "seed %d, %s: %f of the bound", seed, name, ratio)
			} else if allowed == 1.05 {
				worst = max(worst, ratio)
				again := mustSettle(t, rules.balancer(cooperative, loads.jittered(r, g).option()), g.after(plan), rules)
				require.Equal(t, plan, again, "seed %d, jitter when %s", seed, name)
			}
			return plan
		}
		g := all.without(newcomer.ID)
		g = g.after(step("fresh", g, 1.05)).with(newcomer)
		plan := step("joined", g, 1.05)
		moved += float64(countRevoked(g, plan))
		byCount += float64(3*each) / float64(members)
		if share := loads.share(g); share == loads.bound(g) {
			fed := loads.sum(plan[newcomer.ID]) / newcomer.weight() / share
			require.Greater(t, fed, 0.8, "seed %d", seed)
			leastFed = min(leastFed, fed)
		}
		g = g.after(plan).without(g.Members[0].ID)
		g = g.after(step("left", g, 1.10))
		loads = logNormalLoads(r, g, sigma)
		step("loads changed", g, 1.10)

		worstByCount = max(worstByCount, loads.peak(all, mustSettle(t, rules.balancer(false), all, rules))/loads.bound(all))
	}
	assert.Less(t, moved, byCount, "a join moves fewer partitions than balancing counts would")
	assert.Greater(t, worstByCount, 2.0)
	t.Logf("in %d of %d plans, giants put the bound out of reach", outOfReach, plans)
	t.Logf("worst peak / bound %.4f, by count %.2f; a newcomer gets at least %.2f of its share, in %.2f of the moves", worst, worstByCount, leastFed, moved/byCount)
}

func (loads testLoads) ofSlot(r *ruleBook, s slot) (load float64) {
	for _, t := range r.parts(s) {
		load += loads[r.Topics[t].Name][s.partition]
	}
	return load
}

// leastDraining is how many slots only draining members may have.
func (r *ruleBook) leastDraining() (slots int64) {
	for s := range r.slots {
		forced := r.pins[s] != skipped
		for m := range r.Members {
			forced = forced && (r.Members[m].Draining || !r.allows(s, m))
		}
		if forced {
			slots++
		}
	}
	return slots
}

func (loads testLoads) lowestPeak(r *ruleBook) float64 {
	lowest, leastDraining := math.Inf(1), r.leastDraining()
	r.everyPlan(func(holderOf map[slot]int) {
		held, draining, peak := make([]float64, len(r.Members)), int64(0), 0.0
		for s, m := range holderOf {
			if m != nobody {
				held[m] += loads.ofSlot(r, s)
				peak = max(peak, held[m]/r.Members[m].weight())
				draining += r.placementCost(s, m).Draining
			}
		}
		if draining == leastDraining {
			lowest = min(lowest, peak)
		}
	})
	return lowest
}

func TestLoadAgainstEnumeration(t *testing.T) {
	t.Parallel()
	var worst [2]float64
	var groups, within int
	for seed := range trialSeeds(400) {
		maker := newGroupMaker(seed, groupSize{Members: 4, Topics: 2, Partitions: 4}, features(seed)&allFeatures)
		g := maker.group()
		rules, loads := maker.rules(g), logNormalLoads(maker.Rand, g, pickOne(maker.Rand, []float64{0.25, 1, 2}))
		lowest := loads.lowestPeak(newRuleBook(g, rules))
		if lowest == 0 {
			continue
		}
		ratio := loads.peak(g, mustSettle(t, rules.balancer(maker.oneIn(2), loads.option()), g, rules)) / lowest
		require.GreaterOrEqual(t, ratio, 1-1e-9, "seed %d", seed)
		require.LessOrEqual(t, ratio, 1.15, "seed %d: %v\n%+v\n%v", seed, g, rules, loads)
		hasClaims := min(countRevoked(g, nil), 1)
		worst[hasClaims] = max(worst[hasClaims], ratio)
		if groups++; ratio <= 1.10 {
			within++
		}
	}
	assert.Greater(t, float64(within), 0.99*float64(groups))
	t.Logf("worst peak / lowest peak: %.3f when fresh, %.3f with claims; %d of %d within 1.10", worst[0], worst[1], within, groups)
}

// Every round is checked for subscriptions, sets, pins and restrictions by settle.
func TestLoadKeepsEveryRuleWhileLoadsChangeAtEveryCall(t *testing.T) {
	t.Parallel()
	var handovers int
	for seed := range trialSeeds(256) {
		maker := newGroupMaker(seed, groupSize{Members: 9, Topics: 5, Partitions: 14}, features(seed)&allFeatures)
		g := maker.group()
		restless := assignor.WithLoad(func() (map[string][]float64, error) {
			if maker.oneIn(8) {
				return nil, errors.New("no figures")
			}
			return maker.loads(g), nil
		})
		for step := range 3 {
			rules := maker.rules(g)
			plan, rounds, err := settle(rules.balancer(true, restless), g, rules)
			require.NoError(t, err, "seed %d, rebalance %d: %v", seed, step, g)
			require.Equal(t, newRuleBook(g, rules).leastDraining(), scorePlan(g, rules, plan).Draining, "seed %d, rebalance %d: %v", seed, step, g)
			handovers += rounds - 1
			g = maker.event(g.after(plan))
		}
	}
	assert.Positive(t, handovers)
}

// loads returns log-normal loads, of which many may be 0.
func (k *groupMaker) loads(g testGroup) testLoads {
	loads := logNormalLoads(k.Rand, g, pickOne(k.Rand, []float64{0, 0.25, 1, 2}))
	quiet := pickOne(k.Rand, []float64{0, 0, 0.2, 0.9})
	for _, t := range g.Topics {
		for p := range loads[t.Name] {
			if k.Float64() < quiet {
				loads[t.Name][p] = 0
			}
		}
	}
	return loads
}

// On these groups the bound is often out of reach, so the pass runs at every rebalance.
func TestLoadComesToRestOnAnyGroup(t *testing.T) {
	t.Parallel()
	var groups, restless, jittery int
	for seed := range trialSeeds(256) {
		maker := newGroupMaker(seed, groupSize{Members: 9, Topics: 5, Partitions: 14}, features(seed)&allFeatures)
		g := maker.group()
		rules, loads := maker.rules(g), maker.loads(g)
		plan := mustSettle(t, rules.balancer(false, loads.option()), g, rules)
		require.Equal(t, plan, mustSettle(t, rules.balancer(false, loads.option()), g.shuffled(maker.Rand), rules), "seed %d: arrival order shows", seed)

		g = g.after(plan)
		groups++
		restless += min(countRevoked(g, mustSettle(t, rules.balancer(false, loads.option()), g, rules)), 1)
		jittery += min(countRevoked(g, mustSettle(t, rules.balancer(false, loads.jittered(maker.Rand, g).option()), g, rules)), 1)
	}
	assert.LessOrEqual(t, restless, groups/1000)
	assert.LessOrEqual(t, jittery, groups/100)
	t.Logf("of %d groups, %d move again on the same loads and %d on jitter", groups, restless, jittery)
}

func TestLoadLayouts(t *testing.T) {
	group := func(before testPlan, partitions int32, ids ...string) testGroup {
		return freshGroup(numberedTopics(partitions), ids...).after(before)
	}
	halves := group(testPlan{"C1": {"t1": {0, 1, 2}}, "C2": {"t1": {3, 4, 5}}}, 6, "C1", "C2")
	for _, c := range []struct {
		name  string
		group testGroup
		loads []float64
		want  string
	}{
		{"a hot partition sits alone", group(nil, 4, "C1", "C2"), []float64{1, 3, 1, 1}, "C1 t1[1]; C2 t1[0 2 3]"},
		{"9% above the bound is left alone", halves, []float64{50, 50, 9, 40, 40, 11}, "C1 t1[0 1 2]; C2 t1[3 4 5]"},
		{"11% above it moves one", halves, []float64{50, 50, 11, 40, 40, 9}, "C1 t1[0 1]; C2 t1[2 3 4 5]"},
		{"a swap, where no move helps", halves, []float64{50, 40, 30, 10, 35, 35}, "C1 t1[0 1 3]; C2 t1[2 4 5]"},
		{"partitions with no load go by count", group(nil, 8, "C1", "C2"), []float64{9, 1, 0, 0, 0, 0, 0, 0}, "C1 t1[0 2 4 6]; C2 t1[1 3 5 7]"},
		{"a newcomer is fed though the peak is at the bound", halves.with(halves.newcomer("C3")), []float64{9, 0, 0, 0, 0, 0}, "C1 t1[0 2]; C2 t1[4 5]; C3 t1[1 3]"},
		{"the largest loads do not overflow", group(nil, 3, "C1", "C2"), []float64{math.MaxFloat64 / 2, math.MaxFloat64, math.MaxFloat64 / 2}, "C1 t1[1]; C2 t1[0 2]"},
		{"the smallest still count", group(nil, 3, "C1", "C2"), []float64{5e-324, 1e-323, 5e-324}, "C1 t1[1]; C2 t1[0 2]"},
	} {
		for _, b := range stickyBalancers(testLoads{"t1": c.loads}.option()) {
			assert.Equal(t, c.want, mustSettle(t, b, c.group, testRules{}).String(), "%s, %s", c.name, b.ProtocolName())
		}
	}
}

func TestLoadPartsTwoGiants(t *testing.T) {
	g := freshGroup(numberedTopics(2, 40), "C1", "C2", "C3").after(testPlan{
		"C1": {"t1": {0, 1}}, "C2": {"t2": partitionSpan(0, 20)}, "C3": {"t2": partitionSpan(20, 40)},
	})
	loads := testLoads{"t1": {20, 20}, "t2": slices.Repeat([]float64{1}, 40)}
	for _, b := range stickyBalancers(loads.option()) {
		assert.LessOrEqual(t, loads.peak(g, mustSettle(t, b, g, testRules{})), 1.05*loads.bound(g))
	}
}

func TestLoadTravelsAlongAChainOfSubscribers(t *testing.T) {
	g := freshGroup(numberedTopics(slices.Repeat([]int32{20}, 12)...), numberedMembers(11)...)
	before := testPlan{}
	for i := range g.Members {
		m := &g.Members[i]
		m.Topics = m.Topics[i : i+2]
		before[m.ID] = holdings{m.Topics[1]: partitionSpan(0, 20)}
	}
	g = g.after(before) // nobody holds t1, which only the first member reads
	loads := logNormalLoads(rand.New(rand.NewPCG(1, 0)), g, 0.25)
	for _, b := range stickyBalancers(loads.option()) {
		assert.LessOrEqual(t, loads.peak(g, mustSettle(t, b, g, testRules{})), 1.05*loads.bound(g))
	}
}

func TestLoadPrefersLocalPartitions(t *testing.T) {
	r, rules := rand.New(rand.NewPCG(1, 0)), testRules{Racks: true}
	all := inZones(r, freshGroup(numberedTopics(300, 300), numberedMembers(15)...))
	loads := logNormalLoads(r, all, 1)
	for _, cooperative := range []bool{false, true} {
		g := all
		g.Members = all.Members[:9]
		for range 2 {
			plan := mustSettle(t, rules.balancer(cooperative, loads.option()), g, rules)
			assert.Less(t, scorePlan(g, rules, plan).Locality, int64(120), "by chance, 400 of 600 would be remote")
			g = g.after(plan).with(all.Members[len(g.Members):]...)
		}
	}
}

func TestUnusableLoadCountsAsTheMean(t *testing.T) {
	var got []float64
	b := assignor.New("custom", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		for _, topic := range g.Topics() {
			for partition := range topic.Partitions() {
				got = append(got, topic.Load(partition))
			}
		}
		return assignor.AssignSticky(g, p)
	}), testLoads{"t1": {0, -1, math.NaN(), 6, math.Inf(1), math.Inf(-1)}, "t3": {3, 1000}, "unread": {1000}}.option())
	mustSettle(t, b, freshGroup(numberedTopics(7, 1, 1), "C1", "C2"), testRules{})
	assert.Equal(t, []float64{0, 3, 3, 6, 3, 3, 3, 3, 3}, got)
}

func TestFailedLoadGoesByCountAndIsReported(t *testing.T) {
	g := freshGroup(numberedTopics(4), "C1", "C2").after(testPlan{"C1": {"t1": {0, 1, 2, 3}}})
	byCount := mustSettle(t, assignor.Sticky(), g, testRules{})
	for i, c := range []struct {
		detail string
		load   assignor.Option
	}{
		{"no figures", assignor.WithLoad(func() (map[string][]float64, error) {
			return testLoads{"t1": {9, 1, 1, 1}}, errors.New("no figures")
		})},
		{"broken gauge", assignor.WithLoad(func() (map[string][]float64, error) { panic("broken gauge") })},
		{"nil", assignor.WithLoad(func() (map[string][]float64, error) { return nil, (*assignor.PlanError)(nil) })},
		{"above 0", testLoads{"t1": {0, 0, 0, 0}}.option()},
		{"above 0", testLoads{"t1": {math.NaN()}}.option()},
		{"above 0", testLoads(nil).option()},
	} {
		t.Run(fmt.Sprint(i, c.detail), func(t *testing.T) {
			plan, problems := problemsOf(t, g, testRules{}, c.load)
			assert.Equal(t, byCount, plan)
			require.Len(t, problems, 1)
			assert.Equal(t, assignor.ProblemLoad, problems[0].Kind)
			assert.Contains(t, problems[0].Detail, c.detail)
		})
	}
}

func TestOnlyTheRoundAfterAHandoverIsSpared(t *testing.T) {
	loads, calls := testLoads{"t1": {1, 1, 1, 1, 1, 1}}, 0
	b := assignor.CooperativeSticky(assignor.WithLoad(func() (map[string][]float64, error) { calls++; return loads, nil }))
	round := func(g testGroup) testPlan {
		plan, err := runRound(b, g)
		require.NoError(t, err)
		return plan
	}
	g := freshGroup(numberedTopics(6), "C1", "C2").after(testPlan{"C1": {"t1": partitionSpan(0, 6)}})
	g = g.after(round(g))
	for _, p := range g.Members[0].Claims["t1"] {
		loads["t1"][p] = 50
	}
	second := round(g)
	assert.Zero(t, countRevoked(g, second))
	assert.Equal(t, 2, calls)

	g = g.after(second)
	third := round(g)
	assert.Positive(t, countRevoked(g, third), "the next rebalance acts on the new loads")

	g = g.after(third).with(g.newcomer("C3"))
	assert.Positive(t, countRevoked(g, round(g)), "and so does one with other members")
}
