package assignor

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A claimingMember sends its topics and claims just as they stand.
type claimingMember struct {
	topics []string
	claims []fuzzEntry
}

// untidyings each spoil the claims of a member that has two entries, the first
// with two partitions.
var untidyings = map[string]func(m, other *claimingMember){
	"topics out of order": func(m, _ *claimingMember) {
		slices.Reverse(m.claims)
		slices.Reverse(m.topics)
	},
	"partitions out of order": func(m, _ *claimingMember) { slices.Reverse(m.claims[0].Partitions) },
	"a partition twice":       func(m, _ *claimingMember) { m.claims[0].Partitions[1] = m.claims[0].Partitions[0] },
	"a negative partition":    func(m, _ *claimingMember) { m.claims[0].Partitions[0] = -1 },
	"a partition too high":    func(m, _ *claimingMember) { m.claims[0].Partitions = append(m.claims[0].Partitions, 99) },
	"an empty entry":          func(m, _ *claimingMember) { m.claims[1].Partitions = nil },
	"an unknown topic":        func(m, _ *claimingMember) { m.claims = append(m.claims, fuzzEntry{Topic: "z", Partitions: []int32{0}}) },
	"a topic in two entries": func(m, _ *claimingMember) {
		first := m.claims[0]
		m.claims = slices.Insert(m.claims, 0, fuzzEntry{Topic: first.Topic, Partitions: first.Partitions[:1]})
		m.claims[1].Partitions = first.Partitions[1:]
		m.topics = slices.Insert(m.topics, slices.Index(m.topics, first.Topic), first.Topic)
	},
	"a topic that it does not read": func(m, _ *claimingMember) {
		m.topics = slices.DeleteFunc(m.topics, func(t string) bool { return t == m.claims[1].Topic })
	},
	"a rival": func(m, other *claimingMember) { *other = *m },
}

// claimingGroup has tidy claims on names of every length that is read differently.
// Its first member can be untidied.
func claimingGroup(rng *rand.Rand) ([]claimingMember, map[string]int32) {
	members, counts := make([]claimingMember, 2+rng.IntN(5)), map[string]int32{}
	for t := range 2 + rng.IntN(5) {
		name := strconv.Itoa(t) + strings.Repeat("n", []int{0, 17, 17, 29, 70}[rng.IntN(5)])
		counts[name] = 2 + rng.Int32N(40)
		held := make([][]int32, len(members)+1)
		for p := range counts[name] {
			m := rng.IntN(len(held))
			if t < 2 && p < 2 {
				m = 0
			}
			held[m] = append(held[m], p)
		}
		for i := range members {
			if m := &members[i]; i == 0 && t < 2 || rng.IntN(4) > 0 {
				if m.topics = append(m.topics, name); len(held[i]) > 0 {
					m.claims = append(m.claims, fuzzEntry{Topic: name, Partitions: held[i]})
				}
			}
		}
	}
	return members, counts
}

// withClaims returns a blank plan for the members.
func withClaims(t *testing.T, b *Balancer, members []claimingMember, counts map[string]int32) *Plan {
	t.Helper()
	joins := make([]kmsg.JoinGroupResponseMember, len(members))
	for i, m := range members {
		meta := kmsg.ConsumerMemberMetadata{Version: 3, Topics: m.topics, UserData: fuzzStickyBytes(1, m.claims...), Generation: 1}
		for _, entry := range m.claims {
			meta.OwnedPartitions = append(meta.OwnedPartitions, kmsg.ConsumerMemberMetadataOwnedPartition(entry))
		}
		joins[i] = kmsg.JoinGroupResponseMember{MemberID: strconv.Itoa(i), ProtocolMetadata: meta.AppendTo(nil)}
	}
	r := startRebalance(b, joins)
	g, p := &Group{balancer: b, info: &r.info, scratch: &r.scratch}, new(Plan)
	require.NoError(t, g.build(&r.roster, counts))
	p.init(g)
	return p
}

func TestAmendedClaimsAreTheBytesWrittenAfresh(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		members, counts := claimingGroup(rng)
		b := []*Balancer{Sticky(), CooperativeSticky()}[seed%2].SplitFrom(int64(seed / 2 % 2))
		p := withClaims(t, b, members, counts)
		g := p.group

		want := tidyClaims{ofMember: make([]int32, len(members)), ofTopic: make([]int32, len(g.topicNames))}
		for topic := range int32(len(g.topicNames)) {
			for _, m := range g.claimantOf[g.firstPart[topic]:g.firstPart[topic+1]] {
				if m != noMember {
					want.ofMember[m]++
					want.ofTopic[topic]++
				}
			}
		}
		require.Equal(t, want, g.tidy, "seed %d", seed)

		copy(p.ownerOf, g.claimantOf)
		for range rng.IntN(2*len(p.ownerOf)) >> rng.IntN(6) {
			// The lowest values are for partitions that are skipped or held back.
			p.ownerOf[rng.IntN(len(p.ownerOf))] = heldFor(0) + rng.Int32N(int32(len(members))-heldFor(0))
		}
		afresh, amended := make(syncAssignments, len(members)), make(syncAssignments, len(members))
		require.NoError(t, writeAfresh(p, afresh))
		p.listChanges(math.MaxInt16)
		require.True(t, amendClaims(p, amended))
		require.Equal(t, afresh, amended, "seed %d", seed)
	}
}

func TestUntidyClaimsAreNotAmended(t *testing.T) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(untidyings)) {
		for seed := range uint64(100) {
			members, counts := claimingGroup(rand.New(rand.NewPCG(seed, 0)))
			untidyings[name](&members[0], &members[1])
			p := withClaims(t, Sticky(), members, counts)
			p.listChanges(math.MaxInt16)
			require.False(t, amendClaims(p, make(syncAssignments, len(members))), "%s, seed %d", name, seed)
		}
	}
}
