//go:build kafka

package integration

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// Kafka makes the first member the leader, and keeps it while it stays.
func TestMixedGroups(t *testing.T) {
	t.Parallel()
	java := javaPeer(t)
	peers := []peer{franzGoPeer, saramaPeer, kafkaGoPeer, librdkafkaPeer, java}
	run := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
	for _, p := range peers {
		for _, protocol := range p.protocols {
			run(p.name+"/"+protocol+"/ours leads", func(t *testing.T) { testOursLeads(t, p, protocol) })
			run(p.name+"/"+protocol+"/peer leads", func(t *testing.T) { testPeerLeads(t, p, protocol) })
		}
	}
	run("ours leads all at once", func(t *testing.T) { testOursLeadsAll(t, peers) })
	run("java/range/same plan with racks", func(t *testing.T) { testSameRackPlanAsJava(t, java) })
	run("limits/kafka-go cannot lead a rack", testKafkaGoCannotLeadARack)
	run("limits/librdkafka cannot lead kafka-go", testLibrdkafkaCannotLeadKafkaGo)
	run("limits/java cannot lead kafka-go", func(t *testing.T) { testJavaCannotLeadKafkaGo(t, java) })
}

func testOursLeads(t *testing.T, p peer, protocol string) {
	g := newMixedGroup(t, protocol)
	g.addOurs("ours-1")
	check := func(step mixedStep, leader string) {
		t.Helper()
		require.Equal(t, leader, step.leader)
		g.assertEven()
		if p.sendsClaims(protocol) {
			assert.Equal(t, step.fewestMoves, step.moves)
		}
	}
	check(g.addPeer(p, "peer-1"), "ours-1")
	// These names sort first, so a leader that only dealt in order would move more.
	step := g.addOurs("another")
	check(step, "ours-1")
	if isStickyProtocol(protocol) {
		// A partition is placed, not moved, if the leader saw no claim on it.
		assert.Equal(t, p.sendsClaims(protocol), step.reports[0].Placed == 0)
	}
	check(g.addPeer(p, "a-peer"), "ours-1")
	check(g.remove("another"), "ours-1")
	// The peer takes over what our leader wrote.
	check(g.remove("ours-1"), "")
	g.finish()
}

// The peer shares partitions evenly, whatever the profiles of our members say.
func testPeerLeads(t *testing.T, p peer, protocol string) {
	g := newMixedGroup(t, protocol)
	g.addPeer(p, "peer")
	check := func(step mixedStep) {
		t.Helper()
		require.Empty(t, step.leader, "the peer must lead")
		g.assertEven()
		if p.sendsClaims(protocol) {
			assert.Equal(t, step.fewestMoves, step.moves, "the peer reads our claims")
		}
	}
	check(g.addOursWithProfile("draining", assignor.Profile{Weight: 1, Draining: true}))
	check(g.addOursWithProfile("heavy", assignor.Profile{Weight: 3, Data: []byte("\x00\xff not UTF-8")}))
	// This rack holds no replica, so it changes the bytes and not the plan.
	rack := kgo.Rack("elsewhere")
	if p.name == kafkaGoPeer.name {
		rack = kgo.Rack("") // see testKafkaGoCannotLeadARack
	}
	check(g.addOurs("plain", rack))
	check(g.remove("plain"))

	// The profiles take effect as soon as one of ours leads.
	require.NotEmpty(t, g.remove("peer").leader)
	assert.Equal(t, map[string]int{"heavy": mixedPartitions}, g.owners.counts())
	g.finish()
}

func testOursLeadsAll(t *testing.T, peers []peer) {
	g := newMixedGroup(t, "range")
	g.addOurs("ours")
	for _, p := range peers {
		assert.Equal(t, "ours", g.addPeer(p, p.name).leader)
	}
	g.assertEven()
	for _, p := range peers {
		assert.Equal(t, "ours", g.remove(p.name).leader)
	}
	g.finish()
}

// Each leader learns the racks from the brokers and members themselves.
func testSameRackPlanAsJava(t *testing.T, java peer) {
	g := newMixedGroup(t, "range")
	lone := g.createTopic("lone", 9)
	g.topics = append(g.topics, lone)
	addOurs := func(name, rack string) mixedStep {
		return g.add(name, assignor.Range(assignor.WithRacks(), g.observer(name)), kgo.Rack(rack))
	}
	leader := g.peerMember("a")
	leader.rack = "rack-3"
	g.addPeerAs(java, leader)
	addOurs("b", "rack-1")
	require.Empty(t, addOurs("c", "rack-2").leader, "Java must lead")
	javas := g.owners
	assert.NotEqual(t, javas[partition{lone, 0}], javas[partition{lone, 1}], "neighbours are in different racks")

	g.remove("a")
	require.NotEmpty(t, addOurs("a", "rack-3").leader)
	assert.Equal(t, javas, g.owners)
	g.finish()
}

func isStickyProtocol(protocol string) bool { return strings.HasSuffix(protocol, "sticky") }

// The leader is replaced last each way, so that each side leads every mix.
func TestReplaceStockFleetAndRollBack(t *testing.T) {
	t.Parallel()
	for _, protocol := range allProtocols {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			g := newMixedGroup(t, protocol)
			pods := []string{"pod-1", "pod-2", "pod-3"}
			for _, pod := range pods {
				g.addPeer(franzGoPeer, pod)
			}
			leader := pods[0]
			roll := func(start func(pod string) mixedStep) (moves []int) {
				followers := slices.DeleteFunc(slices.Clone(pods), func(pod string) bool { return pod == leader })
				for _, pod := range append(followers, leader) {
					left := g.remove(pod)
					g.assertEven()
					joined := start(pod)
					g.assertEven()
					leader, moves = joined.leader, append(moves, left.moves+joined.moves)
				}
				return moves
			}

			forward := roll(func(pod string) mixedStep { return g.addOurs(pod) })
			require.NotEmpty(t, leader, "one of ours leads the new fleet")
			back := roll(func(pod string) mixedStep { return g.addPeer(franzGoPeer, pod) })
			require.Empty(t, leader, "none of ours is left")
			t.Logf("moves for each pod: %v forward, %v back", forward, back)

			// A pod's share leaves it and a share comes back.
			const fewest = 2 * mixedPartitions / 3
			switch protocol {
			case "cooperative-sticky":
				assert.Equal(t, slices.Repeat([]int{fewest}, 6), slices.Concat(forward, back))
			case "sticky":
				assert.Equal(t, fewest, forward[2], "once no stock member is left")
			}
			g.finish()
		})
	}
}
