package integration

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kgo-assignor/assignor"
)

func TestChangedProfileTakesEffectAfterForceRebalance(t *testing.T) {
	t.Parallel()
	for role, order := range map[string]string{"leader": "a b c", "follower": "b a c"} {
		t.Run(role, func(t *testing.T) {
			forEachBuiltin(t, stickyBuiltins, func(t *testing.T, f *fleet) { changeProfile(t, f, members(order)) })
		})
	}
}

// changeProfile changes the profile of a, the only member that has WithProfile.
func changeProfile(t *testing.T, f *fleet, joinOrder []string) {
	var profile atomic.Pointer[assignor.Profile]
	profile.Store(&assignor.Profile{})
	f.addTopics(24, 24, 96)
	for i, name := range joinOrder {
		if name == "a" {
			f.join(name, f.balancer(name, assignor.WithProfile(func() assignor.Profile { return *profile.Load() })))
		} else {
			f.start(name)
		}
		f.settle(i + 1)
	}

	for _, step := range []struct {
		profile assignor.Profile
		counts  map[string]int
		moves   int
	}{
		{assignor.Profile{Weight: 2}, map[string]int{"a": 72, "b": 36, "c": 36}, 24},
		{assignor.Profile{Weight: 2, Draining: true}, map[string]int{"b": 72, "c": 72}, 72},
		{assignor.Profile{}, map[string]int{"a": 48, "b": 48, "c": 48}, 48},
	} {
		before := f.ledger.tally().moves
		profile.Store(&step.profile)
		f.member("a").client.ForceRebalance()
		f.settleOn(3, step.counts)
		assert.Equal(t, step.moves, f.ledger.tally().moves-before, "moves for %+v", step.profile)
	}
}
