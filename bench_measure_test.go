package assignor_test

import (
	"context"
	"log/slog"
	"reflect"
	"runtime"
	"runtime/pprof"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// benchProtocol is one of the four standard protocols, which both sides speak.
type benchProtocol string

const (
	benchCooperative benchProtocol = "cooperative-sticky"
	benchSticky      benchProtocol = "sticky"
	benchRange       benchProtocol = "range"
	benchRoundRobin  benchProtocol = "roundrobin"
)

var benchProtocols = []benchProtocol{benchCooperative, benchSticky, benchRange, benchRoundRobin}

func (p benchProtocol) isSticky() bool { return p == benchCooperative || p == benchSticky }

func (p benchProtocol) franz() kgo.GroupBalancer {
	return map[benchProtocol]func() kgo.GroupBalancer{
		benchCooperative: kgo.CooperativeStickyBalancer,
		benchSticky:      kgo.StickyBalancer,
		benchRange:       kgo.RangeBalancer,
		benchRoundRobin:  kgo.RoundRobinBalancer,
	}[p]()
}

// ours returns our balancer, with those of the group's options that the protocol has.
func (g benchGroup) ours(protocol benchProtocol, more ...assignor.Option) *assignor.Balancer {
	common := []assignor.CommonOption{assignor.WithLogger(slog.New(slog.DiscardHandler))}
	if g.rules.Racks && protocol != benchRoundRobin {
		common = append(common, assignor.WithRacks())
	}
	options := g.rules.options(more...)
	if g.loads != nil {
		options = append(options, assignor.WithLoad(func() (map[string][]float64, error) { return g.loads, nil }))
	}
	switch protocol {
	case benchRange:
		return assignor.Range(common...)
	case benchRoundRobin:
		return assignor.RoundRobin(common...)
	case benchSticky:
		return assignor.Sticky(options...)
	case benchCooperative:
	}
	return assignor.CooperativeSticky(options...)
}

// franz returns franz-go's balancer, aware of racks if the group is.
func (g benchGroup) franz(protocol benchProtocol) kgo.GroupBalancer {
	if !g.rules.Racks {
		return protocol.franz()
	}
	leaderRacks := make(map[string][]string, len(g.Topics))
	for _, t := range g.Topics {
		for _, racks := range t.Racks {
			leaderRacks[t.Name] = append(leaderRacks[t.Name], racks[0])
		}
	}
	return benchRackedFranz{protocol.franz(), leaderRacks}
}

// benchRackedFranz hands racks to a franz-go balancer, as only a client can.
type benchRackedFranz struct {
	kgo.GroupBalancer
	leaderRacks map[string][]string
}

func (f benchRackedFranz) MemberBalancer(members []kmsg.JoinGroupResponseMember) (kgo.GroupMemberBalancer, map[string]struct{}, error) {
	leader, topics, err := f.GroupBalancer.MemberBalancer(members)
	if err == nil {
		benchSetField(leader, "partitionRacks", f.leaderRacks)
		benchSetField(leader, "balanceRacks", true)
	}
	return leader, topics, err
}

// benchSetField sets an unexported field, and panics if its name or type has changed.
func benchSetField[T any](leader kgo.GroupMemberBalancer, name string, value T) {
	field := reflect.ValueOf(leader).Elem().FieldByName(name)
	reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(value))
}

// benchInput is all that kgo gives a leader.
type benchInput struct {
	joins      []kmsg.JoinGroupResponseMember
	counts     map[string]int32
	info       kgo.BalanceInfo
	partitions int
}

// input has franz-go write the joins, but for members with a profile, which only we can send.
func (g benchGroup) input(protocol benchProtocol) benchInput {
	in := benchInput{counts: map[string]int32{}, info: g.info(), partitions: g.totalPartitions()}
	counts := g.counts()
	for _, m := range g.Members {
		writer := protocol.franz()
		if profile := (assignor.Profile{Weight: m.Weight, Draining: m.Draining}); m.Weight > 0 || m.Draining {
			writer = benchGroup{}.ours(protocol, assignor.WithProfile(func() assignor.Profile { return profile }))
		}
		in.joins = append(in.joins, kmsg.JoinGroupResponseMember{MemberID: m.ID, ProtocolMetadata: m.joinBytes(writer)})
		for _, topic := range m.Topics {
			if len(in.counts) == len(counts) {
				break
			}
			in.counts[topic] = counts[topic]
		}
	}
	return in
}

// lead is what is timed: the leader's whole job, and none of kgo's.
func (in benchInput) lead(b kgo.GroupBalancer) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	leader, _, err := b.MemberBalancer(in.joins)
	if err != nil {
		return nil, err
	}
	leader.(kgo.GroupMemberBalancerInfo).SetBalanceInfo(in.info)
	plan, err := leader.(kgo.GroupMemberBalancerOrError).BalanceOrError(in.counts)
	if err != nil {
		return nil, err
	}
	return plan.IntoSyncAssignment(), nil
}

func (in benchInput) size() (bytes int) {
	for _, join := range in.joins {
		bytes += len(join.ProtocolMetadata)
	}
	return bytes
}

func benchOutputSize(syncs []kmsg.SyncGroupRequestGroupAssignment) (bytes int) {
	for _, sync := range syncs {
		bytes += len(sync.MemberAssignment)
	}
	return bytes
}

// benchTopicSet keeps the map of forcedAllocations on the heap.
var benchTopicSet map[string]struct{}

// forcedAllocations counts those of the topic set, which kgo demands of every balancer.
func (in benchInput) forcedAllocations() float64 {
	defer func() { benchTopicSet = nil }()
	return testing.AllocsPerRun(1, func() {
		benchTopicSet = make(map[string]struct{}, len(in.counts))
		for topic := range in.counts {
			benchTopicSet[topic] = struct{}{}
		}
	})
}

// measure times a balancer on the input, and returns its last answer. In a CPU
// profile, pprof's -tagfocus=bench=timed leaves out set-up and checks.
func (in benchInput) measure(b *testing.B, balancer kgo.GroupBalancer) (syncs []kmsg.SyncGroupRequestGroupAssignment) {
	b.Helper()
	b.ReportAllocs()
	var before, after runtime.MemStats
	var err error
	runtime.GC()
	pprof.Do(b.Context(), pprof.Labels("bench", "timed"), func(context.Context) {
		runtime.ReadMemStats(&before)
		for b.Loop() {
			if syncs, err = in.lead(balancer); err != nil {
				b.Fatal(err)
			}
		}
		runtime.ReadMemStats(&after)
	})

	runs, output := float64(b.N), benchOutputSize(syncs)
	outputMemory := output + len(syncs)*int(unsafe.Sizeof(syncs[0]))
	b.ReportMetric(float64((after.Mallocs-before.Mallocs)/uint64(b.N))-in.forcedAllocations(), "own-allocs/op")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/runs-float64(outputMemory), "scratch-B/op")
	b.ReportMetric(float64(in.partitions)*runs/b.Elapsed().Seconds(), "partitions/s")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/runs/float64(in.size()+output), "ns/B")
	b.ReportMetric(float64(in.size()), "in-B")
	b.ReportMetric(float64(output), "out-B")
	return syncs
}

// measureFloor times copying the input once and writing the output once.
func (in benchInput) measureFloor(b *testing.B, syncs []kmsg.SyncGroupRequestGroupAssignment) {
	b.Helper()
	buffer := make([]byte, in.size()+benchOutputSize(syncs))
	copyAll := func() (written int) {
		for i := range in.joins {
			written += copy(buffer[written:], in.joins[i].ProtocolMetadata)
		}
		for i := range syncs {
			written += copy(buffer[written:], syncs[i].MemberAssignment)
		}
		return written
	}
	require.Equal(b, len(buffer), copyAll()) // also maps the buffer's pages
	for b.Loop() {
		copyAll()
	}
	b.ReportMetric(float64(in.partitions)*float64(b.N)/b.Elapsed().Seconds(), "partitions/s")
}
