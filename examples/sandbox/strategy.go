package sandbox

import (
	"flag"
	"fmt"
	"slices"

	"github.com/kgo-assignor/assignor"
)

// Strategy is the protocol name of a built-in balancer.
type Strategy string

// The built-in balancers.
const (
	Range             Strategy = "range"
	RoundRobin        Strategy = "roundrobin"
	Sticky            Strategy = "sticky"
	CooperativeSticky Strategy = "cooperative-sticky"
)

// Strategies lists the built-in balancers.
func Strategies() []Strategy { return []Strategy{Range, RoundRobin, Sticky, CooperativeSticky} }

// ParseStrategy returns the one of choices that has this name.
func ParseStrategy(name string, choices ...Strategy) (Strategy, error) {
	if !slices.Contains(choices, Strategy(name)) {
		return "", fmt.Errorf("want one of %v", choices)
	}
	return Strategy(name), nil
}

// StrategyFlag defines -strategy, which takes one of choices.
func StrategyFlag(strategy Strategy, choices ...Strategy) *Strategy {
	flag.Func("strategy", fmt.Sprintf("the balancer's `name`, one of %v (default %s)", choices, strategy), func(name string) (err error) {
		strategy, err = ParseStrategy(name, choices...)
		return err
	})
	return &strategy
}

// Balancer returns a new balancer. Give each client its own: an eager sticky
// one remembers what its client held.
func (s Strategy) Balancer(opts ...assignor.CommonOption) *assignor.Balancer {
	switch s {
	case Range:
		return assignor.Range(opts...)
	case RoundRobin:
		return assignor.RoundRobin(opts...)
	default:
		widened := make([]assignor.Option, len(opts))
		for i, opt := range opts {
			widened[i] = opt
		}
		return s.StickyBalancer(widened...)
	}
}

// StickyBalancer is Balancer for the options that only the sticky strategies
// take. It panics for any other strategy.
func (s Strategy) StickyBalancer(opts ...assignor.Option) *assignor.Balancer {
	switch s {
	case Sticky:
		return assignor.Sticky(opts...)
	case CooperativeSticky:
		return assignor.CooperativeSticky(opts...)
	default:
		panic(fmt.Sprintf("%q is not a sticky strategy", s))
	}
}
