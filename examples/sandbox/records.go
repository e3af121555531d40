package sandbox

import (
	"context"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Produce writes count records to topic, dealing them to the given partitions
// in turn, or to all if none is given.
func (c *Cluster) Produce(ctx context.Context, topic string, count int, partitions ...int32) error {
	if len(partitions) == 0 {
		for partition := range c.Partitions(topic) {
			partitions = append(partitions, partition)
		}
	}
	// A new client, because an old one may not know that the topic has grown.
	producer, err := kgo.NewClient(append(ClientOpts(c.Seeds), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	if err != nil {
		return err
	}
	defer producer.Close()

	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Partition: partitions[i%len(partitions)], Value: fmt.Appendf(nil, "order %d", i)}
	}
	if err := producer.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return fmt.Errorf("produce to %s: %w", topic, err)
	}
	return nil
}

// Tally counts the records that members consume. Its zero value is ready for
// concurrent use.
type Tally struct {
	mu      sync.Mutex
	seen    map[recordID]bool
	repeats int
}

type recordID struct {
	topic     string
	partition int32
	offset    int64
}

// Add counts a record.
func (t *Tally) Add(r *kgo.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen == nil {
		t.seen = map[recordID]bool{}
	}
	id := recordID{r.Topic, r.Partition, r.Offset}
	if t.seen[id] {
		t.repeats++
	}
	t.seen[id] = true
}

// Counts returns how many different records were added, and how often one
// was added again.
func (t *Tally) Counts() (distinct, repeats int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.seen), t.repeats
}

// Await waits until count different records have been added.
func (t *Tally) Await(ctx context.Context, count int) error {
	return Until(ctx, fmt.Sprintf("%d records to be consumed", count), func() bool {
		distinct, _ := t.Counts()
		return distinct >= count
	})
}
