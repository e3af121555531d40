package assignor_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// These bytes are in running groups, written by earlier releases. A new format
// adds rows; no row may stop being read. docs/formats.md explains each field.

// Weight 3, draining, with the data "hi", as profile version 1.
const goldenProfileV1 = "a5415347 01 0003 01 0002 6869"

var goldenProfile = assignor.Profile{Weight: 3, Draining: true, Data: []byte("hi")}

// goldenJoins are subscriptions to the topic "t". Those that are not first
// joins come from a member that holds partition 1 in generation 7.
var goldenJoins = []struct {
	name, protocol string
	first, profile bool
	bytes          string
}{
	{name: "subscription v0", protocol: "range", bytes: "0000 00000001 000174 ffffffff"},
	{name: "subscription v0", protocol: "roundrobin", bytes: "0000 00000001 000174 ffffffff"},
	{
		name: "subscription v0, profile v1", protocol: "range", profile: true,
		bytes: "0000 00000001 000174 0000000c (" + goldenProfileV1 + ")",
	},
	{
		name: "subscription v0, profile v1", protocol: "roundrobin", profile: true,
		bytes: "0000 00000001 000174 0000000c (" + goldenProfileV1 + ")",
	},
	{
		name: "subscription v3, sticky v1, first join", protocol: "sticky", first: true,
		bytes: "0003 00000001 000174 00000008 (00000000 ffffffff) 00000000 ffffffff ffff",
	},
	{
		name: "subscription v3, sticky v1", protocol: "sticky",
		bytes: "0003 00000001 000174 00000013 (00000001 000174 00000001 00000001 00000007) 00000000 00000007 ffff",
	},
	{
		name: "subscription v3, sticky v1, profile v1", protocol: "sticky", profile: true,
		bytes: "0003 00000001 000174 00000025 (00000002 000174 00000001 00000001 000c (" + goldenProfileV1 + ") 00000000 00000007) 00000000 00000007 ffff",
	},
	{
		name: "subscription v3, first join", protocol: "cooperative-sticky", first: true,
		bytes: "0003 00000001 000174 00000004 (ffffffff) 00000000 ffffffff ffff",
	},
	{
		name: "subscription v3", protocol: "cooperative-sticky",
		bytes: "0003 00000001 000174 00000004 (00000007) 00000001 000174 00000001 00000001 00000007 ffff",
	},
	{
		name: "subscription v3, profile v1", protocol: "cooperative-sticky", profile: true,
		bytes: "0003 00000001 000174 00000010 (00000007 " + goldenProfileV1 + ") 00000001 000174 00000001 00000001 00000007 ffff",
	},
}

// goldenAssignments are made in generation 8: "full" is partitions 0 and 1 of "t".
var goldenAssignments = map[string]struct{ full, empty string }{
	"range":              {"0000 00000001 000174 00000002 00000000 00000001 ffffffff", "0000 00000000 ffffffff"},
	"roundrobin":         {"0000 00000001 000174 00000002 00000000 00000001 ffffffff", "0000 00000000 ffffffff"},
	"cooperative-sticky": {"0000 00000001 000174 00000002 00000000 00000001 ffffffff", "0000 00000000 ffffffff"},
	"sticky": {
		"0000 00000001 000174 00000002 00000000 00000001 00000017 (00000001 000174 00000002 00000000 00000001 00000008)",
		"0000 00000000 00000008 (00000000 00000008)",
	},
}

func goldenBytes(text string) []byte {
	b, err := hex.DecodeString(strings.NewReplacer(" ", "", "(", "", ")", "").Replace(text))
	if err != nil {
		panic(err)
	}
	return b
}

// goldenWriters returns every kind of balancer that must write a protocol's bytes.
func goldenWriters(p wireProtocol, options ...assignor.Option) map[string]*assignor.Balancer {
	strategy := assignor.StrategyFunc(assignor.AssignRange)
	writers := map[string]*assignor.Balancer{"custom, under the standard name": p.custom(strategy, options...)}
	switch p.name {
	case "sticky":
		writers["built in"] = assignor.Sticky(options...)
		writers["custom, under its own name"] = assignor.New("mine", strategy, options...)
	case "cooperative-sticky":
		writers["built in"] = assignor.CooperativeSticky(options...)
		writers["custom, under its own name"] = assignor.NewCooperative("mine", strategy, options...)
	default:
		if len(options) == 0 {
			writers["built in"] = p.ours()
		}
	}
	return writers
}

func TestGoldenJoinsAreWritten(t *testing.T) {
	for _, golden := range goldenJoins {
		t.Run(golden.protocol+"/"+golden.name, func(t *testing.T) {
			var options []assignor.Option
			if golden.profile {
				options = append(options, assignor.WithProfile(func() assignor.Profile { return goldenProfile }))
			}
			held, generation := holdings{"t": {1}}, int32(7)
			if golden.first {
				held, generation = nil, -1
			}
			for kind, b := range goldenWriters(wireProtocolNamed(golden.protocol), options...) {
				assert.Equal(t, goldenBytes(golden.bytes), b.JoinGroupMetadata([]string{"t"}, held, generation), kind)
			}
		})
	}
}

func TestGoldenJoinsAreRead(t *testing.T) {
	for _, golden := range goldenJoins {
		t.Run(golden.protocol+"/"+golden.name, func(t *testing.T) {
			p := wireProtocolNamed(golden.protocol)
			want := wireMember{Topics: []string{"t"}, Profile: assignor.Profile{Weight: 1}, Generation: -1}
			if golden.profile {
				want.Profile = goldenProfile
			}
			if p.sticky && !golden.first {
				want.Claims, want.Generation = holdings{"t": {1}}, 7
			}
			assert.Empty(t, wireRequireRead(t, p, goldenBytes(golden.bytes), want))
		})
	}
}

func TestGoldenAssignments(t *testing.T) {
	g := testGroup{
		Generation: 8,
		Topics:     []testTopic{{Name: "t", Partitions: 2}},
		Members:    []testMember{{ID: "full", Topics: []string{"t"}}, {ID: "empty"}},
	}
	for _, p := range wireProtocols {
		golden := goldenAssignments[p.name]
		for kind, b := range goldenWriters(p) {
			t.Run(p.name+"/"+kind, func(t *testing.T) {
				syncs, err := leadRound(b, g.joins(b), g.counts(), g.info())
				require.NoError(t, err)
				written := map[string][]byte{}
				for _, sync := range syncs {
					written[sync.MemberID] = sync.MemberAssignment
				}
				assert.Equal(t, map[string][]byte{"full": goldenBytes(golden.full), "empty": goldenBytes(golden.empty)}, written)

				held, err := b.ParseSyncAssignment(goldenBytes(golden.full))
				require.NoError(t, err)
				assert.Equal(t, holdings{"t": {0, 1}}, held)
				held, err = b.ParseSyncAssignment(goldenBytes(golden.empty))
				require.NoError(t, err)
				assert.Empty(t, held)
			})
		}
	}
}

func TestGoldenProfileFlags(t *testing.T) {
	for want, profile := range map[string]assignor.Profile{
		"a5415347 01 0002 00 0000": {Weight: 2},
		"a5415347 01 0001 01 0000": {Draining: true},
		"a5415347 01 2710 00 0000": {Weight: 10_000},
		"a5415347 01 2710 02 0000": {Weight: 10_001},
		"a5415347 01 0001 02 0000": {Weight: -1},
		"a5415347 01 0001 04 0000": {Data: make([]byte, 32_001)},
	} {
		b := wireProtocolNamed("range").custom(assignor.StrategyFunc(assignor.AssignRange),
			assignor.WithProfile(func() assignor.Profile { return profile }))
		assert.Equal(t, goldenBytes("0000 00000000 0000000a"+want), b.JoinGroupMetadata(nil, nil, -1), want)
	}
}
