// Drain shows a rolling deploy with no surprises. Each of three static members
// in turn marks itself draining, forces a rebalance, waits until it holds
// nothing, exits, and is replaced.
//
// member.go is the part to copy: call drain and exit on SIGTERM.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

const (
	drainTimeout   = 20 * time.Second // keep it below the pod's grace period
	recordsPerStep = 30
)

func main() {
	brokers := sandbox.BrokersFlag()
	strategy := sandbox.StrategyFlag(sandbox.CooperativeSticky, sandbox.Sticky, sandbox.CooperativeSticky)
	sandbox.Main(func(ctx context.Context) error {
		return sandbox.With(ctx, *brokers, func(cluster *sandbox.Cluster) error {
			return run(ctx, os.Stdout, cluster, *strategy)
		})
	})
}

// fleet is the members of one group, by name.
type fleet struct {
	cluster  *sandbox.Cluster
	group    *sandbox.Group
	strategy sandbox.Strategy
	members  map[string]*member
	tally    sandbox.Tally
}

func newFleet(ctx context.Context, cluster *sandbox.Cluster, strategy sandbox.Strategy) (*fleet, error) {
	topic, err := cluster.CreateTopic(ctx, "orders", 6)
	if err != nil {
		return nil, err
	}
	return &fleet{cluster: cluster, group: cluster.Group("drain", topic), strategy: strategy, members: map[string]*member{}}, nil
}

func (f *fleet) start(names ...string) error {
	for _, name := range names {
		m := &member{group: f.group.Name, instanceID: name, admin: f.cluster.Admin, handle: f.tally.Add}
		if err := m.start(f.strategy.StickyBalancer, f.group.MemberOpts(name)); err != nil {
			return err
		}
		f.members[name] = m
	}
	return nil
}

func (f *fleet) close() {
	for _, m := range f.members {
		m.client.Close()
	}
}

func run(ctx context.Context, out io.Writer, cluster *sandbox.Cluster, strategy sandbox.Strategy) error {
	f, err := newFleet(ctx, cluster, strategy)
	if err != nil {
		return err
	}
	defer f.close()

	pods := []string{"pod-0", "pod-1", "pod-2"}
	produced := 0
	// step makes a change with records on their way, and shows the result.
	step := func(title string, change func() error) error {
		if err := cluster.Produce(ctx, f.group.Topics[0], recordsPerStep); err != nil {
			return err
		}
		produced += recordsPerStep
		if err := change(); err != nil {
			return err
		}
		held, err := f.group.Settle(ctx, pods...)
		if err == nil {
			fmt.Fprintf(out, "%s\n%s\n", title, held)
		}
		return err
	}

	if err := step("three pods start", func() error { return f.start(pods...) }); err != nil {
		return err
	}
	for _, pod := range pods {
		if err := step(pod+" drains", func() error {
			ctx, cancel := context.WithTimeout(ctx, drainTimeout)
			defer cancel()
			return f.members[pod].drain(ctx)
		}); err != nil {
			return err
		}
		if err := step(pod+" exits and is replaced", func() error {
			if err := f.members[pod].exit(ctx); err != nil {
				return err
			}
			return f.start(pod)
		}); err != nil {
			return err
		}
	}
	if err := f.tally.Await(ctx, produced); err != nil {
		return err
	}
	consumed, repeats := f.tally.Counts()
	fmt.Fprintf(out, "%d records produced, %d consumed, %d of them twice.\n", produced, consumed, repeats)
	return nil
}
