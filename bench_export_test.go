package assignor_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// These flags serve integration/cmd/performance, so that workloads are defined here alone.
var (
	benchExport      = flag.String("bench.export", "", "write the standard workloads and the cliffs to this folder, for other clients")
	benchExportDrawn = flag.Bool("bench.export.drawn", false, "make -bench.export write the drawn groups instead")
	benchDescribe    = flag.Bool("bench.describe", false, "print each workload's shape above its results")
)

// Workload files are the bodies of Kafka responses, which every client can read.
const (
	exportMetadataVersion = 7
	exportJoinVersion     = 5
)

// exportWarmUps take a JVM through the code for equal and for unequal subscriptions.
var exportWarmUps = []workload{
	{name: "warm-up-small", members: 12, topics: 5, partitions: 24, join: 1},
	{name: "warm-up-medium", members: 100, topics: 50, partitions: 100, leave: 1},
	{name: "warm-up-unequal", members: 30, topics: 20, partitions: 20, reads: readsRandom, width: 8, join: 3, leave: 3},
}

// TestExportWorkloads writes <workload>.metadata, <workload>.<protocol>.join
// and an index of those to measure. Without -bench.export it tries the warm-ups alone.
func TestExportWorkloads(t *testing.T) {
	dir, measured := *benchExport, slices.Concat(standardWorkloads, cliffWorkloads)
	if dir == "" {
		dir, measured = t.TempDir(), nil
	} else if *benchExportDrawn {
		measured = drawnWorkloads()
	}
	write := func(name string, data []byte) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	var index []byte
	for _, w := range measured {
		index = fmt.Appendln(index, w.name)
	}
	for _, w := range slices.Concat(exportWarmUps, measured) {
		g := w.build(t)
		for _, protocol := range benchProtocols {
			in := g.input(protocol)
			join := kmsg.JoinGroupResponse{
				Version: exportJoinVersion, Generation: in.info.Generation, LeaderID: in.info.LeaderID,
				Protocol: new(string(protocol)), Members: in.joins,
			}
			data := join.AppendTo(nil)
			write(w.name+"."+string(protocol)+".join", data)
			if protocol == benchProtocols[0] {
				write(w.name+".metadata", in.metadata().AppendTo(nil))
			}

			read := kmsg.JoinGroupResponse{Version: exportJoinVersion}
			require.NoError(t, read.ReadFrom(data))
			require.Equal(t, in.size(), benchInput{joins: read.Members}.size())
		}
	}
	write("index", index)
}

// metadata lists the topics that members read. Without racks, one broker has them all.
func (in benchInput) metadata() *kmsg.MetadataResponse {
	response := &kmsg.MetadataResponse{Version: exportMetadataVersion}
	brokers, topics := in.info.Brokers(), in.info.Topics()
	for id := range int32(max(len(brokers), 1)) {
		response.Brokers = append(response.Brokers, kmsg.MetadataResponseBroker{NodeID: id, Host: "localhost", Rack: brokers[id].Rack})
	}
	for _, name := range slices.Sorted(maps.Keys(in.counts)) {
		topic := kmsg.MetadataResponseTopic{Topic: &name}
		replicas := []int32{0}
		for p := range in.counts[name] {
			if known := topics[name].Partitions; known != nil {
				replicas = known[p].Replicas
			}
			topic.Partitions = append(topic.Partitions, kmsg.MetadataResponseTopicPartition{
				Partition: p, Leader: replicas[0], Replicas: replicas, ISR: replicas,
			})
		}
		response.Topics = append(response.Topics, topic)
	}
	return response
}

// describe prints the workload as configuration lines of Go's benchmark format.
func (w workload) describe() {
	size := fmt.Sprintf("%d x %d", w.topics, w.partitions)
	if w.sizes != sizesEqual {
		size += fmt.Sprintf(" (%s sizes)", w.sizes)
	}
	reads := map[workloadReads]string{
		readsAll:     "all",
		readsHalves:  "the first half, or all",
		readsRandom:  fmt.Sprintf("%d at random", w.width),
		readsNested:  "a growing prefix",
		readsWindow:  fmt.Sprintf("a sliding window of %d", w.width),
		readsPopular: fmt.Sprintf("up to %d, a few of them popular", w.width),
		readsTeams:   fmt.Sprintf("one of %d random halves", w.width),
		readsTree:    "a path in a tree",
	}[w.reads]
	if w.unsorted {
		reads += ", unsorted"
	}
	start := map[workloadStart]string{
		startSettled:   "settled",
		startFresh:     "fresh",
		startUnaware:   "settled without options",
		startGrown:     "topics double",
		startRange:     "Range's plan",
		startScattered: "scattered at random",
		startPiled:     "piled on the first subscriber",
		startWhole:     "each topic on one member",
	}[w.start]

	event, options := benchPhrases{start}, benchPhrases{}
	event.add(w.join > 0, fmt.Sprintf("%d in", w.join))
	event.add(w.leave > 0, fmt.Sprintf("%d out", w.leave))
	event.add(w.rivalOneIn > 0, fmt.Sprintf("1 in %d with rival claims", w.rivalOneIn))
	options.add(w.zones > 0, fmt.Sprintf("%d of %d racks", min(w.replicas, w.zones), w.zones))
	options.add(w.evenTopics, "even topics")
	options.add(w.maxWeight > 0, fmt.Sprintf("weights to %d", w.maxWeight))
	options.add(w.drainOneIn > 0, fmt.Sprintf("1 in %d draining", w.drainOneIn))
	options.add(w.setSize > 0, fmt.Sprintf("sets of %d", w.setSize))
	options.add(w.load, "load")
	fmt.Printf("members: %d\nsize: %s\nreads: %s\nevent: %s\noptions: %s\n", w.members, size, reads, event, options)
}

type benchPhrases []string

func (p *benchPhrases) add(applies bool, phrase string) {
	if applies {
		*p = append(*p, phrase)
	}
}

func (p benchPhrases) String() string { return cmp.Or(strings.Join(p, ", "), "none") }
