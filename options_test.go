package assignor_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// forBothSticky runs test with an eager and with a cooperative balancer.
func forBothSticky(t *testing.T, rules testRules, test func(t *testing.T, b *assignor.Balancer)) {
	t.Helper()
	t.Run("eager", func(t *testing.T) { test(t, rules.balancer(false)) })
	t.Run("cooperative", func(t *testing.T) { test(t, rules.balancer(true)) })
}

// memberCounts returns how many partitions each member has, in the group's order.
func memberCounts(g testGroup, plan testPlan) (counts []int) {
	for _, m := range g.Members {
		counts = append(counts, countHoldings(plan[m.ID]))
	}
	return counts
}

// problemsOf leads one round of g, and returns the plan and what was reported.
func problemsOf(t *testing.T, g testGroup, rules testRules, opts ...assignor.Option) (testPlan, []assignor.Problem) {
	t.Helper()
	var problems []assignor.Problem
	observe := assignor.WithObserver(func(r assignor.Report) { problems = append(problems, r.Problems...) })
	return mustSettle(t, rules.balancer(false, append(opts, observe)...), g, rules), problems
}

func TestEvenTopicsRanksSpreadAboveMoves(t *testing.T) {
	skewed := testPlan{
		"C1": {"t1": partitionSpan(0, 24), "t2": partitionSpan(0, 24), "t3": partitionSpan(0, 24)},
		"C2": {"t3": partitionSpan(24, 96)},
	}
	g := freshGroup(numberedTopics(24, 24, 96), "C1", "C2").after(skewed)
	forBothSticky(t, testRules{}, func(t *testing.T, b *assignor.Balancer) {
		assert.Equal(t, skewed, mustSettle(t, b, g, testRules{}))
	})
	rules := testRules{EvenTopics: true}
	forBothSticky(t, rules, func(t *testing.T, b *assignor.Balancer) {
		plan := mustSettle(t, b, g, rules)
		assert.Equal(t, 48, countRevoked(g, plan))
		for _, held := range plan {
			assert.Equal(t, []int{12, 12, 48}, []int{len(held["t1"]), len(held["t2"]), len(held["t3"])})
		}
	})
}

func oneTopicInRacks(replicas [][]string, memberRacks ...string) testGroup {
	g := freshGroup([]testTopic{{"t1", int32(len(replicas)), replicas}}, []string{"C1", "C2", "C3"}[:len(memberRacks)]...)
	for i, rack := range memberRacks {
		g.Members[i].Rack = rack
	}
	return g
}

func TestRacks(t *testing.T) {
	rules := testRules{Racks: true}
	for _, c := range []struct {
		name  string
		group testGroup
		want  string
	}{
		{"followers count", oneTopicInRacks([][]string{{"x", "b"}, {"x", "b"}, {"x", "y", "a"}, {"x", "a"}}, "a", "b"), "C1 t1[2 3]; C2 t1[0 1]"},
		{"a member with no rack takes the remote ones", oneTopicInRacks([][]string{{"b"}, {"b"}, {"x"}, {"x"}}, "", "b"), "C1 t1[2 3]; C2 t1[0 1]"},
		{"brokers with no rack", oneTopicInRacks([][]string{{"b"}, {"", "b"}, {""}, {""}}, "a", "b"), "C1 t1[2 3]; C2 t1[0 1]"},
		{"a rack with no replica keeps its share", oneTopicInRacks([][]string{{"b"}, {"b"}, {"b"}, {"b"}}, "a", "b").after(testPlan{"C2": {"t1": {0, 1}}}), "C1 t1[2 3]; C2 t1[0 1]"},
		{"locality outranks moves", oneTopicInRacks([][]string{{"b"}, {"a"}}, "a", "b").after(testPlan{"C1": {"t1": {0}}, "C2": {"t1": {1}}}), "C1 t1[1]; C2 t1[0]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			forBothSticky(t, rules, func(t *testing.T, b *assignor.Balancer) {
				assert.Equal(t, c.want, mustSettle(t, b, c.group, rules).String())
			})
		})
	}
}

func TestRacksAreIgnoredWithoutTheOption(t *testing.T) {
	remote := testPlan{"C1": {"t1": {0}}, "C2": {"t1": {1}}}
	g := oneTopicInRacks([][]string{{"b"}, {"a"}}, "a", "b").after(remote)
	forBothSticky(t, testRules{}, func(t *testing.T, b *assignor.Balancer) {
		assert.Equal(t, remote, mustSettle(t, b, g, testRules{}))
	})
}

func TestBadRackMetadataStillGivesABalancedPlan(t *testing.T) {
	g := oneTopicInRacks(slices.Repeat([][]string{{"a"}, {"a", "b"}}, 3), "a", "b", "c")
	editTopic := func(edit func(*kgo.TopicMetadata)) func(*kgo.BalanceInfo) {
		return func(info *kgo.BalanceInfo) {
			topic := info.Topics()["t1"]
			edit(&topic)
			info.Topics()["t1"] = topic
		}
	}
	for name, damage := range map[string]func(*kgo.BalanceInfo){
		"no information":    func(info *kgo.BalanceInfo) { *info = kgo.BalanceInfo{} },
		"topic missing":     func(info *kgo.BalanceInfo) { clear(info.Topics()) },
		"brokers missing":   func(info *kgo.BalanceInfo) { clear(info.Brokers()) },
		"topic has error":   editTopic(func(m *kgo.TopicMetadata) { m.Err, m.Partitions = errors.New("unknown"), nil }),
		"topic has grown":   editTopic(func(m *kgo.TopicMetadata) { m.Partitions = m.Partitions[:2] }),
		"partition missing": editTopic(func(m *kgo.TopicMetadata) { m.Partitions = m.Partitions[1:] }),
		"no replicas":       editTopic(func(m *kgo.TopicMetadata) { m.Partitions[3].Replicas = nil }),
		"topic has shrunk": editTopic(func(m *kgo.TopicMetadata) {
			m.Partitions = append(m.Partitions, kgo.PartitionMetadata{Partition: 6, Replicas: []int32{0}})
		}),
	} {
		t.Run(name, func(t *testing.T) {
			forBothSticky(t, testRules{Racks: true}, func(t *testing.T, b *assignor.Balancer) {
				info := g.info()
				damage(&info)
				syncs, err := leadRound(b, g.joins(b), g.counts(), info)
				require.NoError(t, err)
				plan, err := decodePlan(syncs)
				require.NoError(t, err)
				require.NoError(t, checkPlan(g, testRules{}, plan, b.IsCooperative()))
				assert.Equal(t, []int{2, 2, 2}, memberCounts(g, plan))
			})
		})
	}
}

func TestWeightsSetShares(t *testing.T) {
	for _, c := range []struct{ weights, want []int }{
		{[]int{2, 1, 1}, []int{72, 36, 36}},
		{[]int{2, 0, 0}, []int{72, 36, 36}}, // the last two send no profile
		{[]int{10_000, 5_000, 5_000}, []int{72, 36, 36}},
		{[]int{10_000, 1, 1}, []int{144, 0, 0}},
		{[]int{1, 2, 4}, []int{21, 41, 82}},
	} {
		g := freshGroup(numberedTopics(24, 24, 96), "C1", "C2", "C3")
		for i, weight := range c.weights {
			g.Members[i].Weight = weight
		}
		forBothSticky(t, testRules{}, func(t *testing.T, b *assignor.Balancer) {
			assert.Equal(t, c.want, memberCounts(g, mustSettle(t, b, g, testRules{})), "weights %v", c.weights)
		})
	}
}

func TestDrainingMemberKeepsOnlyWhatNobodyElseReads(t *testing.T) {
	g := freshGroup(numberedTopics(4, 2), "C1", "C2").after(testPlan{"C1": {"t1": {0, 1}, "t2": {0, 1}}, "C2": {"t1": {2, 3}}})
	g.Members[0].Draining, g.Members[1].Topics = true, []string{"t1"}
	forBothSticky(t, testRules{}, func(t *testing.T, b *assignor.Balancer) {
		assert.Equal(t, "C1 t2[0 1]; C2 t1[0 1 2 3]", mustSettle(t, b, g, testRules{}).String())

		all := g.with()
		all.Members[1].Draining = true
		assert.Equal(t, []int{3, 3}, memberCounts(all, mustSettle(t, b, all, testRules{})), "when every member drains")
	})
}

func TestProfileIsAskedAtEveryJoin(t *testing.T) {
	var profile assignor.Profile
	for _, b := range stickyBalancers(assignor.WithProfile(func() assignor.Profile { return profile })) {
		g := freshGroup(numberedTopics(12), "C1", "C2")
		profile = assignor.Profile{}
		g.Members[1].Join = b.JoinGroupMetadata([]string{"t1"}, nil, -1)
		for want, next := range map[int]assignor.Profile{6: {}, 9: {Weight: 3}, 0: {Weight: 3, Draining: true}} {
			profile = next
			assert.Equal(t, []int{want, 12 - want}, memberCounts(g, mustSettle(t, b, g, testRules{})))
		}
	}
}

func TestProfileReachesTheStrategy(t *testing.T) {
	sent := assignor.Profile{Weight: 7, Draining: true, Data: []byte("tenant=\x00\xff")}
	for _, build := range []func(string, assignor.Strategy, ...assignor.Option) *assignor.Balancer{assignor.New, assignor.NewCooperative} {
		var got assignor.Profile
		b := build("custom", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
			got = g.Members()[0].Profile()
			return assignor.AssignSticky(g, p)
		}), assignor.WithProfile(func() assignor.Profile { return sent }))
		mustSettle(t, b, freshGroup(numberedTopics(1), "C1"), testRules{})
		assert.Equal(t, sent, got)
	}
}

func TestBadProfileIsReportedAndTheMemberStillJoins(t *testing.T) {
	for name, c := range map[string]struct {
		profile assignor.Profile
		want    []int
	}{
		"negative weight": {assignor.Profile{Weight: -3}, []int{6, 6}},
		"huge weight":     {assignor.Profile{Weight: 1 << 30}, []int{0, 12}},
		"oversized data":  {assignor.Profile{Weight: 2, Data: make([]byte, 40_000)}, []int{4, 8}},
	} {
		t.Run(name, func(t *testing.T) {
			g := freshGroup(numberedTopics(12), "C1", "C2")
			member := testRules{}.balancer(false, assignor.WithProfile(func() assignor.Profile { return c.profile }))
			g.Members[1].Join = member.JoinGroupMetadata([]string{"t1"}, nil, -1)

			plan, problems := problemsOf(t, g, testRules{})
			assert.Equal(t, c.want, memberCounts(g, plan))
			require.Len(t, problems, 1)
			assert.Equal(t, assignor.ProblemProfile, problems[0].Kind)
			assert.Equal(t, "C2", problems[0].Member)
		})
	}
}
