package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// liveGroup is what a cluster says of a group beyond its scenario.
type liveGroup struct {
	Protocol    string `json:"protocol"`
	Coordinator broker `json:"coordinator"`
}

type broker struct {
	ID      int32  `json:"id"`
	Address string `json:"address"`
}

// cluster only ever sends requests that read.
type cluster struct {
	client *kgo.Client
	admin  *kadm.Client
}

// readCluster reads the group that the flags name.
func (w *whatif) readCluster(ctx context.Context) (source, error) {
	client, err := w.connection.client(w.getenv)
	if err != nil {
		return source{}, err
	}
	defer client.Close()
	c := cluster{client, kadm.NewClient(client)}
	// A timer rather than a deadline, which would race with the sockets' own
	// and end in whichever error came first.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(w.timeout, func() { cancel(fmt.Errorf("timed out after %s; -timeout sets that", w.timeout)) }).Stop()

	if err := w.working(ctx, "connecting to "+w.connection.brokers, func(ctx context.Context) error {
		return w.connection.explain(client.Ping(ctx))
	}); err != nil {
		return source{}, err
	}
	if w.group == "" {
		return source{}, w.working(ctx, "listing groups", func(ctx context.Context) error {
			return errors.New("-brokers needs -group" + c.groupsHint(ctx, ""))
		})
	}

	var (
		read      source
		described kmsg.DescribeGroupsResponseGroup
	)
	if err := w.working(ctx, fmt.Sprintf("reading group %q", w.group), func(ctx context.Context) (err error) {
		if read.live, err = c.locate(ctx, w.group); err == nil {
			described, err = c.describe(ctx, w.group)
		}
		return err
	}); err != nil {
		return source{}, err
	}
	// Only a stable group has subscriptions and assignments to show.
	if err := w.working(ctx, fmt.Sprintf("waiting for group %q to finish rebalancing", w.group), func(ctx context.Context) (err error) {
		for err == nil && described.State != "Stable" {
			time.Sleep(200 * time.Millisecond)
			described, err = c.describe(ctx, w.group)
		}
		return err
	}); err != nil {
		return source{}, err
	}
	read.live.Protocol = described.Protocol
	if err := w.working(ctx, "reading the group's topics", func(ctx context.Context) error {
		return c.fill(ctx, &read, described, w.options.load)
	}); err != nil {
		return source{}, err
	}
	return read, nil
}

// locate finds the group's coordinator, and refuses a group that it assigns itself.
func (c cluster) locate(ctx context.Context, group string) (*liveGroup, error) {
	found := c.admin.FindGroupCoordinators(ctx, group)[group]
	if found.Err != nil {
		return nil, fmt.Errorf("find the coordinator of group %q: %w", group, found.Err)
	}
	// This fails for a classic group, and on a broker that knows no other kind.
	if modern, err := c.admin.DescribeConsumerGroups(ctx, group); err == nil && len(modern) > 0 && modern.Error() == nil {
		return nil, fmt.Errorf("group %q uses the KIP-848 protocol, in which the broker assigns partitions and no client's strategy applies", group)
	}
	return &liveGroup{Coordinator: broker{found.NodeID, net.JoinHostPort(found.Host, strconv.Itoa(int(found.Port)))}}, nil
}

// describe does without kadm, which keeps neither a member's join bytes nor
// the fact that it could not read them.
func (c cluster) describe(ctx context.Context, group string) (described kmsg.DescribeGroupsResponseGroup, err error) {
	request := kmsg.NewPtrDescribeGroupsRequest()
	request.Groups = []string{group}
	response, err := request.RequestWith(ctx, c.client)
	if err == nil && len(response.Groups) != 1 {
		err = fmt.Errorf("the broker answered for %d groups", len(response.Groups))
	}
	if err == nil {
		described = response.Groups[0]
		err = kerr.ErrorForCode(described.ErrorCode)
	}
	switch {
	case errors.Is(err, kerr.GroupIDNotFound) || err == nil && described.State == "Dead":
		err = fmt.Errorf("no consumer group %q%s", group, c.groupsHint(ctx, group))
	case err != nil:
		err = fmt.Errorf("describe group %q: %w", group, err)
	case described.State == "Empty":
		err = fmt.Errorf("group %q has no members, so what it reads is not known", group)
	case described.ProtocolType != "consumer":
		err = fmt.Errorf("group %q is of type %q, not a consumer group", group, described.ProtocolType)
	}
	return described, err
}

// groupsHint lists first the groups that start most like wanted. It is empty if
// they cannot be listed.
func (c cluster) groupsHint(ctx context.Context, wanted string) string {
	listed, err := c.admin.ListGroups(ctx)
	if err != nil {
		return ""
	}
	shared := func(name string) (n int) {
		for n < min(len(name), len(wanted)) && name[n] == wanted[n] {
			n++
		}
		return n
	}
	names := listed.Groups()
	slices.SortStableFunc(names, func(a, b string) int { return shared(b) - shared(a) })
	return "; the cluster lists " + someOf(names)
}
