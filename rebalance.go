package assignor

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A rebalance is the leader's job, from join bytes to sync bytes.
type rebalance struct {
	balancer *Balancer
	joins    []kmsg.JoinGroupResponseMember
	info     kgo.BalanceInfo
	scratch  slab
	roster   roster
	refusal  error         // a limit that the joins are over
	reading  time.Duration // how long the roster took, if there is an observer
}

var (
	_ kgo.GroupMemberBalancerOrError = (*rebalance)(nil)
	_ kgo.GroupMemberBalancerInfo    = (*rebalance)(nil)
)

// An outcome is what came of a rebalance, as far as it got.
type outcome struct {
	group    *Group // nil if the group was refused
	plan     *Plan  // nil unless the plan is valid and was encoded
	syncs    syncAssignments
	problems []Problem // with err as the last, if there is one
	err      error
}

func startRebalance(b *Balancer, joins []kmsg.JoinGroupResponseMember) *rebalance {
	r := &rebalance{balancer: b, joins: joins, info: kgo.BalanceInfo{Generation: noGeneration}}
	if b.observer != nil {
		defer func(start time.Time) { r.reading = time.Since(start) }(time.Now())
	}
	r.refusal = r.roster.read(b, joins, &r.scratch)
	return r
}

func (r *rebalance) SetBalanceInfo(info kgo.BalanceInfo) { r.info = info }

// Balance is for callers that do not know BalanceOrError. kgo takes nil as a failure.
func (r *rebalance) Balance(counts map[string]int32) kgo.IntoSyncAssignment {
	syncs, _ := r.BalanceOrError(counts)
	return syncs
}

func (r *rebalance) BalanceOrError(counts map[string]int32) (kgo.IntoSyncAssignment, error) {
	var start time.Time
	if r.balancer.observer != nil {
		start = time.Now()
	}
	o := r.run(counts)
	r.log(o.problems)
	if r.balancer.observer != nil {
		r.observe(o, r.reading+time.Since(start))
	}
	if o.err != nil {
		return nil, o.err
	}
	return o.syncs, nil
}

// run logs nothing and calls no observer.
func (r *rebalance) run(counts map[string]int32) (o outcome) {
	o.err = r.plan(counts, &o)
	o.problems = slices.Clip(r.roster.problems)
	if o.group != nil {
		o.problems = append(o.problems, o.group.problems...)
	}
	if o.err != nil {
		o.problems = append(o.problems, Problem{Kind: ProblemFailed, Detail: o.err.Error()})
	}
	return o
}

func (r *rebalance) plan(counts map[string]int32, o *outcome) error {
	b := r.balancer
	if r.roster.isUsedUp { // kgo asks once, but another caller may ask again
		r.roster = roster{}
		r.refusal = r.roster.read(b, r.joins, &r.scratch)
	}
	if r.refusal != nil {
		return r.failure(r.refusal)
	}
	both := &struct {
		group Group
		plan  Plan
	}{group: Group{balancer: b, info: &r.info, scratch: &r.scratch}} // in one allocation
	g, p := &both.group, &both.plan
	if err := g.build(&r.roster, counts); err != nil {
		return r.failure(err)
	}
	o.group = g
	if b.load != nil {
		g.measureLoads(b.load)
	}

	p.init(g)
	// A mistake in the plan comes first: the strategy's own error often follows from it.
	if err := guard("strategy", func() error { return b.strategy.Assign(g, p) }); err != nil && p.err == nil {
		return r.failure(err)
	}
	p.listChanges(g.mostChangesToList())
	if err := p.validate(); err != nil {
		return err
	}
	if len(g.topicNames) > 0 {
		g.problems = append(g.problems, b.unusedOptions(optionSet(g.usedOptions.Load()))...)
	}

	held := b.IsCooperative() && p.holdBack()
	syncs, err := writeAssignments(p, r.roster.unreadable)
	if err != nil {
		return r.failure(err)
	}
	if b.load != nil {
		b.lastHandover.record(g, held || b.IsCooperative() && p.takesClaimsAway())
	}
	o.plan, o.syncs = p, syncs
	return nil
}

func (r *rebalance) failure(cause error) error {
	return fmt.Errorf("balance protocol %q: %w", r.balancer.protocol, cause)
}

func (r *rebalance) log(problems []Problem) {
	if len(problems) > 0 {
		logProblems(r.balancer.logger, problems, logText("group", r.info.Group, maxLoggedName),
			slog.Int("generation", int(r.info.Generation)), logText("protocol", r.balancer.protocol, maxLoggedName))
	}
}

func (r *rebalance) observe(o outcome, took time.Duration) {
	if err := guard("observer", func() error { r.balancer.observer(r.report(o, took)); return nil }); err != nil {
		r.log([]Problem{{Kind: ProblemObserver, Detail: err.Error()}})
	}
}
