package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

const (
	startPartitions = 6
	grownPartitions = 12
	recordsPerStep  = 60 // for each topic
)

// outcome is the settled group after one step of the story.
type outcome struct {
	title    string
	held     sandbox.Holdings
	moves    []sandbox.Move
	consumed int // so far
}

// story is one group, and the members that are in it now.
type story struct {
	group    *sandbox.Group
	balancer func() kgo.GroupBalancer
	members  map[string]*kgo.Client
	tally    sandbox.Tally
}

// play tells the story with the given balancer, and reports each step.
func play(ctx context.Context, cluster *sandbox.Cluster, balancer func() kgo.GroupBalancer, report func(outcome)) error {
	orders, err := cluster.CreateTopic(ctx, "orders", startPartitions)
	if err != nil {
		return err
	}
	refunds, err := cluster.CreateTopic(ctx, "refunds", startPartitions)
	if err != nil {
		return err
	}
	s := &story{group: cluster.Group("rebalance", orders, refunds), balancer: balancer, members: map[string]*kgo.Client{}}
	defer func() {
		for _, member := range s.members {
			member.Close()
		}
	}()

	steps := []struct {
		title  string
		change func() error
	}{
		{"a joins", func() error { return s.join("a") }},
		{"b joins", func() error { return s.join("b") }},
		{"c joins", func() error { return s.join("c") }},
		{fmt.Sprint("orders grows to ", grownPartitions), func() error { return cluster.GrowTopic(ctx, orders, grownPartitions) }},
		{"d joins", func() error { return s.join("d") }},
		{"a leaves", func() error { return s.leave(ctx, "a") }},
		{"e joins", func() error { return s.join("e") }},
		{"c leaves", func() error { return s.leave(ctx, "c") }},
	}
	var before sandbox.Holdings
	produced := 0
	for _, step := range steps {
		if err := step.change(); err != nil {
			return err
		}
		// The rebalance is under way while these records arrive.
		for _, topic := range s.group.Topics {
			if err := cluster.Produce(ctx, topic, recordsPerStep); err != nil {
				return err
			}
			produced += recordsPerStep
		}
		held, err := s.group.Settle(ctx, slices.Collect(maps.Keys(s.members))...)
		if err != nil {
			return err
		}
		if err := s.tally.Await(ctx, produced); err != nil {
			return err
		}
		consumed, _ := s.tally.Counts()
		report(outcome{step.title, held, held.MovesSince(before), consumed})
		before = held
	}
	return nil
}

func (s *story) join(name string) error {
	client, err := kgo.NewClient(append(s.group.MemberOpts(name), kgo.Balancers(s.balancer()))...)
	if err != nil {
		return err
	}
	s.members[name] = client
	go func() {
		for {
			fetches := client.PollFetches(context.Background())
			if fetches.IsClientClosed() {
				return
			}
			fetches.EachRecord(s.tally.Add)
		}
	}()
	return nil
}

func (s *story) leave(ctx context.Context, name string) error {
	client := s.members[name]
	delete(s.members, name)
	defer client.Close()
	return client.LeaveGroupContext(ctx)
}
