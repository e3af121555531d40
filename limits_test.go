package assignor_test

import (
	"encoding/binary"
	"flag"
	"fmt"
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

// The limits of docs/guarantees.md.
const (
	limitMembers    = 250_000
	limitTopics     = 1_000_000
	limitPartitions = 100_000_000
	limitJoinBytes  = 1 << 30
	limitSyncBytes  = math.MaxInt32
)

var limitPercent = flag.Int("limits.percent", 1, "how much of each limit the groups of TestLimitsAreReachable use")

// limitJoins returns members that take turns at sending the same few slices.
func limitJoins(members int, sent ...[]byte) []kmsg.JoinGroupResponseMember {
	joins := make([]kmsg.JoinGroupResponseMember, members)
	for i := range joins {
		joins[i].MemberID, joins[i].ProtocolMetadata = fmt.Sprintf("m%06d", i), sent[i%len(sent)]
	}
	return joins
}

// limitTopicsJoin subscribes to count topics with names of three bytes.
func limitTopicsJoin(first, count int) []byte {
	b := binary.BigEndian.AppendUint32(make([]byte, 2, 10+5*count), uint32(count))
	for i := first; i < first+count; i++ {
		b = append(b, 0, 3, byte(i>>14), byte(i>>7&127), byte(i&127))
	}
	return append(b, 0xff, 0xff, 0xff, 0xff)
}

func limitRequireRefusal(t *testing.T, b *assignor.Balancer, joins []kmsg.JoinGroupResponseMember, counts map[string]int32, want string, allowance int) {
	t.Helper()
	var err error
	allocated := damageAllocated(func() {
		leader, _, _ := b.MemberBalancer(joins)
		err = wireBalance(leader, counts, kgo.BalanceInfo{Generation: 1})
	})
	require.ErrorIs(t, err, assignor.ErrLimit)
	assert.ErrorContains(t, err, want)
	assert.Less(t, allocated, allowance, want)
}

func TestLimitsRefuseWithLittleMemory(t *testing.T) {
	const little = 64 << 10
	join := wireJoin(wireProtocols[0], 0, testMember{Topics: []string{"a", "b", "c"}}, nil)
	crowd, bulky := limitJoins(limitMembers+1, join), limitJoins(1025, slices.Concat(join, make([]byte, 1<<20-len(join))))
	for _, p := range wireProtocols {
		t.Run(p.name, func(t *testing.T) {
			var report assignor.Report
			b := p.following(testRules{Racks: true}, assignor.WithObserver(func(r assignor.Report) { report = r }))
			for _, counts := range []map[string]int32{
				{"a": limitPartitions + 1},
				{"a": limitPartitions, "b": 1, "c": -1},
				{"a": math.MaxInt32},
				{"a": math.MaxInt32, "b": math.MaxInt32, "c": 3}, // 1 in 32 bits
			} {
				limitRequireRefusal(t, b, crowd[:2], counts, "more than 100000000 partitions", little)
			}
			limitRequireRefusal(t, b, crowd, nil, "more than 250000 members", little)
			limitRequireRefusal(t, b, bulky, nil, fmt.Sprint("more than ", limitJoinBytes, " bytes of subscriptions"), little)
			limitRequireRefusal(t, b, limitJoins(4096, bulky[0].ProtocolMetadata), nil, "bytes of subscriptions", little) // 0 in 32 bits
			require.ErrorIs(t, report.Err, assignor.ErrLimit)

			_, err := leadRound(b, bulky[:1024], nil, kgo.BalanceInfo{})
			require.NoError(t, err, "exactly at the limit")
			_, err = leadRound(b, crowd[:2], map[string]int32{"a": 1, "nobody reads this": math.MaxInt32}, kgo.BalanceInfo{})
			require.NoError(t, err)
		})
	}
}

func TestLimitOnTopics(t *testing.T) {
	p := wireProtocolNamed("range")
	o, err := wireLead(p, testRules{}, damageGroup(p, limitTopicsJoin(0, limitTopics+1)))
	require.NoError(t, err, "one member over the limit is only unreadable")
	assert.Equal(t, "early a[0 1 2] b[0 1]; faulty none; late a[3 4 5] b[2]", o.plan.String())
	assert.Contains(t, o.log, "more than 1000000 topics")

	// Distinct names can only be counted by keeping them.
	joins := limitJoins(2, limitTopicsJoin(0, limitTopics), limitTopicsJoin(limitTopics, limitTopics))
	limitRequireRefusal(t, p.ours(), joins, nil, "more than 1000000 topics", 64<<20)
}

// Under "sticky" an assignment names each topic twice.
func TestLimitOnAssignmentBytes(t *testing.T) {
	name := strings.Repeat("t", math.MaxInt16)
	join := wireJoin(wireProtocols[0], 0, testMember{Topics: []string{name}}, nil)
	members := limitJoinBytes / len(join)
	limitRequireRefusal(t, assignor.Sticky(wireQuiet), limitJoins(members, join), map[string]int32{name: int32(members)},
		fmt.Sprint("more than ", limitSyncBytes, " bytes of assignments"), 32<<20)
}

func TestLimitsAreReachable(t *testing.T) {
	members, topics, partitions := limitMembers/100**limitPercent, limitTopics/100**limitPercent, int32(limitPartitions/100**limitPercent)
	for _, p := range wireProtocols {
		weighing := func(weight int) []byte {
			return wireJoin(p, 3, testMember{Topics: []string{"a"}, Generation: -1}, wireProfile(testMember{Weight: weight}))
		}
		t.Run(p.name+"/members and partitions", func(t *testing.T) {
			counts := limitServe(t, p.ours(), limitJoins(members, weighing(1)), map[string]int32{"a": partitions})
			assert.Equal(t, []int{400}, slices.Compact(counts))
		})
		t.Run(p.name+"/topics", func(t *testing.T) {
			join, counts := limitTopicsJoin(0, topics), map[string]int32{}
			for i := range topics {
				counts[string(join[8+5*i:][:3])] = 2
			}
			assert.Equal(t, []int{topics, topics}, limitServe(t, p.ours(), limitJoins(2, join), counts))
		})
		if !p.sticky {
			continue
		}
		// The highest costs: the lightest member's last partition, beside the heaviest's.
		t.Run(p.name+"/weights", func(t *testing.T) {
			counts := limitServe(t, p.ours(), limitJoins(2, weighing(1), weighing(3)), map[string]int32{"a": partitions})
			assert.Equal(t, []int{int(partitions / 4), int(partitions / 4 * 3)}, counts)
			counts = limitServe(t, p.ours(), limitJoins(2, weighing(1), weighing(10_000)), map[string]int32{"a": partitions})
			assert.InDelta(t, float64(partitions)/10_001, counts[0], 1)
		})
	}

	// Claims, weights and mixed subscriptions together leave the solver no shortcut.
	p, eighth := wireProtocolNamed("sticky"), partitions/8
	g := wireEncoded(p, testGroup{Members: []testMember{
		{Topics: []string{"a", "b"}, Weight: 1, Claims: holdings{"a": partitionSpan(0, 6*eighth), "b": partitionSpan(0, 2*eighth)}},
		{Topics: []string{"a", "b"}, Weight: 3},
		{Topics: []string{"a"}, Weight: 4},
	}})
	for _, even := range []bool{false, true} {
		t.Run(fmt.Sprint("sticky/claims/even topics ", even), func(t *testing.T) {
			joins := limitJoins(3, g.Members[0].Join, g.Members[1].Join, g.Members[2].Join)
			counts := limitServe(t, p.following(testRules{EvenTopics: even}), joins, map[string]int32{"a": 6 * eighth, "b": 2 * eighth})
			assert.Equal(t, []int{int(eighth), int(3 * eighth), int(4 * eighth)}, counts)
		})
	}
}

// About 74,000 rack sets times the members, or those with no rack, do not fit in a 32-bit int.
func TestLimitsAreReachableWithManyRackSets(t *testing.T) {
	t.Parallel()
	w := workload{members: 50_000, topics: 1, partitions: 100_000, zones: 100, replicas: 3, start: startFresh}
	for _, inRacks := range []int{w.members, 500} {
		t.Run(fmt.Sprint(inRacks, " members in racks"), func(t *testing.T) {
			g := w.build(t)
			for m := inRacks; m < w.members; m++ {
				g.Members[m].Rack = ""
			}
			plan, err := runRound(g.ours(benchCooperative), g.testGroup)
			require.NoError(t, err)
			require.NoError(t, checkPlan(g.testGroup, g.rules, plan, false))
			for _, m := range g.Members {
				require.Equal(t, 2, countHoldings(plan[m.ID]))
			}
		})
	}
}

// limitServe checks that every partition has one owner, and returns how many each member has.
func limitServe(t *testing.T, b *assignor.Balancer, joins []kmsg.JoinGroupResponseMember, counts map[string]int32) (held []int) {
	syncs, err := leadRound(b, joins, counts, kgo.BalanceInfo{Generation: 1})
	require.NoError(t, err)
	owned := make(map[string][]bool, len(counts))
	for topic, count := range counts {
		owned[topic] = make([]bool, count)
	}
	follower := assignor.Range()
	for _, sync := range syncs {
		assigned, err := follower.ParseSyncAssignment(sync.MemberAssignment)
		require.NoError(t, err)
		for topic, partitions := range assigned {
			isOwned := owned[topic]
			for _, partition := range partitions {
				if isOwned[partition] {
					t.Fatalf("%q[%d] has two owners", topic, partition)
				}
				isOwned[partition] = true
			}
		}
		held = append(held, countHoldings(assigned))
	}
	for topic := range owned {
		require.False(t, slices.Contains(owned[topic], false), "%q has a partition with no owner", topic)
	}
	return held
}
