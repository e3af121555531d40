package assignor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomCascade leads from nodes with few arcs, by way of each other, to takers. Some flow
// adds up, and many pipes have little more room than that takes.
func randomCascade(seed uint64) *network {
	rng := rand.New(rand.NewPCG(seed, 0))
	takers, inner := 2+rng.Int32N(6), 5+rng.Int32N(40)
	n := &network{nodes: make([]node, takers+1+inner)}
	n.depot, n.leastAllowance, n.seeksTokens, n.seeksIslands = takers, math.MaxInt64, seed%2 == 0, seed%3 == 0
	n.reserve(0, int(takers+3*inner))
	carried := make([]int32, len(n.nodes))
	for v := takers + inner; v > n.depot; v-- {
		supply := rng.Int32N(4)
		n.nodes[v].excess, n.nodes[n.depot].excess = int64(supply), n.nodes[n.depot].excess-int64(supply)
		left := carried[v] + supply
		for arcs := 1 + rng.Int32N(3); arcs > 0; arcs-- {
			head, flow := rng.Int32N(takers), left
			if arcs > 1 {
				flow = rng.Int32N(left + 1)
			}
			hi := []int32{flow + rng.Int32N(2), unbounded}[rng.IntN(2)]
			if v > n.depot+1 && rng.IntN(2) == 0 {
				head = n.depot + 1 + rng.Int32N(v-n.depot-1)
				n.addPipe(v, head, hi, 7*int32(oneIf(rng.IntN(8) == 0)))
			} else {
				n.addArc(v, head, min(hi, flow+9), 1+rng.Int32N(20), rng.Int32N(2), 1+rng.Int32N(2))
			}
			carried[head], left = carried[head]+flow, left-flow
		}
	}
	for taker := range takers {
		n.addPipe(taker, n.depot, carried[taker]+rng.Int32N(2), 0)
	}
	return n
}

// supplies returns what each node would have if no arc carried anything.
func (n *network) supplies() []int64 {
	supplies := make([]int64, len(n.nodes))
	for v := range n.nodes {
		supplies[v] = n.nodes[v].excess
	}
	for _, a := range n.arcs {
		supplies[a.tail] += int64(a.flow)
		supplies[a.head] -= int64(a.flow)
	}
	return supplies
}

func TestFoldingNodesKeepsTheCheapestFlowAndItsProof(t *testing.T) {
	t.Parallel()
	var leaves, byPipeIn, byPipeOut int
	for seed := range uint64(2000) {
		with, without := randomCascade(seed), randomCascade(seed)
		solveIf := func(toTheEnd bool) { with.drainAll(func(int64) bool { return toTheEnd }) }
		if seed%5 < 2 {
			solveIf(false) // so that it has prices and lists
		}
		folds := with.foldNodes(new(slab))
		require.Zero(t, with.worstError(), "seed %d", seed)
		require.False(t, slices.ContainsFunc(with.arcs, func(a arc) bool { return a.tail == a.head }), "seed %d", seed)
		if seed%7 == 0 {
			solveIf(false)
			with.unfold(folds)
			solveIf(true)
		} else {
			with.solveByIsland(func() { with.minimiseConvex(2, math.MaxInt64) })
			with.unfold(folds)
		}
		without.minimiseConvex(2, math.MaxInt64)

		require.True(t, slices.EqualFunc(with.arcs, without.arcs, func(a, b arc) bool {
			b.flow = a.flow
			return a == b && a.lo <= a.flow && a.flow <= a.hi
		}), "seed %d: an arc has changed, or is out of its bounds", seed)
		require.False(t, with.hasExcess(), "seed %d", seed)
		require.Equal(t, without.supplies(), with.supplies(), "seed %d", seed)
		require.Zero(t, with.worstError(), "seed %d", seed)
		require.Equal(t, without.totalCost(), with.totalCost(), "seed %d", seed)

		for _, f := range folds {
			switch {
			case f.pipe == none:
				leaves++
			case with.arcs[f.pipe].head == f.node:
				byPipeIn++
			default:
				byPipeOut++
			}
		}
	}
	require.Greater(t, min(leaves, byPipeIn, byPipeOut), 1000)
}
