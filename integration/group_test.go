package integration

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kadm"
)

// A group is a consumer group under test. When the test ends, it fails if the
// ledger has noted a breach.
type group struct {
	*cluster
	name     string
	topics   []string // what members subscribe to, and what must be assigned
	ledger   *ledger
	journal  journal
	stopFlow func()
	// measuredOnly is for a peer's group, whose breaches are counted, not failed.
	measuredOnly bool

	membersMu sync.Mutex
	members   map[string]*member // the latest started under each name

	// unprovoked counts the times that a member lost its partitions though the
	// test had not cut it off, as after an error from its balancer.
	unprovoked atomic.Int32
}

func (c *cluster) newGroup(topics ...string) *group {
	g := &group{
		cluster: c, name: fmt.Sprintf("%sgroup-%x", c.prefix, rand.Uint32()), topics: topics,
		ledger: newLedger(), members: map[string]*member{}, stopFlow: func() {},
	}
	c.t.Cleanup(func() {
		breaches := g.ledger.tally().breaches
		if !g.measuredOnly {
			assert.Empty(c.t, breaches[:min(len(breaches), 20)], "%d breaches in %s", len(breaches), g.name)
		}
		if c.t.Failed() {
			c.t.Logf("what the clients of %s logged last:\n%s", g.name, &g.journal)
		}
		for _, m := range g.members {
			m.kill()
		}
	})
	return g
}

func (g *group) member(name string) *member {
	g.membersMu.Lock()
	defer g.membersMu.Unlock()
	return g.members[name]
}

func (c *cluster) partitionsOf(topics []string) []partition {
	var partitions []partition
	for topic, count := range c.partitionCounts() {
		if slices.Contains(topics, topic) {
			for number := range count {
				partitions = append(partitions, partition{topic, number})
			}
		}
	}
	return partitions
}

// flow writes a few records every tick, to random partitions, until drain.
func (g *group) flow() { g.flowAt(4) }

func (g *group) flowAt(recordsPerTick int) {
	topics := slices.Clone(g.topics)
	stop := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(g.tick()):
			}
			all := g.partitionsOf(topics)
			rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			// A write fails while its partition is new. The log's end offsets,
			// not this loop, say what must be read.
			ctx, cancel := context.WithTimeout(context.Background(), patience)
			_ = g.produce(ctx, all[:min(len(all), recordsPerTick)])
			cancel()
		}
	})
	g.stopFlow = sync.OnceFunc(func() { close(stop); writer.Wait() })
	g.t.Cleanup(g.stopFlow)
}

// drain stops the flow, writes a last record to every partition, and waits
// until the group has read each partition to its end.
func (g *group) drain() {
	g.t.Helper()
	g.stopFlow()
	g.await("the last records to be written", func(ctx context.Context) error {
		return g.produce(ctx, g.partitionsOf(g.topics))
	})
	g.await("every record to be read", func(ctx context.Context) error {
		ends, err := g.endOffsets(ctx, g.topics...)
		if err != nil {
			return err
		}
		read := g.ledger.tally().read
		for _, p := range g.partitionsOf(g.topics) {
			if read[p] != ends[p] {
				return fmt.Errorf("%v is read up to %d of %d", p, read[p], ends[p])
			}
		}
		return nil
	})
}

func (g *group) describe(ctx context.Context) (kadm.DescribedGroup, error) {
	groups, err := g.admin.DescribeGroups(ctx, g.name)
	if err != nil {
		return kadm.DescribedGroup{}, err
	}
	return groups[g.name], groups.Error()
}

// settle waits until the group is stable with size members, every partition
// has one owner, and members started by join agree with the broker. Owners are
// named by client id.
func (g *group) settle(size int) layout {
	g.t.Helper()
	return g.settleWhere(size, func(layout) error { return nil })
}

// settleOn also waits for the given number of partitions on each member. It
// suits changes that the broker's list of members does not show.
func (g *group) settleOn(size int, want map[string]int) layout {
	g.t.Helper()
	return g.settleWhere(size, func(owners layout) error {
		if got := owners.counts(); !maps.Equal(got, want) {
			return fmt.Errorf("members hold %v, not %v", got, want)
		}
		return nil
	})
}

func (g *group) settleWhere(size int, accept func(layout) error) layout {
	g.t.Helper()
	var owners layout
	g.await(fmt.Sprintf("%d members to settle", size), func(ctx context.Context) (err error) {
		if owners, err = g.settled(ctx, size); err != nil {
			return err
		}
		return accept(owners)
	})
	return owners
}

func (g *group) settled(ctx context.Context, size int) (layout, error) {
	described, err := g.describe(ctx)
	if err != nil {
		return nil, err
	}
	if described.State != "Stable" || len(described.Members) != size {
		return nil, fmt.Errorf("the group is %s with %d members", described.State, len(described.Members))
	}
	owners := layout{}
	for _, m := range described.Members {
		if ours := g.member(m.ClientID); ours != nil && ours.running() && !ours.synced(m.MemberID) {
			return nil, fmt.Errorf("%s has not received its assignment", m.ClientID)
		}
		assigned, ok := m.Assigned.AsConsumer()
		if !ok {
			continue
		}
		for _, topic := range assigned.Topics {
			for _, number := range topic.Partitions {
				p := partition{topic.Topic, number}
				if other, twice := owners[p]; twice {
					g.t.Fatalf("%v is assigned to both %s and %s", p, other, m.ClientID)
				}
				owners[p] = m.ClientID
			}
		}
	}
	live := g.ledger.tally().owners
	for _, p := range g.partitionsOf(g.topics) {
		owner, assigned := owners[p]
		if !assigned {
			return nil, fmt.Errorf("%v has no owner", p)
		}
		if ours := g.member(owner); ours != nil && live[p] != owner {
			return nil, fmt.Errorf("%v is assigned to %s, but held by %q", p, owner, live[p])
		}
	}
	return owners, nil
}
