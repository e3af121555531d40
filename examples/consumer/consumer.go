package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const batchSize = 500

// consumer handles every record at least once.
type consumer struct {
	opts []kgo.Opt // brokers, group, topics and balancer
	// handle must return soon after its context ends; the record then comes
	// again. Any other error stops the consumer, and the record is left for the
	// partition's next owner.
	handle           func(context.Context, *kgo.Record) error
	rebalanceTimeout time.Duration
	log              *slog.Logger
}

// run consumes until ctx ends. Then it finishes the record in hand, commits
// and closes.
func (c *consumer) run(ctx context.Context) error {
	client, err := kgo.NewClient(slices.Concat(c.opts, []kgo.Opt{
		// Only marked records are committed, and only handled ones are marked.
		kgo.AutoCommitMarks(),
		// No partition goes to another member between a poll and AllowRebalance.
		kgo.BlockRebalanceOnPoll(),
		kgo.RebalanceTimeout(c.rebalanceTimeout),
		kgo.OnPartitionsAssigned(c.assigned),
		kgo.OnPartitionsRevoked(c.revoked),
		kgo.OnPartitionsLost(c.lost),
	})...)
	if err != nil {
		return err
	}
	// Closing revokes every partition, which makes the last commit.
	defer client.CloseAllowingRebalance()

	for ctx.Err() == nil {
		fetches := client.PollRecords(ctx, batchSize)
		for _, failed := range fetches.Errors() {
			if errors.Is(failed.Err, kerr.FencedInstanceID) {
				// Joining again would fence the other process in turn, for ever.
				return fmt.Errorf("another process has this instance id: %w", failed.Err)
			}
			if ctx.Err() == nil {
				c.log.Warn("poll failed", "topic", failed.Topic, "partition", failed.Partition, "cause", failed.Err)
			}
		}
		if err := c.handleBatch(ctx, client, fetches.Records()); err != nil {
			return err
		}
		client.AllowRebalance()
	}
	return nil
}

// handleBatch holds up any rebalance, so it stops after a fifth of the rebalance
// timeout. Between two joins a cooperative member runs up to three callbacks,
// each of which may wait for a batch, and two of which commit.
func (c *consumer) handleBatch(ctx context.Context, client *kgo.Client, records []*kgo.Record) error {
	// A shutdown does not interrupt the record in hand.
	budget, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.rebalanceTimeout/5)
	defer cancel()

	for len(records) > 0 && ctx.Err() == nil && budget.Err() == nil {
		r := records[0]
		if err := c.handle(budget, r); err == nil {
			client.MarkCommitRecords(r)
			records = records[1:]
		} else if budget.Err() == nil {
			return fmt.Errorf("handle %s[%d] at offset %d: %w", r.Topic, r.Partition, r.Offset, err)
		}
	}
	if len(records) > 0 && ctx.Err() == nil {
		c.log.Warn("batch out of time", "put_back", len(records))
		putBack(client, records)
	}
	return nil
}

// putBack has polled records polled again. Without it the next poll would go
// on behind them, and its marks would commit past them.
func putBack(client *kgo.Client, records []*kgo.Record) {
	first := map[string]map[int32]kgo.EpochOffset{}
	for _, r := range slices.Backward(records) {
		if first[r.Topic] == nil {
			first[r.Topic] = map[int32]kgo.EpochOffset{}
		}
		first[r.Topic][r.Partition] = kgo.EpochOffset{Epoch: r.LeaderEpoch, Offset: r.Offset}
	}
	client.SetOffsets(first)
}

func (c *consumer) assigned(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	if len(partitions) > 0 {
		c.log.Info("assigned", "partitions", partitions)
	}
}

// revoked runs while the partitions are still ours: what it commits is where
// the next owner starts.
func (c *consumer) revoked(ctx context.Context, client *kgo.Client, partitions map[string][]int32) {
	ctx, cancel := context.WithTimeout(ctx, c.rebalanceTimeout/10)
	defer cancel()
	if err := client.CommitMarkedOffsets(ctx); err != nil {
		c.log.Warn("commit failed; some records may be handled again", "cause", err)
	}
	if len(partitions) > 0 {
		c.log.Info("revoked", "partitions", partitions)
	}
}

// lost runs when the group has moved on without us. The partitions may have
// new owners already, so it is too late to commit.
func (c *consumer) lost(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	if len(partitions) > 0 {
		c.log.Warn("lost; records since the last commit will be handled again", "partitions", partitions)
	}
}
