package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

func TestGuestLeavesAClusterAsItFoundIt(t *testing.T) {
	ctx, host := t.Context(), sandboxtest.Open(t, "")
	_, err := host.CreateTopic(ctx, "orders", 1)
	require.NoError(t, err)

	require.NoError(t, sandbox.With(ctx, host.Seeds[0], func(guest *sandbox.Cluster) error {
		group := sandboxtest.Group(t, guest, 2)
		member, err := kgo.NewClient(append(group.MemberOpts("a"), kgo.InstanceID("a"))...)
		require.NoError(t, err)
		defer member.Close()
		_, err = group.Settle(ctx, "a")
		return err
	}))

	topics, err := host.Admin.ListTopics(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{"orders"}, topics.Names())
	groups, err := host.Admin.ListGroups(ctx)
	require.NoError(t, err)
	assert.Empty(t, groups)
}

func TestParseBrokers(t *testing.T) {
	seeds, err := sandbox.ParseBrokers("a:1, [::1]:2")
	require.NoError(t, err)
	assert.Equal(t, []string{"a:1", "[::1]:2"}, seeds)
	for _, list := range []string{"a", "a:", ":1", "a:1,"} {
		_, err := sandbox.ParseBrokers(list)
		assert.ErrorContains(t, err, "is not host:port", list)
	}
}
