// Rebalance shows a consumer group at work. Members join and leave and a topic
// grows while records flow; after each step it prints who holds what, and what
// moved. Then it compares the same story under franz-go's own balancer.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

// stock holds franz-go's balancer of each protocol.
var stock = map[sandbox.Strategy]func() kgo.GroupBalancer{
	sandbox.Range:             kgo.RangeBalancer,
	sandbox.RoundRobin:        kgo.RoundRobinBalancer,
	sandbox.Sticky:            kgo.StickyBalancer,
	sandbox.CooperativeSticky: kgo.CooperativeStickyBalancer,
}

func main() {
	brokers := sandbox.BrokersFlag()
	strategy := sandbox.StrategyFlag(sandbox.Sticky, sandbox.Strategies()...)
	sandbox.Main(func(ctx context.Context) error {
		_, _, err := run(ctx, os.Stdout, *brokers, *strategy)
		return err
	})
}

// run plays the story twice at once, each time on its own topics and group.
func run(ctx context.Context, out io.Writer, brokers string, strategy sandbox.Strategy) (ours, theirs []outcome, err error) {
	fmt.Fprintf(out, "Strategy %s; topics orders and refunds, %d partitions each.\n\n", strategy, startPartitions)
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		return sandbox.With(ctx, brokers, func(cluster *sandbox.Cluster) error {
			balancer := func() kgo.GroupBalancer { return strategy.Balancer() }
			return play(ctx, cluster, balancer, func(o outcome) {
				printStep(out, o)
				ours = append(ours, o)
			})
		})
	})
	both.Go(func() error {
		return sandbox.With(ctx, brokers, func(cluster *sandbox.Cluster) error {
			return play(ctx, cluster, stock[strategy], func(o outcome) { theirs = append(theirs, o) })
		})
	})
	if err := both.Wait(); err != nil {
		return nil, nil, err
	}
	return ours, theirs, printComparison(out, strategy, ours, theirs)
}

func printStep(out io.Writer, o outcome) {
	fmt.Fprintf(out, "%s (%d records consumed so far)\n%s", o.title, o.consumed, o.held)

	var routes []string
	moved := map[string]map[string][]int32{} // by route and topic
	for _, move := range o.moves {
		route := move.From + " -> " + move.To
		if moved[route] == nil {
			moved[route] = map[string][]int32{}
			routes = append(routes, route)
		}
		moved[route][move.Topic] = append(moved[route][move.Topic], move.Partition)
	}
	for i, route := range routes {
		routes[i] = route + " " + sandbox.FormatPartitions(moved[route])
	}
	if len(routes) == 0 {
		routes = []string{"nothing"}
	}
	fmt.Fprintf(out, "  moved: %s\n\n", strings.Join(routes, "\n         "))
}

func printComparison(out io.Writer, strategy sandbox.Strategy, ours, theirs []outcome) error {
	fmt.Fprintf(out, "Partitions moved, beside the same story under franz-go's %s:\n", strategy)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  step\tassignor\tfranz-go")
	for i, o := range ours {
		fmt.Fprintf(table, "  %s\t%8d\t%8d\n", o.title, len(o.moves), len(theirs[i].moves))
	}
	fmt.Fprintf(table, "  total\t%8d\t%8d\n", totalMoves(ours), totalMoves(theirs))
	fmt.Fprintf(table, "  worst topic skew\t%8d\t%8d\n", worstSkew(ours), worstSkew(theirs))
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Fprintln(out, "Skew is the gap between the members with most and fewest partitions of one topic.")
	return nil
}

func totalMoves(story []outcome) (total int) {
	for _, o := range story {
		total += len(o.moves)
	}
	return total
}

func worstSkew(story []outcome) (worst int) {
	for _, o := range story {
		for _, richer := range o.held {
			for _, poorer := range o.held {
				for topic := range richer {
					worst = max(worst, len(richer[topic])-len(poorer[topic]))
				}
			}
		}
	}
	return worst
}
