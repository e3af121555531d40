package assignor

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomRing has a long cycle and some short cuts, with any flow and any prices.
func randomRing(seed uint64) *network {
	rng := rand.New(rand.NewPCG(seed, 0))
	nodes, chords := 3+rng.Int32N(100), rng.Int32N(300)*rng.Int32N(2)
	n := &network{nodes: make([]node, nodes)}
	n.reserve(0, int(nodes+chords))
	for i := range nodes + chords {
		tail, head := i, (i+1)%nodes
		if i >= nodes {
			tail = rng.Int32N(nodes)
			head = (tail + 1 + rng.Int32N(nodes-1)) % nodes
		}
		if rng.IntN(4) == 0 {
			n.addPipe(tail, head, 9, 0)
		} else {
			n.addArc(tail, head, 9, 1+rng.Int32N(1000), rng.Int32N(3))
		}
		n.setFlow(i, 2+rng.Int32N(8))
		n.nodes[tail].price = rng.Int64N(1000)
	}
	return n
}

func TestCancellingCyclesLeavesTheCheapestFlow(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		n, before := randomRing(seed), randomRing(seed)
		c := canceller{network: n}
		require.True(t, c.cancelCycles(1<<30), "seed %d", seed)
		require.NotEqual(t, before.arcs, n.arcs, "seed %d", seed)
		for v := range n.nodes {
			require.Equal(t, before.nodes[v].excess, n.nodes[v].excess, "seed %d, node %d", seed, v)
		}
		for i, a := range n.arcs {
			next, last := int64(0), int64(0)
			if a.isConvex() {
				next, last = a.unitCost(a.flow+1), a.unitCost(a.flow)
			}
			gain := n.gain(&a)
			require.True(t, a.lo <= a.flow && a.flow <= a.hi, "seed %d, arc %d is out of bounds", seed, i)
			require.True(t, a.flow == a.hi || gain <= next, "seed %d, arc %d should carry more", seed, i)
			require.True(t, a.flow == a.lo || gain >= last, "seed %d, arc %d should carry less", seed, i)
		}
	}
}

func TestCancellingCyclesChangesNothingIfItGivesUp(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		solved := canceller{network: randomRing(seed)}
		solved.cancelCycles(1 << 30)
		c := canceller{network: randomRing(seed)}
		arcs, nodes := slices.Clone(c.arcs), slices.Clone(c.nodes)
		require.False(t, c.cancelCycles(solved.work/2), "seed %d", seed)
		require.Equal(t, arcs, c.arcs, "seed %d", seed)
		require.Equal(t, nodes, c.nodes, "seed %d", seed)
	}
}
