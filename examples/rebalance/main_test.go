package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

func movesByStep(story []outcome) []int {
	var moves []int
	for _, o := range story {
		moves = append(moves, len(o.moves))
	}
	return moves
}

func TestStory(t *testing.T) {
	for _, strategy := range sandbox.Strategies() {
		t.Run(string(strategy), func(t *testing.T) {
			t.Parallel()
			var out strings.Builder
			ours, theirs, err := run(t.Context(), &out, "", strategy)
			require.NoError(t, err)

			require.Len(t, ours, 8)
			for i, o := range ours {
				assert.Equal(t, (i+1)*2*recordsPerStep, o.consumed, o.title)
				assert.Contains(t, out.String(), o.held.String())
			}
			assert.Regexp(t, `total +\d+ +\d+\n`, out.String())

			if strategy == sandbox.Range || strategy == sandbox.RoundRobin {
				assert.Equal(t, theirs, ours, "both follow Java's rule")
				return
			}
			assert.Equal(t, fewestMoves(ours), movesByStep(ours))
			if strategy == sandbox.Sticky {
				assert.Less(t, totalMoves(ours), totalMoves(theirs))
			}
		})
	}
}

// fewestMoves is by step: a joiner takes its share, rounded down, and a leaver
// gives up what it held.
func fewestMoves(story []outcome) []int {
	return []int{0, 12 / 2, 12 / 3, 0, 18 / 4, heldBy(story[4], "a"), 18 / 4, heldBy(story[6], "c")}
}

func heldBy(o outcome, member string) (count int) {
	for _, partitions := range o.held[member] {
		count += len(partitions)
	}
	return count
}

func TestPrintStep(t *testing.T) {
	before := sandbox.Holdings{"a": {"orders": {0, 1}, "refunds": {0}}, "b": {"orders": {2, 3}}}
	after := sandbox.Holdings{"a": {"orders": {0}}, "b": {}, "c": {"orders": {1, 2, 3, 4}, "refunds": {0}}}
	var out strings.Builder
	printStep(&out, outcome{"c joins", after, after.MovesSince(before), 7})
	assert.Equal(t, `c joins (7 records consumed so far)
  a: orders[0]
  b: nothing
  c: orders[1 2 3 4] refunds[0]
  moved: a -> c orders[1] refunds[0]
         b -> c orders[2 3]

`, out.String())
	assert.Equal(t, 4, worstSkew([]outcome{{held: after}}))
}
