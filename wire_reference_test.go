package assignor_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// This file is docs/formats.md as code over kmsg: it says what a leader must
// make of any bytes at all, and shares nothing with our parser.

// wireRead returns what m.Join says, or false if it must be refused.
func wireRead(p wireProtocol, m testMember) (testMember, bool) {
	var meta kmsg.ConsumerMemberMetadata
	b := m.Join
	if bytes.HasPrefix(b, []byte{0, 1}) && meta.ReadFrom(b) != nil {
		b = slices.Concat([]byte{0, 0}, b[2:]) // kafka-go's version 1
		if meta = (kmsg.ConsumerMemberMetadata{}); meta.ReadFrom(b) != nil || len(meta.AppendTo(nil)) != len(b) {
			return m, false
		}
	}
	if meta.ReadFrom(b) != nil || meta.Version < 0 || !wireOnlyNullsDiffer(b, meta.AppendTo(nil)) {
		return m, false
	}

	read := testMember{ID: m.ID, InstanceID: m.InstanceID, Topics: meta.Topics, Generation: -1, Claims: holdings{}}
	if meta.Rack != nil {
		read.Rack = *meta.Rack
	}
	var sticky kmsg.StickyMemberMetadata
	data, profile := meta.UserData, meta.UserData
	isSticky := sticky.ReadFrom(data) == nil && wireOnlyNullsDiffer(data, sticky.AppendTo(nil))
	switch {
	case p.cooperative:
		for _, owned := range meta.OwnedPartitions {
			read.Claims[owned.Topic] = append(read.Claims[owned.Topic], owned.Partitions...)
		}
		switch profile = data[min(4, len(data)):]; {
		case meta.Generation >= 0:
			read.Generation = meta.Generation
		case len(data) == 4, bytes.HasPrefix(profile, []byte(wireProfileMagic)):
			read.Generation = int32(binary.BigEndian.Uint32(data))
		case isSticky && len(data) == len(sticky.AppendTo(nil)):
			read.Generation = sticky.Generation
		}
	case p.sticky && isSticky:
		read.Generation, profile = sticky.Generation, nil
		for _, entry := range sticky.CurrentAssignment {
			read.Claims[entry.Topic], profile = append(read.Claims[entry.Topic], entry.Partitions...), []byte(entry.Topic)
		}
	case p.sticky:
		profile = nil
	}
	if rest, ok := bytes.CutPrefix(profile, []byte(wireProfileMagic)); ok && len(rest) >= 6 && rest[0] > 0 && int(binary.BigEndian.Uint16(rest[4:])) <= len(rest)-6 {
		read.Weight, read.Draining = min(int(binary.BigEndian.Uint16(rest[1:])), 10_000), rest[3]&1 != 0
	}
	read.Generation = max(read.Generation, -1)
	return read, true
}

// wireOnlyNullsDiffer finds the lengths below -1, which kmsg takes for null.
// Written again, a null array has length 0 and any other null has -1.
func wireOnlyNullsDiffer(sent, rewritten []byte) bool {
	for i := 0; i < len(rewritten); i++ {
		if sent[i] == rewritten[i] {
			continue
		}
		if !bytes.HasPrefix(sent[i:], []byte{0xff, 0xff, 0xff, 0xff}) {
			return false
		}
		i += 3
	}
	return true
}

// wireTidy returns g with nothing repeated, unsorted, missing or out of range.
func wireTidy(g testGroup) testGroup {
	g.Topics = slices.DeleteFunc(slices.Clone(g.Topics), func(t testTopic) bool { return t.Partitions <= 0 })
	g.Members = slices.Clone(g.Members)
	counts := g.counts()
	for i, m := range g.Members {
		claims := holdings{}
		for topic, partitions := range m.Claims {
			partitions = slices.DeleteFunc(slices.Clone(partitions), func(p int32) bool { return p < 0 || p >= counts[topic] })
			if slices.Sort(partitions); len(partitions) > 0 {
				claims[topic] = slices.Compact(partitions)
			}
		}
		topics := slices.DeleteFunc(slices.Sorted(slices.Values(m.Topics)), func(topic string) bool { return counts[topic] == 0 })
		g.Members[i].Topics, g.Members[i].Claims = slices.Compact(topics), claims
	}
	return g
}

// A wireOutcome is all that a leader gives out in one round.
type wireOutcome struct {
	plan     testPlan
	problems []assignor.Problem
	log      string
}

func (o wireOutcome) names(kind assignor.ProblemKind, id string) bool {
	return slices.ContainsFunc(o.problems, func(p assignor.Problem) bool { return p.Kind == kind && p.Member == id })
}

// wireLead runs one round, and fails if the leader changes what it was given.
func wireLead(p wireProtocol, rules testRules, g testGroup) (o wireOutcome, err error) {
	var log bytes.Buffer
	b := p.following(rules, assignor.WithLogger(slog.New(slog.NewTextHandler(&log, nil))),
		assignor.WithObserver(func(r assignor.Report) { o.problems = r.Problems }))
	joins, sent := g.joins(b), g.joins(b)
	for i := range joins {
		joins[i].ProtocolMetadata = bytes.Clone(joins[i].ProtocolMetadata)
	}
	syncs, err := leadRound(b, joins, g.counts(), g.info())
	if err != nil {
		return o, err
	}
	if !reflect.DeepEqual(sent, joins) {
		return o, errors.New("the leader changed the joins")
	}
	o.log = log.String()
	o.plan, err = decodePlan(syncs)
	return o, err
}

// wireCheckLeader has ours lead members that sent any bytes. The plan must be
// valid, and the very one that the readable members get from tidy bytes.
func wireCheckLeader(p wireProtocol, rules testRules, g testGroup) (o wireOutcome, tidy testGroup, err error) {
	if o, err = wireLead(p, rules, g); err != nil {
		return o, tidy, err
	}
	served := testPlan{}
	tidy = testGroup{Generation: g.round(), Topics: g.Topics}
	for _, m := range g.Members {
		held, answered := o.plan[m.ID]
		read, readable := wireRead(p, m)
		switch {
		case !answered:
			return o, tidy, fmt.Errorf("%s has no assignment", m.ID)
		case readable == o.names(assignor.ProblemUnreadableMember, m.ID):
			return o, tidy, fmt.Errorf("%s is readable: %t, but the problems are %v", m.ID, readable, o.problems)
		case readable:
			tidy, served[m.ID] = tidy.with(read), held
		case len(held) > 0:
			return o, tidy, fmt.Errorf("%s is unreadable, but gets %v", m.ID, held)
		}
	}
	tidy = wireTidy(tidy)
	want, err := runRound(p.following(rules), wireEncoded(p, tidy))
	if err != nil {
		return o, tidy, err
	}
	if !reflect.DeepEqual(want, served) {
		return o, tidy, fmt.Errorf("the plan is %v, but tidy bytes give %v", served, want)
	}
	o.plan = served
	return o, tidy, checkPlan(tidy, rules, served, p.cooperative)
}

// wireBalance ends a rebalance with nothing allocated on the test's side.
func wireBalance(leader kgo.GroupMemberBalancer, counts map[string]int32, info kgo.BalanceInfo) error {
	leader.(kgo.GroupMemberBalancerInfo).SetBalanceInfo(info)
	_, err := leader.(kgo.GroupMemberBalancerOrError).BalanceOrError(counts)
	return err
}
