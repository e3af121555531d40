package assignor

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// A strategy may move a few partitions in each round, and so need many. One that
// takes the same partition away again and again is going round in circles.
const (
	maxRevocations   = 5 // of one partition
	maxPreviewRounds = 1000
)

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
// rebalance failed, or the group never settles, which is taken to be so once a
// partition has been revoked five times or 1,000 rounds have passed.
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
		next, err := p.takeUp(now, o.syncs, r.info.Generation)
		if err != nil {
			return Report{Err: err}, err
		}
		var revoked []topicPartition
		if b.IsCooperative() {
			revoked = revokedBetween(now, next)
		}
		if err := p.countRevocations(revoked, rounds); err != nil {
			return p.report(r, o, rounds), r.failure(err)
		}
		if len(revoked) == 0 {
			return p.report(r, o, rounds), nil
		}
		now = next
	}
}

// A preview is the rounds of one scenario.
type preview struct {
	leader   *Balancer
	start    Scenario
	took     time.Duration
	problems []Problem // of all rounds, each once

	revocations map[topicPartition]int
}

type topicPartition struct {
	topic     string
	partition int32
}

// detached returns a copy with no observer, and a memory of its own.
func (b *Balancer) detached() *Balancer {
	detached := &Balancer{protocol: b.protocol, format: b.format, strategy: b.strategy, config: b.config}
	detached.observer = nil
	return detached
}

func newPreview(b *Balancer, s Scenario) *preview {
	leader := b.detached()
	if b.load != nil && s.hasLoads() {
		leader.load = func() (map[string][]float64, error) { return s.loads(), nil }
	}
	return &preview{leader: leader, start: s, revocations: make(map[topicPartition]int)}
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

// takeUp has every member read its assignment.
func (p *preview) takeUp(s Scenario, syncs syncAssignments, generation int32) (Scenario, error) {
	bytesOf := make(map[string][]byte, len(syncs))
	for _, sync := range syncs {
		bytesOf[sync.MemberID] = sync.MemberAssignment
	}
	s.Members = slices.Clone(s.Members)
	for i, m := range s.Members {
		assigned, err := p.leader.ParseSyncAssignment(bytesOf[m.ID])
		if err != nil {
			return s, err
		}
		s.Members[i].Generation, s.Members[i].Claims = generation, assigned
	}
	return s, nil
}

// revokedBetween returns what members lost in a round, sorted and each once. A
// cooperative member that loses anything joins again.
func revokedBetween(before, after Scenario) (revoked []topicPartition) {
	for i, m := range before.Members {
		for topic, claimed := range m.Claims {
			kept := after.Members[i].Claims[topic]
			for _, partition := range claimed {
				if !isAmongSorted(kept, partition) {
					revoked = append(revoked, topicPartition{topic, partition})
				}
			}
		}
	}
	slices.SortFunc(revoked, func(a, b topicPartition) int {
		return cmp.Or(cmp.Compare(a.topic, b.topic), cmp.Compare(a.partition, b.partition))
	})
	return slices.Compact(revoked)
}

// countRevocations returns an error once there is no hope that the group settles.
func (p *preview) countRevocations(revoked []topicPartition, round int) error {
	for _, r := range revoked {
		if p.revocations[r]++; p.revocations[r] == maxRevocations || round == maxPreviewRounds {
			return fmt.Errorf("%w: after %d rounds, topic %q partition %d has been revoked %s",
				errUnsettled, round, r.topic, r.partition, counted(p.revocations[r], "time"))
		}
	}
	return nil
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
		indexOf[g.members[m].id()] = int32(m)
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
