package assignor

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// planOfRuns is valid. Its runs have any length, an owner may have several, and some have a stray within.
func planOfRuns(t *testing.T, rng *rand.Rand, b *Balancer) *Plan {
	t.Helper()
	members, counts := make([]claimingMember, 2+rng.IntN(5)), map[string]int32{}
	everyoneReadsAll := rng.IntN(2) == 0
	for topic := range 1 + rng.IntN(3) {
		name := strconv.Itoa(topic) + strings.Repeat("n", rng.IntN(40))
		counts[name] = 1 + rng.Int32N(2000)>>rng.IntN(8)
		for m := range members {
			if everyoneReadsAll || m == 0 || rng.IntN(2) == 0 {
				members[m].topics = append(members[m].topics, name)
			}
		}
	}
	p := withClaims(t, b, members, counts)
	for topic := range int32(len(counts)) {
		choices := append(slices.Clone(p.candidates(topic)), skippedPart)
		for rest := p.ownersOf(topic); len(rest) > 0; {
			run := rest[:min(leastRun-1+rng.IntN(700)>>rng.IntN(10), len(rest))]
			if fill(run, choices[rng.IntN(len(choices))]); rng.IntN(4) == 0 {
				run[rng.IntN(len(run))] = choices[rng.IntN(len(choices))]
			}
			rest = rest[len(run):]
		}
	}
	return p
}

// assignmentOf encodes a member's partitions one at a time.
func assignmentOf(p *Plan, m int32) []byte {
	var assignment kmsg.ConsumerMemberAssignment
	for topic, name := range p.group.topicNames {
		entry := kmsg.ConsumerMemberAssignmentTopic{Topic: name}
		for i, owner := range p.ownersOf(int32(topic)) {
			if owner == m {
				entry.Partitions = append(entry.Partitions, int32(i))
			}
		}
		if entry.Partitions != nil {
			assignment.Topics = append(assignment.Topics, entry)
		}
	}
	return assignment.AppendTo(nil)
}

func TestARunEndsAtTheFirstOtherOwner(t *testing.T) {
	t.Parallel()
	const longest = 600
	for length := 1; length <= longest; length++ {
		owners := slices.Repeat([]int32{7}, longest+1)
		require.Equal(t, length, runLength(owners[:length]))
		owners[length] = 8
		require.Equal(t, length, runLength(owners))
	}
}

func TestRunsAreEncodedAsSinglePartitionsAre(t *testing.T) {
	t.Parallel()
	for seed := range uint64(500) {
		p := planOfRuns(t, rand.New(rand.NewPCG(seed, 0)), Range().SplitFrom(int64(seed%2)))
		syncs, err := writeAssignments(p, nil)
		require.NoError(t, err)
		for m, sync := range syncs {
			require.Equal(t, assignmentOf(p, int32(m)), sync.MemberAssignment, "seed %d, member %d", seed, m)
		}
	}
}

func TestAMistakeIsFoundAmongRuns(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		p := planOfRuns(t, rng, Range())
		require.NoError(t, p.validate(), "seed %d", seed)

		g := p.group
		topic := rng.Int32N(int32(len(g.topicNames)))
		owners, first := p.ownersOf(topic), rng.Int32N(g.sizeOf(topic))>>rng.IntN(12)
		want := &PlanError{Protocol: protocolRange, Topic: g.topicNames[topic], Partition: first, Err: ErrForgotten}
		wrong := rng.Int32N(int32(len(g.members)))
		if g.subscribes(wrong, topic) {
			wrong = noMember
		} else {
			want.Member, want.Err = g.members[wrong].id(), ErrNotSubscribed
		}
		fill(owners[first:min(int(first)+1+rng.IntN(100)>>rng.IntN(8), len(owners))], wrong)
		require.Equal(t, want, p.validate(), "seed %d", seed)
	}
}

func TestRunsAreCutAsRangesAreDealt(t *testing.T) {
	t.Parallel()
	candidates := []int32{1, 2, 4, 7, 8, 11, 12}
	for size := range int32(200) {
		cut, dealt := make([]int32, size), slices.Repeat([]int32{noMember}, int(size))
		cutIntoRuns(cut, candidates[:1+size/3%7])
		dealTopicRanges(dealt, size, candidates[:1+size/3%7])
		require.Equal(t, dealt, cut)
	}
}
