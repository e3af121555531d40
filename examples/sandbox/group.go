package sandbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Group is a consumer group of a Cluster, in which every member reads Topics.
type Group struct {
	Name   string
	Topics []string

	cluster *Cluster
}

// Group names a group that reads topics that c created.
func (c *Cluster) Group(name string, topics ...string) *Group {
	g := &Group{Name: c.prefix + name, Topics: topics, cluster: c}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.groups = append(c.groups, g.Name)
	return g
}

// MemberOpts returns the options of a client that joins g. Its name becomes
// its client id, and so fixes its place in the member order.
func (g *Group) MemberOpts(name string) []kgo.Opt {
	return append(ClientOpts(g.cluster.Seeds), kgo.ClientID(name), kgo.ConsumerGroup(g.Name), kgo.ConsumeTopics(g.Topics...))
}

// Settle waits until g has exactly these members, and each partition has one
// owner. That the broker calls it stable is not enough: a cooperative group
// is stable between its two rounds too.
func (g *Group) Settle(ctx context.Context, members ...string) (Holdings, error) {
	var held Holdings
	members = slices.Sorted(slices.Values(members))
	err := Until(ctx, fmt.Sprintf("group %s to settle on %v", g.Name, members), func() bool {
		held = g.describe(ctx)
		return slices.Equal(held.Members(), members) && g.complete(held)
	})
	return held, err
}

// describe returns nil unless the group is stable, with no name used twice.
func (g *Group) describe(ctx context.Context) Holdings {
	described, err := g.cluster.Admin.DescribeGroups(ctx, g.Name)
	if err != nil || described[g.Name].State != "Stable" {
		return nil
	}
	held := Holdings{}
	for _, member := range described[g.Name].Members {
		assigned, ok := member.Assigned.AsConsumer()
		if !ok || held[member.ClientID] != nil {
			return nil
		}
		held[member.ClientID] = map[string][]int32{}
		for _, t := range assigned.Topics {
			held[member.ClientID][g.cluster.shortName(t.Topic)] = slices.Sorted(slices.Values(t.Partitions))
		}
	}
	return held
}

func (g *Group) complete(held Holdings) bool {
	for _, topic := range g.Topics {
		for partition := range g.cluster.Partitions(topic) {
			if held.Owner(g.cluster.shortName(topic), partition) == "" {
				return false
			}
		}
	}
	return true
}

func (c *Cluster) shortName(topic string) string { return strings.TrimPrefix(topic, c.prefix) }

// Holdings says who holds what: partitions by member name and topic, the
// topics being named as they were given to CreateTopic.
type Holdings map[string]map[string][]int32

// Members returns the members' names, sorted.
func (h Holdings) Members() []string { return slices.Sorted(maps.Keys(h)) }

// Owner returns the member that holds a partition, or "".
func (h Holdings) Owner(topic string, partition int32) string {
	for member, held := range h {
		if slices.Contains(held[topic], partition) {
			return member
		}
	}
	return ""
}

// Move is a partition that changed owner.
type Move struct {
	Topic     string
	Partition int32
	From, To  string
}

// MovesSince returns the partitions that had another owner before, sorted by
// new owner, topic and partition. One that had none has not moved.
func (h Holdings) MovesSince(before Holdings) []Move {
	var moves []Move
	for _, member := range h.Members() {
		for _, topic := range slices.Sorted(maps.Keys(h[member])) {
			for _, partition := range h[member][topic] {
				if from := before.Owner(topic, partition); from != "" && from != member {
					moves = append(moves, Move{topic, partition, from, member})
				}
			}
		}
	}
	return moves
}

// String returns one indented line for each member.
func (h Holdings) String() string {
	var lines strings.Builder
	for _, member := range h.Members() {
		fmt.Fprintf(&lines, "  %s: %s\n", member, FormatPartitions(h[member]))
	}
	return lines.String()
}

// FormatPartitions writes partitions as "orders[0 1] refunds[2]".
func FormatPartitions(byTopic map[string][]int32) string {
	var parts []string
	for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
		if len(byTopic[topic]) > 0 {
			parts = append(parts, fmt.Sprintf("%s%v", topic, byTopic[topic]))
		}
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, " ")
}
