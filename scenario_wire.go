package assignor

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ParseScenarioMember reads a live member's join bytes, which Kafka's
// DescribeGroups returns as its metadata, under the group's protocol name. It
// sets Topics, Rack and Profile.
//
// The caller sets ID, InstanceID and Claims from the rest of that answer. The
// claims in the join bytes are left out: they date from before the last rebalance.
func ParseScenarioMember(protocol string, joinBytes []byte) (ScenarioMember, error) {
	s := member{join: &kmsg.JoinGroupResponseMember{ProtocolMetadata: joinBytes}}
	topicsEnd, _, err := s.read(formatPlain, joinBytes, nil)
	if err != nil {
		return ScenarioMember{}, fmt.Errorf("decode a subscription of protocol %q: %w", protocol, err)
	}
	m := ScenarioMember{Rack: string(s.rack()), Topics: []string{}}
	for _, entries := entriesOf(joinBytes[versionSize:topicsEnd]); len(entries) > 0; {
		var name []byte
		name, entries = cutName(entries)
		m.Topics = append(m.Topics, string(name))
	}
	slices.Sort(m.Topics)
	m.Topics = slices.Compact(m.Topics)
	for _, format := range formatsOf(protocol) {
		if _, _, err := s.read(format, joinBytes, nil); err == nil && s.profileAt.end > 0 {
			m.Profile, _ = decodeProfile(slices.Clone(s.bytesAt(s.profileAt))) // it is what a leader would use
			break
		}
	}
	return m, nil
}

// formatsOf returns the formats that a protocol name may stand for.
func formatsOf(protocol string) []wireFormat {
	switch protocol {
	case protocolRange, protocolRoundRobin:
		return []wireFormat{formatPlain}
	case protocolSticky:
		return []wireFormat{formatSticky}
	case protocolCooperative:
		return []wireFormat{formatCooperative}
	}
	return []wireFormat{formatSticky, formatCooperative}
}

// joins returns what the members of a valid scenario would send.
func (s Scenario) joins(format wireFormat) []kmsg.JoinGroupResponseMember {
	everyTopic := s.topicNames()
	slices.Sort(everyTopic)
	joins := make([]kmsg.JoinGroupResponseMember, len(s.Members))
	for i, m := range s.Members {
		if m.Topics == nil {
			m.Topics = everyTopic
		}
		joins[i] = kmsg.JoinGroupResponseMember{MemberID: m.ID, ProtocolMetadata: m.joinBytes(format)}
		if m.InstanceID != "" {
			joins[i].InstanceID = new(m.InstanceID)
		}
	}
	return joins
}

func (m ScenarioMember) joinBytes(format wireFormat) []byte {
	var profile []byte
	if !profileJSON(m.Profile).IsZero() {
		profile, _ = encodeProfile(m.Profile) // a valid one needs no correction
	}
	join := writeSubscription(format, m.Topics, claimList{byTopic: m.Claims, generation: m.Generation}, profile)
	// kgo adds the rack in this way.
	if meta := kmsg.NewConsumerMemberMetadata(); m.Rack != "" && meta.ReadFrom(join) == nil {
		meta.Version, meta.Rack = claimVersion, &m.Rack
		return meta.AppendTo(nil)
	}
	return join
}

// balanceInfo describes a cluster with one broker in each rack.
func (s Scenario) balanceInfo() kgo.BalanceInfo {
	cluster := sync.OnceValues(s.cluster)
	info := kgo.BalanceInfo{
		Group: s.Group, Generation: s.nextGeneration(),
		Topics:  func() map[string]kgo.TopicMetadata { topics, _ := cluster(); return topics },
		Brokers: func() map[int32]kgo.BrokerMetadata { _, brokers := cluster(); return brokers },
	}
	if len(s.Members) > 0 {
		info.LeaderID = cmp.Or(s.Leader, s.Members[0].ID)
	}
	return info
}

func (s Scenario) cluster() (map[string]kgo.TopicMetadata, map[int32]kgo.BrokerMetadata) {
	topics, brokers := make(map[string]kgo.TopicMetadata), make(map[int32]kgo.BrokerMetadata)
	brokerIn := make(map[string]int32)
	for _, t := range s.Topics {
		partitions := make([]kgo.PartitionMetadata, len(t.Racks))
		for i, racks := range t.Racks {
			partitions[i] = kgo.PartitionMetadata{Topic: t.Name, Partition: int32(i)}
			for _, rack := range racks {
				broker, isKnown := brokerIn[rack]
				if !isKnown {
					broker = int32(len(brokers))
					brokerIn[rack], brokers[broker] = broker, kgo.BrokerMetadata{NodeID: broker, Rack: new(rack)}
				}
				partitions[i].Replicas = append(partitions[i].Replicas, broker)
			}
		}
		topics[t.Name] = kgo.TopicMetadata{Topic: t.Name, Partitions: partitions}
	}
	return topics, brokers
}
