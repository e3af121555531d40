package assignor_test

import (
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

const (
	splitAlways = 1
	splitNever  = math.MaxInt64
)

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	large := workload{name: "large", members: 601, topics: 100, partitions: 700, leave: 2}
	for _, w := range append([]workload{large}, memoryWorkloads...) {
		g := w.build(t)
		for _, protocol := range benchProtocols {
			in := g.input(protocol)
			onCores := func(cores int) []kmsg.SyncGroupRequestGroupAssignment {
				runtime.GOMAXPROCS(cores)
				syncs, err := in.lead(g.ours(protocol))
				require.NoError(t, err)
				return syncs
			}
			// Equal would print megabytes.
			assert.True(t, reflect.DeepEqual(onCores(1), onCores(8)), "%s, %s", w.name, protocol)
		}
	}
}

// Unreadable and repeated members may stand on either side of the split.
func TestSplittingTheMembersChangesNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(500) {
		k := newGroupMaker(seed, groupSize{Members: 8, Topics: 4, Partitions: 8}, allFeatures&^featurePins)
		g := benchGroup{testGroup: k.event(k.group())}
		protocol := pickOne(k.Rand, benchProtocols)
		joins := k.damaged(g.joins(g.ours(protocol)))
		lead := func(splitFrom int64) ([]kmsg.SyncGroupRequestGroupAssignment, []assignor.Problem) {
			var problems []assignor.Problem
			newBalancer := assignor.New
			if protocol == benchCooperative {
				newBalancer = assignor.NewCooperative
			}
			syncs, err := leadRound(newBalancer(string(protocol), assignor.StrategyFunc(assignor.AssignSticky),
				withoutLog(),
				assignor.WithObserver(func(r assignor.Report) { problems = r.Problems }),
			).SplitFrom(splitFrom), joins, g.counts(), g.info())
			require.NoError(t, err)
			return syncs, problems
		}
		wantSyncs, wantProblems := lead(splitNever)
		syncs, problems := lead(splitAlways)
		require.Equal(t, wantSyncs, syncs, "seed %d", seed)
		require.Equal(t, wantProblems, problems, "seed %d", seed)
	}
}

func TestReadingRacksAheadChangesNothing(t *testing.T) {
	t.Parallel()
	g := workload{members: 30, topics: 5, partitions: 40, leave: 2, zones: 4, replicas: 2}.build(t)
	in := g.input(benchCooperative)
	lead := func(splitFrom int64) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
		return in.lead(g.ours(benchCooperative).SplitFrom(splitFrom))
	}
	want, err := lead(splitNever)
	require.NoError(t, err)
	got, err := lead(splitAlways)
	require.NoError(t, err)
	require.Equal(t, want, got)

	in.info.Topics = func() map[string]kgo.TopicMetadata { panic("no metadata") }
	for _, splitFrom := range []int64{splitNever, splitAlways} {
		var panicked *assignor.PanicError
		_, err := lead(splitFrom)
		require.ErrorAs(t, err, &panicked)
		require.Equal(t, "strategy", panicked.Callback)
	}
}

// damaged cuts some joins short, and gives some the id of another.
func (k *groupMaker) damaged(joins []kmsg.JoinGroupResponseMember) []kmsg.JoinGroupResponseMember {
	joins = slices.Clone(joins)
	for i := range joins {
		if join := &joins[i]; k.oneIn(5) {
			join.ProtocolMetadata = join.ProtocolMetadata[:k.IntN(len(join.ProtocolMetadata))]
		} else if k.oneIn(8) {
			join.MemberID = pickOne(k.Rand, joins).MemberID
		}
	}
	return joins
}
