//go:build kafka

package integration

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// Each of a mixed group's two topics has this many partitions, which every
// client shares out evenly among one to four members, or six.
const (
	mixedTopicSize  = 12
	mixedPartitions = 2 * mixedTopicSize
)

// A mixedGroup has members of several clients on one protocol, and changes by
// one member at a time, with records flowing.
type mixedGroup struct {
	*group
	protocol string
	leavers  map[string]func() // by name, for the members now in the group
	lives    []*life           // of the peers
	owners   layout

	mu   sync.Mutex
	step mixedStep
}

// A mixedStep is what one change to the group caused.
type mixedStep struct {
	leader  string            // empty unless one of ours led
	reports []assignor.Report // of the rounds that one of ours led
	moves   int
	// fewestMoves is the share of the member that came or went.
	fewestMoves int
}

func newMixedGroup(t *testing.T, protocol string) *mixedGroup {
	c := newCluster(t)
	g := c.newGroup(c.createTopic("a", mixedTopicSize), c.createTopic("b", mixedTopicSize))
	return &mixedGroup{group: g, protocol: protocol, leavers: map[string]func(){}}
}

// peerMember fails the test on any error of the client.
func (g *mixedGroup) peerMember(name string) peerMember {
	return peerMember{group: g.group, who: &life{name: name}, protocol: g.protocol, failed: func(err error) {
		assert.NoError(g.t, err, "member %s", name)
	}}
}

func (g *mixedGroup) addPeer(p peer, name string) mixedStep {
	g.t.Helper()
	return g.addPeerAs(p, g.peerMember(name))
}

func (g *mixedGroup) addPeerAs(p peer, m peerMember) mixedStep {
	g.t.Helper()
	g.lives = append(g.lives, m.who)
	return g.change(func() { g.leavers[m.who.name] = p.start(m) })
}

func (g *mixedGroup) add(name string, balancer kgo.GroupBalancer, opts ...kgo.Opt) mixedStep {
	g.t.Helper()
	return g.change(func() { g.leavers[name] = g.join(name, balancer, opts...).leave })
}

func (g *mixedGroup) addOurs(name string, opts ...kgo.Opt) mixedStep {
	g.t.Helper()
	observer := g.observer(name)
	balancer := map[string]*assignor.Balancer{
		"range":              assignor.Range(observer),
		"roundrobin":         assignor.RoundRobin(observer),
		"sticky":             assignor.Sticky(observer),
		"cooperative-sticky": assignor.CooperativeSticky(observer),
	}[g.protocol]
	return g.add(name, balancer, opts...)
}

// addOursWithProfile also checks that the profile reached the coordinator.
func (g *mixedGroup) addOursWithProfile(name string, profile assignor.Profile) mixedStep {
	g.t.Helper()
	opts := []assignor.Option{g.observer(name), assignor.WithProfile(func() assignor.Profile { return profile })}
	balancer := map[string]*assignor.Balancer{
		"range":              assignor.New("range", sparingDraining(assignor.AssignRange), opts...),
		"roundrobin":         assignor.New("roundrobin", sparingDraining(assignor.AssignRoundRobin), opts...),
		"sticky":             assignor.Sticky(opts...),
		"cooperative-sticky": assignor.CooperativeSticky(opts...),
	}[g.protocol]
	step := g.add(name, balancer)

	described, err := g.describe(g.t.Context())
	require.NoError(g.t, err)
	sent := map[string]assignor.Profile{}
	for _, m := range described.Members {
		if m.ClientID == name {
			join, ok := m.Join.AsConsumer()
			require.True(g.t, ok)
			parsed, err := assignor.ParseScenarioMember(g.protocol, join.AppendTo(nil))
			require.NoError(g.t, err)
			sent[name] = parsed.Profile
		}
	}
	require.Equal(g.t, profile, sent[name])
	return step
}

// sparingDraining gives a use to profiles under range and roundrobin.
func sparingDraining(assign assignor.StrategyFunc) assignor.StrategyFunc {
	return func(g *assignor.Group, p *assignor.Plan) error {
		active := slices.DeleteFunc(slices.Clone(g.Members()), func(m assignor.Member) bool { return m.Profile().Draining })
		if len(active) > 0 {
			for _, topic := range g.Topics() {
				p.Restrict(topic, active...)
			}
		}
		return assign(g, p)
	}
}

func (g *mixedGroup) observer(name string) assignor.CommonOption {
	return assignor.WithObserver(func(r assignor.Report) {
		assert.Empty(g.t, r.Problems, "generation %d, led by %s", r.Generation, name)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.step.leader, g.step.reports = name, append(g.step.reports, r)
	})
}

func (g *mixedGroup) remove(name string) mixedStep {
	g.t.Helper()
	return g.change(func() {
		g.leavers[name]()
		delete(g.leavers, name)
		g.membersMu.Lock()
		defer g.membersMu.Unlock()
		delete(g.members, name) // a peer may take the name
	})
}

// change returns once the members agree with the broker again, and have read
// every partition to its end.
func (g *mixedGroup) change(apply func()) mixedStep {
	g.t.Helper()
	before, sizeBefore := g.owners, len(g.leavers)
	g.flow()
	apply()
	g.owners = g.settleWhere(len(g.leavers), func(owners layout) error {
		if held := g.ledger.tally().owners; !maps.Equal(held, owners) {
			return fmt.Errorf("the members hold %v, but were assigned %v", held.counts(), owners.counts())
		}
		return nil
	})
	g.drain()

	g.mu.Lock()
	defer g.mu.Unlock()
	step := g.step
	g.step = mixedStep{}
	step.moves, step.fewestMoves = before.movesTo(g.owners), mixedPartitions/max(sizeBefore, len(g.leavers))
	return step
}

func (g *mixedGroup) assertEven() {
	g.t.Helper()
	even := map[string]int{}
	for name := range g.leavers {
		even[name] = mixedPartitions / len(g.leavers)
	}
	assert.Equal(g.t, even, g.owners.counts())
}

// finish checks the whole story, and empties the group.
func (g *mixedGroup) finish() {
	g.t.Helper()
	assert.Zero(g.t, g.ledger.tally().repeats, "records read twice")
	assert.Zero(g.t, g.unprovoked.Load(), "partitions lost without cause")
	// Members that leave in quick succession may fail to commit.
	for _, who := range g.lives {
		g.ledger.cutOff(who)
	}
	for _, m := range g.members {
		m.cutOff()
	}
	for _, leave := range g.leavers {
		leave()
	}
}
