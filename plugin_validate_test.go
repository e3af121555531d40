package assignor_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// staleHandles returns handles from a rebalance that is over.
func staleHandles(t *testing.T) (stale pluginHandles) {
	t.Helper()
	_, err := runRound(assignor.New("earlier", stepsThen(func(h pluginHandles) { stale = h }, assignor.AssignRange)), pluginGroup())
	require.NoError(t, err)
	return stale
}

func TestInvalidPlanFailsTheRebalance(t *testing.T) {
	stale := staleHandles(t)
	var nobody assignor.Member
	var nothing assignor.Topic
	for name, c := range map[string]struct {
		steps     func(pluginHandles)
		rule      error
		topic     string
		partition int32
		member    string
	}{
		"restricted to non-subscribers": {func(h pluginHandles) { h.plan.Restrict(h.private, h.b) }, assignor.ErrForgotten, "private", 0, ""},
		"given to two":                  {func(h pluginHandles) { h.plan.Assign(h.shared, 2, h.a); h.plan.Assign(h.shared, 2, h.b) }, assignor.ErrAssignedTwice, "shared", 2, "B"},
		"given twice to one":            {func(h pluginHandles) { h.plan.Assign(h.shared, 2, h.a); h.plan.Assign(h.shared, 2, h.a) }, assignor.ErrAssignedTwice, "shared", 2, "A"},
		"skipped, then given":           {func(h pluginHandles) { h.plan.Skip(h.shared, 2); h.plan.Assign(h.shared, 2, h.a) }, assignor.ErrAssignedTwice, "shared", 2, "A"},
		"given, then skipped":           {func(h pluginHandles) { h.plan.Assign(h.shared, 2, h.a); h.plan.Skip(h.shared, 2) }, assignor.ErrAssignedTwice, "shared", 2, ""},
		"given after a built-in":        {func(h pluginHandles) { _ = assignor.AssignRange(h.group, h.plan); h.plan.Assign(h.shared, 2, h.c) }, assignor.ErrAssignedTwice, "shared", 2, "C"},
		"past the end":                  {func(h pluginHandles) { h.plan.Assign(h.private, 1, h.a) }, assignor.ErrOutOfRange, "private", 1, "A"},
		"negative":                      {func(h pluginHandles) { h.plan.Assign(h.shared, -1, h.a) }, assignor.ErrOutOfRange, "shared", -1, "A"},
		"skipped past the end":          {func(h pluginHandles) { h.plan.Skip(h.shared, 6) }, assignor.ErrOutOfRange, "shared", 6, ""},
		"non-subscriber":                {func(h pluginHandles) { h.plan.Assign(h.private, 0, h.c) }, assignor.ErrNotSubscribed, "private", 0, "C"},
		"zero member":                   {func(h pluginHandles) { h.plan.Assign(h.shared, 1, nobody) }, assignor.ErrInvalidHandle, "shared", 1, ""},
		"zero topic":                    {func(h pluginHandles) { h.plan.Assign(nothing, 1, h.a) }, assignor.ErrInvalidHandle, "", 1, "A"},
		"stale member":                  {func(h pluginHandles) { h.plan.Assign(h.shared, 1, stale.a) }, assignor.ErrInvalidHandle, "shared", 1, "A"},
		"stale topic":                   {func(h pluginHandles) { h.plan.Assign(stale.shared, 1, h.a) }, assignor.ErrInvalidHandle, "shared", 1, "A"},
		"stale topic skipped":           {func(h pluginHandles) { h.plan.Skip(stale.shared, 1) }, assignor.ErrInvalidHandle, "shared", 1, ""},
		"stale topic restricted":        {func(h pluginHandles) { h.plan.Restrict(stale.shared, h.a) }, assignor.ErrInvalidHandle, "shared", -1, ""},
		"restricted to a stale member":  {func(h pluginHandles) { h.plan.Restrict(h.shared, h.a, stale.b) }, assignor.ErrInvalidHandle, "shared", -1, "B"},
		"owner of a stale topic":        {func(h pluginHandles) { h.plan.Owner(stale.shared, 1) }, assignor.ErrInvalidHandle, "shared", 1, ""},
		"count of a stale member":       {func(h pluginHandles) { h.plan.Count(stale.a) }, assignor.ErrInvalidHandle, "", -1, "A"},
		"the first of two mistakes":     {func(h pluginHandles) { h.plan.Skip(h.shared, 9); h.plan.Skip(nothing, 0) }, assignor.ErrOutOfRange, "shared", 9, ""},
	} {
		for _, rest := range []assignor.StrategyFunc{assignor.AssignRange, assignor.AssignRoundRobin, assignor.AssignSticky} {
			dropsError := func(g *assignor.Group, p *assignor.Plan) error { _ = rest(g, p); return nil }
			for _, b := range []*assignor.Balancer{
				assignor.New("custom", stepsThen(c.steps, rest), withoutLog()),
				assignor.NewCooperative("custom", stepsThen(c.steps, dropsError), withoutLog()),
			} {
				_, err := runRound(b, pluginGroup())
				require.ErrorIs(t, err, c.rule, name)
				got, _ := errors.AsType[*assignor.PlanError](err)
				assert.Equal(t, &assignor.PlanError{Protocol: "custom", Topic: c.topic, Partition: c.partition, Member: c.member, Err: c.rule}, got, name)
			}
		}
	}
}

func TestSkippedPartitionHidesNoMistakeBehindIt(t *testing.T) {
	g := testGroup{
		Topics:  []testTopic{{Name: "private", Partitions: 2}},
		Members: []testMember{{ID: "A", Topics: []string{"private"}}, {ID: "B"}},
	}
	for _, rule := range []error{assignor.ErrForgotten, assignor.ErrNotSubscribed} {
		_, err := runRound(assignor.New("custom", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
			if p.Skip(g.Topics()[0], 0); errors.Is(rule, assignor.ErrNotSubscribed) {
				p.Assign(g.Topics()[0], 1, g.Members()[1])
			}
			return nil
		}), withoutLog()), g)
		require.ErrorIs(t, err, rule)
	}
}

func TestForgottenPartitionIsReportedBeforeANonSubscriberOfItsTopic(t *testing.T) {
	g := testGroup{
		Topics:  []testTopic{{Name: "private", Partitions: 2}},
		Members: []testMember{{ID: "A", Topics: []string{"private"}}, {ID: "B"}},
	}
	_, err := runRound(assignor.New("custom", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		p.Assign(g.Topics()[0], 0, g.Members()[1])
		return nil
	}), withoutLog()), g)
	require.ErrorIs(t, err, assignor.ErrForgotten)
}

func TestPlanErrorNamesProtocolTopicPartitionAndMember(t *testing.T) {
	for want, strategy := range map[string]assignor.StrategyFunc{
		`topic "private" partition 0: neither assigned nor skipped`: assignNothing,
		`topic "shared" partition 5: neither assigned nor skipped`: stepsThen(func(h pluginHandles) {
			h.plan.Skip(h.private, 0)
			for partition := range int32(5) {
				h.plan.Assign(h.shared, partition, h.a)
			}
		}, assignNothing),
		`topic "private" partition 0, member "B": member does not subscribe to the topic`: stepsThen(func(h pluginHandles) {
			h.plan.Assign(h.private, 0, h.b)
		}, assignor.AssignSticky),
		`topic "shared" partition -1: no such partition`: stepsThen(func(h pluginHandles) { h.plan.Skip(h.shared, -1) }, assignor.AssignSticky),
	} {
		_, err := runRound(assignor.New("custom", strategy, withoutLog()), pluginGroup())
		assert.EqualError(t, err, `invalid plan for protocol "custom": `+want)
	}
}

func TestBuiltInsRefuseTheGroupOrPlanOfAnotherRebalance(t *testing.T) {
	stale := staleHandles(t)
	for _, builtIn := range []assignor.StrategyFunc{assignor.AssignRange, assignor.AssignRoundRobin, assignor.AssignSticky} {
		_, err := runRound(assignor.New("custom", stepsThen(func(h pluginHandles) {
			assert.Error(t, builtIn(stale.group, h.plan))
			assert.Error(t, builtIn(h.group, stale.plan))
			assert.Error(t, builtIn(nil, nil))
			assert.Error(t, builtIn(h.group, new(assignor.Plan)))
		}, assignNothing), withoutLog()), pluginGroup())
		assert.ErrorIs(t, err, assignor.ErrForgotten, "they placed nothing")
	}
}

func TestStrategyErrorFailsTheRebalanceAndNothingIsSent(t *testing.T) {
	errOwn := errors.New("no licence")
	b := assignor.New("custom", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		return errors.Join(assignor.AssignSticky(g, p), fmt.Errorf("ask: %w", errOwn))
	}), withoutLog())
	g := pluginGroup()
	leader, _, err := b.MemberBalancer(g.joins(b))
	require.NoError(t, err)
	require.Implements(t, (*kgo.GroupMemberBalancerOrError)(nil), leader)

	sent, err := leader.(kgo.GroupMemberBalancerOrError).BalanceOrError(g.counts())
	assert.ErrorIs(t, err, errOwn)
	assert.EqualError(t, err, `balance protocol "custom": ask: no licence`)
	assert.True(t, sent == nil && leader.Balance(g.counts()) == nil, "kgo compares the interface with nil")
}
