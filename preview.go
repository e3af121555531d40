package assignor

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// The built-in strategies need two rounds. One that needs more than this keeps
// a live group from reading for as long as one that never settles.
const maxPreviewRounds = 10

var errUnsettled = errors.New("the group never settles")

// Preview says what a rebalance would do, with no broker. The scenario takes the
// path of a live group, bytes included, and a cooperative one takes it again
// until nobody has to let go of anything. The report has that settled result,
// and its moves from the scenario's claims, under any protocol.
//
// Profiles come from the scenario, not from [WithProfile]. So do loads; only if
// it has none is the callback of [WithLoad] asked. Preview logs nothing, calls
// no observer and changes nothing, so it is safe on a balancer in use.
//
// The error names the field of a wrong scenario, or is the report's Err: the
// rebalance failed, or had not settled after ten rounds.
func (b *Balancer) Preview(s Scenario) (Report, error) {
	if err := s.validate(); err != nil {
		return Report{}, fmt.Errorf("preview scenario: %w", err)
	}
	report, err := b.settle(s)
	if err != nil && report.Err == nil {
		report.Err, report.Problems = err, append(report.Problems, Problem{Kind: ProblemFailed, Detail: err.Error()})
	}
	return report, err
}

// settle previews a valid scenario. A group that never settles gives an error
// and the report of its last round, in which nothing failed.
func (b *Balancer) settle(s Scenario) (Report, error) {
	p := newPreview(b, s)
	for rounds, now := 1, s; ; rounds++ {
		r, o := p.runRound(now)
		if o.err != nil {
			return p.report(r, o, rounds), o.err
		}
		next, revoked, err := p.takeUp(now, o.syncs, r.info.Generation)
		if err != nil {
			return Report{Err: err}, err
		}
		if revoked == nil || !b.IsCooperative() {
			return p.report(r, o, rounds), nil
		}
		if rounds == maxPreviewRounds {
			return p.report(r, o, rounds), fmt.Errorf("balance protocol %q: %w: round %d still takes topic %q partition %d from member %q",
				b.protocol, errUnsettled, rounds, revoked.Topic, revoked.Partition, revoked.From)
		}
		now = next
	}
}

// A preview is the rounds of one scenario.
type preview struct {
	leader   *Balancer // a copy, with a memory of its own
	start    Scenario
	took     time.Duration
	problems []Problem // of all rounds, each once
}

func newPreview(b *Balancer, s Scenario) *preview {
	leader := &Balancer{protocol: b.protocol, format: b.format, strategy: b.strategy, config: b.config}
	leader.observer = nil
	if b.load != nil && s.hasLoads() {
		leader.load = func() (map[string][]float64, error) { return s.loads(), nil }
	}
	return &preview{leader: leader, start: s}
}

func (p *preview) runRound(s Scenario) (*rebalance, outcome) {
	joins, counts, info := s.joins(p.leader.format), s.partitionCounts(), s.balanceInfo()
	start := time.Now()
	r := startRebalance(p.leader, joins)
	r.SetBalanceInfo(info)
	o := r.run(counts)
	p.took += time.Since(start)

	seen := make(map[Problem]bool, len(p.problems))
	for _, problem := range p.problems {
		seen[problem] = true
	}
	for _, problem := range o.problems {
		if !seen[problem] {
			p.problems = append(p.problems, problem)
		}
	}
	return r, o
}

// takeUp has every member read its assignment. It also returns a partition that
// one of them lost, if there is any: a cooperative member then joins again.
func (p *preview) takeUp(s Scenario, syncs syncAssignments, generation int32) (next Scenario, revoked *Move, err error) {
	bytesOf := make(map[string][]byte, len(syncs))
	for _, sync := range syncs {
		bytesOf[sync.MemberID] = sync.MemberAssignment
	}
	s.Members = slices.Clone(s.Members)
	for i := range s.Members {
		m := &s.Members[i]
		assigned, err := p.leader.ParseSyncAssignment(bytesOf[m.ID])
		if err != nil {
			return s, nil, err
		}
		if revoked == nil {
			revoked = m.firstLoss(assigned)
		}
		m.Generation, m.Claims = generation, assigned
	}
	return s, revoked, nil
}

func (m ScenarioMember) firstLoss(assigned Assignment) (first *Move) {
	for topic, claimed := range m.Claims {
		i := slices.IndexFunc(claimed, func(partition int32) bool { return !isAmongSorted(assigned[topic], partition) })
		if i >= 0 && (first == nil || topic < first.Topic) {
			first = &Move{Topic: topic, Partition: claimed[i], From: m.ID}
		}
	}
	return first
}

// report describes the last round as the result of them all.
func (p *preview) report(r *rebalance, o outcome, rounds int) Report {
	o.problems = p.problems
	if o.plan != nil && p.leader.load == nil && p.start.hasLoads() {
		// The plan has ignored the loads, and the report shows what that costs.
		_ = o.group.setLoads(p.start.loads()) // if all are 0 there is nothing to show
	}
	report := r.report(o, p.took)
	report.Rounds = rounds
	if o.plan != nil {
		o.group.replaceClaims(p.start)
		report.listMoves(o.plan)
	}
	return report
}

// replaceClaims puts a scenario's claims in place of those of a finished round.
func (g *Group) replaceClaims(s Scenario) {
	indexOf := make(map[string]int32, len(g.members))
	for m := range g.members {
		indexOf[g.members[m].id] = int32(m)
	}
	g.claimantOf = slices.Repeat([]int32{noMember}, g.partitionCount())
	for _, claimant := range s.Members {
		m, isReadable := indexOf[claimant.ID]
		if !isReadable {
			continue
		}
		g.members[m].generation = claimant.Generation
		for name, partitions := range claimant.Claims {
			if t := g.findTopic(name); t != none {
				claimants := g.claimantOf[g.firstPart[t]:]
				for _, partition := range partitions {
					claimants[partition] = g.newerClaim(claimants[partition], m)
				}
			}
		}
	}
}

// nextGeneration is that of the scenario's rebalance.
func (s Scenario) nextGeneration() int32 {
	var newest int32
	for _, m := range s.Members {
		newest = max(newest, m.Generation)
	}
	return min(newest, math.MaxInt32-1) + 1
}
