package assignor_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

func TestBuiltInsPassCheck(t *testing.T) {
	all := []assignor.Option{
		assignor.WithRacks(), assignor.WithEvenTopics(), assignor.WithCopartitioning("orders", "payments"),
		assignor.WithMemberOrder(assignor.NaturalOrder),
		assignor.WithProfile(func() assignor.Profile { panic("Check makes up profiles") }),
	}
	load := assignor.WithLoad(func() (map[string][]float64, error) { t.Error("Check makes up loads"); return nil, nil })
	for name, b := range map[string]*assignor.Balancer{
		"Range": assignor.Range(), "RoundRobin": assignor.RoundRobin(),
		"Sticky": assignor.Sticky(), "CooperativeSticky": assignor.CooperativeSticky(),
		"Range with racks":                assignor.Range(assignor.WithRacks()),
		"CooperativeSticky with options":  assignor.CooperativeSticky(all...),
		"CooperativeSticky with load too": assignor.CooperativeSticky(append(all, load)...),
	} {
		assert.NoError(t, b.Check(), name)
	}
}

// findingsOf returns what Check found.
func findingsOf(t *testing.T, err error) (findings []*assignor.CheckError) {
	t.Helper()
	joined, ok := err.(interface{ Unwrap() []error })
	require.True(t, ok, "%v", err)
	for _, err := range joined.Unwrap() {
		finding, ok := errors.AsType[*assignor.CheckError](err)
		require.True(t, ok)
		findings = append(findings, finding)
	}
	return findings
}

// beforeSticky is a strategy that does something to each topic, and leaves the rest to AssignSticky.
func beforeSticky(each func(*assignor.Group, *assignor.Plan, assignor.Topic)) assignor.StrategyFunc {
	return func(g *assignor.Group, p *assignor.Plan) error {
		for _, t := range g.Topics() {
			each(g, p, t)
		}
		return assignor.AssignSticky(g, p)
	}
}

func TestCheckCatchesEachKindOfFault(t *testing.T) {
	type (
		group = *assignor.Group
		plan  = *assignor.Plan
		topic = assignor.Topic
	)
	chance := rand.New(rand.NewPCG(1, 2))
	cached := make(map[string]assignor.Member)
	compiler := newSnippetCompiler(t)
	for want, strategy := range map[string]assignor.StrategyFunc{
		"neither assigned nor skipped": beforeSticky(func(_ group, p plan, t topic) { p.Restrict(t, t.Subscribers()[1:]...) }),
		"assigned twice": beforeSticky(func(_ group, p plan, t topic) {
			p.Skip(t, 0)
			p.Skip(t, t.Partitions()-1)
		}),
		"no such partition":         beforeSticky(func(_ group, p plan, t topic) { p.Skip(t, 1) }),
		"member does not subscribe": beforeSticky(func(g group, p plan, t topic) { p.Assign(t, 0, g.Members()[0]) }),
		"from another rebalance": beforeSticky(func(_ group, p plan, t topic) {
			if _, ok := cached[t.Name()]; !ok {
				cached[t.Name()] = t.Subscribers()[0]
			}
			p.Assign(t, 0, cached[t.Name()])
		}),
		"strategy panicked": beforeSticky(func(_ group, p plan, t topic) { p.Assign(t, 0, t.Subscribers()[1]) }),
		"too many members": func(g group, p plan) error {
			if len(g.Members()) > 3 {
				return errors.New("too many members")
			}
			return assignor.AssignSticky(g, p)
		},
		"plans differ on the same input": beforeSticky(func(_ group, p plan, t topic) {
			if _, ok := t.Owner(0); !ok {
				p.Assign(t, 0, pickOne(chance, t.Subscribers()))
			}
		}),
		"the group never settles": passOn,
	} {
		t.Run(want, func(t *testing.T) {
			b := assignor.NewCooperative("faulty", strategy)
			findings := findingsOf(t, b.Check())
			i := slices.IndexFunc(findings, func(f *assignor.CheckError) bool { return strings.Contains(f.Err.Error(), want) })
			require.GreaterOrEqual(t, i, 0, "%v", findings)

			small := findings[i].Scenario
			assert.LessOrEqual(t, len(small.Members), 4)
			assert.LessOrEqual(t, len(small.Topics), 2)
			assert.ErrorContains(t, b.Check(small), want, "the scenario shows it again")
			_, source, _ := strings.Cut(findings[i].Error(), "Preview or Check:\n")
			assert.NoError(t, compiler.compile("", "var s assignor.Scenario = "+source))
		})
	}
}

func TestCheckCatchesMapOrder(t *testing.T) {
	err := assignor.New("faulty", beforeSticky(func(_ *assignor.Group, p *assignor.Plan, t assignor.Topic) {
		members := make(map[assignor.Member]bool)
		for _, m := range t.Subscribers() {
			members[m] = true
		}
		for m := range members {
			p.Assign(t, 0, m)
			break
		}
	})).Check()
	assert.ErrorContains(t, err, "plans differ on the same input")
}

func TestCheckGathersOneFindingOfEachKind(t *testing.T) {
	b := assignor.New("faulty", beforeSticky(func(g *assignor.Group, p *assignor.Plan, t assignor.Topic) {
		p.Assign(t, 1, g.Members()[0])
	}))
	err := b.Check()
	assert.Len(t, findingsOf(t, err), 2)
	assert.ErrorIs(t, err, assignor.ErrOutOfRange)
	assert.ErrorIs(t, err, assignor.ErrNotSubscribed)
	assert.EqualError(t, b.Check(), err.Error(), "the histories are seeded")
}

func TestCheckHistoriesReachEveryKindOfInput(t *testing.T) {
	seen := make(map[string]bool)
	note := func(what string, happened bool) { seen[what] = seen[what] || happened }
	load := assignor.WithLoad(func() (map[string][]float64, error) { return nil, nil })
	require.NoError(t, assignor.NewCooperative("curious", beforeSticky(func(g *assignor.Group, _ *assignor.Plan, topic assignor.Topic) {
		m := topic.Subscribers()[0]
		_, isStatic := m.InstanceID()
		_, isOwned := topic.Owner(0)
		note("static", isStatic)
		note("owned", isOwned)
		note("local", topic.InRack(0, m.Rack()))
		note("weight", m.Profile().Weight > 1)
		note("draining", m.Profile().Draining)
		note("load", topic.Load(0) > 1)
		note("joined topic", topic.Name() == "payments")
		note("alone", len(g.Members()) == 1)
		note("surplus members", len(topic.Subscribers()) > int(topic.Partitions()))
		note("unequal subscriptions", len(topic.Subscribers()) < len(g.Members()))
		note("leader is not first", !g.Members()[0].IsLeader())
	}), load, assignor.WithCopartitioning("orders", "payments")).Check())
	require.NotEmpty(t, seen)
	for what, happened := range seen {
		assert.True(t, happened, what)
	}
}

func TestCheckStartsFromTheGivenScenarios(t *testing.T) {
	// It fails once the only member with data has left.
	b := assignor.New("faulty", beforeSticky(func(_ *assignor.Group, p *assignor.Plan, t assignor.Topic) {
		if t.Name() == "control" {
			p.Restrict(t, slices.DeleteFunc(slices.Clone(t.Subscribers()), func(m assignor.Member) bool { return m.Profile().Data == nil })...)
		}
	}))
	s := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "control", Partitions: 4}, {Name: "orders", Partitions: 50}},
		Members: []assignor.ScenarioMember{{ID: "A", Profile: assignor.Profile{Data: []byte("admin")}}, {ID: "B"}},
	}
	assert.NoError(t, b.Check())
	_, err := b.Preview(s)
	assert.NoError(t, err)

	findings := findingsOf(t, b.Check(crowdedScenario(), s))
	require.Len(t, findings, 1)
	assert.Equal(t, []assignor.ScenarioTopic{{Name: "control", Partitions: 1}}, findings[0].Scenario.Topics)
	assert.Len(t, findings[0].Scenario.Members, 1)

	s.Leader = "Z"
	assert.EqualError(t, b.Check(crowdedScenario(), s), `check "faulty": scenario 1: leader: "Z" is not in members`)
}

func TestCheckKeepsLoadsInTheFindingAndNeverAsksTheCallback(t *testing.T) {
	load := assignor.WithLoad(func() (map[string][]float64, error) { t.Error("asked"); return nil, nil })
	b := assignor.New("faulty", assignor.StrategyFunc(assignNothing), load)
	findings := findingsOf(t, b.Check())
	require.Len(t, findings, 1)
	_, err := b.Preview(findings[0].Scenario)
	assert.ErrorIs(t, err, assignor.ErrForgotten)
	assert.NoError(t, b.Check(assignor.Scenario{Members: []assignor.ScenarioMember{{ID: "A"}}}))
}

func TestCheckShrinksALargeGroupInFewRounds(t *testing.T) {
	var s assignor.Scenario
	for i := range 20 {
		s.Topics = append(s.Topics, assignor.ScenarioTopic{Name: fmt.Sprint("t", i), Partitions: 100})
		s.Members = append(s.Members, assignor.ScenarioMember{ID: fmt.Sprint("m", i), Claims: assignor.Assignment{}})
	}
	// All but the last partition have an owner, and the fault needs one of each kind.
	for _, topic := range s.Topics {
		for partition := range topic.Partitions {
			s.Members[0].Claims[topic.Name] = append(s.Members[0].Claims[topic.Name], partition)
		}
	}
	s.Topics[19].Partitions++
	planned := 0
	counting := assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		for _, t := range g.Topics() {
			planned += int(t.Partitions())
		}
		return passOn(g, p)
	})
	findings := findingsOf(t, assignor.NewCooperative("faulty", counting).Check(s))
	require.Len(t, findings, 1)
	assert.Len(t, findings[0].Scenario.Members, 2)
	assert.LessOrEqual(t, len(findings[0].Error()), 500)
	assert.Less(t, planned, 300*2000, "300 rounds of the whole group")
}

func TestCheckOfAGroupOverTheLimit(t *testing.T) {
	s := assignor.Scenario{Topics: []assignor.ScenarioTopic{{Name: "t", Partitions: math.MaxInt32}}, Members: []assignor.ScenarioMember{{ID: "A"}}}
	load := assignor.WithLoad(func() (map[string][]float64, error) { return nil, nil })
	assert.ErrorIs(t, assignor.Sticky(load).Check(s), assignor.ErrLimit)
}

func TestFindingPrintsEveryFieldAsGo(t *testing.T) {
	_, s := scenarioV1(t)
	s.Topics[0].Loads[1] = math.NaN()
	_, source, _ := strings.Cut((&assignor.CheckError{Scenario: s, Err: assignor.ErrForgotten}).Error(), "Preview or Check:\n")
	assert.Equal(t, `assignor.Scenario{
	Group: "billing", Leader: "c2",
	Topics: []assignor.ScenarioTopic{
		{Name: "orders", Partitions: 3, Racks: [][]string{[]string{"a", "b"}, []string{"b"}, []string{}}, Loads: []float64{10.5, -1, 0}},
		{Name: "missing", Partitions: 0},
	},
	Members: []assignor.ScenarioMember{
		{ID: "c1", InstanceID: "pod-1", Rack: "a", Topics: []string{"orders", "missing"}, Generation: 7, Claims: assignor.Assignment{"orders":[]int32{0, 2}}, Profile: assignor.Profile{Weight: 2, Draining: true, Data: []byte("tenant")}},
		{ID: "c2"},
		{ID: "c3", Topics: []string{}, Generation: -1},
	},
}`, source)
	assert.NoError(t, newSnippetCompiler(t).compile("", "_ = "+source))
}
