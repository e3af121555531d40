package integration

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRollingRestartMakesFewestMoves(t *testing.T) {
	forEachBuiltin(t, stickyBuiltins, func(t *testing.T, f *fleet) {
		names := members("a b c d e f")
		f.addTopics(24, 24, 96)
		owners := f.startInTurn(names)
		before := f.ledger.tally().moves
		for _, name := range names {
			f.member(name).leave()
			f.settle(5)
			f.start(name)
			owners = f.settle(6)
		}

		// Each member gives up its 24 partitions, and then takes 24.
		assert.Equal(t, 288, f.ledger.tally().moves-before)
		for _, topic := range f.topics {
			counts := slices.Collect(maps.Values(owners.counts(topic)))
			require.Len(t, counts, 6, topic)
			assert.LessOrEqual(t, slices.Max(counts)-slices.Min(counts), 1, topic)
		}
	})
}
