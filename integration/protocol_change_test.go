package integration

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

func customEager() *assignor.Balancer {
	return assignor.New("custom", assignor.StrategyFunc(assignor.AssignSticky))
}

func customCooperative() *assignor.Balancer {
	return assignor.NewCooperative("custom-cooperative", assignor.StrategyFunc(assignor.AssignSticky))
}

func TestChangeToCustomProtocol(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		next := customEager
		if f.builtin.build().IsCooperative() {
			next = customCooperative
		}
		changeProtocol(t, f, next)
	})
}

func TestChangeFromEagerToCooperative(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func() *assignor.Balancer{
		"standard": func() *assignor.Balancer { return assignor.CooperativeSticky() },
		"custom":   customCooperative,
	} {
		t.Run(name, func(t *testing.T) {
			forEachBuiltin(t, []builtin{builtinRange, builtinRoundRobin, builtinSticky}, func(t *testing.T, f *fleet) {
				settled := changeProtocol(t, f, next)

				// It is one-way: the broker refuses a pod that is rolled back.
				assert.ErrorIs(t, firstGroupError(f, f.builtin.build()), kerr.InconsistentGroupProtocol)
				assert.Equal(t, settled, f.settle(3))
			})
		})
	}
}

// changeProtocol rolls a fleet twice: to list next before its old balancer,
// and then to drop the old one.
func changeProtocol(t *testing.T, f *fleet, next func() *assignor.Balancer) (owners layout) {
	names := members("a b c")
	f.addTopics(12, 12)
	f.startInTurn(names)
	restart := func(name, wantProtocol string, balancers ...kgo.GroupBalancer) {
		f.member(name).leave()
		f.settle(2)
		f.start(name, kgo.Balancers(balancers...))
		owners = f.settleOn(3, f.equalShares(names))
		described, err := f.describe(t.Context())
		require.NoError(t, err)
		assert.Equal(t, wantProtocol, described.Protocol, "after restarting %s", name)
	}

	oldName, newName := f.builtin.build().ProtocolName(), next().ProtocolName()
	restart("a", oldName, next(), f.builtin.build())
	restart("b", oldName, next(), f.builtin.build())
	restart("c", newName, next(), f.builtin.build())
	for _, name := range names {
		restart(name, newName, next())
	}
	return owners
}

func firstGroupError(f *fleet, balancer kgo.GroupBalancer) error {
	f.t.Helper()
	client, err := kgo.NewClient(append(f.clientOptions(),
		kgo.ConsumerGroup(f.name), kgo.ConsumeTopics(f.topics...), kgo.Balancers(balancer))...)
	require.NoError(f.t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	return client.PollFetches(ctx).Err()
}
