package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

const batchSize = 10

// member reads records and stores a result for each, exactly once. It commits
// nothing to Kafka: the group only decides who reads which partition.
type member struct {
	name    string
	store   *store
	opts    []kgo.Opt // brokers, group, topics and balancer
	process func(*kgo.Record) string
	limit   int // leave after storing this many; 0 means never
	log     *slog.Logger

	stored int

	mu     sync.Mutex
	fences map[partitionID]int64 // of the partitions that it holds
}

// run consumes until ctx ends or the limit is reached.
func (m *member) run(ctx context.Context) error {
	for {
		err := m.session(ctx)
		if !errors.Is(err, errFenced) {
			return err
		}
		// Usually this member was too slow and has been replaced. But a slow
		// member's late claim can also fence the rightful owner. Joining again
		// is right for both: whoever is assigned the partition claims it anew.
		m.log.Warn("batch dropped; joining again", "member", m.name, "cause", err)
	}
}

func (m *member) session(ctx context.Context) error {
	m.fences = map[partitionID]int64{}
	client, err := kgo.NewClient(slices.Concat(m.opts, []kgo.Opt{
		kgo.DisableAutoCommit(),
		// No partition is revoked between a poll and AllowRebalance, so the
		// batch in hand is stored before the next owner looks for its offset.
		kgo.BlockRebalanceOnPoll(),
		kgo.AdjustFetchOffsetsFn(m.seek),
		kgo.OnPartitionsRevoked(m.release),
		kgo.OnPartitionsLost(m.release),
	})...)
	if err != nil {
		return err
	}
	defer client.CloseAllowingRebalance()

	for ctx.Err() == nil && (m.limit == 0 || m.stored < m.limit) {
		size := batchSize
		if m.limit > 0 {
			size = min(size, m.limit-m.stored)
		}
		fetches := client.PollRecords(ctx, size)
		fetches.EachError(func(topic string, partition int32, err error) {
			if ctx.Err() == nil {
				m.log.Warn("poll failed", "member", m.name, "topic", topic, "partition", partition, "cause", err)
			}
		})
		// A batch that has begun is stored even if ctx ends.
		if err := m.storeBatch(context.WithoutCancel(ctx), fetches.Records()); err != nil {
			return err
		}
		client.AllowRebalance()
	}
	return nil
}

func (m *member) storeBatch(ctx context.Context, records []*kgo.Record) error {
	if len(records) == 0 {
		return nil
	}
	results := make([]result, len(records))
	for i, r := range records {
		id := partitionID{r.Topic, r.Partition}
		results[i] = result{id, r.Offset, m.process(r), m.fence(id)}
	}
	if err := m.store.save(ctx, m.name, results); err != nil {
		return err
	}
	m.stored += len(results)
	return nil
}

// seek claims newly assigned partitions, and starts each at its stored offset.
// Under a cooperative balancer, those that the member keeps do not come here.
func (m *member) seek(ctx context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	for topic, partitions := range offsets {
		for partition := range partitions {
			id := partitionID{topic, partition}
			next, fence, err := m.store.claim(ctx, id)
			if err != nil {
				return nil, fmt.Errorf("claim %s[%d]: %w", topic, partition, errors.Join(err, ctx.Err()))
			}
			m.mu.Lock()
			m.fences[id] = fence
			m.mu.Unlock()

			partitions[partition] = kgo.NewOffset().AtStart()
			if next.Valid {
				partitions[partition] = kgo.NewOffset().At(next.Int64)
			}
		}
	}
	return offsets, nil
}

// release has nothing to flush, since each batch is stored with its offsets.
func (m *member) release(_ context.Context, _ *kgo.Client, gone map[string][]int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for topic, partitions := range gone {
		for _, partition := range partitions {
			delete(m.fences, partitionID{topic, partition})
		}
	}
}

// fence returns 0, which no claim has, for a partition that is not held.
func (m *member) fence(id partitionID) int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.fences[id]
}
