package assignor

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// A plan is the best even if too few wake for a stuck search, since it then starts over.
func TestWantedInletsBreakTheInvariantOrLeadOutOfAStuckSearch(t *testing.T) {
	t.Parallel()
	const members, nodes = 3, 6
	rng := rand.New(rand.NewPCG(1, 0))
	for trial := range 2000 {
		f, isStuck := &fineNetwork{solver: &solver{}}, trial%2 == 0
		f.tolerance = rng.Int64N(3)
		for range nodes {
			f.nodes, f.unit = append(f.nodes, node{price: rng.Int64N(20)}), append(f.unit, 1+rng.Int32N(3))
			f.heights = append(f.heights, unvisited*rng.Int32N(2))
		}
		inlets, want := []inlet{}, []inlet{}
		for id := range rng.Int32N(8) {
			in := inlet{from: members + rng.Int32N(nodes-members), member: rng.Int32N(members), hi: []int32{1, unbounded}[rng.IntN(2)], id: id}
			inlets, f.countAtRest = append(inlets, in), append(f.countAtRest, uint8(rng.IntN(4)))
			a := arc{tail: in.from, head: in.member, cost: f.unit[in.member], flow: int32(f.countAtRest[id]) - 1}
			next, last := a.marginalCosts()
			breaks := !in.keeps() && f.gain(&a)-next > f.tolerance || in.keeps() && last-f.gain(&a) > f.tolerance
			if f.isAtRest(id) && (breaks || isStuck && f.isReached(in.from) != f.isReached(in.member)) {
				want = append(want, in)
			}
		}
		require.Equal(t, want, f.keepWanted(slices.Clone(inlets), isStuck), "trial %d", trial)
	}
}
