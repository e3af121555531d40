//go:build kafka

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

func TestRollingDeployOnKafka(t *testing.T) { testRollingDeploy(t, sandboxtest.Kafka(t)) }

// Only real Kafka shows this: kfake rebalances when a static member returns
// with another profile.
func TestReturningStaticMemberStaysEmptyUntilItForcesARebalanceOnKafka(t *testing.T) {
	sandboxtest.EagerAndCooperative(t, func(t *testing.T, strategy sandbox.Strategy) {
		pods := []string{"pod-0", "pod-1", "pod-2"}
		f := startFleet(t, sandboxtest.Kafka(t), strategy, pods...)
		old := f.members["pod-1"]
		require.NoError(t, old.drain(t.Context()))
		sandboxtest.Settle(t, f.group, pods...)
		_, generation := old.client.GroupMetadata()
		old.client.Close()

		require.NoError(t, f.start("pod-1"))
		returned := f.members["pod-1"].client
		var rejoinedIn int32
		require.NoError(t, sandbox.Until(t.Context(), "pod-1 to return", func() bool {
			_, rejoinedIn = returned.GroupMetadata()
			return rejoinedIn > 0
		}))
		assert.Equal(t, generation, rejoinedIn, "its return is no rebalance")
		assert.Empty(t, sandboxtest.Settle(t, f.group, pods...)["pod-1"])

		returned.ForceRebalance()
		require.NoError(t, sandbox.Until(t.Context(), "pod-1 to get its share", func() bool {
			return len(sandboxtest.Settle(t, f.group, pods...)["pod-1"]["orders"]) == 2
		}))
	})
}
