package assignor

import (
	"errors"
	"slices"
)

// A Strategy decides which member reads which partition. Assign must assign or
// skip every partition of the group, and should give the same plan for the same
// group. The library does the rest: the bytes, rival claims, validation and the
// cooperative handover. An error or a panic fails the rebalance.
//
// A [Balancer] that is used from several goroutines calls Assign from them too.
type Strategy interface {
	Assign(*Group, *Plan) error
}

// StrategyFunc makes a function a [Strategy].
type StrategyFunc func(*Group, *Plan) error

// Assign calls f.
func (f StrategyFunc) Assign(g *Group, p *Plan) error { return f(g, p) }

// A Plan is what a [Strategy] writes: an owner for each partition. A partition
// is open until it is assigned or skipped. Its methods return no errors: the
// first mistake becomes a [PlanError] that fails the rebalance. A Plan is not
// safe for concurrent use.
type Plan struct {
	group   *Group
	ownerOf []int32 // by partition: a member, noMember while open, skippedPart or heldFor a member
	isBlank bool    // every partition is open

	count []int32 // by member; nil until Count needs it

	restrictionOf []int32 // by topic: a list in restrictions, or none; nil without any
	restrictions  *listSet

	joinedSets lists // the co-partitioned topics that AssignSticky kept together
	err        error

	changed []int32 // see listChanges
}

const skippedPart = noMember - 1

func (p *Plan) init(g *Group) {
	p.group, p.ownerOf, p.isBlank = g, g.scratch.takeFilled(g.partitionCount(), noMember), true
}

func (p *Plan) ownersOf(t int32) []int32 {
	return p.ownerOf[p.group.firstPart[t]:p.group.firstPart[t+1]]
}

// Assign gives an open partition to a member that subscribes to its topic.
func (p *Plan) Assign(t Topic, partition int32, m Member) {
	if m.group != p.group {
		p.fail(ErrInvalidHandle, t.Name(), partition, m.ID())
	} else if p.close(t, partition, m.index, m.ID()) && p.count != nil {
		p.count[m.index]++
	}
}

// Skip gives an open partition to nobody, on purpose. Nobody reads it until a
// later rebalance assigns it.
func (p *Plan) Skip(t Topic, partition int32) { p.close(t, partition, skippedPart, "") }

func (p *Plan) close(t Topic, partition, owner int32, id string) bool {
	switch i := t.locate(partition); {
	case t.group != p.group:
		p.fail(ErrInvalidHandle, t.Name(), partition, id)
	case i == none:
		p.fail(ErrOutOfRange, t.Name(), partition, id)
	case p.ownerOf[i] != noMember:
		p.fail(ErrAssignedTwice, t.Name(), partition, id)
	default:
		p.ownerOf[i], p.isBlank = owner, false
		return true
	}
	return false
}

// Restrict makes [AssignRange], [AssignRoundRobin] and [AssignSticky] give the
// topic's open partitions to these members only. Members that do not subscribe
// to it are ignored; if that leaves none, the partitions stay open. A later call
// for the same topic replaces this one. [Plan.Assign] is not bound by it.
func (p *Plan) Restrict(t Topic, to ...Member) {
	g := p.group
	if t.group != g {
		p.fail(ErrInvalidHandle, t.Name(), noPartition, "")
		return
	}
	allowed := make([]int32, 0, len(to))
	for _, m := range to {
		if m.group != g {
			p.fail(ErrInvalidHandle, t.Name(), noPartition, m.ID())
			return
		}
		if g.subscribes(m.index, t.index) {
			allowed = append(allowed, m.index)
		}
	}
	if p.restrictionOf == nil {
		p.restrictionOf, p.restrictions = g.scratch.takeFilled(len(g.topicNames), none), new(newListSet(g.scratch, 1, len(to)))
	}
	slices.Sort(allowed)
	p.restrictionOf[t.index] = p.restrictions.intern(slices.Compact(allowed))
}

// Owner returns the member that the plan gives a partition to so far. It
// reports false if the partition is open or skipped.
func (p *Plan) Owner(t Topic, partition int32) (Member, bool) {
	if t.group != p.group {
		p.fail(ErrInvalidHandle, t.Name(), partition, "")
	} else if i := t.locate(partition); i != none && p.ownerOf[i] >= 0 {
		return Member{p.group, p.ownerOf[i]}, true
	}
	return Member{}, false
}

// Count returns how many partitions the plan gives a member so far.
func (p *Plan) Count(m Member) int {
	if m.group != p.group {
		p.fail(ErrInvalidHandle, "", noPartition, m.ID())
		return 0
	}
	if p.count == nil {
		p.count = make([]int32, len(p.group.members))
		for _, owner := range p.ownerOf {
			if owner >= 0 {
				p.count[owner]++
			}
		}
	}
	return int(p.count[m.index])
}

func (p *Plan) fail(rule error, topic string, partition int32, member string) {
	if p.err == nil {
		p.err = &PlanError{Protocol: p.group.balancer.protocol, Topic: topic, Partition: partition, Member: member, Err: rule}
	}
}

func (p *Plan) isRestricted(t int32) bool {
	return p.restrictionOf != nil && p.restrictionOf[t] != none
}

// candidates returns the members that a built-in may give a topic to, ascending.
func (p *Plan) candidates(t int32) []int32 {
	if p.isRestricted(t) {
		return p.restrictions.at(p.restrictionOf[t])
	}
	return p.group.subscribersOf(t)
}

func countOpen(owners []int32) (open int32) {
	for _, m := range owners {
		if m == noMember {
			open++
		}
	}
	return open
}

// firstOpen returns the index of the first open partition, or none.
func firstOpen(owners []int32) int {
	start := 0
	for startsWithRun(owners[start:]) && owners[start] != noMember {
		start += runLength(owners[start:])
	}
	for ; start+4 <= len(owners); start += 4 {
		if four := owners[start : start+4 : start+4]; four[0]|four[1]|four[2]|four[3] < 0 {
			break
		}
	}
	if i := slices.Index(owners[start:], noMember); i != none {
		return start + i
	}
	return none
}

var errForeignPlan = errors.New("assign: the plan is not of this group's rebalance")

// fillWith runs a built-in strategy, which writes ownerOf directly.
func (p *Plan) fillWith(g *Group, strategy func(*Group, *Plan)) error {
	if p == nil || g == nil || p.group != g {
		return errForeignPlan
	}
	if p.err == nil {
		strategy(g, p)
		p.isBlank, p.count = false, nil
	}
	return p.err
}
