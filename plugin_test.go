package assignor_test

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// pluginGroup has a topic that all members read, and one that only A does.
func pluginGroup() testGroup {
	return testGroup{
		Topics: []testTopic{{Name: "shared", Partitions: 6}, {Name: "private", Partitions: 1}},
		Members: []testMember{
			{ID: "A", Topics: []string{"private", "shared"}},
			{ID: "B", Topics: []string{"shared"}},
			{ID: "C", Topics: []string{"shared"}},
		},
	}
}

// pluginHandles are those of pluginGroup in one rebalance.
type pluginHandles struct {
	group           *assignor.Group
	plan            *assignor.Plan
	shared, private assignor.Topic
	a, b, c         assignor.Member
}

// stepsThen is a strategy for pluginGroup: the steps, and then rest.
func stepsThen(steps func(pluginHandles), rest assignor.StrategyFunc) assignor.StrategyFunc {
	return func(g *assignor.Group, p *assignor.Plan) error {
		topics, members := g.Topics(), g.Members()
		steps(pluginHandles{g, p, topics[1], topics[0], members[0], members[1], members[2]})
		return rest(g, p)
	}
}

func assignNothing(*assignor.Group, *assignor.Plan) error { return nil }

func withoutLog() assignor.CommonOption { return assignor.WithLogger(slog.New(slog.DiscardHandler)) }

func idsOf(members []assignor.Member) (ids []string) {
	for _, m := range members {
		ids = append(ids, m.ID())
	}
	return ids
}

func TestStrategyReadsTheGroup(t *testing.T) {
	scenario := assignor.Scenario{
		Leader: "m1",
		Topics: []assignor.ScenarioTopic{
			{Name: "z", Partitions: 4, Racks: [][]string{{"r1", "r2"}, {"r3"}, {}, {""}}, Loads: []float64{1, 5, -1}},
			{Name: "a", Partitions: 1}, {Name: "missing"}, {Name: "unread", Partitions: 1},
		},
		Members: []assignor.ScenarioMember{
			{ID: "m2", Topics: []string{"z", "a", "missing"}, Generation: 5, Claims: assignor.Assignment{"z": {0, 1}}},
			{ID: "m1", Topics: []string{"z"}, Generation: 5, Claims: assignor.Assignment{"z": {1}, "a": {0}}},
			{
				ID: "m3", InstanceID: "pod", Rack: "r2", Topics: []string{"z"}, Generation: 4, Claims: assignor.Assignment{"z": {0, 2}},
				Profile: assignor.Profile{Weight: 3, Draining: true, Data: []byte("data")},
			},
		},
	}
	errRead := errors.New("read")
	read := assignor.StrategyFunc(func(g *assignor.Group, _ *assignor.Plan) error {
		var lines []string
		for _, m := range g.Members() {
			instance, isStatic := m.InstanceID()
			lines = append(lines, fmt.Sprintf("%d %s %q %t %q %v %t", m.Index(), m.ID(), instance, isStatic, m.Rack(), m.Profile(), m.IsLeader()))
		}
		for _, topic := range g.Topics() {
			lines = append(lines, fmt.Sprintf("%d %s %d %v", topic.Index(), topic.Name(), topic.Partitions(), idsOf(topic.Subscribers())))
			for partition := int32(-1); partition <= topic.Partitions(); partition++ {
				owner, isOwned := topic.Owner(partition)
				lines = append(lines, fmt.Sprintf("  %d %q %t %v", partition, owner.ID(), isOwned, topic.Load(partition)))
			}
		}
		assert.Equal(t, []string{
			`0 m3 "pod" true "r2" {3 true [100 97 116 97]} false`,
			`1 m1 "" false "" {1 false []} true`,
			`2 m2 "" false "" {1 false []} false`,
			`0 a 1 [m2]`,
			`  -1 "" false 0`,
			`  0 "" false 3`, // its claimant no longer reads it
			`  1 "" false 0`,
			`1 z 4 [m3 m1 m2]`,
			`  -1 "" false 0`,
			`  0 "m2" true 1`, // the newer claim
			`  1 "" false 5`,  // a tie
			`  2 "m3" true 3`, // an old claim that nobody contests
			`  3 "" false 3`,
			`  4 "" false 0`,
		}, lines)

		z, found := g.Topic("z")
		assert.True(t, found && z == g.Topics()[1], "handles compare equal")
		assert.True(t, g.Members()[1].Subscribes(z))
		assert.False(t, g.Members()[1].Subscribes(g.Topics()[0]))
		assert.True(t, z.InRack(0, "r1") && z.InRack(0, "r2") && z.InRack(1, "r3"))
		assert.False(t, z.InRack(0, "r3") || z.InRack(2, "r1") || z.InRack(3, "") || z.InRack(4, "r1") || z.InRack(0, "nowhere"))
		for _, name := range []string{"missing", "unread", "unknown"} {
			_, found := g.Topic(name)
			assert.False(t, found, name)
		}
		return errRead
	})
	load := assignor.WithLoad(func() (map[string][]float64, error) { return nil, nil })
	for _, b := range []*assignor.Balancer{assignor.New("custom", read, load), assignor.NewCooperative("custom", read, load)} {
		_, err := b.Preview(scenario)
		assert.ErrorIs(t, err, errRead)
	}
}

func TestZeroHandlesAreNobodyAndNothing(t *testing.T) {
	var m assignor.Member
	var topic assignor.Topic
	_, isStatic := m.InstanceID()
	_, isOwned := topic.Owner(0)
	assert.False(t, isStatic || isOwned || m.IsLeader() || m.Subscribes(topic) || topic.InRack(0, "r"))
	assert.Empty(t, m.ID()+m.Rack()+topic.Name())
	assert.Equal(t, []int{-1, -1}, []int{m.Index(), topic.Index()})
	assert.Equal(t, assignor.Profile{Weight: 1}, m.Profile())
	assert.Zero(t, topic.Partitions())
	assert.Zero(t, topic.Load(0))
	assert.Empty(t, topic.Subscribers())
}

func TestStrategySeesOwnersUnlessItsProtocolSendsNoClaims(t *testing.T) {
	g := pluginGroup()
	g.Members[1].Claims = holdings{"shared": {4}}
	var owner assignor.Member
	strategy := stepsThen(func(h pluginHandles) { owner, _ = h.shared.Owner(4) }, assignor.AssignRange)
	for b, want := range map[*assignor.Balancer]string{
		assignor.New("custom", strategy): "B", assignor.NewCooperative("custom", strategy): "B",
		assignor.New("sticky", strategy): "B", assignor.NewCooperative("cooperative-sticky", strategy): "B",
		assignor.New("range", strategy): "", assignor.New("roundrobin", strategy): "",
	} {
		_, err := runRound(b, g)
		require.NoError(t, err)
		assert.Equal(t, want, owner.ID(), b.ProtocolName())
	}
}

func TestPlanShowsWhatIsAssignedSoFar(t *testing.T) {
	_, err := runRound(assignor.New("custom", stepsThen(func(h pluginHandles) {
		state := func() (owners []string, counts []int) {
			for partition := int32(-1); partition <= 6; partition++ {
				owner, isOwned := h.plan.Owner(h.shared, partition)
				assert.Equal(t, isOwned, owner.ID() != "")
				owners = append(owners, owner.ID())
			}
			return owners, []int{h.plan.Count(h.a), h.plan.Count(h.b), h.plan.Count(h.c)}
		}
		h.plan.Assign(h.shared, 0, h.b)
		assert.Equal(t, 1, h.plan.Count(h.b))
		h.plan.Assign(h.shared, 1, h.b)
		h.plan.Skip(h.shared, 2)
		owners, counts := state()
		assert.Equal(t, []string{"", "B", "B", "", "", "", "", ""}, owners)
		assert.Equal(t, []int{0, 2, 0}, counts)

		assert.NoError(t, assignor.AssignRange(h.group, h.plan))
		owners, counts = state()
		assert.Equal(t, []string{"", "B", "B", "", "A", "B", "C", ""}, owners)
		assert.Equal(t, []int{2, 3, 1}, counts)
	}, assignNothing)), pluginGroup())
	require.NoError(t, err)
}

func TestBuiltInsPlaceWhatAStrategyLeavesOpen(t *testing.T) {
	pinAndSkip := func(h pluginHandles) {
		h.plan.Assign(h.shared, 0, h.b)
		h.plan.Assign(h.shared, 1, h.b)
		h.plan.Skip(h.shared, 3)
	}
	restrict := func(h pluginHandles) {
		h.plan.Restrict(h.shared, h.a) // replaced by the next line
		h.plan.Restrict(h.shared, h.c, h.b, h.c)
		h.plan.Restrict(h.private, h.a, h.b) // B does not read it
	}
	pinOutsideRestriction := func(h pluginHandles) {
		h.plan.Restrict(h.shared, h.c)
		h.plan.Assign(h.shared, 0, h.b)
	}
	for _, c := range []struct {
		steps func(pluginHandles)
		rest  assignor.StrategyFunc
		want  string
	}{
		{pinAndSkip, assignor.AssignRange, "A private[0] shared[2]; B shared[0 1 4]; C shared[5]"},
		{pinAndSkip, assignor.AssignRoundRobin, "A private[0] shared[5]; B shared[0 1 2]; C shared[4]"},
		{restrict, assignor.AssignRange, "A private[0]; B shared[0 1 2]; C shared[3 4 5]"},
		{restrict, assignor.AssignRoundRobin, "A private[0]; B shared[0 2 4]; C shared[1 3 5]"},
		{pinOutsideRestriction, assignor.AssignRange, "A private[0]; B shared[0]; C shared[1 2 3 4 5]"},
		{pinOutsideRestriction, assignor.AssignSticky, "A private[0]; B shared[0]; C shared[1 2 3 4 5]"},
	} {
		plan, err := runRound(assignor.New("custom", stepsThen(c.steps, c.rest)), pluginGroup())
		require.NoError(t, err)
		assert.Equal(t, c.want, plan.String())
	}

	plan, err := runRound(assignor.New("custom", stepsThen(pinAndSkip, assignor.AssignSticky)), pluginGroup())
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2, 2}, []int{countHoldings(plan["A"]), countHoldings(plan["B"]), countHoldings(plan["C"])},
		"AssignSticky counts the pins")
}

func TestBuiltInsLeaveOpenATopicThatIsRestrictedToNobody(t *testing.T) {
	for _, first := range []assignor.StrategyFunc{assignor.AssignRange, assignor.AssignRoundRobin, assignor.AssignSticky} {
		plan, err := runRound(assignor.New("custom", stepsThen(func(h pluginHandles) {
			h.plan.Restrict(h.shared)
			assert.NoError(t, first(h.group, h.plan))
			h.plan.Restrict(h.shared, h.c)
		}, assignor.AssignSticky)), pluginGroup())
		require.NoError(t, err)
		assert.Equal(t, "A private[0]; B none; C shared[0 1 2 3 4 5]", plan.String())
	}
}
