package assignor_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// A clusterShape has its brokers in the racks in turn.
type clusterShape struct{ brokers, racks, replicas int }

var clusterShapes = []clusterShape{
	{3, 3, 1}, {6, 6, 3}, {30, 3, 2}, {300, 3, 2}, {300, 12, 3}, {300, 70, 2}, {300, 300, 3}, {10_000, 10_000, 6},
}

func (c clusterShape) String() string {
	return fmt.Sprintf("%d-brokers-%d-racks-%d-replicas", c.brokers, c.racks, c.replicas)
}

// draw returns a group with one topic, and the metadata of its cluster. Half of the racks have members.
func (c clusterShape) draw(members, partitions int) (testGroup, kgo.BalanceInfo) {
	rng := rand.New(rand.NewPCG(1, 2))
	brokers, ids := map[int32]kgo.BrokerMetadata{}, make([]int32, c.brokers)
	for i := range ids {
		ids[i] = int32(100_000*(i%c.racks) + i/c.racks)
		brokers[ids[i]] = kgo.BrokerMetadata{NodeID: ids[i], Rack: new(fmt.Sprint("rack-", i%c.racks))}
	}
	topic := kgo.TopicMetadata{Topic: "t", Partitions: make([]kgo.PartitionMetadata, partitions)}
	for p := range topic.Partitions {
		topic.Partitions[p].Partition = int32(p)
		for _, i := range benchSample(rng, c.brokers, c.replicas) {
			topic.Partitions[p].Replicas = append(topic.Partitions[p].Replicas, ids[i])
		}
	}
	racks := make([]string, members)
	for m := range racks {
		racks[m] = fmt.Sprint("rack-", m%((c.racks+1)/2))
	}
	return groupInRacks(racks, testTopic{Name: "t", Partitions: int32(partitions)}), kgo.BalanceInfo{
		Topics:  func() map[string]kgo.TopicMetadata { return map[string]kgo.TopicMetadata{"t": topic} },
		Brokers: func() map[int32]kgo.BrokerMetadata { return brokers },
	}
}

func TestPartitionsAreInTheRacksOfTheirBrokers(t *testing.T) {
	t.Parallel()
	for _, cluster := range clusterShapes {
		t.Run(cluster.String(), func(t *testing.T) {
			g, info := cluster.draw(40, 1000)
			brokers, partitions := info.Brokers(), info.Topics()["t"].Partitions
			delete(brokers, partitions[0].Replicas[0]) // as one that is down
			brokers[partitions[1].Replicas[0]] = kgo.BrokerMetadata{}
			var checked int
			b := assignor.New("racks", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
				for i, partition := range partitions {
					// Its own racks are asked for, and a few others.
					for _, broker := range slices.Concat(partition.Replicas, partitions[(i+1)%len(partitions)].Replicas) {
						if rack := brokers[broker].Rack; rack != nil {
							isIn := slices.ContainsFunc(partition.Replicas, func(replica int32) bool {
								return brokers[replica].Rack != nil && *brokers[replica].Rack == *rack
							})
							require.Equal(t, isIn, g.Topics()[0].InRack(partition.Partition, *rack), "partition %d in %s", i, *rack)
							checked++
						}
					}
				}
				return assignor.AssignRange(g, p)
			}), assignor.WithRacks())
			_, err := leadRound(b, g.joins(b), g.counts(), info)
			require.NoError(t, err)
			require.Greater(t, checked, len(partitions)/2)
		})
	}
}

// BenchmarkClusters is mostly the reading of racks, since Range has little else to do.
func BenchmarkClusters(b *testing.B) {
	for _, cluster := range clusterShapes {
		b.Run(cluster.String(), func(b *testing.B) {
			g, info := cluster.draw(1000, 100_000)
			balancer := rangeWithRacks()
			joins, counts := g.joins(balancer), g.counts()
			b.ReportAllocs()
			for b.Loop() {
				_, err := leadRound(balancer, joins, counts, info)
				require.NoError(b, err)
			}
		})
	}
}
