// Consumer is the poll loop to copy. It commits only what it has handled,
// commits on revocation, tells revoked from lost, bounds each batch in time,
// and shuts down cleanly on SIGTERM. It logs each rebalance that it leads, and
// serves Prometheus metrics about them.
//
// consumer.go is the loop, and metrics.go the observer.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
)

var (
	brokers     = sandbox.BrokersFlag()
	strategy    = sandbox.StrategyFlag(sandbox.CooperativeSticky, sandbox.Strategies()...)
	group       = flag.String("group", "", "join this group and commit its offsets, instead of a demo group; needs -brokers and -topics")
	topics      = flag.String("topics", "", "with -group, the comma-separated topics to read")
	static      = flag.Bool("static", false, "be a static member, with the host name as instance id")
	instanceID  = flag.String("instance-id", "", "be a static member with this `id`, where members share a host")
	metricsAddr = flag.String("metrics", "127.0.0.1:0", "serve /metrics on this `address`; port 0 picks a free one")
)

func main() { sandbox.Main(run) }

func run(ctx context.Context) error {
	if *group == "" && *topics == "" {
		return sandbox.With(ctx, *brokers, func(cluster *sandbox.Cluster) error { return demo(ctx, cluster) })
	}
	if *brokers == "" || *group == "" || *topics == "" {
		return errors.New("-brokers, -group and -topics go together")
	}
	seeds, err := sandbox.ParseBrokers(*brokers)
	if err != nil {
		return err
	}
	names := strings.FieldsFunc(*topics, func(r rune) bool { return r == ',' || r == ' ' })
	return serve(ctx, kgo.SeedBrokers(seeds...), kgo.ConsumerGroup(*group), kgo.ConsumeTopics(names...))
}

// serve runs the consumer and its metrics until ctx ends.
func serve(ctx context.Context, opts ...kgo.Opt) error {
	log := slog.Default()
	if *static && *instanceID == "" {
		// A StatefulSet's pod keeps its host name, and no other pod has it. A
		// Deployment's pods get new names, and gain nothing from being static.
		host, err := os.Hostname()
		if err != nil {
			return err
		}
		*instanceID = host
	}
	if *instanceID != "" {
		log.Info("static member", "instance_id", *instanceID)
		opts = append(opts, kgo.InstanceID(*instanceID))
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *metricsAddr)
	if err != nil {
		return fmt.Errorf("-metrics: %w", err)
	}
	stats := newMetrics()
	server := &http.Server{Handler: stats.handler(), ReadHeaderTimeout: 5 * time.Second}
	defer server.Close()
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("metrics stopped", "cause", err)
		}
	}()

	balancer := strategy.Balancer(assignor.WithLogger(log), assignor.WithObserver(func(r assignor.Report) {
		log.Info("led a rebalance", "report", r)
		stats.observe(r)
	}))
	c := &consumer{
		// Without a logger, franz-go retries an unreachable broker in silence.
		opts: append(opts, kgo.Balancers(balancer), kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelWarn, nil))),
		handle: func(_ context.Context, r *kgo.Record) error {
			log.Info("handled", "topic", r.Topic, "partition", r.Partition, "offset", r.Offset)
			return nil
		},
		rebalanceTimeout: time.Minute,
		log:              log,
	}
	log.Info("running until SIGTERM or Ctrl-C", "metrics", "http://"+listener.Addr().String()+"/metrics")
	if err := c.run(ctx); err != nil {
		return err
	}
	log.Info("stopped cleanly")
	return nil
}

// demo serves a group of its own, and feeds it a record a second.
func demo(ctx context.Context, cluster *sandbox.Cluster) error {
	const partitions = 3
	topic, err := cluster.CreateTopic(ctx, "orders", partitions)
	if err != nil {
		return err
	}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return serve(ctx, cluster.Group("consumer", topic).MemberOpts("consumer")...) })
	both.Go(func() error {
		for i := int32(0); ; i++ {
			err := cluster.Produce(ctx, topic, 1, i%partitions)
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(time.Second):
				if err != nil {
					return err
				}
			}
		}
	})
	return both.Wait()
}
