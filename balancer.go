package assignor

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	protocolRange       = "range"
	protocolRoundRobin  = "roundrobin"
	protocolSticky      = "sticky"
	protocolCooperative = "cooperative-sticky"
)

// A Balancer runs a [Strategy] in a consumer group: pass it to kgo.Balancers. It
// is safe for concurrent use. One from [Sticky] or [New] remembers its client's
// last assignment, so make one for each client; sharing it is safe, and only
// costs stickiness.
type Balancer struct {
	protocol string
	format   wireFormat
	strategy Strategy
	config

	lastAssignment assignmentMemory
	lastHandover   handoverMemory
}

var _ kgo.GroupBalancer = (*Balancer)(nil)

// New returns an eager balancer that runs s: members give up all partitions
// before each rebalance. Every member must list the protocol name.
//
// Under the name "range", "roundrobin" or "sticky" it writes that protocol's
// bytes, and can share a group with other clients. Under any other it writes
// those of "sticky", so s knows the owners. New panics if s is nil, or if the
// name is empty or "cooperative-sticky".
func New(protocol string, s Strategy, opts ...Option) *Balancer {
	switch protocol {
	case protocolCooperative:
		panic(fmt.Sprintf("assignor: protocol %q is cooperative, so use NewCooperative", protocol))
	case protocolRange, protocolRoundRobin:
		return newBalancer(protocol, formatPlain, s, opts)
	}
	return newBalancer(protocol, formatSticky, s, opts)
}

// NewCooperative returns a cooperative balancer that runs s: members keep
// reading during a rebalance, and a partition that s moves is held back for a
// round, until its owner has let go. The group settles if s, given its own
// plan as the owners, moves nothing; [Balancer.Check] tests that.
//
// It writes the bytes of "cooperative-sticky". It panics if s is nil, or if the
// name is empty or that of a standard eager protocol.
func NewCooperative(protocol string, s Strategy, opts ...Option) *Balancer {
	switch protocol {
	case protocolRange, protocolRoundRobin, protocolSticky:
		panic(fmt.Sprintf("assignor: protocol %q is eager, so use New", protocol))
	}
	return newBalancer(protocol, formatCooperative, s, opts)
}

func newBalancer[O Option](protocol string, format wireFormat, s Strategy, opts []O) *Balancer {
	if protocol == "" {
		panic("assignor: the protocol name is empty")
	}
	if f, isFunc := s.(StrategyFunc); s == nil || isFunc && f == nil {
		panic("assignor: the strategy is nil")
	}
	b := &Balancer{protocol: protocol, format: format, strategy: s}
	for _, o := range opts {
		if Option(o) == nil {
			panic("assignor: an option is nil")
		}
		o.apply(&b.config)
	}
	b.mustHaveDisjointSets()
	return b
}

// ProtocolName returns the name under which members agree on this balancer.
func (b *Balancer) ProtocolName() string { return b.protocol }

// IsCooperative reports whether members keep their partitions while they rebalance.
func (b *Balancer) IsCooperative() bool { return b.format == formatCooperative }

// JoinGroupMetadata returns this member's subscription. kgo calls it.
func (b *Balancer) JoinGroupMetadata(topics []string, current map[string][]int32, generation int32) []byte {
	claims := claimList{byTopic: current, generation: generation}
	if b.format == formatSticky {
		if remembered := b.lastAssignment.recall(generation); len(current) == 0 {
			claims = remembered
		}
	}
	return writeSubscription(b.format, topics, claims, b.encodedProfile())
}

// encodedProfile never fails, so that the member joins whatever its callback does.
func (b *Balancer) encodedProfile() []byte {
	if b.profile == nil {
		return nil
	}
	var encoded []byte
	err := guard("profile", func() (err error) {
		encoded, err = encodeProfile(b.profile())
		return err
	})
	if err != nil {
		logProblems(b.logger, []Problem{{Kind: ProblemProfile, Detail: err.Error()}}, logText("protocol", b.protocol, maxLoggedName))
	}
	return encoded
}

// ParseSyncAssignment returns the partitions that the leader gave this member.
// kgo calls it.
func (b *Balancer) ParseSyncAssignment(assignment []byte) (map[string][]int32, error) {
	remembers := b.format == formatSticky
	assigned, array, err := readAssignment(assignment, remembers)
	if remembers {
		b.lastAssignment.store(array)
	}
	if err != nil {
		return nil, fmt.Errorf("decode the assignment of protocol %q: %w", b.protocol, err)
	}
	return assigned, nil
}

// MemberBalancer starts a rebalance that this member leads, and returns the
// topics that the members read. kgo calls it. It returns no error: a failure
// comes from the next step, BalanceOrError, which knows the group to report it for.
func (b *Balancer) MemberBalancer(members []kmsg.JoinGroupResponseMember) (kgo.GroupMemberBalancer, map[string]struct{}, error) {
	r := startRebalance(b, members)
	return r, r.roster.topicSet(), nil
}
