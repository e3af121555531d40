package assignor_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// holdings are one member's partitions, by topic.
type holdings = map[string][]int32

// testGroup is a group as it stands before a rebalance.
type testGroup struct {
	Generation int32 // of the coming round; 0 means one above every member's
	Topics     []testTopic
	Members    []testMember // the first one leads
}

type testTopic struct {
	Name       string
	Partitions int32
	Racks      [][]string // by partition: the rack of each replica, leader first; may be short
}

type testMember struct {
	ID         string
	InstanceID string // "" for a dynamic member
	Rack       string
	Topics     []string
	Generation int32
	Claims     holdings
	Weight     int
	Draining   bool
	Join       []byte // if not nil, sent in place of the bytes that the fields above give
}

// testPlan is a leader's answer: every member's holdings, by member id.
type testPlan map[string]holdings

// String prints members and topics in name order: "C1 a[0 1] b[2]; C2 none".
func (p testPlan) String() string {
	var members []string
	for _, id := range slices.Sorted(maps.Keys(p)) {
		members = append(members, id+" "+formatHoldings(p[id]))
	}
	return strings.Join(members, "; ")
}

func formatHoldings(held holdings) string {
	var topics []string
	for _, topic := range slices.Sorted(maps.Keys(held)) {
		if len(held[topic]) > 0 {
			topics = append(topics, fmt.Sprint(topic, held[topic]))
		}
	}
	return cmp.Or(strings.Join(topics, " "), "none")
}

func countHoldings(held holdings) (count int) {
	for _, partitions := range held {
		count += len(partitions)
	}
	return count
}

// String prints the group as a Go literal, ready to paste into a test.
func (g testGroup) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "testGroup{Generation: %d, Topics: []testTopic{\n", g.Generation)
	for _, t := range g.Topics {
		fmt.Fprintf(&b, "\t{%q, %d, %#v},\n", t.Name, t.Partitions, t.Racks)
	}
	b.WriteString("}, Members: []testMember{\n")
	for _, m := range g.Members {
		fmt.Fprintf(&b, "\t%s,\n", strings.TrimPrefix(fmt.Sprintf("%#v", m), "assignor_test.testMember"))
	}
	b.WriteString("}}")
	return strings.NewReplacer(
		` InstanceID:"",`, "", ` Rack:"",`, "", ` Claims:map[string][]int32(nil),`, "", ` Weight:0,`, "",
		` Draining:false,`, "", `, Join:[]uint8(nil)`, "", `[][]string(nil)`, "nil", `map[string][]int32`, "holdings", `:[]int32`, ":",
	).Replace(b.String())
}

// round is the generation that the coming rebalance makes.
func (g testGroup) round() int32 {
	if g.Generation != 0 {
		return g.Generation
	}
	var newest int32
	for _, m := range g.Members {
		newest = max(newest, m.Generation)
	}
	return newest + 1
}

// after returns the group once every member has taken up plan.
func (g testGroup) after(plan testPlan) testGroup {
	next := testGroup{Generation: g.round() + 1, Topics: slices.Clone(g.Topics), Members: slices.Clone(g.Members)}
	for i := range next.Members {
		m := &next.Members[i]
		m.Generation, m.Claims = g.round(), plan[m.ID]
	}
	return next
}

// without returns the group less one member.
func (g testGroup) without(id string) testGroup {
	g.Members = slices.DeleteFunc(slices.Clone(g.Members), func(m testMember) bool { return m.ID == id })
	return g
}

// with returns the group plus some members.
func (g testGroup) with(members ...testMember) testGroup {
	g.Members = slices.Concat(g.Members, members)
	return g
}

// joins returns what the members send under b's protocol, in the group's order.
func (g testGroup) joins(b kgo.GroupBalancer) []kmsg.JoinGroupResponseMember {
	joins := make([]kmsg.JoinGroupResponseMember, len(g.Members))
	for i, m := range g.Members {
		joins[i] = kmsg.JoinGroupResponseMember{MemberID: m.ID, ProtocolMetadata: m.joinBytes(b)}
		if m.InstanceID != "" {
			joins[i].InstanceID = &m.InstanceID
		}
	}
	return joins
}

// joinBytes passes the claims even to an eager balancer, which kgo does not,
// so that one balancer value can speak for every member.
func (m testMember) joinBytes(b kgo.GroupBalancer) []byte {
	if m.Join != nil {
		return m.Join
	}
	if m.Weight != 0 || m.Draining {
		build := assignor.New
		if b.IsCooperative() {
			build = assignor.NewCooperative
		}
		profile := assignor.Profile{Weight: m.Weight, Draining: m.Draining}
		b = build(b.ProtocolName(), assignor.StrategyFunc(assignor.AssignSticky), assignor.WithProfile(func() assignor.Profile { return profile }))
	}
	join := b.JoinGroupMetadata(m.Topics, m.Claims, m.Generation)
	if m.Rack == "" {
		return join
	}
	// kgo adds the rack to whatever the balancer wrote.
	meta := kmsg.NewConsumerMemberMetadata()
	if err := meta.ReadFrom(join); err != nil {
		panic(fmt.Errorf("read the join of member %q: %w", m.ID, err))
	}
	meta.Version, meta.Rack = 3, &m.Rack
	return meta.AppendTo(nil)
}

// counts returns the partition count of every topic.
func (g testGroup) counts() map[string]int32 {
	counts := make(map[string]int32, len(g.Topics))
	for _, t := range g.Topics {
		counts[t.Name] = t.Partitions
	}
	return counts
}

// info describes a cluster with one broker in each rack. A topic with no
// Racks is missing from the metadata.
func (g testGroup) info() kgo.BalanceInfo {
	topics, brokers := map[string]kgo.TopicMetadata{}, map[int32]kgo.BrokerMetadata{}
	nodeIn := map[string]int32{}
	node := func(rack string) int32 {
		id, ok := nodeIn[rack]
		if !ok {
			id = int32(len(nodeIn))
			nodeIn[rack] = id
			broker := kgo.BrokerMetadata{NodeID: id}
			if rack != "" {
				broker.Rack = &rack
			}
			brokers[id] = broker
		}
		return id
	}
	for _, t := range g.Topics {
		if t.Racks == nil {
			continue
		}
		partitions := make([]kgo.PartitionMetadata, len(t.Racks))
		for p, racks := range t.Racks {
			meta := kgo.PartitionMetadata{Topic: t.Name, Partition: int32(p), Leader: -1}
			for _, rack := range racks {
				meta.Replicas = append(meta.Replicas, node(rack))
				meta.Leader, meta.ISR = meta.Replicas[0], meta.Replicas
			}
			partitions[p] = meta
		}
		topics[t.Name] = kgo.TopicMetadata{Topic: t.Name, Partitions: partitions}
	}
	info := kgo.BalanceInfo{
		Group:      "group",
		Generation: g.round(),
		Topics:     func() map[string]kgo.TopicMetadata { return topics },
		Brokers:    func() map[int32]kgo.BrokerMetadata { return brokers },
	}
	if len(g.Members) > 0 {
		info.LeaderID = g.Members[0].ID
	}
	return info
}

// leadRound does the leader's whole job as kgo does it, bytes in to bytes out.
func leadRound(b kgo.GroupBalancer, joins []kmsg.JoinGroupResponseMember, counts map[string]int32, info kgo.BalanceInfo) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	leader, wanted, err := b.MemberBalancer(joins)
	if err != nil {
		return nil, err
	}
	known := make(map[string]int32, len(wanted))
	for topic := range wanted {
		if count, ok := counts[topic]; ok {
			known[topic] = count
		}
	}
	if informed, ok := leader.(kgo.GroupMemberBalancerInfo); ok {
		informed.SetBalanceInfo(info)
	}
	fallible, ok := leader.(kgo.GroupMemberBalancerOrError)
	if !ok {
		return leader.Balance(known).IntoSyncAssignment(), nil
	}
	into, err := fallible.BalanceOrError(known)
	if err != nil {
		return nil, err
	}
	return into.IntoSyncAssignment(), nil
}

// decodePlan reads a leader's answer with kmsg.
func decodePlan(syncs []kmsg.SyncGroupRequestGroupAssignment) (testPlan, error) {
	plan := make(testPlan, len(syncs))
	for _, sync := range syncs {
		if _, ok := plan[sync.MemberID]; ok {
			return nil, fmt.Errorf("member %q has two assignments", sync.MemberID)
		}
		var assignment kmsg.ConsumerMemberAssignment
		if err := assignment.ReadFrom(sync.MemberAssignment); err != nil {
			return nil, fmt.Errorf("read the assignment of member %q: %w", sync.MemberID, err)
		}
		held := make(holdings, len(assignment.Topics))
		for _, t := range assignment.Topics {
			held[t.Topic] = append(held[t.Topic], t.Partitions...)
		}
		plan[sync.MemberID] = held
	}
	return plan, nil
}

// runRound has b lead one rebalance of g.
func runRound(b kgo.GroupBalancer, g testGroup) (testPlan, error) {
	syncs, err := leadRound(b, g.joins(b), g.counts(), g.info())
	if err != nil {
		return nil, err
	}
	return decodePlan(syncs)
}

// settle runs rounds until no member would rejoin, checks each, and returns
// the last plan. It fails if that takes more than two rounds.
func settle(b kgo.GroupBalancer, g testGroup, rules testRules) (plan testPlan, rounds int, err error) {
	for rounds = 1; rounds <= 2; rounds++ {
		if plan, err = runRound(b, g); err == nil {
			err = checkPlan(g, rules, plan, b.IsCooperative())
		}
		if err != nil {
			return plan, rounds, fmt.Errorf("round %d: %w", rounds, err)
		}
		if !b.IsCooperative() || countRevoked(g, plan) == 0 {
			return plan, rounds, nil
		}
		g = g.after(plan)
	}
	return plan, rounds, fmt.Errorf("round 2 still revokes: %v", plan)
}

// countRevoked returns how many claims plan does not give back to their members.
func countRevoked(g testGroup, plan testPlan) (revoked int) {
	for _, m := range g.Members {
		for topic, claimed := range m.Claims {
			kept := slices.Sorted(slices.Values(plan[m.ID][topic]))
			for _, p := range claimed {
				if _, ok := slices.BinarySearch(kept, p); !ok {
					revoked++
				}
			}
		}
	}
	return revoked
}
