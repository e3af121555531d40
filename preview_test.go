package assignor_test

import (
	"errors"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// scenarioOfTestGroup leaves out what a scenario cannot say: claims on
// partitions that do not exist.
func scenarioOfTestGroup(g testGroup) (s assignor.Scenario) {
	counts := g.counts()
	for _, t := range g.Topics {
		topic := assignor.ScenarioTopic{Name: t.Name, Partitions: t.Partitions}
		if t.Racks != nil {
			topic.Racks = make([][]string, t.Partitions)
			copy(topic.Racks, t.Racks)
		}
		s.Topics = append(s.Topics, topic)
	}
	for _, m := range g.Members {
		member := assignor.ScenarioMember{
			ID: m.ID, InstanceID: m.InstanceID, Rack: m.Rack, Generation: m.Generation, Claims: assignor.Assignment{},
			Topics:  slices.DeleteFunc(append([]string{}, m.Topics...), func(name string) bool { return counts[name] == 0 }),
			Profile: assignor.Profile{Weight: m.Weight, Draining: m.Draining},
		}
		for topic, claimed := range m.Claims {
			for _, p := range claimed {
				if p >= 0 && p < counts[topic] {
					member.Claims[topic] = append(member.Claims[topic], p)
				}
			}
		}
		s.Members = append(s.Members, member)
	}
	return s
}

func planOfReport(r assignor.Report) testPlan {
	plan := testPlan{}
	for _, m := range r.Members {
		plan[m.ID] = m.Assigned
	}
	return plan
}

// crowdedScenario is a group in which A holds everything and B has just joined.
func crowdedScenario() assignor.Scenario {
	return assignor.Scenario{
		Group:   "billing",
		Topics:  []assignor.ScenarioTopic{{Name: "t", Partitions: 4}},
		Members: []assignor.ScenarioMember{{ID: "A", Generation: 7, Claims: assignor.Assignment{"t": {0, 1, 2, 3}}}, {ID: "B"}},
	}
}

// passOn gives every partition to the subscriber after its owner, for ever.
func passOn(g *assignor.Group, p *assignor.Plan) error {
	for _, t := range g.Topics() {
		for partition := range t.Partitions() {
			owner, _ := t.Owner(partition)
			members := t.Subscribers()
			p.Assign(t, partition, members[(slices.Index(members, owner)+1)%len(members)])
		}
	}
	return nil
}

func TestPreviewGivesWhatALiveGroupSettlesOn(t *testing.T) {
	racks := []assignor.CommonOption{assignor.WithRacks(), withoutLog()}
	for _, b := range []*assignor.Balancer{
		assignor.Range(racks...), assignor.RoundRobin(), assignor.Sticky(racks[0], racks[1]), assignor.CooperativeSticky(racks[0], racks[1]),
	} {
		for seed := range uint64(40) {
			maker := newGroupMaker(seed, groupSize{Members: 6, Topics: 4, Partitions: 8}, featureRacks)
			g := maker.group()
			for range 5 {
				g.Generation = 0 // as in a scenario, one above every member's
				want, _, err := settle(b, g, testRules{})
				require.NoError(t, err)
				report, err := b.Preview(scenarioOfTestGroup(g))
				require.NoError(t, err)
				require.Equal(t, want.String(), planOfReport(report).String(), "%s, seed %d\n%v", b.ProtocolName(), seed, g)
				require.Empty(t, report.HeldBack)
				g = maker.event(g.after(want))
			}
		}
	}
}

func TestPreviewCountsMovesFromTheScenarioUnderAnyProtocol(t *testing.T) {
	for b, rounds := range map[*assignor.Balancer]int{
		assignor.Range(): 1, assignor.RoundRobin(): 1, assignor.Sticky(): 1, assignor.CooperativeSticky(): 2,
	} {
		s := crowdedScenario()
		s.Topics[0].Partitions = 6
		report, err := b.Preview(s)
		require.NoError(t, err)
		var want []assignor.Move
		for _, p := range report.Members[1].Assigned["t"] {
			if p < 4 {
				want = append(want, assignor.Move{Topic: "t", Partition: p, From: "A", To: "B"})
			}
		}
		assert.True(t, report.MovesKnown)
		assert.Equal(t, want, report.Moves, b.ProtocolName())
		assert.Equal(t, 2, report.Placed)
		assert.Equal(t, rounds, report.Rounds)
		assert.EqualValues(t, 7+rounds, report.Generation)
		assert.Equal(t, "billing", report.Group)
		assert.Equal(t, []int{3, 3}, []int{report.Members[0].Count, report.Members[1].Count})
	}
}

func TestPreviewResolvesRivalClaimsForItsMoves(t *testing.T) {
	s := crowdedScenario()
	s.Members[1].Generation, s.Members[1].Claims = 7, assignor.Assignment{"t": {2}}
	s = s.Join(assignor.ScenarioMember{ID: "C", Generation: 8, Claims: assignor.Assignment{"t": {0, 0}}})
	report, err := assignor.Range().Preview(s)
	require.NoError(t, err)
	assert.Equal(t, []assignor.Move{{Topic: "t", Partition: 0, From: "C", To: "A"}, {Topic: "t", Partition: 3, From: "A", To: "C"}}, report.Moves)
	assert.Equal(t, 1, report.Placed, "the tied one")
}

func TestPreviewLeavesALiveBalancerAlone(t *testing.T) {
	var log strings.Builder
	var profiles int
	b := assignor.Sticky(
		assignor.WithObserver(func(assignor.Report) { t.Error("the observer was called") }),
		assignor.WithProfile(func() assignor.Profile { profiles++; return assignor.Profile{} }),
		assignor.WithLoad(func() (map[string][]float64, error) { return nil, errors.New("down") }),
		assignor.WithLogger(slog.New(slog.NewTextHandler(&log, nil))),
	)
	g := pluginGroup()
	syncs, err := leadRound(assignor.Sticky(), g.joins(assignor.Sticky()), g.counts(), g.info())
	require.NoError(t, err)
	_, err = b.ParseSyncAssignment(syncs[0].MemberAssignment)
	require.NoError(t, err)
	remembered := b.JoinGroupMetadata([]string{"shared"}, nil, 1)

	s := crowdedScenario()
	report, err := b.Preview(s)
	require.NoError(t, err)
	require.NoError(t, b.Check(s))
	assert.Len(t, report.Problems, 1, "the load's")
	assert.Empty(t, log.String())
	assert.Equal(t, 1, profiles)
	assert.Equal(t, crowdedScenario(), s)
	assert.Equal(t, remembered, b.JoinGroupMetadata([]string{"shared"}, nil, 1))
}

func TestPreviewTakesLoadsFromTheScenarioFirst(t *testing.T) {
	var asked int
	b := assignor.CooperativeSticky(assignor.WithLoad(func() (map[string][]float64, error) {
		asked++
		return map[string][]float64{"t": {1, 1, 1, 1}}, nil
	}))
	s := crowdedScenario()
	report, err := b.Preview(s)
	require.NoError(t, err)
	assert.Equal(t, &assignor.LoadReport{Peak: 2, Bound: 2}, report.Load)
	assert.Equal(t, report.Rounds, asked)

	asked, s.Topics[0].Loads = 0, []float64{5, 5, 5, 5}
	for _, b := range []*assignor.Balancer{b, assignor.Range()} { // Range ignores loads, and the report still has them
		report, err = b.Preview(s)
		require.NoError(t, err)
		assert.Equal(t, &assignor.LoadReport{Peak: 10, Bound: 10}, report.Load)
	}
	assert.Zero(t, asked)
}

func TestPreviewListsAProblemOfTwoRoundsOnce(t *testing.T) {
	b := assignor.NewCooperative("custom", assignor.StrategyFunc(assignor.AssignRange), assignor.WithEvenTopics())
	report, err := b.Preview(crowdedScenario())
	require.NoError(t, err)
	assert.Equal(t, 2, report.Rounds)
	assert.Len(t, report.Problems, 1)
}

// oneMoveARound hands everything to the last member, one partition at a time.
func oneMoveARound(g *assignor.Group, p *assignor.Plan) error {
	t, last, moved := g.Topics()[0], g.Members()[len(g.Members())-1], false
	for partition := range t.Partitions() {
		owner, isOwned := t.Owner(partition)
		if !isOwned || owner != last && !moved {
			owner, moved = last, isOwned
		}
		p.Assign(t, partition, owner)
	}
	return nil
}

func heldByA(partitions int32) assignor.Scenario {
	s := crowdedScenario()
	s.Topics[0].Partitions = partitions
	for p := int32(4); p < partitions; p++ {
		s.Members[0].Claims["t"] = append(s.Members[0].Claims["t"], p)
	}
	return s
}

func TestPreviewWaitsForAStrategyThatMovesInSmallSteps(t *testing.T) {
	report, err := assignor.NewCooperative("slow", assignor.StrategyFunc(oneMoveARound)).Preview(heldByA(50))
	require.NoError(t, err)
	assert.Equal(t, 51, report.Rounds)
	assert.Len(t, report.Moves, 50)
}

func TestPreviewErrors(t *testing.T) {
	grown := crowdedScenario()
	grown.Topics[0].Partitions++
	huge := assignor.Scenario{Topics: []assignor.ScenarioTopic{{Name: "t", Partitions: math.MaxInt32}}, Members: []assignor.ScenarioMember{{ID: "A"}}}
	for _, c := range []struct {
		strategy assignor.StrategyFunc
		scenario assignor.Scenario
		want     string
	}{
		{assignNothing, crowdedScenario(), `invalid plan for protocol "custom": topic "t" partition 0: neither assigned nor skipped`},
		{passOn, grown, `balance protocol "custom": the group never settles: after 9 rounds, topic "t" partition 0 has been revoked 5 times`},
		{oneMoveARound, heldByA(1001), `the group never settles: after 1000 rounds, topic "t" partition 999 has been revoked 1 time`},
		{assignor.AssignSticky, huge, `balance protocol "custom": group is over a limit`},
	} {
		report, err := assignor.NewCooperative("custom", c.strategy).Preview(c.scenario)
		require.ErrorContains(t, err, c.want)
		assert.Equal(t, err, report.Err)
		assert.Equal(t, []assignor.Problem{{Kind: assignor.ProblemFailed, Detail: err.Error()}}, report.Problems)
		assert.Equal(t, c.scenario, c.scenario.After(report))
	}

	_, err := assignor.Range().Preview(crowdedScenario().Join(assignor.ScenarioMember{ID: "A"}))
	assert.EqualError(t, err, `preview scenario: members[2].id: "A" is listed twice`)
}

func TestPreviewOfEdgeScenarios(t *testing.T) {
	oldest, unsubscribed := crowdedScenario(), crowdedScenario()
	oldest.Members[0].Generation, unsubscribed.Members[0].Topics = math.MaxInt32, []string{}
	for _, c := range []struct {
		scenario assignor.Scenario
		want     string
	}{
		{assignor.Scenario{}, ""},
		{crowdedScenario().Leave("A", "B"), ""},
		{assignor.Scenario{Members: []assignor.ScenarioMember{{ID: "A"}}}, "A none"},
		{oldest, "A t[0 1]; B t[2 3]"},
		{unsubscribed, "A none; B t[0 1 2 3]"},
	} {
		b := assignor.NewCooperative("custom", assignor.StrategyFunc(assignor.AssignRange))
		report, err := b.Preview(c.scenario)
		require.NoError(t, err)
		assert.Equal(t, c.want, planOfReport(report).String())
		assert.NoError(t, b.Check(c.scenario))
	}
}

func TestParseScenarioMemberReadsEveryKindOfBalancer(t *testing.T) {
	s := assignor.StrategyFunc(assignor.AssignSticky)
	for _, profile := range []assignor.Profile{{}, {Weight: 3, Draining: true, Data: []byte("acme")}} {
		var opts []assignor.Option
		if profile.Weight > 0 {
			opts = append(opts, assignor.WithProfile(func() assignor.Profile { return profile }))
		}
		for _, b := range []*assignor.Balancer{
			assignor.New("range", s, opts...), assignor.New("roundrobin", s, opts...), assignor.Sticky(opts...),
			assignor.CooperativeSticky(opts...), assignor.New("custom", s, opts...), assignor.NewCooperative("custom", s, opts...),
		} {
			for _, m := range []testMember{
				{Topics: []string{}, Generation: -1},
				{Topics: []string{"a"}, Generation: 0},
				{Topics: []string{"a", "b"}, Rack: "r", Generation: 1, Claims: holdings{"a": {1}}},
			} {
				join := m.joinBytes(b)
				got, err := assignor.ParseScenarioMember(b.ProtocolName(), join)
				require.NoError(t, err)
				clear(join)
				assert.Equal(t, assignor.ScenarioMember{Topics: m.Topics, Rack: m.Rack, Profile: profile}, got, b.ProtocolName())
			}
		}
	}
	_, err := assignor.ParseScenarioMember("range", []byte{0, 0, 0})
	assert.EqualError(t, err, `decode a subscription of protocol "range": topic list is cut short`)
}
