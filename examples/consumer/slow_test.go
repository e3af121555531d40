package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

// The first member would need many minutes for a batch. The others are quick,
// so they start a second cooperative round while it is still busy with the
// first. This runs on a fake clock, with franz-go's default timeouts.
func TestSlowBatchesDoNotOverrunTheRebalance(t *testing.T) {
	sandboxtest.EagerAndCooperative(t, func(t *testing.T, strategy sandbox.Strategy) {
		synctest.Test(t, func(t *testing.T) {
			const partitions, records = 12, 360
			var network kfake.VirtualNetwork
			broker, err := kfake.NewCluster(kfake.Ports(1), kfake.ListenFn(network.Listen), kfake.SeedTopics(partitions, "orders"))
			require.NoError(t, err)
			defer broker.Close()
			reach := []kgo.Opt{kgo.SeedBrokers(broker.ListenAddrs()...), kgo.Dialer(network.DialContext)}

			producer, err := kgo.NewClient(append(reach, kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
			require.NoError(t, err)
			for i := range int32(records) {
				producer.Produce(t.Context(), &kgo.Record{Topic: "orders", Partition: i % partitions}, nil)
			}
			require.NoError(t, producer.Flush(t.Context()))
			producer.Close()

			var (
				tally  sandbox.Tally
				logged sandboxtest.Buffer
			)
			for i, perRecord := range []time.Duration{5 * time.Second, 0, 0} {
				c := &consumer{
					opts: slices.Concat(reach, []kgo.Opt{
						kgo.ClientID(fmt.Sprint(i)), kgo.ConsumerGroup("slow"), kgo.ConsumeTopics("orders"),
						kgo.Balancers(strategy.Balancer()), kgo.AutoCommitInterval(time.Hour),
					}),
					handle: func(ctx context.Context, r *kgo.Record) error {
						select {
						case <-ctx.Done():
							return ctx.Err()
						case <-time.After(perRecord):
							tally.Add(r)
							return nil
						}
					},
					rebalanceTimeout: time.Minute,
					log:              slog.New(slog.NewTextHandler(&logged, nil)),
				}
				stop := sandboxtest.Go(t, c.run)
				defer func() { assert.NoError(t, stop()) }()
				time.Sleep(3 * time.Minute)
			}
			time.Sleep(15 * time.Minute)

			handled, repeats := tally.Counts()
			assert.Equal(t, records, handled)
			assert.Zero(t, repeats)
			assert.Contains(t, logged.String(), "batch out of time")
			assert.NotContains(t, logged.String(), "lost")
		})
	})
}
