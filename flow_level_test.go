package assignor

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The arcs' units cost 1, 3 and 5, and 3 and 5.
func TestWaterLevelEndsForAnyNumberOfUnits(t *testing.T) {
	t.Parallel()
	n := network{nodes: make([]node, 3), arcs: []arc{{head: 1, hi: 3, cost: 1}, {head: 2, hi: 2, cost: 1, held: 1}}}
	for guess := int64(-9); guess < 20; guess++ {
		for units, want := range map[int64]int64{1: 1, 2: 3, 3: 3, 4: 5, 5: 5} {
			require.Equal(t, want, n.waterLevel(n.arcs, units, guess, 2), "%d units, from %d", units, guess)
		}
		for _, units := range []int64{-3, 0} {
			require.Less(t, n.waterLevel(n.arcs, units, guess, 2), int64(1), "%d units, from %d", units, guess)
		}
		require.GreaterOrEqual(t, n.waterLevel(n.arcs, 6, guess, 2), int64(5), "too many units, from %d", guess)
	}
}
