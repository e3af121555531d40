package main

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

type fixture struct {
	t        *testing.T
	strategy sandbox.Strategy
	cluster  *sandbox.Cluster
	group    *sandbox.Group
	tally    sandbox.Tally
	logged   sandboxtest.Buffer
}

// newFixture returns a group with 40 records on 2 partitions.
func newFixture(t *testing.T, strategy sandbox.Strategy) *fixture {
	f := &fixture{t: t, strategy: strategy, cluster: sandboxtest.Open(t, "")}
	f.group = sandboxtest.Group(t, f.cluster, 2)
	f.produce(40)
	return f
}

func eagerAndCooperative(t *testing.T, test func(*testing.T, *fixture)) {
	sandboxtest.EagerAndCooperative(t, func(t *testing.T, strategy sandbox.Strategy) { test(t, newFixture(t, strategy)) })
}

func (f *fixture) produce(count int) {
	require.NoError(f.t, f.cluster.Produce(f.t.Context(), f.group.Topics[0], count))
}

// member never commits on a timer, so each commit is one that the loop made.
func (f *fixture) member(name string, opts ...kgo.Opt) *consumer {
	opts = append(opts, kgo.Balancers(f.strategy.Balancer()), kgo.AutoCommitInterval(time.Hour))
	return &consumer{
		opts:             append(f.group.MemberOpts(name), opts...),
		handle:           func(_ context.Context, r *kgo.Record) error { f.tally.Add(r); return nil },
		rebalanceTimeout: time.Minute,
		log:              slog.New(slog.NewTextHandler(&f.logged, nil)),
	}
}

func (f *fixture) committed() (total int) {
	offsets, err := f.cluster.Admin.FetchOffsets(f.t.Context(), f.group.Name)
	require.NoError(f.t, err)
	for _, offset := range offsets.Sorted() {
		total += int(offset.At)
	}
	return total
}

func (f *fixture) requireHandledOnce(count int) {
	require.NoError(f.t, f.tally.Await(f.t.Context(), count))
	distinct, repeats := f.tally.Counts()
	require.Equal(f.t, count, distinct)
	require.Zero(f.t, repeats)
}

func TestCommitsOnlyWhatWasHandled(t *testing.T) {
	eagerAndCooperative(t, func(t *testing.T, f *fixture) {
		poison := errors.New("poison")
		failing := f.member("a")
		failing.handle = func(_ context.Context, r *kgo.Record) error {
			if handled, _ := f.tally.Counts(); handled == 7 {
				return poison
			}
			f.tally.Add(r)
			return nil
		}
		require.ErrorIs(t, failing.run(t.Context()), poison)
		assert.Equal(t, 7, f.committed())

		sandboxtest.Go(t, f.member("b").run)
		f.requireHandledOnce(40)
	})
}

func TestShutdownFinishesTheRecordInHand(t *testing.T) {
	eagerAndCooperative(t, func(t *testing.T, f *fixture) {
		ctx, shutDown := context.WithCancel(t.Context())
		defer shutDown()
		c := f.member("a")
		c.handle = func(ctx context.Context, r *kgo.Record) error {
			if r.Offset == 4 {
				shutDown()
			}
			return ctx.Err()
		}
		require.NoError(t, c.run(ctx))
		assert.Equal(t, 5, f.committed())
	})
}

func TestCommitsOnRevocation(t *testing.T) {
	eagerAndCooperative(t, func(t *testing.T, f *fixture) {
		sandboxtest.Go(t, f.member("a").run)
		f.requireHandledOnce(40)
		require.Zero(t, f.committed())

		sandboxtest.Go(t, f.member("b").run)
		sandboxtest.Settle(t, f.group, "a", "b")
		assert.Equal(t, 40, f.committed())
		f.produce(10)
		f.requireHandledOnce(50)
		assert.Contains(t, f.logged.String(), "revoked")
		assert.NotContains(t, f.logged.String(), "lost")
	})
}

// commitCounter is a kgo hook.
type commitCounter struct{ atomic.Int32 }

func (c *commitCounter) OnBrokerWrite(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	if key == kmsg.OffsetCommit.Int16() {
		c.Add(1)
	}
}

func TestLostPartitionsAreNotCommitted(t *testing.T) {
	eagerAndCooperative(t, func(t *testing.T, f *fixture) {
		var commits commitCounter
		sandboxtest.Go(t, f.member("a", kgo.InstanceID("a"), kgo.WithHooks(&commits)).run)
		f.requireHandledOnce(40)

		_, err := f.cluster.Admin.LeaveGroup(t.Context(), kadm.LeaveGroup(f.group.Name).InstanceIDs("a"))
		require.NoError(t, err)
		require.NoError(t, sandbox.Until(t.Context(), "the records to come again", func() bool {
			_, repeats := f.tally.Counts()
			return repeats == 40
		}))
		assert.Zero(t, commits.Load())
		assert.Contains(t, f.logged.String(), "lost")
		assert.NotContains(t, f.logged.String(), "revoked")
	})
}

func TestSharedInstanceIDStopsTheOlderMember(t *testing.T) {
	f := newFixture(t, sandbox.CooperativeSticky)
	older := make(chan error, 1)
	go func() { older <- f.member("a", kgo.InstanceID("twin")).run(t.Context()) }()
	f.requireHandledOnce(40)
	sandboxtest.Go(t, f.member("b", kgo.InstanceID("twin")).run)
	assert.ErrorContains(t, <-older, "another process has this instance id")
}
