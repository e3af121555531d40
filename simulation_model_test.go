package assignor_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// simWorld is a coordinator, its clients and the cluster's topics. All that
// happens in it follows from one seed.
type simWorld struct {
	rng      *rand.Rand
	protocol string
	ourLead  simLead // how a balancer of ours leads: leadRound, or a mutant of it
	faulty   bool

	topics  []testTopic
	clients []*simClient // running processes, paused ones too
	started int          // how many ever ran, for unique names

	// The coordinator's state.
	generation  int32
	leader      *simClient
	rebalancing bool
	issuedIDs   int

	// live is who may commit each partition: the last member that was handed
	// it, while that one still reads it and has missed no rebalance.
	live    map[testPart]*simClient
	last    simRound
	stats   *simStats
	history []simEvent
}

// simClient is one process, with the state that kgo keeps around a balancer.
type simClient struct {
	name, instanceID, rack string
	balancer               kgo.GroupBalancer
	stock                  bool // runs franz-go's balancer
	// kgo drops its partitions when it learns that it was expelled or stops
	// reading their topic. Some clients go on claiming them.
	clings   bool
	rules    testRules
	byLoad   bool
	profile  assignor.Profile
	reads    []string
	metadata []testTopic

	generation int32
	held       holdings
	paused     bool
	wantsJoin  bool

	// What an eager Sticky of ours should remember, and since when.
	remembered   holdings
	rememberedAt int32

	// What the coordinator knows of it; no sent.ID means that it is no member.
	sent       testMember
	assignment []byte
}

type simLead func(kgo.GroupBalancer, []kmsg.JoinGroupResponseMember, map[string]int32, kgo.BalanceInfo) ([]kmsg.SyncGroupRequestGroupAssignment, error)

// simRound is a rebalance that got as far as a plan.
type simRound struct {
	group  testGroup
	plan   testPlan
	leader *simClient
}

var (
	simTopicNames = []string{"a", "b", "c"}
	simRacks      = []string{"", "r1", "r2", "r3"}
)

const (
	simMaxClients    = 6
	simMaxPartitions = 7
)

func newSimWorld(seed uint64, lead simLead, stats *simStats) *simWorld {
	w := &simWorld{rng: rand.New(rand.NewPCG(seed, 0)), live: map[testPart]*simClient{}, ourLead: lead, stats: stats, faulty: true}
	w.protocol = pickOne(w.rng, []string{
		"cooperative-sticky", "cooperative-sticky", "cooperative-sticky", "cooperative-sticky",
		"cooperative-sticky", "sticky", "sticky", "range", "roundrobin",
	})
	for _, name := range simTopicNames {
		w.topics = append(w.topics, w.newTopic(name, w.rng.Int32N(simMaxPartitions+1)))
	}
	for range 1 + w.rng.IntN(4) {
		w.start(w.oneIn(4))
	}
	return w
}

func (w *simWorld) oneIn(n int) bool { return w.rng.IntN(n) == 0 }

func (w *simWorld) isCooperative() bool { return w.protocol == "cooperative-sticky" }

func (w *simWorld) isSticky() bool { return w.protocol == "sticky" || w.isCooperative() }

func (w *simWorld) newTopic(name string, partitions int32) testTopic {
	topic := testTopic{Name: name, Partitions: partitions}
	for range partitions {
		topic.Racks = append(topic.Racks, []string{pickOne(w.rng, simRacks), pickOne(w.rng, simRacks[1:])})
	}
	return topic
}

func (w *simWorld) newSubscription() []string {
	if w.oneIn(2) {
		return simTopicNames
	}
	return slices.DeleteFunc(slices.Clone(simTopicNames), func(string) bool { return w.oneIn(3) })
}

func (w *simWorld) newProfile() assignor.Profile {
	return assignor.Profile{Weight: pickOne(w.rng, []int{0, 1, 1, 2, 3}), Draining: w.oneIn(6)}
}

// start runs a new process, with options of its own.
func (w *simWorld) start(stock bool) *simClient {
	w.started++
	c := &simClient{
		name: fmt.Sprint(string(rune('k'+w.rng.IntN(10))), w.started), rack: pickOne(w.rng, simRacks),
		stock: stock, clings: w.oneIn(2), reads: w.newSubscription(), metadata: w.topics,
		generation: -1, rememberedAt: -1, wantsJoin: true,
	}
	if w.oneIn(3) {
		c.instanceID = "static-" + c.name
	}
	if stock {
		c.balancer = wireProtocolNamed(w.protocol).stock()
	} else {
		c.balancer = w.newBalancer(c)
	}
	w.clients = append(w.clients, c)
	return c
}

func (w *simWorld) newBalancer(c *simClient) kgo.GroupBalancer {
	c.rules.Racks = w.oneIn(3)
	if w.protocol == "range" && c.rules.Racks {
		return assignor.Range(wireQuiet, assignor.WithRacks())
	}
	if !w.isSticky() {
		return wireProtocolNamed(w.protocol).ours(wireQuiet)
	}
	c.rules.EvenTopics = w.oneIn(3)
	if w.oneIn(4) {
		c.rules.Sets = [][]string{{"a", "b"}}
	}
	options := append(c.rules.planOptions(), wireQuiet)
	if w.oneIn(2) {
		c.profile = w.newProfile()
	}
	if c.profile.Weight > 0 || c.profile.Draining {
		options = append(options, assignor.WithProfile(func() assignor.Profile { return c.profile }))
	}
	if c.byLoad = w.oneIn(8); c.byLoad {
		options = append(options, assignor.WithLoad(w.newLoads))
	}
	if w.isCooperative() {
		return assignor.CooperativeSticky(options...)
	}
	return assignor.Sticky(options...)
}

// newLoads never gives the same answer twice.
func (w *simWorld) newLoads() (map[string][]float64, error) {
	loads := map[string][]float64{}
	for _, topic := range w.topics {
		for range topic.Partitions {
			loads[topic.Name] = append(loads[topic.Name], w.rng.ExpFloat64())
		}
	}
	return loads, nil
}

// hold makes held all that c reads, and says whether it gave anything up.
func (w *simWorld) hold(c *simClient, held holdings) (revoked bool) {
	for topic, partitions := range c.held {
		for _, p := range partitions {
			if slices.Contains(held[topic], p) {
				continue
			}
			revoked = true
			if part := (testPart{topic, p}); w.live[part] == c {
				delete(w.live, part)
			}
		}
	}
	c.held = held
	return revoked
}

// fence leaves c reading on, with commits that the coordinator refuses.
func (w *simWorld) fence(c *simClient) {
	maps.DeleteFunc(w.live, func(_ testPart, owner *simClient) bool { return owner == c })
}

func (w *simWorld) expel(c *simClient) {
	w.fence(c)
	w.rebalancing = w.rebalancing || c.isMember()
	c.sent, c.assignment = testMember{}, nil
}

func (w *simWorld) stop(c *simClient) {
	w.expel(c)
	w.clients = slices.DeleteFunc(slices.Clone(w.clients), func(other *simClient) bool { return other == c })
}

func (c *simClient) isMember() bool { return c.sent.ID != "" }

// join sends c's JoinGroup request. As on a broker, a follower that repeats
// its bytes starts no rebalance.
func (w *simWorld) join(c *simClient) {
	if !w.isCooperative() || !c.isMember() && !c.clings {
		w.hold(c, nil)
	}
	request := testMember{ID: c.sent.ID, InstanceID: c.instanceID, Rack: c.rack, Topics: c.reads, Generation: c.generation, Claims: c.held}
	if !c.isMember() {
		request.joinBytes(c.balancer) // the broker turns this one away, with an id to use
		w.issuedIDs++
		request.ID = fmt.Sprint(c.name, "-", w.issuedIDs)
	}
	request.Join = request.joinBytes(c.balancer)
	request.Weight, request.Draining = c.profile.Weight, c.profile.Draining
	if w.protocol == "sticky" && !c.stock {
		request.Claims, request.Generation = c.remembered, c.rememberedAt
	}
	if c == w.leader || c.assignment == nil || !bytes.Equal(request.Join, c.sent.Join) {
		w.rebalancing = true
	}
	c.sent, c.wantsJoin = request, true
}

// sync hands c the assignment that the coordinator holds for it.
func (w *simWorld) sync(c *simClient) error {
	held, err := c.balancer.ParseSyncAssignment(c.assignment)
	if err != nil {
		return fmt.Errorf("%s cannot read its assignment: %w", c.sent.ID, err)
	}
	c.generation, c.remembered, c.rememberedAt = w.generation, held, w.generation
	c.wantsJoin = w.hold(c, held)
	for topic, partitions := range held {
		for _, p := range partitions {
			w.live[testPart{topic, p}] = c
		}
	}
	return nil
}

func (w *simWorld) awake() []*simClient {
	return slices.DeleteFunc(slices.Clone(w.clients), func(c *simClient) bool { return c.paused })
}

// step lets every client that wants to join do so, and runs the rebalance if
// that starts one. It returns false if the group is at rest.
func (w *simWorld) step() (rebalanced bool, err error) {
	awake := w.awake()
	for _, c := range awake {
		if c.wantsJoin || !c.isMember() {
			w.join(c)
		}
	}
	if w.rebalancing && len(awake) > 0 {
		return true, w.rebalance(awake)
	}
	for _, c := range awake {
		if c.wantsJoin {
			if err := w.sync(c); err != nil {
				return false, err
			}
			if c.wantsJoin {
				return w.step()
			}
		}
	}
	return false, nil
}

func (w *simWorld) rebalance(awake []*simClient) error {
	for _, c := range w.clients {
		switch {
		case c.paused && c.instanceID != "":
			w.fence(c) // a static member stays, and the leader sees its last request
		case c.paused:
			w.expel(c)
		case !c.wantsJoin:
			w.join(c)
		}
	}
	w.generation++
	w.rebalancing = false
	if !slices.Contains(awake, w.leader) {
		w.elect(pickOne(w.rng, awake))
	}
	for _, c := range w.clients {
		c.assignment = nil
	}

	leader := w.leader
	fates := make([]simFate, len(awake))
	for i := range fates {
		fates[i] = w.drawFate()
	}
	planned := !fates[slices.Index(awake, leader)].stopsLeader()
	if planned {
		if err := w.lead(leader); err != nil {
			return err
		}
	}
	for _, i := range w.rng.Perm(len(awake)) {
		if err := w.meetFate(awake[i], fates[i], planned); err != nil {
			return err
		}
	}
	return nil
}

func (w *simWorld) elect(c *simClient) {
	if w.leader != nil && w.last.plan != nil && w.isCooperative() && countRevoked(w.last.group, w.last.plan) > 0 {
		w.record("new leader in mid-handover", c)
	}
	w.leader = c
}

// lead has the leader plan on its own metadata, and leaves the result with
// the coordinator.
func (w *simWorld) lead(leader *simClient) error {
	members := slices.DeleteFunc(slices.Clone(w.clients), func(c *simClient) bool { return !c.isMember() })
	slices.SortFunc(members, func(a, b *simClient) int { // static members first, as kgo passes them
		return cmp.Or(cmp.Compare(cmp.Or(a.instanceID, "~"), cmp.Or(b.instanceID, "~")), cmp.Compare(a.sent.ID, b.sent.ID))
	})
	group := testGroup{Generation: w.generation, Topics: leader.metadata}
	for _, c := range members {
		group.Members = append(group.Members, c.sent)
	}
	w.last = simRound{group: group, leader: leader}

	syncs, err := w.balance(leader, group)
	if err != nil {
		return fmt.Errorf("%s cannot lead: %w", leader.sent.ID, err)
	}
	if w.last.plan, err = decodePlan(syncs); err != nil {
		return err
	}
	for _, sync := range syncs {
		i := slices.IndexFunc(members, func(c *simClient) bool { return c.sent.ID == sync.MemberID })
		members[i].assignment = sync.MemberAssignment
	}
	if leader.stock {
		w.record("stock leader", leader)
		return nil
	}
	if w.isStale(leader) {
		w.record("leader with stale metadata", leader)
	}
	w.stats.rebalances++
	return w.checkRound(members)
}

func (w *simWorld) balance(leader *simClient, g testGroup) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	b, joins, info := leader.balancer, g.joins(leader.balancer), g.info()
	info.LeaderID = leader.sent.ID
	switch {
	case !leader.stock:
		return w.ourLead(b, joins, g.counts(), info)
	case w.isSticky():
		return simLeadByTopic(wireProtocolNamed(w.protocol), g, info)
	default:
		return leadRound(b, joins, g.counts(), info)
	}
}
