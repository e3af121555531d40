package assignor_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// memberWorkloads give their last member no partition, one, a few, many topics, and many partitions.
var memberWorkloads = []workload{
	{name: "0x0", members: 2, topics: 1, partitions: 1},
	{name: "1x1", members: 1, topics: 1, partitions: 1},
	{name: "5x2", members: 1, topics: 5, partitions: 2},
	{name: "500x1", members: 1, topics: 500, partitions: 1},
	{name: "10x1000", members: 1, topics: 10, partitions: 1000},
}

// BenchmarkMember times what every member does in a rebalance, named
// workload/protocol/call/side. Both sides get the member's holdings, though kgo
// passes an eager balancer none, so that both write the same claims; and both
// parse the same bytes.
func BenchmarkMember(b *testing.B) {
	for _, w := range memberWorkloads {
		b.Run(w.name, func(b *testing.B) {
			g := w.build(b)
			for _, protocol := range benchProtocols {
				b.Run(string(protocol), func(b *testing.B) { benchMember(b, g, protocol) })
			}
		})
	}
}

func benchMember(b *testing.B, g benchGroup, protocol benchProtocol) {
	b.Helper()
	m, assignment := g.lastMember(b, protocol)
	bothSides := func(call string, run func(*testing.B, kgo.GroupBalancer)) {
		b.Run(call, func(b *testing.B) {
			for range *benchTurns {
				b.Run(benchOurs.name, func(b *testing.B) { run(b, g.ours(protocol)) })
				b.Run(benchFranz.name, func(b *testing.B) { run(b, g.franz(protocol)) })
			}
		})
	}
	bothSides("join", func(b *testing.B, balancer kgo.GroupBalancer) {
		b.ReportAllocs()
		for b.Loop() {
			balancer.JoinGroupMetadata(m.Topics, m.Claims, m.Generation)
		}
	})
	bothSides("sync", func(b *testing.B, balancer kgo.GroupBalancer) {
		b.ReportAllocs()
		var held holdings
		var err error
		for b.Loop() {
			held, err = balancer.ParseSyncAssignment(assignment)
		}
		require.NoError(b, err)
		require.Equal(b, m.Claims, held)
	})
}

// lastMember also returns the assignment that we send it.
func (g benchGroup) lastMember(tb testing.TB, protocol benchProtocol) (testMember, []byte) {
	tb.Helper()
	syncs, err := g.input(protocol).lead(g.ours(protocol))
	require.NoError(tb, err)
	last := len(g.Members) - 1
	return g.Members[last], syncs[last].MemberAssignment
}
