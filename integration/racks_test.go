//go:build kafka

package integration

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

var rackAwareBuiltins = []builtin{builtinRange, builtinSticky, builtinCooperativeSticky}

// scattered is a broker for each of 12 partitions, four a broker, in an order
// that no balancer follows by chance. Broker n is in rack-n.
var scattered = []int32{3, 3, 1, 2, 1, 3, 2, 2, 1, 1, 2, 3}

// addPlacedTopic creates a topic on the given brokers, by partition, leader first.
func addPlacedTopic(f *fleet, replicas [][]int32) string {
	f.t.Helper()
	brokers, err := f.admin.ListBrokers(f.t.Context())
	require.NoError(f.t, err)
	require.GreaterOrEqual(f.t, len(brokers), 3, "this test needs three brokers")

	topic := kmsg.CreateTopicsRequestTopic{Topic: f.prefix + "placed", NumPartitions: -1, ReplicationFactor: -1}
	for number, brokers := range replicas {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment,
			kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(number), Replicas: brokers})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, topic)
	response, err := request.RequestWith(f.t.Context(), f.client)
	require.NoError(f.t, err)
	require.NoError(f.t, kerr.ErrorForCode(response.Topics[0].ErrorCode))
	f.awaitPartitions(topic.Topic, int32(len(replicas)))
	f.topics = append(f.topics, topic.Topic)
	f.flow()
	return topic.Topic
}

func addScatteredTopic(f *fleet) (local layout) {
	replicas := make([][]int32, len(scattered))
	for number, broker := range scattered {
		replicas[number] = []int32{broker}
	}
	topic := addPlacedTopic(f, replicas)
	local = layout{}
	for number, broker := range scattered {
		local[partition{topic, int32(number)}] = fmt.Sprint("rack-", broker)
	}
	return local
}

// startInRack starts a member that is named after its rack.
func startInRack(f *fleet, rack string, opts ...kgo.Opt) {
	f.join(rack, f.balancer(rack, assignor.WithRacks()), append(opts, kgo.Rack(rack))...)
}

func TestRacksKeepPartitionsLocal(t *testing.T) {
	forEachBuiltin(t, rackAwareBuiltins, func(t *testing.T, f *fleet) {
		local := addScatteredTopic(f)
		var owners layout
		for i, rack := range members("rack-2 rack-3 rack-1") {
			startInRack(f, rack)
			owners = f.settle(i + 1)
		}
		assert.Equal(t, local, owners)
		_, reports := f.led()
		assert.Equal(t, &assignor.LocalityReport{Local: 12}, reports[len(reports)-1].Locality)
	})
}

func TestRacksAreIgnoredWithoutTheOption(t *testing.T) {
	forEachBuiltin(t, rackAwareBuiltins, func(t *testing.T, f *fleet) {
		local := addScatteredTopic(f)
		for _, rack := range members("rack-1 rack-2 rack-3") {
			f.start(rack, kgo.Rack(rack))
		}
		assert.NotEqual(t, local, f.settle(3))
	})
}

func TestRacksCountFollowers(t *testing.T) {
	forEachBuiltin(t, rackAwareBuiltins, func(t *testing.T, f *fleet) {
		// Every partition's leader is in a rack that has no member.
		followers := []int32{3, 3, 2, 3, 2, 2}
		replicas := make([][]int32, len(followers))
		for number, follower := range followers {
			replicas[number] = []int32{1, follower}
		}
		topic := addPlacedTopic(f, replicas)
		var fetchedLocally atomic.Bool
		startInRack(f, "rack-2", kgo.WithHooks(fetchWatcher{2, &fetchedLocally}))
		startInRack(f, "rack-3")

		owners := f.settle(2)
		for number, follower := range followers {
			assert.Equal(t, fmt.Sprint("rack-", follower), owners[partition{topic, int32(number)}], "partition %d", number)
		}
		f.await("a fetch from the follower", func(context.Context) error {
			if !fetchedLocally.Load() {
				return errors.New("every fetch went to the leader")
			}
			return nil
		})
	})
}

// A fetchWatcher notes when records arrive from one broker.
type fetchWatcher struct {
	broker int32
	seen   *atomic.Bool
}

func (w fetchWatcher) OnFetchBatchRead(from kgo.BrokerMetadata, _ string, _ int32, _ kgo.FetchBatchMetrics) {
	if from.NodeID == w.broker {
		w.seen.Store(true)
	}
}

func TestRacksStayBalancedWithMembersElsewhere(t *testing.T) {
	forEachBuiltin(t, rackAwareBuiltins, func(t *testing.T, f *fleet) {
		local := addScatteredTopic(f)
		f.join("without-rack", f.balancer("without-rack", assignor.WithRacks()))
		f.settle(1)
		for _, rack := range members("rack-1 rack-2 rack-9") {
			startInRack(f, rack)
		}
		for p, owner := range f.settleOn(4, f.equalShares(members("without-rack rack-1 rack-2 rack-9"))) {
			if owner == "rack-1" || owner == "rack-2" {
				assert.Equal(t, local[p], owner, p)
			}
		}
	})
}
