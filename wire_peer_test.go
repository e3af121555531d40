package assignor_test

import (
	"encoding/binary"
	"log/slog"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// wireProtocol is one of the four standard protocols.
type wireProtocol struct {
	name                string
	sticky, cooperative bool // sticky: members send claims
	stock               func() kgo.GroupBalancer
}

var wireProtocols = []wireProtocol{
	{name: "range", stock: kgo.RangeBalancer},
	{name: "roundrobin", stock: kgo.RoundRobinBalancer},
	{name: "sticky", sticky: true, stock: kgo.StickyBalancer},
	{name: "cooperative-sticky", sticky: true, cooperative: true, stock: kgo.CooperativeStickyBalancer},
}

var wireQuiet = assignor.WithLogger(slog.New(slog.DiscardHandler))

func wireProtocolNamed(name string) wireProtocol {
	return wireProtocols[slices.IndexFunc(wireProtocols, func(p wireProtocol) bool { return p.name == name })]
}

// ours returns the built-in balancer, which logs nothing unless common says so.
func (p wireProtocol) ours(common ...assignor.CommonOption) *assignor.Balancer {
	return p.following(testRules{}, common...)
}

// following is ours with the options that rules stand for, where the protocol has them.
func (p wireProtocol) following(rules testRules, common ...assignor.CommonOption) *assignor.Balancer {
	common = append([]assignor.CommonOption{wireQuiet}, common...)
	options := rules.planOptions()
	for _, option := range common {
		options = append(options, option)
	}
	switch p.name {
	case "range":
		if rules.Racks {
			common = append(common, assignor.WithRacks())
		}
		return assignor.Range(common...)
	case "roundrobin":
		return assignor.RoundRobin(common...)
	case "sticky":
		return assignor.Sticky(options...)
	default:
		return assignor.CooperativeSticky(options...)
	}
}

// custom returns a balancer that runs s under the standard name.
func (p wireProtocol) custom(s assignor.Strategy, options ...assignor.Option) *assignor.Balancer {
	options = append([]assignor.Option{wireQuiet}, options...)
	if p.cooperative {
		return assignor.NewCooperative(p.name, s, options...)
	}
	return assignor.New(p.name, s, options...)
}

// The functions below write with kmsg, as another client would.

func wireOwned(held holdings) (owned []kmsg.ConsumerMemberMetadataOwnedPartition) {
	for _, topic := range slices.Sorted(maps.Keys(held)) {
		owned = append(owned, kmsg.ConsumerMemberMetadataOwnedPartition{Topic: topic, Partitions: held[topic]})
	}
	return owned
}

// wireSticky writes sticky v1, or v0 for generation -1. Each extra becomes the
// name of a last entry with no partitions.
func wireSticky(held holdings, generation int32, extra ...string) []byte {
	return wireStickyEntries(wireOwned(held), generation, extra...)
}

func wireStickyEntries(entries []kmsg.ConsumerMemberMetadataOwnedPartition, generation int32, extra ...string) []byte {
	data := kmsg.StickyMemberMetadata{Generation: generation}
	for _, owned := range entries {
		data.CurrentAssignment = append(data.CurrentAssignment, kmsg.StickyMemberMetadataCurrentAssignment(owned))
	}
	for _, name := range extra {
		data.CurrentAssignment = append(data.CurrentAssignment, kmsg.StickyMemberMetadataCurrentAssignment{Topic: name})
	}
	return data.AppendTo(nil)
}

func wireAssignment(version int16, held holdings, userData []byte) []byte {
	assignment := kmsg.ConsumerMemberAssignment{Version: version, UserData: userData}
	for _, owned := range wireOwned(held) {
		assignment.Topics = append(assignment.Topics, kmsg.ConsumerMemberAssignmentTopic(owned))
	}
	return assignment.AppendTo(nil)
}

// wireJoin writes m's subscription in any version, with its topics and claims
// as unsorted and repeated as they are, and the profile's bytes in their place.
func wireJoin(p wireProtocol, version int16, m testMember, profile []byte) []byte {
	return wireMetadata(p, version, m, wireOwned(m.Claims), profile).AppendTo(nil)
}

// wireMetadata puts these entries in place of m's claims.
func wireMetadata(p wireProtocol, version int16, m testMember, entries []kmsg.ConsumerMemberMetadataOwnedPartition, profile []byte) *kmsg.ConsumerMemberMetadata {
	meta := &kmsg.ConsumerMemberMetadata{Version: version, Topics: m.Topics, UserData: profile, Generation: m.Generation}
	switch {
	case p.cooperative:
		meta.OwnedPartitions = entries
		meta.UserData = append(binary.BigEndian.AppendUint32(nil, uint32(m.Generation)), profile...)
	case p.sticky && profile != nil:
		meta.UserData = wireStickyEntries(entries, m.Generation, string(profile))
	case p.sticky:
		meta.UserData = wireStickyEntries(entries, m.Generation)
	}
	if m.Rack != "" {
		meta.Rack = &m.Rack
	}
	return meta
}

const wireProfileMagic = "\xa5ASG"

// wireProfile writes m's profile as version 1, or nothing if it has none.
func wireProfile(m testMember) []byte {
	if m.Weight == 0 && !m.Draining {
		return nil
	}
	b := binary.BigEndian.AppendUint16([]byte(wireProfileMagic+"\x01"), uint16(m.Weight))
	if m.Draining {
		return append(b, 1, 0, 0)
	}
	return append(b, 0, 0, 0)
}

// wireEncoded returns g with every member's bytes written by kmsg.
func wireEncoded(p wireProtocol, g testGroup) testGroup {
	g.Members = slices.Clone(g.Members)
	for i, m := range g.Members {
		g.Members[i].Join = wireJoin(p, 3, m, wireProfile(m))
	}
	return g
}
