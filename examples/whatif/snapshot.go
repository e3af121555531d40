package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// fill turns a stable group into the scenario of read.
func (c cluster) fill(ctx context.Context, read *source, group kmsg.DescribeGroupsResponseGroup, withLag bool) (err error) {
	s := &read.scenario
	s.Group = group.Group
	topics := map[string]bool{}
	slices.SortFunc(group.Members, func(a, b kmsg.DescribeGroupsResponseGroupMember) int { return cmp.Compare(a.MemberID, b.MemberID) })
	for _, described := range group.Members {
		member, err := readMember(group.Protocol, described)
		if err != nil {
			read.notes = append(read.notes, fmt.Sprintf("member %q: %v", member.ID, err))
		}
		for _, topic := range member.Topics {
			topics[topic] = true
		}
		s.Members = append(s.Members, member)
	}
	if s.Topics, err = c.readTopics(ctx, slices.Sorted(maps.Keys(topics))); err != nil {
		return fmt.Errorf("read the group's topics: %w", err)
	}
	dropStaleClaims(s)
	for _, t := range s.Topics {
		if t.Partitions == 0 {
			read.notes = append(read.notes, fmt.Sprintf("topic %q does not exist", t.Name))
		}
	}
	if withLag {
		if err := c.readLag(ctx, s); err != nil {
			return fmt.Errorf("measure lag: %w", err)
		}
	}
	return nil
}

// readMember returns what it could read, whatever the error. The claims are the
// broker's record of the last plan: those in the join bytes predate it.
func readMember(protocol string, described kmsg.DescribeGroupsResponseGroupMember) (assignor.ScenarioMember, error) {
	member, err := assignor.ParseScenarioMember(protocol, described.ProtocolMetadata)
	member.ID, member.Claims = described.MemberID, assignor.Assignment{}
	if described.InstanceID != nil {
		member.InstanceID = *described.InstanceID
	}
	if member.Topics == nil {
		member.Topics = []string{} // nil would mean every topic
	}
	if len(described.MemberAssignment) == 0 {
		return member, err
	}
	var assigned kmsg.ConsumerMemberAssignment
	if err := assigned.ReadFrom(described.MemberAssignment); err != nil {
		return member, fmt.Errorf("read assignment: %w", err)
	}
	for _, t := range assigned.Topics {
		member.Claims[t.Topic] = slices.Sorted(slices.Values(append(member.Claims[t.Topic], t.Partitions...)))
	}
	return member, err
}

func (c cluster) readTopics(ctx context.Context, names []string) ([]assignor.ScenarioTopic, error) {
	if len(names) == 0 { // which would ask for every topic
		return nil, nil
	}
	metadata, err := c.admin.Metadata(ctx, names...)
	if err != nil {
		return nil, err
	}
	rackOf := map[int32]string{}
	for _, b := range metadata.Brokers {
		if b.Rack != nil && *b.Rack != "" {
			rackOf[b.NodeID] = *b.Rack
		}
	}
	topics := make([]assignor.ScenarioTopic, len(names))
	for i, name := range names {
		detail := metadata.Topics[name]
		if detail.Err != nil && !errors.Is(detail.Err, kerr.UnknownTopicOrPartition) {
			return nil, fmt.Errorf("%q: %w", name, detail.Err)
		}
		topics[i] = assignor.ScenarioTopic{Name: name, Partitions: int32(len(detail.Partitions))}
		if len(rackOf) > 0 {
			topics[i].Racks = replicaRacks(detail.Partitions, rackOf)
		}
	}
	return topics, nil
}

func replicaRacks(partitions kadm.PartitionDetails, rackOf map[int32]string) (byPartition [][]string) {
	for _, partition := range partitions.Sorted() {
		racks := []string{}
		for _, replica := range partition.Replicas {
			if rack, ok := rackOf[replica]; ok && !slices.Contains(racks, rack) {
				racks = append(racks, rack)
			}
		}
		byPartition = append(byPartition, racks)
	}
	return byPartition
}

// dropStaleClaims forgets the partitions of topics that have been deleted
// since the last plan.
func dropStaleClaims(s *assignor.Scenario) {
	partitionsOf := map[string]int32{}
	for _, t := range s.Topics {
		partitionsOf[t.Name] = t.Partitions
	}
	for _, m := range s.Members {
		for topic, claimed := range m.Claims {
			m.Claims[topic] = slices.DeleteFunc(claimed, func(partition int32) bool { return partition < 0 || partition >= partitionsOf[topic] })
			if len(m.Claims[topic]) == 0 {
				delete(m.Claims, topic)
			}
		}
	}
}

// readLag makes each partition's load its lag plus one, as the load example does.
func (c cluster) readLag(ctx context.Context, s *assignor.Scenario) error {
	lags, err := c.admin.Lag(ctx, s.Group)
	if err := errors.Join(err, lags.Error()); err != nil {
		return err
	}
	for i := range s.Topics {
		t := &s.Topics[i]
		for partition := range t.Partitions {
			load := -1.0 // unknown
			if lag, ok := lags[s.Group].Lag.Lookup(t.Name, partition); ok && lag.Err == nil {
				load = float64(lag.Lag + 1)
			}
			t.Loads = append(t.Loads, load)
		}
	}
	return nil
}
