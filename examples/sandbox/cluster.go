// Package sandbox is the stage that the examples play on: a cluster, topics
// and groups of their own, and ways to watch them. None of it belongs in a
// real consumer.
package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// adminTimeout bounds first contact with a cluster, and the clean-up.
const adminTimeout = 30 * time.Second

// Cluster is an embedded broker or a real cluster. On a real one, its topics
// and groups have a random prefix, so an example touches only what it created.
type Cluster struct {
	Seeds []string
	Admin *kadm.Client

	embedded *kfake.Cluster
	prefix   string

	mu         sync.Mutex
	partitions map[string]int32 // by topic
	groups     []string
}

// Open connects to brokers, a comma-separated list. If that is empty, it
// starts an embedded broker on loopback.
func Open(ctx context.Context, brokers string) (*Cluster, error) {
	c := &Cluster{partitions: map[string]int32{}}
	var err error
	if brokers == "" {
		c.embedded, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.GroupMinSessionTimeout(100*time.Millisecond))
		if err != nil {
			return nil, fmt.Errorf("start the embedded broker: %w", err)
		}
		c.Seeds = c.embedded.ListenAddrs()
	} else {
		if c.Seeds, err = ParseBrokers(brokers); err != nil {
			return nil, err
		}
		c.prefix = "assignor-" + strings.ToLower(rand.Text()[:8]) + "-"
	}

	client, err := kgo.NewClient(ClientOpts(c.Seeds)...)
	if err != nil {
		return nil, err
	}
	c.Admin = kadm.NewClient(client)
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	if err := client.Ping(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("reach %s: %w", strings.Join(c.Seeds, ","), err), c.Close())
	}
	return c, nil
}

// ParseBrokers splits the value of -brokers. It wants every address in full,
// because franz-go would fill in a default for a missing part.
func ParseBrokers(list string) ([]string, error) {
	var seeds []string
	for seed := range strings.SplitSeq(list, ",") {
		seed = strings.TrimSpace(seed)
		if host, port, err := net.SplitHostPort(seed); err != nil || host == "" || port == "" {
			return nil, fmt.Errorf("-brokers: %q is not host:port", seed)
		}
		seeds = append(seeds, seed)
	}
	return seeds, nil
}

// ClientOpts makes a client notice changes within milliseconds, so that a
// story is quick to watch. In production, keep franz-go's defaults.
func ClientOpts(seeds []string) []kgo.Opt {
	return []kgo.Opt{
		kgo.SeedBrokers(seeds...),
		kgo.HeartbeatInterval(50 * time.Millisecond),
		kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.MetadataMaxAge(200 * time.Millisecond),
		kgo.FetchMaxWait(100 * time.Millisecond),
	}
}

// CreateTopic creates a topic and returns its full name.
func (c *Cluster) CreateTopic(ctx context.Context, name string, partitions int32) (string, error) {
	topic := c.prefix + name
	c.setPartitions(topic, 0) // first, so that Close deletes it even if ctx ends before the answer
	const defaultReplication = -1
	if _, err := c.Admin.CreateTopic(ctx, partitions, defaultReplication, nil, topic); err != nil {
		return "", fmt.Errorf("create topic %s: %w", topic, err)
	}
	return topic, c.awaitPartitions(ctx, topic, partitions)
}

// GrowTopic raises a topic's partition count.
func (c *Cluster) GrowTopic(ctx context.Context, topic string, partitions int32) error {
	grown, err := c.Admin.UpdatePartitions(ctx, int(partitions), topic)
	if err := errors.Join(err, grown.Error()); err != nil {
		return fmt.Errorf("grow topic %s: %w", topic, err)
	}
	return c.awaitPartitions(ctx, topic, partitions)
}

// awaitPartitions records a topic's size, and waits for it to take effect: a
// real cluster answers before the new partitions have leaders.
func (c *Cluster) awaitPartitions(ctx context.Context, topic string, partitions int32) error {
	c.setPartitions(topic, partitions)
	return Until(ctx, "the partitions of "+topic, func() bool {
		ends, err := c.Admin.ListEndOffsets(ctx, topic)
		return err == nil && ends.Error() == nil && len(ends[topic]) == int(partitions)
	})
}

func (c *Cluster) setPartitions(topic string, partitions int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.partitions[topic] = partitions
}

// Partitions returns the partition count of a topic that c created.
func (c *Cluster) Partitions(topic string) int32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.partitions[topic]
}

// Close deletes the groups and topics that c created, and stops an embedded
// broker. Close the members first.
func (c *Cluster) Close() error {
	defer c.Admin.Close()
	if c.embedded != nil {
		c.embedded.Close()
		return nil
	}
	// Not the example's context: an interrupted run cleans up too.
	ctx, cancel := context.WithTimeout(context.Background(), adminTimeout)
	defer cancel()
	c.mu.Lock()
	defer c.mu.Unlock()

	var errs []error
	for _, group := range c.groups {
		errs = append(errs, c.deleteGroup(ctx, group))
	}
	for topic := range c.partitions {
		if _, err := c.Admin.DeleteTopic(ctx, topic); err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
			errs = append(errs, fmt.Errorf("delete topic %s: %w", topic, err))
		}
	}
	return errors.Join(errs...)
}

func (c *Cluster) deleteGroup(ctx context.Context, group string) error {
	// Static members outlive their clients, and keep a group from being deleted.
	described, err := c.Admin.DescribeGroups(ctx, group)
	for _, member := range described[group].Members {
		if member.InstanceID != nil && err == nil {
			_, err = c.Admin.LeaveGroup(ctx, kadm.LeaveGroup(group).InstanceIDs(*member.InstanceID))
		}
	}
	if err == nil {
		_, err = c.Admin.DeleteGroup(ctx, group)
	}
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return fmt.Errorf("delete group %s: %w", group, err)
	}
	return nil
}
