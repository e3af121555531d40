package assignor

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWaterLevelEndsForAnyNumberOfUnits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		arcs  []arc
		costs []int64 // of all of their units, ascending
	}{
		{[]arc{{head: 1, hi: 3, cost: 1, width: 1}, {head: 2, hi: 2, cost: 1, held: 1, width: 1}}, []int64{1, 3, 3, 5, 5}},
		{[]arc{{head: 1, hi: 7, cost: 1, width: 3}, {head: 2, hi: 3, cost: 2, width: 2}}, []int64{1, 1, 1, 2, 2, 3, 3, 3, 5, 6}},
	} {
		n := network{nodes: make([]node, 3), arcs: c.arcs}
		for guess := int64(-9); guess < 20; guess++ {
			for i, want := range c.costs {
				require.Equal(t, want, n.waterLevel(n.arcs, int64(i+1), guess, 2), "%d units, from %d", i+1, guess)
			}
			for _, units := range []int64{-3, 0} {
				require.Less(t, n.waterLevel(n.arcs, units, guess, 2), int64(1), "%d units, from %d", units, guess)
			}
			all := len(c.costs)
			require.GreaterOrEqual(t, n.waterLevel(n.arcs, int64(all+1), guess, 2), c.costs[all-1], "too many units, from %d", guess)
		}
	}
}

func TestPlainArcsGaugeAsAnyDo(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		n, allPlain := network{nodes: make([]node, 4)}, true
		for v := range n.nodes {
			n.nodes[v].price = rng.Int64N(9) - 4
		}
		for range rng.IntN(6) {
			lo := rng.Int32N(3)
			a := arc{head: rng.Int32N(4), lo: lo, hi: lo + rng.Int32N(4), held: rng.Int32N(5) + linear, cost: 1 + rng.Int32N(9)/8, width: 1 + rng.Int32N(9)/8}
			n.arcs, allPlain = append(n.arcs, a), allPlain && (!a.isConvex() || a.cost == 1 && a.width == 1)
		}
		level := rng.Int64N(24) - 6
		got, arePlain := gaugePlain(n.arcs, n.nodes, level)
		require.Equal(t, allPlain, arePlain, "%+v", n.arcs)
		if arePlain {
			require.Equal(t, n.gaugeAny(n.arcs, level), got, "%+v at %d", n.arcs, level)
		}
	}
}
