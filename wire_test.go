package assignor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// wireMember is what a leader should make of one member's bytes.
type wireMember struct {
	Topics     []string
	Rack       string
	Claims     holdings
	Generation int32
	Profile    assignor.Profile
}

// wireRequireRead looks at a member through the eyes of a strategy, and returns
// the problems that were reported.
func wireRequireRead(t *testing.T, p wireProtocol, join []byte, want wireMember) (problems []assignor.Problem) {
	t.Helper()
	got := wireMember{Generation: want.Generation}
	b := p.custom(assignor.StrategyFunc(func(g *assignor.Group, plan *assignor.Plan) error {
		m := g.Members()[0]
		got.Rack, got.Profile, got.Topics, got.Claims = m.Rack(), m.Profile(), nil, nil
		for _, topic := range g.Topics() {
			if m.Subscribes(topic) {
				got.Topics = append(got.Topics, topic.Name())
			}
			for partition := range topic.Partitions() {
				if _, owned := topic.Owner(partition); owned {
					if got.Claims == nil {
						got.Claims = holdings{}
					}
					got.Claims[topic.Name()] = append(got.Claims[topic.Name()], partition)
				}
			}
		}
		return assignor.AssignRange(g, plan)
	}), assignor.WithObserver(func(r assignor.Report) { problems = r.Problems }))
	g := testGroup{
		Generation: 100,
		Topics:     []testTopic{{Name: "a", Partitions: 4}, {Name: "b", Partitions: 4}, {Name: "t", Partitions: 4}},
		Members:    []testMember{{ID: "member", Join: join}},
	}

	// A strategy sees no generation, but a rival ties only if it has the same.
	_, err := runRound(b, wireEncoded(p, testGroup{Generation: g.Generation, Topics: g.Topics, Members: []testMember{
		{ID: "rival", Topics: want.Topics, Claims: want.Claims, Generation: want.Generation},
	}}).with(g.Members...))
	require.NoError(t, err)
	require.Empty(t, got.Claims, "its generation is not %d", want.Generation)

	_, err = runRound(b, g)
	require.NoError(t, err)
	require.Equal(t, want, got)
	return problems
}

var wireVeteran = testMember{ID: "veteran", Rack: "r1", Topics: []string{"a", "b"}, Generation: 7, Claims: holdings{"a": {1, 3}, "b": {0}}}

func TestWireWeReadEveryVersionThatKmsgWrites(t *testing.T) {
	for _, p := range wireProtocols {
		for _, version := range []int16{0, 1, 2, 3, 4, 32767} {
			t.Run(fmt.Sprintf("%s/v%d", p.name, version), func(t *testing.T) {
				want := wireMember{Topics: wireVeteran.Topics, Generation: -1, Profile: assignor.Profile{Weight: 1}}
				if p.sticky && (!p.cooperative || version >= 1) {
					want.Claims, want.Generation = wireVeteran.Claims, 7
				}
				if version >= 3 {
					want.Rack = "r1"
				}
				join := wireJoin(p, version, wireVeteran, nil)
				assert.Empty(t, wireRequireRead(t, p, join, want))
				assert.Empty(t, wireRequireRead(t, p, append(join, "fields of a later version"...), want))
				want.Profile = goldenProfile
				assert.Empty(t, wireRequireRead(t, p, wireJoin(p, version, wireVeteran, goldenBytes(goldenProfileV1)), want))
			})
		}
	}
}

func TestWireWeReadWhatOtherClientsSend(t *testing.T) {
	held, other := wireVeteran.Claims, holdings{"a": {0}}
	join := func(version int16, owned holdings, generation int32, userData []byte) []byte {
		return (&kmsg.ConsumerMemberMetadata{
			Version: version, Topics: wireVeteran.Topics, UserData: userData, OwnedPartitions: wireOwned(owned), Generation: generation,
		}).AppendTo(nil)
	}
	const cooperative = "cooperative-sticky"
	for _, c := range []struct {
		protocol, name string
		join           []byte
		claims         holdings
		generation     int32
	}{
		{"range", "kafka-go's version 1 with the fields of version 0", slices.Concat([]byte{0, 1}, join(0, nil, 0, nil)[2:]), nil, -1},
		{"range", "librdkafka's empty user data and owned list", join(3, held, 7, []byte{}), nil, -1},
		{"roundrobin", "foreign user data", join(1, nil, 0, []byte("host-17")), nil, -1},
		{"sticky", "null user data", join(3, nil, -1, nil), nil, -1},
		{"sticky", "empty user data", join(1, nil, -1, []byte{}), nil, -1},
		{"sticky", "foreign user data", join(3, nil, -1, []byte("host-17")), nil, -1},
		{"sticky", "sticky v0", join(0, nil, 0, wireSticky(held, -1)), held, -1},
		{"sticky", "bytes after sticky v1", join(0, nil, 0, append(wireSticky(held, 7), "more"...)), held, 7},
		{"sticky", "the user data outranks the header", join(3, other, 9, wireSticky(held, 7)), held, 7},
		{cooperative, "Java's and sarama's generation in version 1", join(1, held, 0, []byte{0, 0, 0, 7}), held, 7},
		{cooperative, "Java's generation -1 in the header", join(3, held, -1, []byte{0, 0, 0, 7}), held, 7},
		{cooperative, "sticky v1 gives the generation but no claims", join(1, held, 0, wireSticky(other, 7)), held, 7},
		{cooperative, "sticky v0 gives no generation", join(1, held, 0, wireSticky(other, -1)), held, -1},
		{cooperative, "the header outranks the user data", join(2, held, 7, []byte{0, 0, 0, 9}), held, 7},
		{cooperative, "foreign user data", join(1, held, 0, []byte("host-17")), held, -1},
		{cooperative, "claims in the user data alone", join(0, nil, 0, wireSticky(held, 7)), nil, 7},
	} {
		t.Run(c.protocol+"/"+c.name, func(t *testing.T) {
			want := wireMember{Topics: wireVeteran.Topics, Claims: c.claims, Generation: c.generation, Profile: assignor.Profile{Weight: 1}}
			assert.Empty(t, wireRequireRead(t, wireProtocolNamed(c.protocol), c.join, want))
		})
	}
}

func TestWireWeReadFranzGosJoins(t *testing.T) {
	for _, p := range wireProtocols {
		want := wireMember{Topics: wireVeteran.Topics, Rack: "r1", Generation: -1, Profile: assignor.Profile{Weight: 1}}
		if p.sticky {
			want.Claims, want.Generation = wireVeteran.Claims, 7
		}
		assert.Empty(t, wireRequireRead(t, p, wireVeteran.joinBytes(p.stock()), want), p.name)
	}
}

func TestWireLaterProfileVersionsAreRead(t *testing.T) {
	later := goldenBytes("a5415347 02 0003 81 0002 6869 (0102030405)")
	for _, p := range wireProtocols {
		want := wireMember{Topics: []string{"a"}, Generation: -1, Profile: goldenProfile}
		assert.Empty(t, wireRequireRead(t, p, wireJoin(p, 3, testMember{Topics: want.Topics, Generation: 7}, later), want), p.name)
	}
}

// Equal bytes show that kmsg reads ours, and that nothing follows the last field.
func TestWireOurJoinsAreKmsgsOwnBytes(t *testing.T) {
	longest := strings.Repeat("z", 32767)
	for _, p := range wireProtocols {
		for _, weight := range []int{0, 5} {
			tidy := testMember{Topics: []string{"a", "b", longest, "é"}, Generation: 7, Claims: holdings{"a": {0, 2}, "b": {1}}, Weight: weight}
			var options []assignor.Option
			if weight > 0 {
				options = append(options, assignor.WithProfile(func() assignor.Profile { return assignor.Profile{Weight: weight} }))
			}
			want := wireJoin(p, 0, tidy, wireProfile(tidy))
			if p.sticky {
				want = wireJoin(p, 3, tidy, wireProfile(tidy))
			}
			topics := []string{"é", "b", longest, "a", "b", longest + "z"}
			held := holdings{"b": {1, 1}, "a": {2, 0}, "empty": {}}
			got := p.custom(assignor.StrategyFunc(assignor.AssignRange), options...).JoinGroupMetadata(topics, held, 7)
			assert.Equal(t, want, got, p.name)
			assert.Equal(t, []string{"é", "b", longest, "a", "b", longest + "z"}, topics, "the caller's topics were changed")
			assert.Equal(t, holdings{"b": {1, 1}, "a": {2, 0}, "empty": {}}, held, "the caller's partitions were changed")
		}
	}
}

func TestWireOurAssignmentsAreKmsgsOwnBytes(t *testing.T) {
	for _, p := range wireProtocols {
		for seed := range uint64(50) {
			g := newGroupMaker(seed, groupSize{Members: 6, Topics: 4, Partitions: 9}, 0).group()
			syncs, err := leadRound(p.ours(), g.joins(p.ours()), g.counts(), g.info())
			require.NoError(t, err)
			plan, err := decodePlan(syncs)
			require.NoError(t, err)
			require.Len(t, syncs, len(g.Members))
			for _, sync := range syncs {
				held := plan[sync.MemberID]
				for topic := range held {
					require.NotEmpty(t, held[topic])
					require.IsIncreasing(t, held[topic])
				}
				var userData []byte
				if p.name == "sticky" {
					userData = wireSticky(held, g.round())
				}
				require.Equal(t, wireAssignment(0, held, userData), sync.MemberAssignment, "%s, seed %d", p.name, seed)
			}
		}
	}
}

func TestWireWeReadEveryAssignmentThatKmsgWrites(t *testing.T) {
	held := holdings{"a": {0, 2}, "b": {1}}
	for _, p := range wireProtocols {
		for _, version := range []int16{0, 1, 2, 3, 4, 32767} {
			// A librdkafka leader sends a member's own user data back.
			for _, userData := range [][]byte{nil, {}, wireSticky(holdings{"a": {1}}, 7), goldenBytes(goldenProfileV1)} {
				for _, trailer := range []string{"", "fields of a later version"} {
					got, err := p.ours().ParseSyncAssignment(append(wireAssignment(version, held, userData), trailer...))
					require.NoError(t, err)
					require.Equal(t, held, got, "%s v%d", p.name, version)
				}
			}
		}
		got, err := p.ours().ParseSyncAssignment(nil)
		require.NoError(t, err, "the broker sends no bytes to a member that the leader left out")
		require.Equal(t, holdings{}, got)
	}
}
