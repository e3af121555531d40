package integration

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 90 * time.Second

// A cluster is one test's view of the broker. Its topics and groups carry a
// prefix of their own, since tests share a real broker.
type cluster struct {
	t      *testing.T
	seeds  []string
	real   bool // Apache Kafka, not kfake
	pace   time.Duration
	prefix string
	client *kgo.Client
	admin  *kadm.Client

	mu     sync.Mutex
	counts map[string]int32 // partitions by topic
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	if realSeeds != nil {
		return connect(t, realSeeds, true, 100*time.Millisecond)
	}
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.GroupMinSessionTimeout(100*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	return connect(t, fake.ListenAddrs(), false, 50*time.Millisecond)
}

func connect(t *testing.T, seeds []string, isReal bool, pace time.Duration) *cluster {
	t.Helper()
	c := &cluster{t: t, seeds: seeds, real: isReal, pace: pace, prefix: strings.ToLower(rand.Text()[:8]) + "-", counts: map[string]int32{}}
	client, err := kgo.NewClient(append(c.clientOptions(), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	c.client, c.admin = client, kadm.NewClient(client)
	return c
}

// tick is the pace of heartbeats and of everything else that repeats.
func (c *cluster) tick() time.Duration { return c.pace }

func (c *cluster) clientOptions() []kgo.Opt {
	return []kgo.Opt{
		kgo.SeedBrokers(c.seeds...),
		kgo.MetadataMinAge(c.tick()),
		kgo.MetadataMaxAge(20 * c.tick()),
		kgo.RetryBackoffFn(func(int) time.Duration { return c.tick() }),
		kgo.DisableClientMetrics(),
	}
}

// await polls until condition returns nil, and fails with its last error.
func (c *cluster) await(what string, condition func(context.Context) error) {
	c.t.Helper()
	deadline := time.Now().Add(patience)
	ctx, cancel := context.WithDeadline(context.Background(), deadline.Add(10*time.Second))
	defer cancel()
	for {
		err := condition(ctx)
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			require.NoError(c.t, err, "waiting for %s", what)
		}
		time.Sleep(c.tick())
	}
}

// createTopic returns the topic's full name.
func (c *cluster) createTopic(name string, partitions int32) string {
	c.t.Helper()
	return c.createReplicatedTopic(name, partitions, 1)
}

func (c *cluster) createReplicatedTopic(name string, partitions int32, replicas int16) string {
	c.t.Helper()
	topic := c.prefix + name
	_, err := c.admin.CreateTopic(c.t.Context(), partitions, replicas, nil, topic)
	require.NoError(c.t, err)
	c.awaitPartitions(topic, partitions)
	return topic
}

func (c *cluster) growTopic(topic string, partitions int32) {
	c.t.Helper()
	responses, err := c.admin.UpdatePartitions(c.t.Context(), int(partitions), topic)
	require.NoError(c.t, err)
	require.NoError(c.t, responses.Error())
	c.awaitPartitions(topic, partitions)
}

func (c *cluster) awaitPartitions(topic string, partitions int32) {
	c.t.Helper()
	c.await("the partitions of "+topic, func(ctx context.Context) error {
		ends, err := c.endOffsets(ctx, topic)
		if err == nil && len(ends) != int(partitions) {
			err = fmt.Errorf("%d of %d are served", len(ends), partitions)
		}
		return err
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[topic] = partitions
}

func (c *cluster) partitionCounts() map[string]int32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.counts)
}

func (c *cluster) endOffsets(ctx context.Context, topics ...string) (map[partition]int64, error) {
	listed, err := c.admin.ListEndOffsets(ctx, topics...)
	if err != nil {
		return nil, err
	}
	ends := map[partition]int64{}
	listed.Each(func(o kadm.ListedOffset) { ends[partition{o.Topic, o.Partition}] = o.Offset })
	return ends, listed.Error()
}

// produce writes one record to each of the partitions, and waits for the broker.
func (c *cluster) produce(ctx context.Context, partitions []partition) error {
	records := make([]*kgo.Record, len(partitions))
	for i, p := range partitions {
		records[i] = &kgo.Record{Topic: p.topic, Partition: p.number, Value: []byte("record")}
	}
	return c.client.ProduceSync(ctx, records...).FirstErr()
}
