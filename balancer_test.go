package assignor_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

func stickyBalancers(opts ...assignor.Option) []*assignor.Balancer {
	return []*assignor.Balancer{testRules{}.balancer(false, opts...), testRules{}.balancer(true, opts...)}
}

func builtInBalancers() []*assignor.Balancer {
	silent := assignor.WithLogger(slog.New(slog.DiscardHandler))
	return append(stickyBalancers(), assignor.Range(silent), assignor.RoundRobin(silent))
}

// numberedTopics returns t1, t2 and so on, with these partition counts.
func numberedTopics(counts ...int32) (topics []testTopic) {
	for i, count := range counts {
		topics = append(topics, testTopic{Name: fmt.Sprint("t", i+1), Partitions: count})
	}
	return topics
}

// freshGroup returns new members that each read every topic.
func freshGroup(topics []testTopic, ids ...string) testGroup {
	g := testGroup{Topics: topics}
	for _, id := range ids {
		g = g.with(g.newcomer(id))
	}
	return g
}

// newcomer returns a member that reads every topic and claims nothing.
func (g testGroup) newcomer(id string) testMember {
	m := testMember{ID: id, Generation: -1}
	for _, t := range g.Topics {
		m.Topics = append(m.Topics, t.Name)
	}
	return m
}

func numberedMembers(count int) (ids []string) {
	for i := range count {
		ids = append(ids, fmt.Sprintf("m%04d", i))
	}
	return ids
}

func mustSettle(t *testing.T, b *assignor.Balancer, g testGroup, rules testRules) testPlan {
	t.Helper()
	plan, _, err := settle(b, g, rules)
	require.NoError(t, err, "%s on %v", b.ProtocolName(), g)
	return plan
}

func TestLayouts(t *testing.T) {
	nested := freshGroup(numberedTopics(1, 2, 3), "C1", "C2", "C3")
	for i := range nested.Members {
		nested.Members[i].Topics = nested.Members[i].Topics[:i+1]
	}
	fourTopics := freshGroup(numberedTopics(2, 2, 2, 2), "C1", "C2", "C3")
	ranged, roundRobin := []*assignor.Balancer{assignor.Range()}, []*assignor.Balancer{assignor.RoundRobin()}

	for _, c := range []struct {
		name      string
		balancers []*assignor.Balancer
		group     testGroup
		want      string
	}{
		{"extras go to the first", ranged, freshGroup(numberedTopics(3, 3), "C1", "C2"), "C1 t1[0 1] t2[0 1]; C2 t1[2] t2[2]"},
		{"surplus member", ranged, freshGroup(numberedTopics(3), "C1", "C2", "C3", "C4"), "C1 t1[0]; C2 t1[1]; C3 t1[2]; C4 none"},
		{"cursor carries on", roundRobin, freshGroup(numberedTopics(3, 3), "C1", "C2"), "C1 t1[0 2] t2[1]; C2 t1[1] t2[0 2]"},
		{"nested", roundRobin, nested, "C1 t1[0]; C2 t2[0]; C3 t2[1] t3[0 1 2]"},
		{"four topics", roundRobin, fourTopics.without("C2"), "C1 t1[0] t2[0] t3[0] t4[0]; C3 t1[1] t2[1] t3[1] t4[1]"},
		{"nested", stickyBalancers(), nested, "C1 t1[0]; C2 t2[0 1]; C3 t3[0 1 2]"},
		{"four topics", stickyBalancers(), fourTopics, "C1 t1[0] t2[1] t4[0]; C2 t1[1] t3[0] t4[1]; C3 t2[0] t3[1]"},
		{
			"four topics, one leaves", stickyBalancers(),
			fourTopics.after(testPlan{
				"C1": {"t1": {0}, "t2": {1}, "t4": {0}},
				"C3": {"t2": {0}, "t3": {1}},
			}).without("C2"),
			"C1 t1[0] t2[1] t3[0] t4[0]; C3 t1[1] t2[0] t3[1] t4[1]",
		},
		{
			"one topic, one leaves", stickyBalancers(),
			freshGroup(numberedTopics(6), "C1", "C3").after(testPlan{"C1": {"t1": {0, 1}}, "C3": {"t1": {4, 5}}}),
			"C1 t1[0 1 2]; C3 t1[3 4 5]",
		},
	} {
		for _, b := range c.balancers {
			t.Run(b.ProtocolName()+"/"+c.name, func(t *testing.T) {
				assert.Equal(t, c.want, mustSettle(t, b, c.group, testRules{}).String())
			})
		}
	}
}

func TestMemberOrderIsJavas(t *testing.T) {
	inOrder := []testMember{
		{ID: "z", InstanceID: "pod-10"},
		{ID: "y", InstanceID: "pod-2"},
		{ID: "x", InstanceID: "\U0001F600"}, // in UTF-16 it starts with 0xD83D
		{ID: "w", InstanceID: "\uFF5E"},
		{ID: "B"},
		{ID: "a"},
		{ID: "a-10"},
		{ID: "a-2"},
		{ID: "é"},
		{ID: "\U0001F600"},
		{ID: "\uE000"},
	}
	g := testGroup{Topics: numberedTopics(int32(len(inOrder)))}
	want := testPlan{}
	for i, m := range inOrder {
		m.Topics, m.Generation = []string{"t1"}, -1
		g, want[m.ID] = g.with(m), holdings{"t1": {int32(i)}}
	}
	for _, b := range builtInBalancers() {
		g.Members = shuffledCopy(rand.New(rand.NewPCG(1, 2)), g.Members)
		assert.Equal(t, want, mustSettle(t, b, g, testRules{}), b.ProtocolName())
	}
}

func TestArrivalOrderNeverChangesTheBytes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(192) {
		maker := newGroupMaker(seed, groupSize{Members: 9, Topics: 5, Partitions: 12}, features(seed/2)&allFeatures)
		g := maker.event(maker.group())
		rules := maker.rules(g)
		other := g.shuffled(maker.Rand)
		for _, b := range []*assignor.Balancer{rules.balancer(false), rules.balancer(true), builtInBalancers()[2+seed%2]} {
			want, err := leadRound(b, g.joins(b), g.counts(), g.info())
			require.NoError(t, err)
			got, err := leadRound(b, unsortedJoins(t, b, other, maker.Rand), other.counts(), other.info())
			require.NoError(t, err)
			require.Equal(t, want, got, "seed %d, %s: %v", seed, b.ProtocolName(), g)
		}
	}
}

// unsortedJoins returns g's joins as a client that does not sort would write them.
func unsortedJoins(t *testing.T, b *assignor.Balancer, g testGroup, r *rand.Rand) []kmsg.JoinGroupResponseMember {
	joins := g.joins(b)
	for i := range joins {
		meta := kmsg.NewConsumerMemberMetadata()
		require.NoError(t, meta.ReadFrom(joins[i].ProtocolMetadata))
		meta.Topics, meta.OwnedPartitions = shuffledCopy(r, meta.Topics), shuffledCopy(r, meta.OwnedPartitions)
		for j := range meta.OwnedPartitions {
			meta.OwnedPartitions[j].Partitions = shuffledCopy(r, meta.OwnedPartitions[j].Partitions)
		}
		if b.ProtocolName() == "sticky" {
			data := kmsg.NewStickyMemberMetadata()
			require.NoError(t, data.ReadFrom(meta.UserData))
			claims := slices.IndexFunc(data.CurrentAssignment, func(a kmsg.StickyMemberMetadataCurrentAssignment) bool { return len(a.Partitions) == 0 })
			if claims < 0 {
				claims = len(data.CurrentAssignment) // no profile follows them
			}
			for j, a := range shuffledCopy(r, data.CurrentAssignment[:claims]) {
				a.Partitions = shuffledCopy(r, a.Partitions)
				data.CurrentAssignment[j] = a
			}
			meta.UserData = data.AppendTo(nil)
		}
		joins[i].ProtocolMetadata = meta.AppendTo(nil)
	}
	return shuffledCopy(r, joins)
}

func TestOddTopicsAndSurplusMembersHarmNobody(t *testing.T) {
	clean := freshGroup(numberedTopics(2, 1), "C1", "C2", "C3", "C4")
	odd := clean.with(testMember{ID: "C0", Topics: []string{"missing"}}, testMember{ID: "C5"})
	odd.Topics = append(numberedTopics(2, 1), testTopic{Name: "empty"})
	for _, b := range builtInBalancers() {
		meta := kmsg.NewConsumerMemberMetadata()
		meta.Topics = []string{"t2", "missing", "t1", "t2", "empty", "t1"}
		odd.Members[0].Join = meta.AppendTo(nil)

		want := mustSettle(t, b, clean, testRules{})
		want["C0"], want["C5"] = holdings{}, holdings{}
		assert.Equal(t, want, mustSettle(t, b, odd, testRules{}), b.ProtocolName())
		assert.Empty(t, want["C4"], b.ProtocolName())
	}
}

func TestRangeAndRoundRobinFollowTheirDefinitions(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		maker := newGroupMaker(seed, groupSize{Members: 12, Topics: 6, Partitions: 20}, featureRacks)
		g := maker.event(maker.group())
		require.Equal(t, plainRange(g), mustSettle(t, assignor.Range(), g, testRules{}), "seed %d: %v", seed, g)
		require.Equal(t, plainRoundRobin(g), mustSettle(t, assignor.RoundRobin(), g, testRules{}), "seed %d: %v", seed, g)
	}
}

func inJavaOrder(members []testMember) []testMember {
	key := func(m testMember) []uint16 {
		if m.InstanceID != "" {
			return utf16.Encode([]rune("0" + m.InstanceID))
		}
		return utf16.Encode([]rune("1" + m.ID))
	}
	return slices.SortedFunc(slices.Values(members), func(a, b testMember) int { return slices.Compare(key(a), key(b)) })
}

// dealByTopic lets next choose an owner for each partition, in name order.
// Its readers are places in member order.
func dealByTopic(g testGroup, next func(t testTopic, partition int, readers []int) int) testPlan {
	members, plan := inJavaOrder(g.Members), testPlan{}
	for _, m := range members {
		plan[m.ID] = holdings{}
	}
	for _, t := range slices.SortedFunc(slices.Values(g.Topics), func(a, b testTopic) int { return cmp.Compare(a.Name, b.Name) }) {
		var readers []int
		for i, m := range members {
			if slices.Contains(m.Topics, t.Name) {
				readers = append(readers, i)
			}
		}
		for p := int32(0); p < t.Partitions && readers != nil; p++ {
			held := plan[members[next(t, int(p), readers)].ID]
			held[t.Name] = append(held[t.Name], p)
		}
	}
	return plan
}

func plainRange(g testGroup) testPlan {
	return dealByTopic(g, func(t testTopic, partition int, readers []int) int {
		base, extra := int(t.Partitions)/len(readers), int(t.Partitions)%len(readers)
		i := 0
		for (i+1)*base+min(i+1, extra) <= partition {
			i++
		}
		return readers[i]
	})
}

func plainRoundRobin(g testGroup) testPlan {
	cursor := -1
	return dealByTopic(g, func(_ testTopic, _ int, readers []int) int {
		for {
			if cursor = (cursor + 1) % len(g.Members); slices.Contains(readers, cursor) {
				return cursor
			}
		}
	})
}
