//go:build !race

package assignor_test

import "testing"

// These allocate the most of all that hunts have found. They would take minutes
// under the race detector, so make test runs them without it.
func TestHardGroupsMakeAtMost100Allocations(t *testing.T) {
	assertAtMost100Allocations(t, huntFind("hunt", 441), hardFind("hard hunt", 3371), hardFind("islands", 94046), hardFind("sets", 95210))
}
