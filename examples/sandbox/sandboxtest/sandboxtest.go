// Package sandboxtest ties a sandbox to the life of a test.
package sandboxtest

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

// EagerAndCooperative runs a test under a balancer of each kind, in parallel.
func EagerAndCooperative(t *testing.T, test func(*testing.T, sandbox.Strategy)) {
	t.Parallel()
	for _, strategy := range []sandbox.Strategy{sandbox.Sticky, sandbox.CooperativeSticky} {
		t.Run(string(strategy), func(t *testing.T) {
			t.Parallel()
			test(t, strategy)
		})
	}
}

// Kafka returns the real cluster for tests under the build tag kafka.
func Kafka(t *testing.T) (brokers string) {
	t.Helper()
	brokers = os.Getenv("ASSIGNOR_BROKERS")
	require.NotEmpty(t, brokers, "ASSIGNOR_BROKERS is not set; run make test-kafka")
	return brokers
}

// Open opens a cluster as sandbox.Open does, until the test ends.
func Open(t *testing.T, brokers string) *sandbox.Cluster {
	t.Helper()
	cluster, err := sandbox.Open(t.Context(), brokers)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Close()) })
	return cluster
}

// Group returns a group that reads one new topic, "orders".
func Group(t *testing.T, cluster *sandbox.Cluster, partitions int32) *sandbox.Group {
	t.Helper()
	topic, err := cluster.CreateTopic(t.Context(), "orders", partitions)
	require.NoError(t, err)
	return cluster.Group("test", topic)
}

// Settle is Group.Settle, failing the test on an error.
func Settle(t *testing.T, group *sandbox.Group, members ...string) sandbox.Holdings {
	t.Helper()
	held, err := group.Settle(t.Context(), members...)
	require.NoError(t, err)
	return held
}

// Go calls run in the background. stop cancels its context and returns its
// error; the end of the test does so too, and drops the error.
func Go(t *testing.T, run func(context.Context) error) (stop func() error) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- run(ctx) }()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-done
	})
	t.Cleanup(func() { _ = stop() })
	return stop
}

// Buffer collects output that a test reads while it is being written.
type Buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

// Write implements io.Writer.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// String returns all that has been written.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Await waits until the output contains text.
func (b *Buffer) Await(t *testing.T, text string) {
	t.Helper()
	err := sandbox.Until(t.Context(), text, func() bool { return strings.Contains(b.String(), text) })
	require.NoError(t, err, b.String())
}
