package assignor

import (
	"fmt"
	"log/slog"
	"slices"
)

// An Option configures a sticky or a custom [Balancer]. Of two of a kind the
// later wins, but for [WithCopartitioning]. Options that shape the plan act
// while this member leads, so give every member the same ones.
type Option interface{ apply(*config) }

// A CommonOption is an [Option] that [Range] and [RoundRobin] take too.
type CommonOption interface {
	Option
	isCommon()
}

type option func(*config)

func (o option) apply(c *config) { o(c) }

type commonOption struct{ option }

func (commonOption) isCommon() {}

type config struct {
	memberOrder  func(a, b Member) int
	observer     func(Report)
	logger       *slog.Logger // nil means the default at the time
	racks        bool
	evenTopics   bool
	spreadBudget int64      // in place of the usual one, if tests set it
	splitFrom    int64      // likewise
	sets         [][]string // co-partitioned topics, each set sorted
	setFaults    []string   // by set: why it has no effect, or ""; worded once, to spare each rebalance the allocations
	profile      func() Profile
	load         func() (map[string][]float64, error)
}

// WithMemberOrder replaces the order of members for every strategy; see
// [NaturalOrder]. Members that cmp calls equal stay in the default order, and
// inside cmp, [Member.Index] is the place in that order. A panic in cmp fails
// the rebalance. It panics if cmp is nil.
func WithMemberOrder(cmp func(a, b Member) int) CommonOption {
	mustHave(cmp != nil, "WithMemberOrder")
	return commonOption{func(c *config) { c.memberOrder = cmp }}
}

// WithRacks prefers members in a rack that holds a replica of the partition. The
// sticky strategies rank that below balance and above moves, [Range] follows
// Java, and [RoundRobin] ignores racks. Members name their rack with kgo.Rack,
// and fetching stays remote unless the brokers set replica.selector.class.
func WithRacks() CommonOption { return commonOption{func(c *config) { c.racks = true }} }

// WithObserver calls observe after each rebalance that this member leads, failed
// ones too. It runs while the group waits, so it must be quick, and it must not
// commit offsets. A panic in it is logged. WithObserver panics if observe is nil.
func WithObserver(observe func(Report)) CommonOption {
	mustHave(observe != nil, "WithObserver")
	return commonOption{func(c *config) { c.observer = observe }}
}

// WithLogger sets where problems are logged, in a bounded number of lines for
// each rebalance. Nothing else is logged. The default, as with nil, is [slog.Default].
func WithLogger(logger *slog.Logger) CommonOption {
	return commonOption{func(c *config) { c.logger = logger }}
}

// WithEvenTopics ranks spread above moves: partitions move until each topic is
// shared as evenly as balance and racks allow.
func WithEvenTopics() Option { return option(func(c *config) { c.evenTopics = true }) }

// WithCopartitioning keeps partition n of all these topics on one member, as
// joins need. Give it once for each set of joined topics. Together the parts
// count as one partition, open to the members that read the whole set. If no
// member does, the topics are placed apart and that is reported.
//
// A balancer's constructor panics if a topic is in two sets.
func WithCopartitioning(topics ...string) Option {
	set := slices.Compact(slices.Sorted(slices.Values(topics)))
	var fault string
	if len(set) < 2 {
		fault = describeShortSet(set)
	}
	return option(func(c *config) { c.sets, c.setFaults = append(c.sets, set), append(c.setFaults, fault) })
}

func describeShortSet(set []string) string {
	return fmt.Sprintf("WithCopartitioning(%q) had no effect: a set needs two topics", set)
}

// WithProfile sends the leader this member's weight, draining flag and own
// bytes. profile is asked at every join, on the client's goroutine; call
// kgo.Client.ForceRebalance to make a change take effect. A sticky leader of
// this library honours profiles whether or not it has this option, and other
// clients ignore them. A value out of range is corrected and reported.
// WithProfile panics if profile is nil.
func WithProfile(profile func() Profile) Option {
	mustHave(profile != nil, "WithProfile")
	return option(func(c *config) { c.profile = profile })
}

// WithLoad balances measured load, such as lag or bytes a second, in place of
// partition counts. load returns it by topic and partition. The leader asks once
// a rebalance, while the group waits, so return figures measured earlier.
//
// A plan is left alone until its busiest member is 10% above the bound (see
// [LoadReport]) or a member is idle without need. Then few partitions move,
// until it is within 5% or as near as the search gets. A missing, negative, NaN
// or infinite load counts as the mean of the rest. If load fails or panics, or
// all loads are 0, the rebalance goes by count and reports it. WithLoad panics
// if load is nil.
func WithLoad(load func() (map[string][]float64, error)) Option {
	mustHave(load != nil, "WithLoad")
	return option(func(c *config) { c.load = load })
}

func mustHave(isSet bool, caller string) {
	if !isSet {
		panic("assignor: " + caller + " got a nil argument")
	}
}

func (c *config) mustHaveDisjointSets() {
	seen := make(map[string]bool)
	for _, topic := range slices.Concat(c.sets...) {
		if seen[topic] {
			panic(fmt.Sprintf("assignor: topic %q is in two co-partitioned sets", topic))
		}
		seen[topic] = true
	}
}

// An optionSet records which options a strategy made use of.
type optionSet uint32

const (
	optionRacks optionSet = 1 << iota
	optionEvenTopics
	optionCopartitioning
	optionProfile
	optionLoad
)

func (c *config) unusedOptions(used optionSet) (problems []Problem) {
	for _, o := range [...]struct {
		name    string
		option  optionSet
		isGiven bool
	}{
		{"WithRacks", optionRacks, c.racks},
		{"WithEvenTopics", optionEvenTopics, c.evenTopics},
		{"WithCopartitioning", optionCopartitioning, len(c.sets) > 0},
		{"WithProfile", optionProfile, c.profile != nil},
		{"WithLoad", optionLoad, c.load != nil},
	} {
		if o.isGiven && used&o.option == 0 {
			problems = append(problems, Problem{Kind: ProblemUnusedOption, Detail: o.name + " had no effect on this strategy"})
		}
	}
	return problems
}
