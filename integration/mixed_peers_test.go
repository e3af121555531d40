//go:build kafka

package integration

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/IBM/sarama"
	librdkafka "github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/rcrowley/go-metrics"
	kafkago "github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A peer is another Kafka client, with its own assignors and, timing apart,
// its default settings.
type peer struct {
	name      string
	protocols []string
	// start runs a member that reports to the group's ledger and commits
	// before it gives up a partition. The result makes it leave.
	start func(peerMember) (leave func())
}

// A peerMember is what a peer needs to join a group.
type peerMember struct {
	*group
	who      *life // its name is the client id
	protocol string
	rack     string      // for Java only
	failed   func(error) // hears what the client tells its application
}

var (
	allProtocols = []string{"range", "roundrobin", "sticky", "cooperative-sticky"}

	franzGoPeer    = peer{"franz-go", allProtocols, startFranzGo}
	saramaPeer     = peer{"sarama", allProtocols, startSarama}
	kafkaGoPeer    = peer{"kafka-go", []string{"range", "roundrobin"}, startKafkaGo}
	librdkafkaPeer = peer{"librdkafka", []string{"range", "roundrobin", "cooperative-sticky"}, startLibrdkafka}
)

// sendsClaims reports whether the peer tells the leader what it holds. Under
// sticky, stock franz-go has given up its partitions before it joins.
func (p peer) sendsClaims(protocol string) bool {
	return isStickyProtocol(protocol) && (p.name != franzGoPeer.name || protocol != "sticky")
}

// run calls consume until the result is called or the test ends.
func (m peerMember) run(consume func(context.Context) error) (leave func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := consume(ctx); err != nil {
			m.failed(err)
		}
	})
	leave = func() { cancel(); running.Wait() }
	m.t.Cleanup(leave)
	return leave
}

func startFranzGo(m peerMember) func() {
	return m.join(m.who.name, map[string]kgo.GroupBalancer{
		"range":              kgo.RangeBalancer(),
		"roundrobin":         kgo.RoundRobinBalancer(),
		"sticky":             kgo.StickyBalancer(),
		"cooperative-sticky": kgo.CooperativeStickyBalancer(),
	}[m.protocol]).leave
}

// Otherwise sarama's meters start a goroutine that nothing can stop.
func init() { metrics.UseNilMetrics = true }

func startSarama(m peerMember) func() {
	config := sarama.NewConfig()
	config.ClientID = m.who.name
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.MaxWaitTime = m.tick()
	config.Consumer.Group.Session.Timeout = patience
	config.Consumer.Group.Heartbeat.Interval = m.tick()
	config.Consumer.Group.Rebalance.Retry.Backoff = m.tick()
	config.Consumer.Group.Rebalance.Retry.Max = int(patience / m.tick())
	config.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{map[string]sarama.BalanceStrategy{
		"range":              sarama.NewBalanceStrategyRange(),
		"roundrobin":         sarama.NewBalanceStrategyRoundRobin(),
		"sticky":             sarama.NewBalanceStrategySticky(),
		"cooperative-sticky": sarama.NewBalanceStrategyCooperativeSticky(),
	}[m.protocol]}
	consumer, err := sarama.NewConsumerGroup(m.seeds, m.name, config)
	require.NoError(m.t, err)
	return m.run(func(ctx context.Context) (err error) {
		for err == nil && ctx.Err() == nil {
			err = consumer.Consume(ctx, m.topics, saramaHandler{m.ledger, m.who})
		}
		return errors.Join(err, consumer.Close())
	})
}

type saramaHandler struct {
	ledger *ledger
	who    *life
}

func (saramaHandler) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (saramaHandler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (h saramaHandler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	p := partition{claim.Topic(), claim.Partition()}
	h.ledger.acquire(h.who, []partition{p})
	defer h.ledger.release(h.who, []partition{p})
	for message := range claim.Messages() {
		h.ledger.read(h.who, p, message.Offset)
		session.MarkMessage(message, "")
	}
	return nil
}

func startKafkaGo(m peerMember) func() {
	dialer := &kafkago.Dialer{ClientID: m.who.name, Timeout: patience}
	consumer, err := kafkago.NewConsumerGroup(kafkago.ConsumerGroupConfig{
		ID: m.name, Brokers: m.seeds, Topics: m.topics, Dialer: dialer,
		HeartbeatInterval: m.tick(), JoinGroupBackoff: 10 * m.tick(), Timeout: patience, SessionTimeout: patience,
		GroupBalancers: []kafkago.GroupBalancer{map[string]kafkago.GroupBalancer{
			"range":      kafkago.RangeGroupBalancer{},
			"roundrobin": kafkago.RoundRobinGroupBalancer{},
		}[m.protocol]},
	})
	require.NoError(m.t, err)
	return m.run(func(ctx context.Context) error {
		for ctx.Err() == nil {
			generation, err := consumer.Next(ctx)
			var fromBroker kafkago.Error
			switch {
			case err == nil:
				readKafkaGoGeneration(m, dialer, generation)
			case ctx.Err() != nil, errors.Is(err, kafkago.RebalanceInProgress):
			case errors.As(err, &fromBroker) && fromBroker.Temporary():
			default:
				m.failed(err) // kafka-go leaves the group, and tries again
			}
		}
		return consumer.Close()
	})
}

func readKafkaGoGeneration(m peerMember, dialer *kafkago.Dialer, generation *kafkago.Generation) {
	for topic, assignments := range generation.Assignments {
		for _, assigned := range assignments {
			generation.Start(func(ctx context.Context) {
				if ctx.Err() != nil {
					return // the generation ended first, and does not wait for this call
				}
				p := partition{topic, int32(assigned.ID)}
				m.ledger.acquire(m.who, []partition{p})
				defer m.ledger.release(m.who, []partition{p})
				reader := kafkago.NewReader(kafkago.ReaderConfig{
					Brokers: m.seeds, Dialer: dialer, Topic: topic, Partition: assigned.ID,
					MaxWait: 5 * m.tick(), ReadLagInterval: -1,
				})
				defer reader.Close()
				assert.NoError(m.t, reader.SetOffset(assigned.Offset))
				next := assigned.Offset
				for ctx.Err() == nil {
					if message, err := reader.FetchMessage(ctx); err == nil {
						m.ledger.read(m.who, p, message.Offset)
						next = message.Offset + 1
					}
				}
				if next != assigned.Offset {
					assert.NoError(m.t, generation.CommitOffsets(map[string]map[int]int64{topic: {assigned.ID: next}}))
				}
			})
		}
	}
}

func startLibrdkafka(m peerMember) func() {
	consumer, err := librdkafka.NewConsumer(&librdkafka.ConfigMap{
		"bootstrap.servers":             strings.Join(m.seeds, ","),
		"client.id":                     m.who.name,
		"group.id":                      m.name,
		"group.protocol":                "classic",
		"partition.assignment.strategy": m.protocol,
		"auto.offset.reset":             "earliest",
		"enable.auto.commit":            false,
		"enable.auto.offset.store":      false, // Close polls and drops records, which must not be committed
		"heartbeat.interval.ms":         int(m.tick().Milliseconds()),
		"fetch.wait.max.ms":             int(m.tick().Milliseconds()),
		"log_level":                     3,
	})
	require.NoError(m.t, err)
	return m.run(func(ctx context.Context) error {
		err := consumer.SubscribeTopics(m.topics, func(_ *librdkafka.Consumer, event librdkafka.Event) error {
			switch event := event.(type) {
			case librdkafka.AssignedPartitions:
				m.ledger.acquire(m.who, fromLibrdkafka(event.Partitions...))
			case librdkafka.RevokedPartitions:
				// If this fails, the ledger sees the records read twice.
				_, _ = consumer.Commit()
				m.ledger.release(m.who, fromLibrdkafka(event.Partitions...))
			}
			return nil
		})
		for err == nil && ctx.Err() == nil {
			switch event := consumer.Poll(int(m.tick().Milliseconds())).(type) {
			case *librdkafka.Message:
				m.ledger.read(m.who, fromLibrdkafka(event.TopicPartition)[0], int64(event.TopicPartition.Offset))
				_, err = consumer.StoreMessage(event)
			case librdkafka.Error:
				err = event
			}
		}
		time.Sleep(3 * m.tick()) // so that records are waiting when it closes
		return errors.Join(err, consumer.Close())
	})
}

func fromLibrdkafka(theirs ...librdkafka.TopicPartition) []partition {
	partitions := make([]partition, len(theirs))
	for i, p := range theirs {
		partitions[i] = partition{*p.Topic, p.Partition}
	}
	return partitions
}
