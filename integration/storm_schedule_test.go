//go:build storm

package integration

import (
	"math/rand/v2"
	"time"
)

const (
	stormMembers = 20
	stormSession = 6 * time.Second
)

type faultKind int

const (
	faultKill    faultKind = iota // a crash, and later a new process
	faultPause                    // silence until the broker has dropped the member
	faultRestart                  // a clean stop, and later a new process
	faultKinds
)

type fault struct {
	kind      faultKind
	at, until time.Duration // since the storm began
}

// A stormSchedule lists the faults of each member, in order.
type stormSchedule [stormMembers][]fault

// newStormSchedule strikes every 1 to 9 seconds. Member 0, which leads, is
// spared until leaderFalls, so that a leak in a leader has time to show.
func newStormSchedule(seed uint64, length, leaderFalls time.Duration) stormSchedule {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high time.Duration) time.Duration {
		return low + time.Duration(random.Int64N(int64(high-low)))
	}
	var schedule stormSchedule
	schedule[0] = []fault{{faultKill, leaderFalls, leaderFalls + stormSession}}
	for at := time.Second; at < length; at += between(time.Second, 9*time.Second) {
		victim := 1 + random.IntN(stormMembers-1)
		if earlier := schedule[victim]; len(earlier) > 0 && at < earlier[len(earlier)-1].until {
			continue
		}
		next := fault{faultKind(random.IntN(int(faultKinds))), at, at + between(time.Second, 10*time.Second)}
		if next.kind == faultPause {
			next.until += stormSession
		}
		schedule[victim] = append(schedule[victim], next)
	}
	return schedule
}

func (s *stormSchedule) counts() (counts [faultKinds]int) {
	for _, faults := range s {
		for _, f := range faults {
			counts[f.kind]++
		}
	}
	return counts
}
