package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"slices"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
)

// quiet keeps problems out of the log, since the output lists them.
var quiet = assignor.WithLogger(slog.New(slog.DiscardHandler))

// options are the balancers' options that the flags turn on.
type options struct {
	racks, evenTopics, load bool
	sets                    [][]string
}

func (o *options) define(set *flag.FlagSet) {
	set.BoolVar(&o.racks, "racks", false, "WithRacks, for range and the sticky strategies")
	set.BoolVar(&o.evenTopics, "even-topics", false, "WithEvenTopics, for the sticky strategies")
	set.BoolVar(&o.load, "load", false, "WithLoad, for the sticky strategies: a file's loads, or a live group's lag")
	set.Func("copartition", "WithCopartitioning, for the sticky strategies: one set, as `topic,topic`", func(value string) error {
		topics, err := splitList(value)
		if err != nil {
			return err
		}
		seen := slices.Concat(o.sets...)
		for _, topic := range topics {
			if slices.Contains(seen, topic) {
				return fmt.Errorf("%q is named twice", topic)
			}
			seen = append(seen, topic)
		}
		if len(topics) < 2 {
			return errors.New("a set needs two topics or more")
		}
		o.sets = append(o.sets, topics)
		return nil
	})
}

// check refuses an option that has nothing to work on, since the output would
// suggest that it makes no difference.
func (o options) check(s *assignor.Scenario) error {
	for _, topic := range slices.Concat(o.sets...) {
		if _, err := findTopic(s, topic); err != nil {
			return fmt.Errorf("-copartition: %w", err)
		}
	}
	switch {
	case o.load && !slices.ContainsFunc(s.Topics, func(t assignor.ScenarioTopic) bool { return len(t.Loads) > 0 }):
		return errors.New("-load: no topic of the scenario has loads")
	case o.racks && !slices.ContainsFunc(s.Topics, func(t assignor.ScenarioTopic) bool { return len(t.Racks) > 0 }):
		return errors.New("-racks: no replica has a rack; brokers get theirs from broker.rack")
	case o.racks && !slices.ContainsFunc(s.Members, func(m assignor.ScenarioMember) bool { return m.Rack != "" }):
		return errors.New("-racks: no member has a rack; try some with -rack member=rack")
	}
	return nil
}

// balancer returns the strategy with those of the options that it takes, and
// their names.
func (o options) balancer(strategy sandbox.Strategy) (*assignor.Balancer, []string) {
	names := []string{}
	switch {
	case strategy == sandbox.Range && o.racks:
		return assignor.Range(quiet, assignor.WithRacks()), append(names, "racks")
	case strategy == sandbox.Range || strategy == sandbox.RoundRobin:
		return strategy.Balancer(quiet), names
	}
	opts := []assignor.Option{quiet}
	if o.racks {
		opts, names = append(opts, assignor.WithRacks()), append(names, "racks")
	}
	if o.evenTopics {
		opts, names = append(opts, assignor.WithEvenTopics()), append(names, "even-topics")
	}
	if o.load {
		// Preview takes the scenario's loads, and never calls this.
		unused := func() (map[string][]float64, error) { return nil, nil }
		opts, names = append(opts, assignor.WithLoad(unused)), append(names, "load")
	}
	for _, set := range o.sets {
		opts = append(opts, assignor.WithCopartitioning(set...))
	}
	if len(o.sets) > 0 {
		names = append(names, "copartition")
	}
	return strategy.StickyBalancer(opts...), names
}
