package assignor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomTransport leads from sources to takers, mostly by convex arcs. Some flow adds up,
// and a source with one unit is a token if those are sought.
func randomTransport(seed uint64) *network {
	rng := rand.New(rand.NewPCG(seed, 0))
	takers, sources := 5+rng.Int32N(20), 10+rng.Int32N(40)
	n := &network{nodes: make([]node, takers+sources+1)}
	n.depot, n.leastAllowance, n.seeksTokens = takers+sources, math.MaxInt64, seed%2 == 0
	n.reserve(0, int(takers*sources))
	for source := takers; source < takers+sources; source++ {
		first := len(n.arcs)
		for _, taker := range rng.Perm(int(takers))[:2+rng.Int32N(takers-1)] {
			if cost := 1 + rng.Int32N(1000); rng.IntN(8) == 0 {
				n.addPipe(source, int32(taker), unbounded, cost)
			} else {
				n.addArc(source, int32(taker), 3+rng.Int32N(3), cost, rng.Int32N(2), 1)
			}
		}
		units := 1 + rng.Int64N(3)
		n.nodes[source].excess += units
		n.nodes[n.arcs[first].head].excess -= units
	}
	return n
}

func (n *network) totalCost() (total int64) {
	for _, a := range n.arcs {
		for a.flow > 0 {
			_, last := a.marginalCosts()
			total, a.flow = total+last, a.flow-1
		}
	}
	return total
}

// Under the narrower margins many shelved arcs turn out to be needed.
func TestShelvingArcsKeepsTheCheapestFlow(t *testing.T) {
	t.Parallel()
	var savedWork int
	for seed := range uint64(600) {
		solve := func(margin int64) *network {
			n := randomTransport(seed)
			n.tolerance, n.shelfMargin = 1<<(4+seed%7), margin
			n.minimiseConvex(1, math.MaxInt64)
			return n
		}
		with, without := solve(1+int64(seed%3)), solve(0)
		require.True(t, slices.EqualFunc(with.arcs, without.arcs, func(a, b arc) bool { return a.hi == b.hi }), "seed %d: an arc stays shelved", seed)
		require.False(t, with.hasExcess(), "seed %d: excess is left", seed)
		require.Zero(t, with.worstError(), "seed %d", seed)
		require.Equal(t, without.totalCost(), with.totalCost(), "seed %d", seed)
		savedWork += oneIf(with.work < without.work)
	}
	require.Greater(t, savedWork, 300)
}

func TestSpentBudgetLeavesNoArcShelved(t *testing.T) {
	t.Parallel()
	var cutShort int
	for seed := range uint64(300) {
		n := randomTransport(seed)
		n.tolerance, n.shelfMargin = 1<<(4+seed%7), 1
		n.minimiseConvex(64, int64(len(n.arcs))*int64(6+seed%12))
		require.False(t, n.hasExcess(), "seed %d", seed)
		require.False(t, slices.ContainsFunc(n.arcs, func(a arc) bool { return a.hi < a.flow }), "seed %d", seed)
		require.LessOrEqual(t, n.worstError(), n.tolerance, "seed %d", seed)
		cutShort += oneIf(n.tolerance > 0)
	}
	require.Greater(t, cutShort, 100)
}
