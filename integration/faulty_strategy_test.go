package integration

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

func TestFaultyStrategyFailsItsRoundsAndNotTheProcess(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic := c.createTopic("orders", 1)
	g := c.newGroup(topic)
	c.await("a record to be written", func(ctx context.Context) error { return c.produce(ctx, g.partitionsOf(g.topics)) })

	var rounds atomic.Int32
	strategy := assignor.StrategyFunc(func(group *assignor.Group, p *assignor.Plan) error {
		switch rounds.Add(1) {
		case 1:
			panic("boom")
		case 2:
			return nil
		}
		return assignor.AssignSticky(group, p)
	})
	reports := make(chan assignor.Report, 100)
	observer := func(r assignor.Report) {
		reports <- r
		panic("an observer's panic fails nothing")
	}
	client, err := kgo.NewClient(append(c.clientOptions(),
		kgo.ConsumerGroup(g.name), kgo.ConsumeTopics(topic), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.Balancers(assignor.NewCooperative("faulty", strategy,
			assignor.WithObserver(observer), assignor.WithLogger(slog.New(slog.DiscardHandler)))),
	)...)
	require.NoError(t, err)
	defer client.Close()

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var polled error
	for records := 0; records == 0; {
		fetches := client.PollFetches(ctx)
		require.NoError(t, ctx.Err(), "no record came, after %v", polled)
		fetches.EachError(func(_ string, _ int32, err error) { polled = errors.Join(polled, err) })
		records = fetches.NumRecords()
	}
	assert.ErrorContains(t, polled, "strategy panicked: boom")
	assert.ErrorIs(t, polled, assignor.ErrForgotten)

	first, second, third := <-reports, <-reports, <-reports
	assert.ErrorContains(t, first.Err, "strategy panicked: boom")
	assert.ErrorIs(t, second.Err, assignor.ErrForgotten)
	require.NoError(t, third.Err)
	assert.Equal(t, g.name, third.Group)
	assert.Positive(t, third.Generation)
	id, _ := client.GroupMetadata()
	assert.Equal(t, []assignor.MemberReport{{ID: id, Weight: 1, Assigned: assignor.Assignment{topic: {0}}, Count: 1}}, third.Members)
}
