package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The versions in which the root package's tests write workload files.
const (
	metadataVersion = 7
	joinVersion     = 5
)

// group is a workload under one protocol.
type group struct {
	protocol string
	metadata kmsg.MetadataResponse
	join     kmsg.JoinGroupResponse
}

// A rebalance is what is timed. It returns how many partitions it gave out.
type rebalance func() (placed int, err error)

// serve is the worker of a Go peer; Worker.java does the same for Java.
func serve(name string, in io.Reader, out io.Writer) error {
	prepare := map[string]func(*group) (rebalance, error){saramaName: prepareSarama, kafkaGo: prepareKafkaGo}[name]
	if prepare == nil {
		return fmt.Errorf("no Go peer is named %q", name)
	}
	var g *group
	var lead rebalance
	requests := bufio.NewScanner(in)
	for requests.Scan() {
		var err error
		var atLeast time.Duration
		if what, ok := strings.CutPrefix(requests.Text(), "load "); ok {
			protocol, path, _ := strings.Cut(what, " ")
			if g, err = readGroup(path, protocol); err != nil {
				return err
			}
			if lead, err = prepare(g); err != nil {
				return err
			}
			runtime.GC()
			fmt.Fprintln(out, "ok")
			continue
		}
		if _, err = fmt.Sscanf(requests.Text(), "run %d", &atLeast); err != nil || g == nil {
			return fmt.Errorf("unexpected request %q", requests.Text())
		}
		s, err := g.repeat(lead, atLeast)
		if err != nil {
			return err
		}
		fmt.Fprintln(out, s.calls, s.took.Nanoseconds())
	}
	return requests.Err()
}

func readGroup(path, protocol string) (*group, error) {
	g := &group{protocol: protocol}
	g.metadata.Version, g.join.Version = metadataVersion, joinVersion
	metadata, metadataErr := os.ReadFile(path + ".metadata")
	join, joinErr := os.ReadFile(path + "." + protocol + ".join")
	if err := errors.Join(metadataErr, joinErr); err != nil {
		return nil, err
	}
	return g, errors.Join(g.metadata.ReadFrom(metadata), g.join.ReadFrom(join))
}

// repeat also makes sure that the peer was asked the right question: only a
// cooperative plan may leave partitions out.
func (g *group) repeat(lead rebalance, atLeast time.Duration) (s sample, err error) {
	var placed, partitions int
	for start := time.Now(); s.calls == 0 || s.took < atLeast; s.took = time.Since(start) {
		if placed, err = lead(); err != nil {
			return s, err
		}
		s.calls++
	}
	for _, topic := range g.metadata.Topics {
		partitions += len(topic.Partitions)
	}
	if placed == 0 || placed != partitions && g.protocol != cooperative {
		return s, fmt.Errorf("the plan has %d of %d partitions", placed, partitions)
	}
	return s, nil
}

// prepareSarama returns the leader's whole job, bytes in to bytes out.
func prepareSarama(g *group) (rebalance, error) {
	newStrategy := map[string]func() sarama.BalanceStrategy{
		cooperative: sarama.NewBalanceStrategyCooperativeSticky,
		sticky:      sarama.NewBalanceStrategySticky,
		rangeName:   sarama.NewBalanceStrategyRange,
		roundRobin:  sarama.NewBalanceStrategyRoundRobin,
	}[g.protocol]
	if newStrategy == nil {
		return nil, fmt.Errorf("sarama has no protocol %q", g.protocol)
	}
	var join sarama.JoinGroupResponse
	for _, m := range g.join.Members {
		join.Members = append(join.Members, sarama.GroupMember{MemberId: m.MemberID, Metadata: m.ProtocolMetadata})
	}
	topics, generation := map[string][]int32{}, g.join.Generation
	for _, topic := range g.metadata.Topics {
		for _, p := range topic.Partitions {
			topics[*topic.Topic] = append(topics[*topic.Topic], p.Partition)
		}
	}
	return func() (placed int, err error) {
		members, err := join.GetMembers()
		if err != nil {
			return 0, err
		}
		strategy := newStrategy()
		plan, err := strategy.Plan(members, topics)
		if err != nil {
			return 0, err
		}
		var sync sarama.SyncGroupRequest
		for id, held := range plan {
			assignment := sarama.ConsumerGroupMemberAssignment{Topics: held}
			if assignment.UserData, err = strategy.AssignmentData(id, held, generation); err != nil {
				return 0, err
			}
			if err := sync.AddGroupAssignmentMember(id, &assignment); err != nil {
				return 0, err
			}
			for _, partitions := range held {
				placed += len(partitions)
			}
		}
		return placed, nil
	}, nil
}

// prepareKafkaGo returns planning alone: kafka-go does not export its decoding or encoding.
func prepareKafkaGo(g *group) (rebalance, error) {
	balancer := map[string]kafka.GroupBalancer{
		rangeName:  kafka.RangeGroupBalancer{},
		roundRobin: kafka.RoundRobinGroupBalancer{},
	}[g.protocol]
	if balancer == nil {
		return nil, fmt.Errorf("kafka-go has no protocol %q", g.protocol)
	}
	var members []kafka.GroupMember
	for _, m := range g.join.Members {
		var subscription kmsg.ConsumerMemberMetadata
		if err := subscription.ReadFrom(m.ProtocolMetadata); err != nil {
			return nil, err
		}
		members = append(members, kafka.GroupMember{ID: m.MemberID, Topics: subscription.Topics})
	}
	var partitions []kafka.Partition
	for _, topic := range g.metadata.Topics {
		for _, p := range topic.Partitions {
			partitions = append(partitions, kafka.Partition{Topic: *topic.Topic, ID: int(p.Partition)})
		}
	}
	return func() (placed int, _ error) {
		for _, held := range balancer.AssignGroups(members, partitions) {
			for _, partitions := range held {
				placed += len(partitions)
			}
		}
		return placed, nil
	}, nil
}

// exitOverMemory ends the process once its live heap passes the cap, as -Xmx does for Java.
func exitOverMemory(mebibytes int) {
	limit := int64(mebibytes) << 20
	debug.SetMemoryLimit(limit)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		if metrics.Read(live); int64(live[0].Value.Uint64()) > limit {
			fmt.Println(overMemory)
			os.Exit(1)
		}
	}
}
