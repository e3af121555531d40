package assignor_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The leader hashes, compares and copies names a word at a time, so any one byte
// of any length of name must be enough to tell two topics apart.
func TestTopicsThatDifferInOneByteAreToldApart(t *testing.T) {
	t.Parallel()
	for size := 1; size <= 70; size++ {
		plain := strings.Repeat("a", size)
		names := []string{plain, plain + "a"}
		for i := range size {
			names = append(names, plain[:i]+"b"+plain[i+1:])
		}
		slices.Sort(names)

		// Each member reads and claims most of them, so every guess at the next one is nearly right.
		rng := rand.New(rand.NewPCG(uint64(size), 0))
		g := testGroup{Members: []testMember{{ID: "A"}, {ID: "B"}, {ID: "C"}, {ID: "D"}}}
		for _, name := range names {
			g.Topics = append(g.Topics, testTopic{Name: name, Partitions: 1 + rng.Int32N(5)})
			absent := rng.IntN(2 * len(g.Members))
			for i := range g.Members {
				if m := &g.Members[i]; i != absent {
					m.Topics = append(m.Topics, name)
				}
			}
		}
		for _, b := range stickyBalancers() {
			plan := mustSettle(t, b, g, testRules{})
			require.Equal(t, plan.String(), mustSettle(t, b, g.after(plan), testRules{}).String(), "names of %d bytes", size)
		}
	}
}
