package integration

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"
)

func startStaticInTurn(f *fleet, names []string) (owners layout) {
	f.t.Helper()
	for i, name := range names {
		f.start(name, kgo.InstanceID(name))
		owners = f.settle(i + 1)
	}
	return owners
}

func TestStaticMemberRestarts(t *testing.T) {
	t.Parallel()
	for role, name := range map[string]string{"leader": "c", "follower": "a"} {
		t.Run(role, func(t *testing.T) {
			forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) { restartStaticMember(t, f, name) })
		})
	}
}

func restartStaticMember(t *testing.T, f *fleet, name string) {
	f.addTopics(12, 12)
	before := startStaticInTurn(f, members("c a b"))
	witness := f.member("b")
	generation, moves := witness.generation(), f.ledger.tally().moves

	f.member(name).leave()
	f.start(name, kgo.InstanceID(name))
	assert.Equal(t, before, f.settle(3))
	f.drain()

	rebalances := witness.generation() - generation
	t.Logf("rebalances: %d", rebalances)
	// kfake, unlike Kafka, may rebalance when a static member returns.
	if f.real && !f.builtin.sticky {
		assert.Zero(t, rebalances)
	}
	// The member must also defend what it got back when a rebalance does come.
	assert.Equal(t, before, f.forceRebalance(3))
	assert.Equal(t, moves, f.ledger.tally().moves)
}

// Members that restart have forgotten their claims. The broker remembers, but
// only answers from memory while the group is stable.
func TestTwoStaticMembersRestartAtOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name        string
		restarted   []string // a leads
		inRebalance bool
	}{
		{"followers", members("c e"), false},
		{"leader-and-follower", members("a e"), false},
		{"followers-in-a-rebalance", members("c e"), true},
		{"leader-and-follower-in-a-rebalance", members("a e"), true},
	} {
		t.Run(c.name, func(t *testing.T) {
			forEachBuiltin(t, stickyBuiltins, func(t *testing.T, f *fleet) {
				names := members("a b c d e f")
				f.addTopics(24, 24, 96)
				before := startStaticInTurn(f, names)
				generation := f.member("b").generation()

				for _, name := range c.restarted {
					f.member(name).leave()
				}
				if c.inRebalance {
					startRebalance(f, "b")
				}
				for _, name := range c.restarted {
					f.start(name, kgo.InstanceID(name))
				}
				f.settleOn(len(names), f.equalShares(names))
				f.drain()
				rebalances := f.member("b").generation() - generation
				after := f.forceRebalance(len(names))

				t.Logf("rebalances: %d; partitions with another owner: %d of 48", rebalances, before.movesTo(after))
				if f.real && !c.inRebalance {
					assert.Equal(t, before, after)
				}
				for p, owner := range before {
					if after[p] != owner {
						assert.Subset(t, c.restarted, []string{owner, after[p]}, "%v moved", p)
					}
				}
			})
		})
	}
}

// startRebalance begins a rebalance, which must then wait for an absent member.
func startRebalance(f *fleet, by string) {
	f.t.Helper()
	f.await("a rebalance to begin", func(ctx context.Context) error {
		described, err := f.describe(ctx)
		if err == nil && described.State != "PreparingRebalance" {
			f.member(by).client.ForceRebalance()
			err = fmt.Errorf("the group is %s", described.State)
		}
		return err
	})
}
