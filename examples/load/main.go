// Load balances a group by lag. Three slow members share twelve partitions
// evenly, until a burst lands on those of one member. The next rebalance
// spreads the lag, not the count.
//
// monitor.go is the part to copy.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
)

const (
	partitions = 12
	steady     = 100 // records on every partition
	burst      = 300 // more on each partition of one member
)

func main() {
	brokers := sandbox.BrokersFlag()
	strategy := sandbox.StrategyFlag(sandbox.CooperativeSticky, sandbox.Sticky, sandbox.CooperativeSticky)
	sandbox.Main(func(ctx context.Context) error {
		return sandbox.With(ctx, *brokers, func(cluster *sandbox.Cluster) error {
			_, _, err := run(ctx, os.Stdout, cluster, *strategy)
			return err
		})
	})
}

// run returns the highest lag of any member, before and after the rebalance.
func run(ctx context.Context, out io.Writer, cluster *sandbox.Cluster, strategy sandbox.Strategy) (before, after int64, err error) {
	topic, err := cluster.CreateTopic(ctx, "orders", partitions)
	if err != nil {
		return 0, 0, err
	}
	group := cluster.Group("load", topic)
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	// These members share a process, and so a monitor.
	monitor := &lagMonitor{admin: cluster.Admin, group: group.Name, topics: group.Topics, maxAge: time.Minute}
	if err := monitor.measure(ctx); err != nil {
		return 0, 0, err
	}
	background.Go(func() { monitor.run(ctx, 100*time.Millisecond) })

	var rebalances atomic.Int32
	var client *kgo.Client
	names := []string{"a", "b", "c"}
	for _, name := range names {
		balancer := strategy.StickyBalancer(
			assignor.WithLoad(monitor.loads),
			assignor.WithObserver(func(assignor.Report) { rebalances.Add(1) }),
		)
		member, err := kgo.NewClient(append(group.MemberOpts(name), kgo.Balancers(balancer))...)
		if err != nil {
			return 0, 0, err
		}
		background.Go(func() { consumeSlowly(ctx, member) })
		client = member
	}
	byCount, err := group.Settle(ctx, names...)
	if err != nil {
		return 0, 0, err
	}

	hot := byCount["a"]["orders"]
	if err := errors.Join(cluster.Produce(ctx, topic, steady*partitions), cluster.Produce(ctx, topic, burst*len(hot), hot...)); err != nil {
		return 0, 0, err
	}
	// The first measurement to end after the burst may have begun before it.
	for range 2 {
		last := monitor.latest.Load()
		if err := sandbox.Until(ctx, "lag to be measured", func() bool { return monitor.latest.Load() != last }); err != nil {
			return 0, 0, err
		}
	}
	lag := monitor.latest.Load().lag[topic]
	before = printLag(out, "a burst lands on the partitions of a", byCount, lag)

	// Loads count only when the group rebalances, and lag alone triggers none.
	seen := rebalances.Load()
	client.ForceRebalance()
	if err := sandbox.Until(ctx, "the rebalance", func() bool { return rebalances.Load() > seen }); err != nil {
		return 0, 0, err
	}
	byLag, err := group.Settle(ctx, names...)
	if err != nil {
		return 0, 0, err
	}
	after = printLag(out, "a member forces a rebalance", byLag, lag)
	fmt.Fprintf(out, "%d of %d partitions moved, and the highest lag went from %d to %d.\n", len(byLag.MovesSince(byCount)), partitions, before, after)
	return before, after, nil
}

// consumeSlowly takes a second over each record, and so falls behind.
func consumeSlowly(ctx context.Context, client *kgo.Client) {
	defer client.Close()
	for ctx.Err() == nil {
		client.PollRecords(ctx, 1)
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func printLag(out io.Writer, title string, held sandbox.Holdings, lag []int64) (highest int64) {
	fmt.Fprintln(out, title)
	for _, member := range held.Members() {
		var sum int64
		for _, partition := range held[member]["orders"] {
			sum += lag[partition]
		}
		fmt.Fprintf(out, "  %s: lag %4d  %s\n", member, sum, sandbox.FormatPartitions(held[member]))
		highest = max(highest, sum)
	}
	fmt.Fprintln(out)
	return highest
}
