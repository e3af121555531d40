//go:build kafka

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

func TestStoryOnKafka(t *testing.T) {
	ours, theirs, err := run(t.Context(), t.Output(), sandboxtest.Kafka(t), sandbox.Sticky)
	require.NoError(t, err)
	assert.Equal(t, fewestMoves(ours), movesByStep(ours))
	assert.Less(t, totalMoves(ours), totalMoves(theirs))
}
