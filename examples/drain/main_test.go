package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

func startFleet(t *testing.T, brokers string, strategy sandbox.Strategy, pods ...string) *fleet {
	f, err := newFleet(t.Context(), sandboxtest.Open(t, brokers), strategy)
	require.NoError(t, err)
	t.Cleanup(f.close)
	// One at a time, so that the first leads.
	for i, pod := range pods {
		require.NoError(t, f.start(pod))
		sandboxtest.Settle(t, f.group, pods[:i+1]...)
	}
	return f
}

func testRollingDeploy(t *testing.T, brokers string) {
	sandboxtest.EagerAndCooperative(t, func(t *testing.T, strategy sandbox.Strategy) {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, sandboxtest.Open(t, brokers), strategy))
		steps := strings.Split(out.String(), "\n\n")
		require.Len(t, steps, 8)
		for i := range 3 {
			drained, replaced := steps[1+2*i], steps[2+2*i]
			assert.Contains(t, drained, fmt.Sprintf("pod-%d: nothing", i))
			assert.Regexp(t, `(\n  pod-\d: orders\[\d \d\]){3}$`, replaced)
		}
		assert.Equal(t, "210 records produced, 210 consumed, 0 of them twice.\n", steps[7])
	})
}

func TestRollingDeploy(t *testing.T) { testRollingDeploy(t, "") }

func TestLastMemberCannotDrain(t *testing.T) {
	sandboxtest.EagerAndCooperative(t, func(t *testing.T, strategy sandbox.Strategy) {
		f := startFleet(t, "", strategy, "pod-0")
		last := f.members["pod-0"]
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, last.drain(ctx), context.DeadlineExceeded)
		assert.Len(t, sandboxtest.Settle(t, f.group, "pod-0")["pod-0"]["orders"], 6)

		require.NoError(t, f.start("pod-1"))
		require.NoError(t, last.drain(t.Context()))
		require.NoError(t, last.exit(t.Context()))
		assert.Len(t, sandboxtest.Settle(t, f.group, "pod-1")["pod-1"]["orders"], 6)
	})
}
