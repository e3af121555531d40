package assignor

import (
	"sync"
	"sync/atomic"
)

// assignmentMemory keeps an eager member sticky, since kgo has dropped its
// partitions by the time that it joins again.
type assignmentMemory struct {
	mu      sync.Mutex
	claims  claimList
	isDated bool
	// wentIdle stands for an empty assignment that is newer than the claims. The lock
	// would be a quarter of that member's sync: see 0x0 in BenchmarkMember.
	wentIdle atomic.Bool
}

func (a *assignmentMemory) store(array string) {
	if array == emptyArray {
		a.wentIdle.Store(true)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.takeInIdleness()
	a.claims.encoded, a.isDated = array, false
}

// recall dates the assignment by the first join after it. A later join can bring
// a newer generation, which would make an old claim look fresh.
func (a *assignmentMemory) recall(generation int32) claimList {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.takeInIdleness()
	if !a.isDated || a.claims.encoded == "" {
		a.claims.generation, a.isDated = generation, true
	}
	return a.claims
}

func (a *assignmentMemory) takeInIdleness() {
	if a.wentIdle.Load() {
		a.wentIdle.Store(false)
		a.claims.encoded, a.isDated = emptyArray, false
	}
}
