package assignor

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLazyHeapKeepsTheTopThatAHeapDoes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var heap levelHeap
		for _, id := range rng.Perm(1 + rng.IntN(40)) {
			heap = append(heap, ranked{float64(rng.IntN(9)), int32(id)}) // few levels, so that ties are common
		}
		lazy := lazyHeap{levelHeap: slices.Clone(heap)}
		heap.init()
		lazy.findTop()
		for range 30 {
			require.Equal(t, heap.top(), lazy.top(), "seed %d", seed)
			if heap[0].level += float64(rng.IntN(4)); rng.IntN(5) == 0 {
				heap[0] = unranked
			}
			lazy.replaceTop(heap[0])
			heap.sink(0)
		}
	}
}
