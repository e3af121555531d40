package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// member is a static consumer that can hand its partitions over before it exits.
type member struct {
	group, instanceID string
	admin             *kadm.Client // outlives client
	handle            func(*kgo.Record)

	client   *kgo.Client
	draining atomic.Bool

	held      int // only the group callbacks use it, and they run one at a time
	drained   chan struct{}
	drainOnce sync.Once
}

// start joins the group. balancer is assignor.Sticky or
// assignor.CooperativeSticky, and opts has the brokers and topics.
func (m *member) start(balancer func(...assignor.Option) *assignor.Balancer, opts []kgo.Opt) (err error) {
	m.drained = make(chan struct{})
	m.client, err = kgo.NewClient(slices.Concat(opts, []kgo.Opt{
		kgo.ConsumerGroup(m.group),
		kgo.InstanceID(m.instanceID),
		kgo.Balancers(balancer(assignor.WithProfile(func() assignor.Profile {
			return assignor.Profile{Draining: m.draining.Load()}
		}))),
		kgo.AutoCommitMarks(),
		kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsAssigned(m.assigned),
		kgo.OnPartitionsRevoked(m.revoked),
		kgo.OnPartitionsLost(m.lost),
	})...)
	if err == nil {
		go m.poll()
	}
	return err
}

// poll is the short form of the consumer example's loop. It goes on while the
// member drains.
func (m *member) poll() {
	defer m.client.AllowRebalance()
	for {
		fetches := m.client.PollRecords(context.Background(), 100)
		if fetches.IsClientClosed() {
			return
		}
		fetches.EachError(func(_ string, _ int32, err error) { slog.Warn("poll failed", "cause", err) })
		fetches.EachRecord(m.handle)
		m.client.MarkCommitRecords(fetches.Records()...)
		m.client.AllowRebalance()
	}
}

// drain waits until the group has taken every partition from this member.
// Give ctx a deadline: that never happens if no other member reads one of its
// topics, or if another library leads the group.
func (m *member) drain(ctx context.Context) error {
	m.draining.Store(true)
	m.client.ForceRebalance() // a profile is sent only with a join
	select {
	case <-m.drained:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("drain: still holding partitions: %w", context.Cause(ctx))
	}
}

// exit closes the client and leaves the group by the instance id. A dynamic
// member only has to close.
//
// Closing alone keeps a static member's place, and the empty assignment in it.
// Its successor would take that place with no rebalance, and stay idle.
func (m *member) exit(ctx context.Context) error {
	m.client.Close()
	left, err := m.admin.LeaveGroup(ctx, kadm.LeaveGroup(m.group).InstanceIDs(m.instanceID))
	// franz-go has left by itself if it closed between two cooperative rounds.
	if err := errors.Join(err, left.Error()); err != nil && !errors.Is(err, kerr.UnknownMemberID) {
		return fmt.Errorf("leave as %s: %w", m.instanceID, err)
	}
	return nil
}

// assigned ends every rebalance, even one that adds nothing. Only here does
// holding nothing mean drained: an eager member is empty during any rebalance.
func (m *member) assigned(_ context.Context, _ *kgo.Client, added map[string][]int32) {
	m.held += count(added)
	if m.held == 0 && m.draining.Load() {
		m.drainOnce.Do(func() { close(m.drained) })
	}
}

func (m *member) revoked(ctx context.Context, client *kgo.Client, gone map[string][]int32) {
	if err := client.CommitMarkedOffsets(ctx); err != nil {
		slog.Warn("commit failed", "cause", err)
	}
	m.held -= count(gone)
}

func (m *member) lost(context.Context, *kgo.Client, map[string][]int32) { m.held = 0 }

func count(byTopic map[string][]int32) (total int) {
	for _, partitions := range byTopic {
		total += len(partitions)
	}
	return total
}
