package assignor_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// oddJoin writes what m means in a way that no tidy client would: shuffled,
// repeated, with unknown topics, and with claims on partitions that cannot exist.
func oddJoin(k *groupMaker, p wireProtocol, m testMember) []byte {
	m.Topics = shuffledCopy(k.Rand, slices.Concat(m.Topics, k.subset(m.Topics, 0.5), []string{"", "unknown", "zero", "negative"}))
	entries := slices.Concat(wireOwned(m.Claims), wireOwned(holdings{"": {0}, "unknown": {0}, "zero": {0}, "negative": {0}, "t00": nil}))
	entries = shuffledCopy(k.Rand, slices.Concat(entries, entries[:k.IntN(len(entries))]))
	for i, entry := range entries {
		entries[i].Partitions = shuffledCopy(k.Rand, slices.Concat(entry.Partitions, entry.Partitions, []int32{-1, math.MinInt32, 1000, math.MaxInt32}))
	}
	meta := wireMetadata(p, 3, m, entries, wireProfile(m))
	meta.OwnedPartitions = entries // under an eager protocol too, whose leader must ignore them
	return meta.AppendTo(nil)
}

func TestOddInputGivesTheCleanResult(t *testing.T) {
	t.Parallel()
	for _, p := range wireProtocols {
		for seed := range trialSeeds(128) {
			f := features(seed/2*(seed%2)) & allFeatures &^ featurePins
			if !p.sticky {
				f &= featureRacks
			}
			k := newGroupMaker(seed, groupSize{Members: 14, Topics: 8, Partitions: 30}, f)
			requireCleanResult(t, k, p, k.event(k.group()))
		}
	}
}

// In these groups the solver breaks ties another way if it expects claims.
func TestOddClaimsThatAreAllDroppedLeaveAGroupFresh(t *testing.T) {
	t.Parallel()
	for _, w := range []workload{
		{members: 72, topics: 42, partitions: 21, reads: readsWindow, width: 8, maxWeight: 7},
		{members: 80, topics: 46, partitions: 6, sizes: sizesSkewed, reads: readsRandom, width: 3},
		{members: 87, topics: 44, partitions: 9, reads: readsNested, maxWeight: 7},
	} {
		w.start, w.zones, w.replicas = startFresh, 3, 2
		for _, p := range wireProtocols[2:] {
			requireCleanResult(t, newGroupMaker(0, smallGroups, featureRacks), p, w.build(t).testGroup)
		}
	}
}

func requireCleanResult(t *testing.T, k *groupMaker, p wireProtocol, clean testGroup) {
	t.Helper()
	rules, odd := k.rules(clean), clean.shuffled(k.Rand)
	odd.Topics = append(odd.Topics, testTopic{Name: "zero"}, testTopic{Name: "negative", Partitions: pickOne(k.Rand, []int32{-1, math.MinInt32})})
	for i, m := range odd.Members {
		odd.Members[i].Join = oddJoin(k, p, m)
	}
	want, err := wireLead(p, rules, clean)
	require.NoError(t, err)
	got, _, err := wireCheckLeader(p, rules, odd)
	require.NoError(t, err, "%s\nrules: %#v\ngroup: %v", p.name, rules, clean)
	require.Equal(t, want.plan, got.plan, "%s\nrules: %#v\ngroup: %v", p.name, rules, clean)
	require.Equal(t, want.problems, got.problems)
	require.Equal(t, strings.Count(want.log, "\n"), strings.Count(got.log, "\n"), got.log)
	if k.features == 0 { // only an option can give a clean group something to report
		require.Empty(t, got.problems)
		require.Empty(t, got.log)
	}
}

func TestOddRepeatedMemberCountsOnce(t *testing.T) {
	for _, p := range wireProtocols {
		g := damageGroup(p, nil).without("faulty")
		want, err := runRound(p.ours(), g)
		require.NoError(t, err)
		for _, again := range []testMember{g.Members[0], {ID: "early", Join: []byte{}}} {
			o, err := wireLead(p, testRules{}, g.with(again, again))
			require.NoError(t, err)
			assert.Equal(t, want, o.plan, p.name)
			assert.True(t, o.names(assignor.ProblemRepeatedMember, "early"), o.problems)
		}

		// Of copies that differ, the same one counts in any order.
		other := testMember{ID: "early", Topics: []string{"b"}, Generation: -1}
		first, err := wireLead(p, testRules{}, g.with(other))
		require.NoError(t, err)
		last, err := wireLead(p, testRules{}, testGroup{Generation: g.Generation, Topics: g.Topics}.with(other).with(g.Members...))
		require.NoError(t, err)
		assert.Equal(t, first.plan, last.plan, p.name)
	}
}

func TestOddEmptyGroups(t *testing.T) {
	for _, p := range wireProtocols {
		b := p.ours()
		syncs, err := leadRound(b, nil, nil, kgo.BalanceInfo{})
		require.NoError(t, err)
		assert.Empty(t, syncs)

		// A caller that knows nothing of SetBalanceInfo, and has no counts.
		leader, topics, err := b.MemberBalancer(testGroup{Members: []testMember{wireVeteran, {ID: "reads nothing"}}}.joins(b))
		require.NoError(t, err)
		assert.Equal(t, map[string]struct{}{"a": {}, "b": {}}, topics)
		plan, err := decodePlan(leader.Balance(nil).IntoSyncAssignment())
		require.NoError(t, err)
		assert.Equal(t, testPlan{"veteran": {}, "reads nothing": {}}, plan)
	}
}

func TestOddGenerations(t *testing.T) {
	const newest, lowest = math.MaxInt32, math.MinInt32
	for _, c := range []struct {
		round, first, second int32
		keeper               string
	}{
		{newest, newest - 1, newest - 2, "first"},
		{newest, lowest, newest - 1, "second"},
		{newest, newest, 0, "second"},
		{8, newest, -1, "second"},
		{8, 8, 7, "second"},
		{8, lowest, 0, "second"},
		{8, lowest, -1, ""},
		{8, newest, 8, ""},
		{1, 0, -1, "first"},
		{-1, newest, 7, "first"}, // the round is unknown, so no claim can be from before a reset
		{lowest, 3, newest, "second"},
	} {
		for _, p := range wireProtocols[2:] {
			var keeper string
			b := p.custom(assignor.StrategyFunc(func(g *assignor.Group, plan *assignor.Plan) error {
				owner, _ := g.Topics()[0].Owner(0)
				keeper = owner.ID()
				return assignor.AssignSticky(g, plan)
			}))
			plan, err := runRound(b, wireEncoded(p, testGroup{Generation: c.round, Topics: []testTopic{{Name: "a", Partitions: 1}}, Members: []testMember{
				{ID: "first", Topics: []string{"a"}, Claims: holdings{"a": {0}}, Generation: c.first},
				{ID: "second", Topics: []string{"a"}, Claims: holdings{"a": {0}}, Generation: c.second},
			}}))
			require.NoError(t, err)
			assert.Equal(t, c.keeper, keeper, "%s: %+v", p.name, c)
			for id, held := range plan {
				if c.keeper != "" || p.cooperative {
					assert.Equal(t, id == c.keeper, len(held) > 0, "%s: %+v", p.name, c)
				}
			}
		}
	}
}

func TestOddClaimOnATopicNoLongerReadIsHeldBackButNoMove(t *testing.T) {
	g := testGroup{Topics: []testTopic{{Name: "a", Partitions: 1}, {Name: "b", Partitions: 1}}, Members: []testMember{
		{ID: "old", Topics: []string{"a"}, Generation: 7, Claims: holdings{"a": {0}, "b": {0}}},
		{ID: "new", Topics: []string{"b"}, Generation: 7},
	}}
	var report assignor.Report
	b := assignor.CooperativeSticky(assignor.WithObserver(func(r assignor.Report) { report = r }))
	plan, err := runRound(b, g)
	require.NoError(t, err)
	assert.Equal(t, "new none; old a[0]", plan.String())
	assert.Empty(t, report.Moves)
	assert.Equal(t, []assignor.Move{{Topic: "b", From: "old", To: "new"}}, report.HeldBack)

	plan, err = runRound(b, g.after(plan))
	require.NoError(t, err)
	assert.Equal(t, "new b[0]; old a[0]", plan.String())

	plan, err = runRound(assignor.Sticky(), g)
	require.NoError(t, err)
	assert.Equal(t, "new b[0]; old a[0]", plan.String(), "an eager member has let go already")
}

func TestOddAssignmentIsTidied(t *testing.T) {
	assignment := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{
		{Topic: "b", Partitions: []int32{3, -1, 1, 3}}, {Topic: "a", Partitions: []int32{0}},
		{Topic: "b", Partitions: []int32{2, 1}}, {Topic: "empty"}, {Topic: "negative", Partitions: []int32{math.MinInt32}},
	}}
	for _, p := range wireProtocols {
		held, err := p.ours().ParseSyncAssignment(assignment.AppendTo(nil))
		require.NoError(t, err)
		assert.Equal(t, holdings{"a": {0}, "b": {1, 2, 3}}, held)
	}
}

// kgo asks a leader for one plan, but a wrapper may ask for another.
func TestOddSecondPlanFromOneLeaderStartsAfresh(t *testing.T) {
	g := testGroup{
		Topics:  []testTopic{{Name: "a", Partitions: 2}, {Name: "b", Partitions: 2}},
		Members: []testMember{{ID: "C1", Topics: []string{"b"}}, {ID: "C2", Topics: []string{"a", "b"}}},
	}
	b := assignor.Range()
	leader, _, err := b.MemberBalancer(g.joins(b))
	require.NoError(t, err)
	planFor := func(counts map[string]int32) string {
		plan, err := decodePlan(leader.Balance(counts).IntoSyncAssignment())
		require.NoError(t, err)
		return plan.String()
	}
	assert.Equal(t, "C1 none; C2 a[0 1]", planFor(map[string]int32{"a": 2}))
	assert.Equal(t, "C1 b[0]; C2 a[0 1] b[1]", planFor(g.counts()))
}
