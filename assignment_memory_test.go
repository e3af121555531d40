package assignor

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAJoinRecallsTheLastAssignmentAfterAnyHistory(t *testing.T) {
	const join, steps = "join", 6
	events := []string{join, "", emptyArray, "one", "another"}
	histories := 1
	for range steps {
		histories *= len(events)
	}
	for history := range histories {
		var memory assignmentMemory
		var want claimList
		var sofar []string
		joinsSince := 0
		for generation := range int32(steps) {
			event := events[history%len(events)]
			history, sofar = history/len(events), append(sofar, event)
			if event != join {
				memory.store(event)
				want.encoded, joinsSince = event, 0
				continue
			}
			if joinsSince++; joinsSince == 1 || want.encoded == "" {
				want.generation = generation
			}
			require.Equal(t, want, memory.recall(generation), "after %q", sofar)
		}
	}
}
