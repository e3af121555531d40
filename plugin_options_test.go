package assignor_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

func TestConstructorsPanicOnMisuse(t *testing.T) {
	s := assignor.StrategyFunc(assignor.AssignSticky)
	for _, c := range []struct {
		misuse func()
		want   string
	}{
		{func() { assignor.New("custom", nil) }, "the strategy is nil"},
		{func() { assignor.NewCooperative("custom", assignor.StrategyFunc(nil)) }, "the strategy is nil"},
		{func() { assignor.New("", s) }, "the protocol name is empty"},
		{func() { assignor.NewCooperative("", s) }, "the protocol name is empty"},
		{func() { assignor.New("cooperative-sticky", s) }, `protocol "cooperative-sticky" is cooperative, so use NewCooperative`},
		{func() { assignor.NewCooperative("range", s) }, `protocol "range" is eager, so use New`},
		{func() { assignor.NewCooperative("roundrobin", s) }, `protocol "roundrobin" is eager, so use New`},
		{func() { assignor.NewCooperative("sticky", s) }, `protocol "sticky" is eager, so use New`},
		{func() { assignor.Range(nil) }, "an option is nil"},
		{func() { assignor.Sticky(nil) }, "an option is nil"},
		{func() { assignor.WithMemberOrder(nil) }, "WithMemberOrder got a nil argument"},
		{func() { assignor.WithObserver(nil) }, "WithObserver got a nil argument"},
		{func() { assignor.WithProfile(nil) }, "WithProfile got a nil argument"},
		{func() { assignor.WithLoad(nil) }, "WithLoad got a nil argument"},
		{func() { assignor.Sticky(assignor.WithCopartitioning("a", "b"), assignor.WithCopartitioning("c", "b")) }, `topic "b" is in two co-partitioned sets`},
	} {
		assert.PanicsWithValue(t, "assignor: "+c.want, c.misuse)
	}
}

func TestStickyOptionsDoNotCompileWithRangeOrRoundRobin(t *testing.T) {
	compiler := newSnippetCompiler(t)
	for _, constructor := range []string{"Range", "RoundRobin"} {
		for _, option := range []string{"WithEvenTopics()", "WithCopartitioning()", "WithProfile(nil)", "WithLoad(nil)"} {
			assert.ErrorContains(t, compiler.compile("", "assignor."+constructor+"(assignor."+option+")"), "does not implement assignor.CommonOption")
		}
		assert.NoError(t, compiler.compile("", "assignor."+constructor+"(assignor.WithRacks())"))
	}
}

func TestOptionWithNoEffectIsReported(t *testing.T) {
	all := []assignor.Option{
		assignor.WithRacks(), assignor.WithEvenTopics(), assignor.WithCopartitioning("private", "shared"),
		assignor.WithProfile(func() assignor.Profile { return assignor.Profile{} }),
		assignor.WithLoad(func() (map[string][]float64, error) { return map[string][]float64{"shared": {1}}, nil }),
	}
	custom := func(steps func(pluginHandles), rest assignor.StrategyFunc) *assignor.Balancer {
		return assignor.New("custom", stepsThen(steps, rest), all...)
	}
	byRack := assignor.WithMemberOrder(func(a, b assignor.Member) int { return cmp.Compare(a.Rack(), b.Rack()) })
	for i, c := range []struct {
		balancer *assignor.Balancer
		unused   string
	}{
		{assignor.RoundRobin(assignor.WithRacks()), "WithRacks"},
		{assignor.RoundRobin(assignor.WithRacks(), byRack), ""},
		{assignor.Range(assignor.WithRacks()), ""},
		{assignor.Sticky(all[:4]...), ""},
		{assignor.Sticky(all...), "WithEvenTopics"}, // load takes the place of counts
		{assignor.Sticky(assignor.WithCopartitioning("shared")), `WithCopartitioning(["shared"])`},
		{assignor.New("custom", assignor.StrategyFunc(assignor.AssignSticky), all[:4]...), ""},
		{custom(func(pluginHandles) {}, assignor.AssignRange), "WithEvenTopics WithCopartitioning WithProfile WithLoad"},
		{custom(func(pluginHandles) {}, assignor.AssignRoundRobin), "WithRacks WithEvenTopics WithCopartitioning WithProfile WithLoad"},
		{custom(func(h pluginHandles) { h.a.Profile(); h.shared.Load(0); h.shared.InRack(0, "r") }, assignor.AssignRoundRobin), "WithEvenTopics WithCopartitioning"},
	} {
		report, err := c.balancer.Preview(scenarioOfTestGroup(pluginGroup()))
		require.NoError(t, err)
		var unused []string
		for _, p := range report.Problems {
			assert.Equal(t, assignor.ProblemUnusedOption, p.Kind)
			unused = append(unused, strings.Fields(p.Detail)[0])
		}
		assert.Equal(t, c.unused, strings.Join(unused, " "), "case %d", i)
	}
}

func TestMemberOrderServesEveryStrategy(t *testing.T) {
	g := testGroup{Topics: []testTopic{{Name: "t", Partitions: 3}}}
	for _, id := range []string{"A", "B", "C", "D"} {
		g = g.with(testMember{ID: id, Topics: []string{"t"}})
	}
	reverse := assignor.WithMemberOrder(func(a, b assignor.Member) int { return cmp.Compare(b.ID(), a.ID()) })
	inOrder := assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		for i, m := range g.Topics()[0].Subscribers()[:3] {
			p.Assign(g.Topics()[0], int32(i), g.Members()[m.Index()])
		}
		return nil
	})
	for _, b := range []*assignor.Balancer{
		assignor.Range(reverse), assignor.RoundRobin(reverse), assignor.Sticky(reverse), assignor.CooperativeSticky(reverse),
		assignor.New("custom", inOrder, reverse), assignor.NewCooperative("custom", inOrder, reverse),
	} {
		plan, err := runRound(b, g)
		require.NoError(t, err)
		assert.Equal(t, "A none; B t[2]; C t[1]; D t[0]", plan.String(), b.ProtocolName())
	}
}

// orderOf returns the members' ids in the order that compare gives.
func orderOf(t *testing.T, compare func(a, b assignor.Member) int, members ...assignor.ScenarioMember) (ids []string) {
	t.Helper()
	report, err := assignor.Range(assignor.WithMemberOrder(compare)).Preview(assignor.Scenario{Members: members})
	require.NoError(t, err)
	for _, m := range report.Members {
		ids = append(ids, m.ID)
	}
	return ids
}

func TestMemberOrderKeepsEqualMembersInTheDefaultOrder(t *testing.T) {
	members := []assignor.ScenarioMember{{ID: "d", Rack: "1"}, {ID: "c", Rack: "2"}, {ID: "b", Rack: "1"}, {ID: "z", InstanceID: "i", Rack: "2"}}
	byRack := func(a, b assignor.Member) int { return cmp.Compare(a.Rack(), b.Rack()) }
	assert.Equal(t, []string{"b", "d", "z", "c"}, orderOf(t, byRack, members...))
	lastFirst := func(a, b assignor.Member) int { return cmp.Compare(b.Index(), a.Index()) }
	assert.Equal(t, []string{"d", "c", "b", "z"}, orderOf(t, lastFirst, members...), "Index is the place in the default order")
}

func TestNaturalOrder(t *testing.T) {
	dynamic := []string{
		"2", "10", "pod", "pod-", "pod-0", "pod-02", "pod-2", "pod-2-9", "pod-2-10", "pod-2a", "pod-10", "pod-19", "pod-100",
		"pod-102", "pod-1001", "pod-99999999999999999999", "pod-100000000000000000000", "pod-a", "poe-1",
	}
	members := []assignor.ScenarioMember{{ID: "x", InstanceID: "web-10"}, {ID: "y", InstanceID: "web-9"}}
	for _, id := range slices.Backward(dynamic) {
		members = append(members, assignor.ScenarioMember{ID: id})
	}
	assert.Equal(t, append([]string{"y", "x"}, dynamic...), orderOf(t, assignor.NaturalOrder, members...))
}

func TestPlanRefusesAHandleKeptFromTheMemberOrder(t *testing.T) {
	var kept assignor.Member
	keep := assignor.WithMemberOrder(func(a, b assignor.Member) int { kept = a; return cmp.Compare(b.ID(), a.ID()) })
	useKept := stepsThen(func(h pluginHandles) { h.plan.Assign(h.shared, 0, kept) }, assignor.AssignSticky)
	_, err := runRound(assignor.New("custom", useKept, keep, withoutLog()), pluginGroup())
	assert.ErrorIs(t, err, assignor.ErrInvalidHandle)
}
