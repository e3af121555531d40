package assignor_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// observeRound has a balancer with an observer lead g, and returns its one report.
func observeRound(t *testing.T, g testGroup, build func(observer assignor.CommonOption) *assignor.Balancer) assignor.Report {
	t.Helper()
	var reports []assignor.Report
	_, err := runRound(build(assignor.WithObserver(func(r assignor.Report) { reports = append(reports, r) })), g)
	require.Len(t, reports, 1)
	require.Equal(t, err, reports[0].Err)
	return reports[0]
}

// reportWithEverything is of a cooperative round whose plan is fixed.
func reportWithEverything(t *testing.T) assignor.Report {
	t.Helper()
	profiled := func(m testMember, profile assignor.Profile) testMember {
		m.Join = m.joinBytes(assignor.CooperativeSticky(assignor.WithProfile(func() assignor.Profile { return profile })))
		return m
	}
	both := []string{"t", "u"}
	g := testGroup{
		Topics: []testTopic{
			{Name: "t", Partitions: 6, Racks: [][]string{{"r1"}, {"r2"}, {"r1", "r2"}, {"r1"}, {""}, {"r1"}}},
			{Name: "u", Partitions: 2},
		},
		Members: []testMember{
			profiled(testMember{ID: "A", InstanceID: "pod-1", Rack: "r1", Topics: both, Generation: 4, Claims: holdings{"t": {0, 1, 2, 3}}}, assignor.Profile{Weight: 2}),
			{ID: "B", Rack: "r2", Topics: both, Generation: 4, Claims: holdings{"t": {3}, "u": {1}}},
			profiled(testMember{ID: "C", Topics: []string{"t"}, Generation: 4, Claims: holdings{"u": {0}}}, assignor.Profile{Draining: true}),
			{ID: "D", Join: []byte{0}},
		},
	}
	fixed := assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		topics, members := g.Topics(), g.Members()
		for partition, m := range []int{0, 0, 1, 1, 1, 1} {
			p.Assign(topics[0], int32(partition), members[m])
		}
		p.Assign(topics[1], 0, members[0])
		p.Skip(topics[1], 1)
		topics[0].Load(0)
		return nil
	})
	load := assignor.WithLoad(func() (map[string][]float64, error) {
		return map[string][]float64{"t": {1, 2, 3, 4, 5, 6}, "u": {9, 100}}, nil
	})
	return observeRound(t, g, func(observer assignor.CommonOption) *assignor.Balancer {
		return assignor.NewCooperative("fixed", fixed, observer, load, withoutLog())
	})
}

func TestReportMarshalsInFull(t *testing.T) {
	report := reportWithEverything(t)
	report.Took = time.Millisecond
	got, err := json.Marshal(report)
	require.NoError(t, err)
	want, err := os.ReadFile("testdata/reports/round.json")
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(got))

	var read assignor.Report
	require.NoError(t, json.Unmarshal(want, &read))
	assert.Equal(t, report, read)
}

func TestLiveReportHasMovesOnlyWhereMembersSendClaims(t *testing.T) {
	g := pluginGroup()
	g.Members[0].Claims = holdings{"shared": {0, 1, 2}}
	for protocol, known := range map[string]bool{"range": false, "roundrobin": false, "sticky": true, "custom": true} {
		report := observeRound(t, g, func(observer assignor.CommonOption) *assignor.Balancer {
			return assignor.New(protocol, assignor.StrategyFunc(assignor.AssignRange), observer)
		})
		assert.Equal(t, known, report.MovesKnown, protocol)
		assert.Empty(t, report.HeldBack)
		if known {
			assert.Equal(t, []assignor.Move{{Topic: "shared", Partition: 2, From: "A", To: "B"}}, report.Moves)
			assert.Equal(t, 4, report.Placed)
		} else {
			assert.Nil(t, report.Moves)
			assert.Contains(t, report.String(), "moves:     unknown")
		}
	}
}

func TestReportTimesTheStrategy(t *testing.T) {
	const pause = 5 * time.Millisecond
	report := observeRound(t, pluginGroup(), func(observer assignor.CommonOption) *assignor.Balancer {
		return assignor.New("slow", stepsThen(func(pluginHandles) { time.Sleep(pause) }, assignor.AssignRange), observer)
	})
	assert.GreaterOrEqual(t, report.Took, pause)
}

func TestFailedRebalanceIsReported(t *testing.T) {
	refused := pluginGroup()
	refused.Topics[0].Partitions = math.MaxInt32
	halfway := stepsThen(func(h pluginHandles) { h.plan.Assign(h.shared, 0, h.a) }, assignNothing)
	for rule, g := range map[error]testGroup{assignor.ErrForgotten: pluginGroup(), assignor.ErrLimit: refused} {
		report := observeRound(t, g, func(observer assignor.CommonOption) *assignor.Balancer {
			return assignor.New("custom", halfway, observer, withoutLog())
		})
		require.ErrorIs(t, report.Err, rule)
		assert.Equal(t, "group custom", report.Group+" "+report.Protocol)
		assert.Equal(t, "A none; B none; C none", planOfReport(report).String())
		assert.False(t, report.MovesKnown)
		assert.Equal(t, []assignor.Problem{{Kind: assignor.ProblemFailed, Detail: report.Err.Error()}}, report.Problems)
		assert.Contains(t, report.String(), "FAILED\nproblem: failed: "+report.Err.Error())
	}
}

func TestObserverCannotChangeWhatIsSent(t *testing.T) {
	want, err := runRound(assignor.Sticky(), pluginGroup())
	require.NoError(t, err)
	got, err := runRound(assignor.Sticky(assignor.WithObserver(func(r assignor.Report) {
		for _, m := range r.Members {
			clear(m.Assigned["shared"])
			clear(m.Assigned)
		}
	})), pluginGroup())
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestReportListsWhatIsSentInSlicesThatMayGrow(t *testing.T) {
	held := 0
	for seed := range uint64(200) {
		g := newGroupMaker(seed, groupSize{Members: 7, Topics: 4, Partitions: 12}, 0).group()
		var report assignor.Report
		sent, err := runRound(assignor.CooperativeSticky(assignor.WithObserver(func(r assignor.Report) { report = r })), g)
		require.NoError(t, err)
		for _, m := range report.Members {
			for _, partitions := range m.Assigned {
				_ = append(partitions, -1)
			}
		}
		require.Equal(t, sent.String(), planOfReport(report).String(), "seed %d", seed)
		held += len(report.HeldBack)
	}
	assert.Positive(t, held, "a partition that is held back is in nobody's list")
}

func TestNoReportIsBuiltWithoutAnObserver(t *testing.T) {
	const members = 500
	g := testGroup{Topics: []testTopic{{Name: "t", Partitions: members}}}
	for i := range members {
		g.Members = append(g.Members, testMember{ID: string(rune('A' + i)), Rack: "r", Topics: []string{"t"}})
	}
	cost := func(b *assignor.Balancer) (allocations float64, readsCluster bool) {
		joins, counts, info := g.joins(b), g.counts(), g.info()
		info.Topics = func() map[string]kgo.TopicMetadata { readsCluster = true; return nil }
		allocations = testing.AllocsPerRun(1, func() {
			_, err := leadRound(b, joins, counts, info)
			require.NoError(t, err)
		})
		return allocations, readsCluster
	}
	allocations, readsCluster := cost(assignor.CooperativeSticky())
	assert.LessOrEqual(t, allocations, 100.0)
	assert.False(t, readsCluster)
	allocations, readsCluster = cost(assignor.CooperativeSticky(assignor.WithObserver(func(assignor.Report) {})))
	assert.Greater(t, allocations, float64(members))
	assert.True(t, readsCluster)
}

// plainImbalance follows the definition, in fractions, for the given topics.
func plainImbalance(s assignor.Scenario, plan testPlan, topics ...string) int {
	var counts, weights []int64
	var total, totalWeight int64
	for _, m := range s.Members {
		if !m.Profile.Draining && slices.ContainsFunc(topics, func(t string) bool { return slices.Contains(m.Topics, t) }) {
			count, weight := int64(0), int64(max(m.Profile.Weight, 1))
			for _, t := range topics {
				count += int64(len(plan[m.ID][t]))
			}
			counts, weights, total, totalWeight = append(counts, count), append(weights, weight), total+count, totalWeight+weight
		}
	}
	worst := 0
	for a := range counts {
		for b := range counts {
			gap := big.NewRat(counts[a]-counts[b], 1)
			gap.Sub(gap, big.NewRat(total*(weights[a]-weights[b]), totalWeight))
			worst = max(worst, int(gap.Num().Int64()/gap.Denom().Int64()))
		}
	}
	return worst
}

func TestReportImbalanceFollowsItsDefinition(t *testing.T) {
	uneven := 0
	for seed := range uint64(300) {
		maker := newGroupMaker(seed, groupSize{Members: 7, Topics: 4, Partitions: 12}, featureWeights|featureDraining)
		s := scenarioOfTestGroup(maker.group())
		report, err := assignor.New("careless", carelessStrategy(maker.Rand)).Preview(s)
		require.NoError(t, err)
		var all []string
		for _, topic := range report.Topics {
			all = append(all, topic.Name)
			require.Equal(t, plainImbalance(s, planOfReport(report), topic.Name), topic.Imbalance, "seed %d, topic %s", seed, topic.Name)
		}
		require.Equal(t, plainImbalance(s, planOfReport(report), all...), report.Imbalance, "seed %d", seed)
		uneven += min(report.Imbalance, 1)
	}
	assert.Greater(t, uneven, 100)
}

func TestReportLeavesOutLocalityAndLoadWhereTheyDoNotApply(t *testing.T) {
	membersOnly, brokersOnly := crowdedScenario(), crowdedScenario()
	membersOnly.Members[0].Rack, brokersOnly.Topics[0].Racks = "r", slices.Repeat([][]string{{"r"}}, 4)
	failing := assignor.WithLoad(func() (map[string][]float64, error) { return nil, errors.New("down") })
	for _, s := range []assignor.Scenario{crowdedScenario(), membersOnly, brokersOnly} {
		report, err := assignor.Sticky(assignor.WithRacks(), failing).Preview(s)
		require.NoError(t, err)
		assert.Nil(t, report.Locality)
		assert.Nil(t, report.Load)
	}
}

func TestReportLoadBoundCountsWhatAPlanCouldDo(t *testing.T) {
	load := assignor.WithLoad(func() (map[string][]float64, error) { return nil, nil })
	joined := assignor.WithCopartitioning("t", "u")
	ones := slices.Repeat([]float64{1}, 6)
	for name, c := range map[string]struct {
		balancer *assignor.Balancer
		loads    []float64 // of t; those of u are all 1
		third    assignor.ScenarioMember
		want     float64
	}{
		"even":           {assignor.Sticky(load), ones, assignor.ScenarioMember{}, 4},
		"weights":        {assignor.Sticky(load), ones, assignor.ScenarioMember{Profile: assignor.Profile{Weight: 2}}, 3},
		"hot partition":  {assignor.Sticky(load), []float64{50, 1, 1, 1, 1, 1}, assignor.ScenarioMember{}, 50},
		"hot set":        {assignor.Sticky(load, joined), []float64{50, 1, 1, 1, 1, 1}, assignor.ScenarioMember{}, 51},
		"draining":       {assignor.Sticky(load), ones, assignor.ScenarioMember{Profile: assignor.Profile{Draining: true}}, 6},
		"reads nothing":  {assignor.Sticky(load), ones, assignor.ScenarioMember{Topics: []string{}}, 6},
		"part of a set":  {assignor.Sticky(load, joined), ones, assignor.ScenarioMember{Topics: []string{"t"}}, 6},
		"restricted out": {assignor.New("custom", assignor.StrategyFunc(activeFirst), load), ones, assignor.ScenarioMember{Profile: assignor.Profile{Data: []byte("standby")}}, 6},
	} {
		c.third.ID = "C"
		report, err := c.balancer.Preview(assignor.Scenario{
			Topics:  []assignor.ScenarioTopic{{Name: "t", Partitions: 6, Loads: c.loads}, {Name: "u", Partitions: 6, Loads: ones}},
			Members: []assignor.ScenarioMember{{ID: "A"}, {ID: "B"}, c.third},
		})
		require.NoError(t, err)
		assert.Equal(t, &assignor.LoadReport{Peak: c.want, Bound: c.want}, report.Load, name)
	}
}

func TestReportOfTheLargestLoadsStillMarshals(t *testing.T) {
	s := crowdedScenario()
	s.Topics[0].Loads = slices.Repeat([]float64{math.MaxFloat64}, 4)
	report, err := assignor.Range().Preview(s)
	require.NoError(t, err)
	require.NotNil(t, report.Load)
	_, err = json.Marshal(report)
	assert.NoError(t, err)
}
