package integration

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// A builtin is one of the four balancers. Range and RoundRobin take only
// options that are common to all.
type builtin struct {
	name   string
	build  func(...assignor.Option) *assignor.Balancer
	sticky bool
}

var (
	builtinRange             = builtin{"Range", withCommonOptions(assignor.Range), false}
	builtinRoundRobin        = builtin{"RoundRobin", withCommonOptions(assignor.RoundRobin), false}
	builtinSticky            = builtin{"Sticky", assignor.Sticky, true}
	builtinCooperativeSticky = builtin{"CooperativeSticky", assignor.CooperativeSticky, true}

	allBuiltins    = []builtin{builtinRange, builtinRoundRobin, builtinSticky, builtinCooperativeSticky}
	stickyBuiltins = []builtin{builtinSticky, builtinCooperativeSticky}
)

func withCommonOptions(build func(...assignor.CommonOption) *assignor.Balancer) func(...assignor.Option) *assignor.Balancer {
	return func(opts ...assignor.Option) *assignor.Balancer {
		common := make([]assignor.CommonOption, len(opts))
		for i, opt := range opts {
			common[i] = opt.(assignor.CommonOption)
		}
		return build(common...)
	}
}

// A fleet is a group whose members all run one built-in balancer.
type fleet struct {
	*group
	builtin builtin

	reportsMu sync.Mutex
	leader    string
	reports   []assignor.Report
}

// forEachBuiltin runs a story in parallel subtests. Whatever the story, each
// ends with every record read and no member thrown out without cause.
func forEachBuiltin(t *testing.T, builtins []builtin, story func(*testing.T, *fleet)) {
	t.Helper()
	t.Parallel()
	for _, b := range builtins {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			f := &fleet{group: newCluster(t).newGroup(), builtin: b}
			story(t, f)
			f.drain()
			assert.Zero(t, f.unprovoked.Load(), "partitions lost without cause")
		})
	}
}

// addTopics creates topics of the given sizes, and has records flow to them.
// Members that start later subscribe to them.
func (f *fleet) addTopics(sizes ...int32) {
	f.t.Helper()
	for _, size := range sizes {
		f.topics = append(f.topics, f.createTopic(fmt.Sprint("topic-", len(f.topics)), size))
	}
	f.stopFlow()
	f.flow()
}

func (f *fleet) balancer(name string, opts ...assignor.Option) *assignor.Balancer {
	return f.builtin.build(append(opts, assignor.WithObserver(func(report assignor.Report) {
		f.reportsMu.Lock()
		defer f.reportsMu.Unlock()
		f.leader, f.reports = name, append(f.reports, report)
	}))...)
}

func (f *fleet) start(name string, opts ...kgo.Opt) *member {
	f.t.Helper()
	return f.join(name, f.balancer(name), opts...)
}

// startInTurn fills an empty group one member at a time, so the first leads.
func (f *fleet) startInTurn(names []string, opts ...kgo.Opt) (owners layout) {
	f.t.Helper()
	for i, name := range names {
		f.start(name, opts...)
		owners = f.settle(i + 1)
	}
	return owners
}

// led returns who led the latest rebalance, and the reports of all so far.
func (f *fleet) led() (leader string, reports []assignor.Report) {
	f.reportsMu.Lock()
	defer f.reportsMu.Unlock()
	return f.leader, slices.Clone(f.reports)
}

// expect makes a change, and waits until the named members are the group and
// share its partitions equally. A sticky balancer must have made stickyMoves
// moves on the way.
func (f *fleet) expect(names []string, stickyMoves int, change func()) {
	f.t.Helper()
	before := f.ledger.tally().moves
	change()
	f.settleOn(len(names), f.equalShares(names))
	if f.builtin.sticky {
		assert.Equal(f.t, stickyMoves, f.ledger.tally().moves-before, "moves on the way to %v", names)
	}
}

func (f *fleet) equalShares(names []string) map[string]int {
	shares := map[string]int{}
	for _, name := range names {
		shares[name] = len(f.partitionsOf(f.topics)) / len(names)
	}
	return shares
}

// forceRebalance returns once the group has settled in a later generation.
func (f *fleet) forceRebalance(size int) layout {
	f.t.Helper()
	name, _ := f.led()
	leader := f.member(name)
	generation := leader.generation()
	leader.client.ForceRebalance()
	f.await("a new generation", func(context.Context) error {
		if leader.generation() == generation {
			return errors.New("the leader has not rejoined")
		}
		return nil
	})
	return f.settle(size)
}
