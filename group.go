package assignor

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A Group is what a [Strategy] reads: the members and topics of one rebalance.
// It and its handles are valid during Assign, where any number of goroutines
// may read them. Returned slices are shared: read them only.
//
// It holds the members whose subscriptions could be read, and the topics that
// have partitions and a subscriber.
type Group struct {
	balancer *Balancer
	info     *kgo.BalanceInfo
	scratch  *slab // for the goroutine that writes the plan

	members []member

	topicNames []string
	firstPart  []int32 // by topic, plus one: t spans firstPart[t] up to firstPart[t+1]

	// An audience is the subscribers that some topics have in common.
	audienceOf []int32 // by topic
	audiences  lists   // members, ascending

	// claimantOf is by partition: the sole newest claimant, noMember or a tie.
	// It is nil if nobody claims anything.
	claimantOf []int32
	tidy       tidyClaims

	loads   []float64 // by partition; nil unless they are known
	racks   *rackMap  // use rackMap()
	handles *handles  // use allHandles()

	handlesOnce, racksOnce sync.Once
	readingRacks           sync.WaitGroup

	usedOptions atomic.Uint32
	problems    []Problem
}

const noMember = none

func (g *Group) partitionCount() int { return int(g.firstPart[len(g.topicNames)]) }

func (g *Group) sizeOf(t int32) int32 { return g.firstPart[t+1] - g.firstPart[t] }

func (g *Group) subscribersOf(t int32) []int32 { return g.audiences.at(g.audienceOf[t]) }

// topicFrom returns that of a partition, which is t or a later one.
func (g *Group) topicFrom(t, part int32) int32 {
	for part >= g.firstPart[t+1] {
		t++
	}
	return t
}

func (g *Group) subscribes(m, t int32) bool {
	if subscribers := g.subscribersOf(t); len(subscribers) < len(g.members) {
		return isAmongSorted(subscribers, m)
	}
	return m >= 0 && int(m) < len(g.members)
}

func (g *Group) allReadEverything() bool {
	return g.audiences.count() == 1 && len(g.audiences.items) == len(g.members)
}

func isAmongSorted(ascending []int32, item int32) bool {
	_, found := slices.BinarySearch(ascending, item)
	return found
}

// findTopic returns a topic's index, or none.
func (g *Group) findTopic(name string) int32 {
	if t, found := slices.BinarySearchFunc(g.topicNames, name, compareText); found {
		return int32(t)
	}
	return none
}

func (g *Group) markUsed(options optionSet) {
	if optionSet(g.usedOptions.Load())&options != options {
		g.usedOptions.Or(uint32(options))
	}
}

func (g *Group) report(kind ProblemKind, topic, detail string) {
	g.problems = append(withRoom(g.problems, 1), Problem{Kind: kind, Topic: topic, Detail: detail})
}

// Members returns the members in member order: static members first, by
// instance id, then the rest by member id, unless [WithMemberOrder] says otherwise.
func (g *Group) Members() []Member {
	return g.allHandles().members
}

// Topics returns the topics in name order.
func (g *Group) Topics() []Topic {
	return g.allHandles().topics
}

// Topic finds a topic by name. It reports false if nobody subscribes to the
// topic, or if it has no partitions.
func (g *Group) Topic(name string) (Topic, bool) {
	if t := g.findTopic(name); t != none {
		return Topic{g, t}, true
	}
	return Topic{}, false
}

// handles are made on demand, because the built-in strategies work on indexes.
type handles struct {
	members []Member
	topics  []Topic

	subscribers     []Member // laid out as audiences is
	subscribersOnce sync.Once
}

func (g *Group) allHandles() *handles {
	g.handlesOnce.Do(g.makeHandles)
	return g.handles
}

func (g *Group) makeHandles() {
	g.handles = &handles{members: make([]Member, len(g.members)), topics: make([]Topic, len(g.topicNames))}
	for m := range g.handles.members {
		g.handles.members[m] = Member{g, int32(m)}
	}
	for t := range g.handles.topics {
		g.handles.topics[t] = Topic{g, int32(t)}
	}
}

func (g *Group) makeSubscriberHandles() {
	g.handles.subscribers = make([]Member, len(g.audiences.items))
	for i, m := range g.audiences.items {
		g.handles.subscribers[i] = Member{g, m}
	}
}

// A Member is a handle on one member of a [Group]. Handles can be compared and
// used as map keys. The zero Member is nobody, and a [Plan] refuses it.
type Member struct {
	group *Group
	index int32
}

var zeroMember = member{join: new(kmsg.JoinGroupResponseMember), weight: 1}

func (m Member) state() *member {
	if m.group == nil {
		return &zeroMember
	}
	return &m.group.members[m.index]
}

// ID returns the member id that the broker gave. It changes when the member restarts.
func (m Member) ID() string { return m.state().id() }

// Index returns the member's place in [Group.Members], or -1 for the zero Member.
func (m Member) Index() int {
	if m.group == nil {
		return none
	}
	return int(m.index)
}

// InstanceID returns the instance id of a static member, and false for any other.
func (m Member) InstanceID() (string, bool) {
	if id := m.state().join.InstanceID; id != nil {
		return *id, true
	}
	return "", false
}

// Rack returns the member's rack, or "" if it has none.
func (m Member) Rack() string {
	if m.group != nil {
		m.group.markUsed(optionRacks)
	}
	return string(m.state().rack())
}

// Profile returns what the member sent through [WithProfile]. Its Weight is at
// least 1, also for a member that sent nothing.
func (m Member) Profile() Profile {
	if m.group != nil {
		m.group.markUsed(optionProfile)
	}
	profile, _ := decodeProfile(m.state().bytesAt(m.state().profileAt)) // a fault was reported when it was first read
	return profile
}

// IsLeader reports whether the member leads this rebalance. The lead passes on
// without notice, so a plan that depends on it moves partitions when it does.
func (m Member) IsLeader() bool { return m.group != nil && m.ID() == m.group.info.LeaderID }

// Subscribes reports whether the member reads the topic.
func (m Member) Subscribes(t Topic) bool {
	return m.group != nil && m.group == t.group && m.group.subscribes(m.index, t.index)
}

// A Topic is a handle on one topic of a [Group]. Handles can be compared and
// used as map keys. The zero Topic has no partitions, and a [Plan] refuses it.
type Topic struct {
	group *Group
	index int32
}

// Name returns the topic's name.
func (t Topic) Name() string {
	if t.group == nil {
		return ""
	}
	return t.group.topicNames[t.index]
}

// Index returns the topic's place in [Group.Topics], or -1 for the zero Topic.
func (t Topic) Index() int {
	if t.group == nil {
		return none
	}
	return int(t.index)
}

// Partitions returns how many partitions the topic has. They are numbered from 0.
func (t Topic) Partitions() int32 {
	if t.group == nil {
		return 0
	}
	return t.group.sizeOf(t.index)
}

// locate returns a partition's index in the whole group, or none.
func (t Topic) locate(partition int32) int32 {
	if partition < 0 || partition >= t.Partitions() {
		return none
	}
	return t.group.firstPart[t.index] + partition
}

// Subscribers returns the members that read the topic, in member order. There
// is at least one.
func (t Topic) Subscribers() []Member {
	g := t.group
	if g == nil {
		return nil
	}
	g.allHandles().subscribersOnce.Do(g.makeSubscriberHandles)
	audience := g.audienceOf[t.index]
	return slices.Clip(g.handles.subscribers[g.audiences.start[audience]:g.audiences.start[audience+1]])
}

// Owner returns the member that held the partition before this rebalance, and
// may keep it. It reports false if nobody claims the partition, if the newest
// claims tie, or if the claimant no longer subscribes. Under the protocol
// names "range" and "roundrobin", members send no claims.
func (t Topic) Owner(partition int32) (Member, bool) {
	if p := t.locate(partition); p != none {
		if m := t.group.claimant(p); m >= 0 && t.group.subscribes(m, t.index) {
			return Member{t.group, m}, true
		}
	}
	return Member{}, false
}

// InRack reports whether the partition has a replica in the rack, as far as the
// leader's metadata shows.
func (t Topic) InRack(partition int32, rack string) bool {
	p := t.locate(partition)
	if p == none {
		return false
	}
	t.group.markUsed(optionRacks)
	if rack == "" {
		return false
	}
	racks := t.group.rackMap()
	return isAmongSorted(racks.replicaRacks(p), racks.find(rack))
}

// Load returns how busy the partition is, as [WithLoad] measured it. Where no
// loads are known, every partition has load 1.
func (t Topic) Load(partition int32) float64 {
	p := t.locate(partition)
	if p == none {
		return 0
	}
	t.group.markUsed(optionLoad)
	if t.group.loads == nil {
		return 1
	}
	return t.group.loads[p]
}
