package main

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
)

// readDemo starts a group on an embedded broker, and reads it like any other.
func (w *whatif) readDemo(ctx context.Context) (read source, err error) {
	fmt.Fprint(w.stderr, "This is a demo group on an embedded broker; -h tells how to read your own.\n\n")
	if len(w.changes) == 0 {
		w.changes = changes{{"add", "1", add}}
	}
	err = sandbox.With(ctx, "", func(embedded *sandbox.Cluster) error {
		var topics []string
		for name, partitions := range map[string]int32{"orders": 10, "payments": 7, "refunds": 4} {
			topic, err := embedded.CreateTopic(ctx, name, partitions)
			if err != nil {
				return err
			}
			topics = append(topics, topic)
		}
		group := embedded.Group("billing", topics...)
		pods := []string{"pod-0", "pod-1", "pod-2"}
		for _, pod := range pods {
			member, err := kgo.NewClient(append(group.MemberOpts(pod), kgo.InstanceID(pod), kgo.Balancers(assignor.Range()))...)
			if err != nil {
				return err
			}
			defer member.Close()
		}
		if _, err := group.Settle(ctx, pods...); err != nil {
			return err
		}
		w.connection.brokers, w.group = embedded.Seeds[0], group.Name
		read, err = w.readCluster(ctx)
		return err
	})
	return read, err
}
