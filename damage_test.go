package assignor_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// damagedCopies cuts good at every byte, and writes a huge and a negative
// length of both widths at every byte. It adds some noise.
func damagedCopies(good []byte) (copies [][]byte) {
	random := rand.New(rand.NewPCG(1, 0))
	for at := range good {
		copies = append(copies, good[:at:at])
		for _, length := range []string{"\x7f\xff\xff\xff", "\x80\x00\x00\x00", "\xff\xff\xff\xfe", "\x7f\xff", "\xff\xff"} {
			damaged := bytes.Clone(good)
			copy(damaged[at:], length)
			copies = append(copies, damaged)
		}
		noise := make([]byte, at)
		for i := range noise {
			noise[i] = byte(random.Uint32())
		}
		copies = append(copies, noise)
	}
	return copies
}

// damageGroup has two healthy members, and "faulty", which sends join.
func damageGroup(p wireProtocol, join []byte) testGroup {
	return wireEncoded(p, testGroup{
		Generation: 8,
		Topics:     []testTopic{{Name: "a", Partitions: 6}, {Name: "b", Partitions: 3}},
		Members: []testMember{
			{ID: "early", Topics: []string{"a", "b"}, Generation: 7, Claims: holdings{"a": {0, 2}, "b": {1}}},
			{ID: "late", Topics: []string{"a", "b"}, Generation: 7, Claims: holdings{"a": {4, 5}, "b": {2}}},
		},
	}).with(testMember{ID: "faulty", Join: join})
}

func TestDamagedJoinsStopNobodyElse(t *testing.T) {
	for _, p := range wireProtocols {
		t.Run(p.name, func(t *testing.T) {
			copies, unreadable := damagedCopies(wireJoin(p, 3, wireVeteran, wireProfile(testMember{Weight: 2}))), 0
			for _, join := range copies {
				o, _, err := wireCheckLeader(p, testRules{}, damageGroup(p, join))
				require.NoError(t, err, "% x", join)
				if o.names(assignor.ProblemUnreadableMember, "faulty") {
					require.Contains(t, o.log, "member=faulty", "% x", join)
					unreadable++
				}
			}
			t.Logf("%d damaged joins, of which %d are unreadable", len(copies), unreadable)
			assert.Greater(t, unreadable, len(copies)/3)
			assert.Less(t, unreadable, len(copies))
		})
	}
}

func TestDamageIsNamedWithItsField(t *testing.T) {
	for join, want := range map[string]string{
		"":                                   "version is cut short",
		"ffff 00000000 ffffffff":             "version is negative",
		"0000 00":                            "topic list is cut short",
		"0000 7fffffff":                      "topic list is cut short",
		"0000 fffffffe ffffffff":             "topic list has a negative length",
		"0000 00000001 ffff ffffffff":        "topic list has a negative length",
		"0000 00000000 7fffffff":             "user data is cut short",
		"0000 00000000 80000000":             "user data has a negative length",
		"0001 00000000 ffffffff 00":          "owned list is cut short",
		"0002 00000000 ffffffff 00000000 00": "generation is cut short",

		"0001 00000000 ffffffff 00000001 000161 40000000": "owned list is cut short", // four times that is 0 in 32 bits
		"0003 00000000 ffffffff 00000000 00000007 0005":   "rack is cut short",
	} {
		for _, p := range wireProtocols {
			o, _, err := wireCheckLeader(p, testRules{}, damageGroup(p, goldenBytes(join)))
			require.NoError(t, err)
			require.Len(t, o.problems, 1, join)
			assert.Contains(t, o.problems[0].Detail, want)
			assert.Contains(t, o.log, want)
		}
	}
}

func TestDamagedUserDataCostsOnlyProfileAndStickyHistory(t *testing.T) {
	profile := goldenBytes(goldenProfileV1)
	for _, p := range wireProtocols {
		var meta kmsg.ConsumerMemberMetadata
		require.NoError(t, meta.ReadFrom(wireJoin(p, 3, wireVeteran, profile)))
		want := wireMember{Topics: wireVeteran.Topics, Rack: "r1", Generation: -1, Profile: assignor.Profile{Weight: 1}}
		if p.cooperative {
			want.Claims, want.Generation = wireVeteran.Claims, 7
		}

		whole := meta.UserData
		start := bytes.Index(whole, profile)
		for end := start + len(wireProfileMagic); end < start+len(profile); end++ {
			meta.UserData = whole[:end]
			problems := wireRequireRead(t, p, meta.AppendTo(nil), want)
			require.Len(t, problems, 1, p.name)
			assert.Equal(t, assignor.ProblemUserData, problems[0].Kind)
			assert.Equal(t, "member", problems[0].Member)
		}

		for _, meta.UserData = range damagedCopies(whole) {
			o, tidy, err := wireCheckLeader(p, testRules{}, damageGroup(p, meta.AppendTo(nil)))
			require.NoError(t, err, "%s: % x", p.name, meta.UserData)
			require.Contains(t, o.plan, "faulty")
			// Damage can also spell another valid profile.
			if faulty := tidy.Members[2]; !faulty.Draining && !p.cooperative {
				require.NotEmpty(t, o.plan["faulty"], "%s: % x", p.name, meta.UserData)
			}
		}
	}
}

// A limit: the leader cannot hold back what it cannot see.
func TestDamagedCooperativeMemberLosesItsPartitionsAtOnce(t *testing.T) {
	p := wireProtocolNamed("cooperative-sticky")
	join := wireJoin(p, 3, wireVeteran, nil)
	o, err := wireLead(p, testRules{}, damageGroup(p, join[:len(join)-1]))
	require.NoError(t, err)
	assert.Empty(t, o.plan["faulty"])
	assert.Equal(t, 9, countHoldings(o.plan["early"])+countHoldings(o.plan["late"]))
}

func TestDamageInEveryMemberFillsNoLog(t *testing.T) {
	p := wireProtocolNamed("cooperative-sticky")
	g := testGroup{Topics: []testTopic{{Name: "a", Partitions: 1}}}
	for i := range 1000 {
		g.Members = append(g.Members, testMember{ID: fmt.Sprintf("m%d\n\x1b[2J", i), Join: []byte{1, 2, 3}})
	}
	o, _, err := wireCheckLeader(p, testRules{}, g)
	require.NoError(t, err)
	assert.Len(t, o.problems, 1000)
	assert.Equal(t, 6, strings.Count(o.log, "\n"))
	assert.Contains(t, o.log, "count=995")
	assert.NotContains(t, o.log, "\x1b")
}

func TestDamagedAssignmentsAreErrors(t *testing.T) {
	good := wireAssignment(0, wireVeteran.Claims, wireSticky(wireVeteran.Claims, 7))
	for _, p := range wireProtocols {
		for _, b := range damagedCopies(good)[1:] {
			var want kmsg.ConsumerMemberAssignment
			readable := len(b) == 0 || want.ReadFrom(b) == nil && want.Version >= 0 && wireOnlyNullsDiffer(b, want.AppendTo(nil))
			held, err := p.ours().ParseSyncAssignment(b)
			if readable {
				require.NoError(t, err, "% x", b)
			} else {
				require.ErrorContains(t, err, p.name, "% x", b)
				require.Nil(t, held)
			}
		}
	}
}

func TestDamagedAssignmentLeavesNoClaims(t *testing.T) {
	b := assignor.Sticky()
	_, err := b.ParseSyncAssignment(wireAssignment(0, wireVeteran.Claims, nil))
	require.NoError(t, err)
	_, err = b.ParseSyncAssignment([]byte{1, 2, 3})
	require.Error(t, err)
	assert.Equal(t, assignor.Sticky().JoinGroupMetadata(nil, nil, 8), b.JoinGroupMetadata(nil, nil, 8))
}

// damageAllocated counts all goroutines, so its tests must not be parallel.
func damageAllocated(run func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return int(min(after.TotalAlloc-before.TotalAlloc, 1<<30))
}

// The densest inputs spend the fewest bytes on each thing that gets an entry in a table.
func TestDamageCostsMemoryInProportionToItsBytes(t *testing.T) {
	const fixed, perByte, entries = 64 << 10, 100, 1 << 16
	count := binary.BigEndian.AppendUint32([]byte{0, 0}, entries)
	var shortNames, shortLists []byte
	for i := range entries {
		shortNames = append(shortNames, 0, 2, byte(i>>8), byte(i))
		shortLists = append(shortLists, 0, 2, byte(i>>8), byte(i), 0, 0, 0, 1, 0, 0, 0, 0)
	}
	null := goldenBytes("ffffffff")
	inputs := [][]byte{
		goldenBytes("0000 7fffffff"),
		goldenBytes("0000 00000000 7fffffff"),
		goldenBytes("0000 00000001 000161 7fffffff"),
		goldenBytes("0003 00000000 ffffffff 7fffffff"),
		goldenBytes("0003 00000000 00000004 (7fffffff) 00000001 000161 7fffffff"),
		goldenBytes("0000 00000001 000161 00000001 7fffffff ffffffff"),
		slices.Concat(count, make([]byte, 2*entries), null),
		slices.Concat(count, make([]byte, 6*entries), null),
		slices.Concat(count, shortNames, null),
		slices.Concat(count, shortLists, null),
	}
	for _, p := range wireProtocols {
		for _, input := range append(inputs, wireJoin(p, 3, testMember{Topics: []string{"a"}, Claims: holdings{"a": {1<<31 - 1}}}, nil)) {
			b, g := p.ours(), damageGroup(p, input)
			joins, counts, info := g.joins(b), g.counts(), g.info()
			var err error
			leading := damageAllocated(func() {
				leader, _, _ := b.MemberBalancer(joins)
				err = wireBalance(leader, counts, info)
			})
			require.NoError(t, err)
			following := damageAllocated(func() { _, _ = b.ParseSyncAssignment(input) })
			assert.Less(t, max(leading, following), fixed+perByte*len(input), "%s: % x", p.name, input[:min(len(input), 30)])
		}
	}
}

// The first names of a group say little about the length of the rest.
func TestLongNamesBeforeManyShortOnesCostMemoryInProportion(t *testing.T) {
	const perByte = 100
	var longNames []string
	for letter := 'a'; letter <= 't'; letter++ {
		longNames = append(longNames, strings.Repeat(string(letter), math.MaxInt16))
	}
	long, short := wireJoin(wireProtocols[0], 0, testMember{Topics: longNames}, nil), limitTopicsJoin(0, 20_000)
	for _, p := range wireProtocols {
		var err error
		allocated := damageAllocated(func() { _, err = leadRound(p.ours(), limitJoins(2, long, short), nil, kgo.BalanceInfo{}) })
		require.NoError(t, err)
		assert.Less(t, allocated, perByte*(len(long)+len(short)), p.name)
	}
}
