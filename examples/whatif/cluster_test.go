package main

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

func connect(t *testing.T, opts []kgo.Opt, more ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(slices.Concat(opts, more)...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// joinAndWait returns once the new member has its first assignment.
func joinAndWait(t *testing.T, opts ...kgo.Opt) {
	var assigned atomic.Bool
	connect(t, opts, kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { assigned.Store(true) }))
	require.NoError(t, sandbox.Until(t.Context(), "an assignment", assigned.Load))
}

func startBroker(t *testing.T, opts ...kfake.Opt) (broker *kfake.Cluster, address string) {
	broker, err := kfake.NewCluster(append(opts, kfake.NumBrokers(1))...)
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	return broker, broker.ListenAddrs()[0]
}

func testLiveGroup(t *testing.T, brokers string) {
	sandboxtest.EagerAndCooperative(t, func(t *testing.T, strategy sandbox.Strategy) {
		w, cluster := tool{T: t}, sandboxtest.Open(t, brokers)
		group := sandboxtest.Group(t, cluster, 8)
		topic := group.Topics[0]
		require.NoError(t, cluster.Produce(t.Context(), topic, 5, 2))
		profile := assignor.Profile{Weight: 3, Data: []byte("large")}
		heavy := strategy.StickyBalancer(assignor.WithProfile(func() assignor.Profile { return profile }))
		connect(t, group.MemberOpts("a"), kgo.Balancers(heavy), kgo.InstanceID("a"), kgo.Rack("east"))
		sandboxtest.Settle(t, group, "a")
		connect(t, group.MemberOpts("b"), kgo.Balancers(strategy.Balancer()))
		held := sandboxtest.Settle(t, group, "a", "b")
		live := []string{"-brokers", strings.Join(cluster.Seeds, ","), "-group", group.Name, "-load"}

		s := w.saved(live...)
		require.Len(t, s.Members, 2)
		a, b := s.Members[0], s.Members[1]
		assert.Equal(t, assignor.ScenarioMember{
			ID: a.ID, InstanceID: "a", Rack: "east", Topics: group.Topics, Profile: profile,
			Claims: assignor.Assignment{topic: held["a"]["orders"]},
		}, a)
		assert.Equal(t, assignor.Assignment{topic: held["b"]["orders"]}, b.Claims)

		metadata, err := cluster.Admin.Metadata(t.Context(), topic)
		require.NoError(t, err)
		require.Len(t, s.Topics, 1)
		assert.Equal(t, []float64{1, 1, 6, 1, 1, 1, 1, 1}, s.Topics[0].Loads)
		for _, partition := range metadata.Topics[topic].Partitions {
			leader := slices.IndexFunc(metadata.Brokers, func(b kadm.BrokerDetail) bool { return b.NodeID == partition.Leader })
			assert.Contains(t, s.Topics[0].Racks[partition.Partition], *metadata.Brokers[leader].Rack)
		}

		c := w.json(append(live[:4:4], "-remove", "b", "-add", "c")...)
		described, err := cluster.Admin.DescribeGroups(t.Context(), group.Name)
		require.NoError(t, err)
		assert.Equal(t, described[group.Name].Coordinator.NodeID, c.Live.Coordinator.ID)
		assert.Equal(t, string(strategy), c.Live.Protocol)
		assert.Equal(t, 0, c.under(strategy).Moves)
		assert.Equal(t, 2, c.under(strategy).Report.Placed)
	})
}

func TestLiveGroup(t *testing.T) { testLiveGroup(t, "") }

func testGroupsThatCannotBeRead(t *testing.T, brokers string) {
	t.Parallel()
	w, cluster := tool{T: t}, sandboxtest.Open(t, brokers)
	seed := cluster.Seeds[0]
	left := sandboxtest.Group(t, cluster, 1)
	var offsets kadm.Offsets
	offsets.AddOffset(left.Topics[0], 0, 0, -1)
	member := connect(t, left.MemberOpts("a"))
	sandboxtest.Settle(t, left, "a")
	member.Close()
	require.NoError(t, cluster.Admin.CommitAllOffsets(t.Context(), left.Name, offsets))
	w.refuses("has no members", "-brokers", seed, "-group", left.Name)
	w.refuses(`no consumer group "`+left.Name+`s"; the cluster lists `+left.Name, "-brokers", seed, "-group", left.Name+"s")
	w.refuses("-brokers needs -group; the cluster lists ", "-brokers", seed)

	modern := cluster.Group("modern", left.Topics...)
	joinAndWait(t, append(modern.MemberOpts("a"), kgo.ServerSideBalancer())...)
	w.refuses("uses the KIP-848 protocol", "-brokers", seed, "-group", modern.Name)
}

func TestGroupsThatCannotBeRead(t *testing.T) { testGroupsThatCannotBeRead(t, "") }

// describeAs makes the broker describe the group "billing" as stable, unless
// edit says otherwise.
func describeAs(broker *kfake.Cluster, edit func(*kmsg.DescribeGroupsResponseGroup)) {
	broker.ControlKey(kmsg.DescribeGroups.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		broker.KeepControl()
		subscription := kmsg.ConsumerMemberMetadata{Topics: []string{"orders", "deleted"}}
		assignment := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{
			{Topic: "orders", Partitions: []int32{1, 0, 9}}, {Topic: "deleted", Partitions: []int32{0}},
		}}
		group := kmsg.DescribeGroupsResponseGroup{
			Group: "billing", State: "Stable", ProtocolType: "consumer", Protocol: "range",
			Members: []kmsg.DescribeGroupsResponseGroupMember{
				{MemberID: "a", ProtocolMetadata: subscription.AppendTo(nil), MemberAssignment: assignment.AppendTo(nil)},
			},
		}
		edit(&group)
		response := request.ResponseKind().(*kmsg.DescribeGroupsResponse)
		response.Groups = append(response.Groups, group)
		return response, nil, true
	})
}

func TestUntidyGroupIsReadAndNothingChanges(t *testing.T) {
	t.Parallel()
	broker, address := startBroker(t, kfake.SeedTopics(2, "orders"), kfake.AllowAutoTopicCreation())
	var offsets kadm.Offsets
	offsets.AddOffset("orders", 0, 0, -1)
	require.NoError(t, kadm.NewClient(connect(t, nil, kgo.SeedBrokers(address))).CommitAllOffsets(t.Context(), "billing", offsets))
	var requests sync.Map
	broker.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		requests.Store(kmsg.Key(request.Key()), true)
		return nil, nil, false
	})
	describeAs(broker, func(g *kmsg.DescribeGroupsResponseGroup) {
		g.Members = append(g.Members, kmsg.DescribeGroupsResponseGroupMember{MemberID: "b\x1b[2J", ProtocolMetadata: []byte{0}})
	})
	w, live := tool{T: t}, []string{"-brokers", address, "-group", "billing", "-load"}
	text := w.text(append(live, "-grow", "orders=4", "-drain", "b\x1b[2J")...)
	assert.Contains(t, text, `note: member "b\x1b[2J": `)
	assert.Contains(t, text, `note: topic "deleted" does not exist`)
	assert.NotContains(t, text, "\x1b")

	s := w.saved(live...)
	assert.Equal(t, assignor.Assignment{"orders": {0, 1}}, s.Members[0].Claims)
	assert.Equal(t, []string{}, s.Members[1].Topics)
	assert.Zero(t, s.Topics[0].Partitions, "asking for a topic did not create it")
	assert.EqualValues(t, 2, s.Topics[1].Partitions)
	reading := []kmsg.Key{kmsg.ApiVersions, kmsg.Metadata, kmsg.FindCoordinator, kmsg.DescribeGroups, kmsg.ConsumerGroupDescribe, kmsg.OffsetFetch, kmsg.ListOffsets}
	for key := range requests.Range {
		assert.Contains(t, reading, key)
	}
}

func TestGroupOfAnotherType(t *testing.T) {
	t.Parallel()
	broker, address := startBroker(t)
	describeAs(broker, func(g *kmsg.DescribeGroupsResponseGroup) { g.ProtocolType = "connect" })
	tool{T: t}.refuses(`is of type "connect"`, "-brokers", address, "-group", "billing")
}

func TestWaitsForARebalanceToFinish(t *testing.T) {
	t.Parallel()
	broker, address := startBroker(t, kfake.SeedTopics(2, "orders"))
	asked := 0
	describeAs(broker, func(g *kmsg.DescribeGroupsResponseGroup) {
		if asked++; asked < 3 {
			g.State, g.Members = "PreparingRebalance", nil
		}
	})
	assert.Len(t, tool{T: t}.saved("-brokers", address, "-group", "billing").Members, 1)
}

func TestUnreachableBroker(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	address := listener.Addr().String()

	// It accepts a connection, and never answers.
	var stderr strings.Builder
	w := whatif{stdout: t.Output(), stderr: &stderr, quietFor: 10 * time.Millisecond}
	err = w.run(t.Context(), []string{"-brokers", address, "-group", "billing", "-timeout", "500ms"})
	assert.EqualError(t, err, "connecting to "+address+": timed out after 500ms; -timeout sets that")
	assert.Contains(t, stderr.String(), "still connecting to "+address)

	require.NoError(t, listener.Close())
	tool{T: t}.refuses("cannot connect to "+address, "-brokers", address, "-group", "billing")
}
