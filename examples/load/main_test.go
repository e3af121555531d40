package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

func TestRebalanceSpreadsLag(t *testing.T) {
	sandboxtest.EagerAndCooperative(t, func(t *testing.T, strategy sandbox.Strategy) {
		before, after, err := run(t.Context(), t.Output(), sandboxtest.Open(t, ""), strategy)
		require.NoError(t, err)
		const fairShare = (steady*partitions + burst*partitions/3) / 3
		assert.InEpsilon(t, 2*fairShare, before, 0.05)
		assert.InEpsilon(t, fairShare, after, 0.05)
	})
}

func TestMonitor(t *testing.T) {
	ctx, cluster := t.Context(), sandboxtest.Open(t, "")
	group := sandboxtest.Group(t, cluster, 3)
	topic := group.Topics[0]
	require.NoError(t, cluster.Produce(ctx, topic, 30))
	monitor := &lagMonitor{admin: cluster.Admin, group: group.Name, topics: group.Topics, maxAge: time.Minute}
	_, err := monitor.loads()
	require.ErrorContains(t, err, "not been measured")

	require.NoError(t, monitor.measure(ctx))
	assert.Equal(t, []int64{10, 10, 10}, monitor.latest.Load().lag[topic], "before the group exists")

	var commits, deleted kadm.Offsets
	commits.AddOffset(topic, 0, 10, -1)
	commits.AddOffset(topic, 1, 2, -1)
	deleted.AddOffset(topic, 1, 6, -1)
	require.NoError(t, cluster.Admin.CommitAllOffsets(ctx, group.Name, commits))
	_, err = cluster.Admin.DeleteRecords(ctx, deleted)
	require.NoError(t, err)
	require.NoError(t, monitor.measure(ctx))

	cluster.Admin.Close()
	require.Error(t, monitor.measure(ctx))
	loads, err := monitor.loads()
	require.NoError(t, err, "the callback needs no broker")
	assert.Equal(t, map[string][]float64{topic: {1, 5, 11}}, loads)

	monitor.latest.Load().taken = time.Now().Add(-time.Hour)
	_, err = monitor.loads()
	assert.ErrorContains(t, err, "last measured 1h0m")
}
