package assignor

import (
	"errors"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A roster is the members' join bytes, read. It is all that the leader knows
// until kgo has looked up the topics' partition counts.
type roster struct {
	members    []member // the readable ones, in the default order
	unreadable []string // the ids of the rest
	problems   []Problem
	details    map[error]string // of the unreadable, each worded once

	// A class is members whose topic lists are the same bytes.
	classTopics lists // by class: numbers in topics, as the members listed them
	topics      nameTable

	isUsedUp bool // a Group has taken classTopics over
}

// A member is one readable member. It is kept small, since groups with more
// members than partitions spend most of their time on it: see surplus.
type member struct {
	join *kmsg.JoinGroupResponseMember
	subscription
	class     int32
	weight    int32
	draining  bool
	readsSome bool // of the group's topics
}

func (m *member) bytesAt(s span) []byte { return m.join.ProtocolMetadata[s.start:s.end] }

func (m *member) id() string { return m.join.MemberID }

func (m *member) rack() []byte { return m.bytesAt(m.rackAt) }

func (m *member) claims() []byte { return m.bytesAt(m.claimsAt) }

// hasClaims is false for an array with nothing after its length.
func (m *member) hasClaims() bool { return m.claimsAt.end-m.claimsAt.start > 4 }

func (r *roster) read(b *Balancer, joins []kmsg.JoinGroupResponseMember, scratch *slab) error {
	if len(joins) > maxMembers {
		return overLimit("members", maxMembers)
	}
	var size int64
	for i := range joins {
		size += int64(len(joins[i].ProtocolMetadata))
	}
	if size > maxJoinBytes {
		return overLimit("bytes of subscriptions", maxJoinBytes)
	}
	scratch.expect((len(joins) + 1) / 2)
	scratch.startWithin(likelyScratch(size))
	order, mayRepeat := inDefaultOrder(joins, scratch)
	reader := joinReader{b.format, joins, order, make([]member, len(joins)), scratch.take(len(joins))}
	runOnMembers(&b.config, reader, len(joins), size)
	classes := r.admitMembers(&reader, mayRepeat, scratch)
	return r.readTopics(&classes, scratch)
}

// likelyScratch is enough numbers for most tiny groups that need no network.
func likelyScratch(joinBytes int64) int { return 96 + int(joinBytes/8) }

// admitMembers keeps the readable members, each once, and returns their classes.
func (r *roster) admitMembers(read *joinReader, mayRepeat bool, scratch *slab) classFinder {
	joins := read.joins
	classes := classFinder{
		joins: joins, recent: scratch.take(1 << bits.Len(uint(len(joins)/2))),
		joinOf: scratch.take(len(joins))[:0], endOf: read.topicsEnd[:0],
	}
	var ids hashIndex
	if mayRepeat {
		ids = newHashIndex(scratch, len(joins))
	}
	failed := read.order[:0] // like endOf, in the places that the loop has passed
	var topicsEnd, hash, class int32
	kept := 0
	for n, i := range read.order {
		m := &read.members[n]
		switch end := read.topicsEnd[n]; end {
		case unreadableJoin:
			r.reportUnreadable(m.id(), read.failure(m))
			failed = append(failed, i)
			continue
		case sameTopics:
		default:
			topicsEnd, hash, class = end, m.class, none
		}
		if mayRepeat && !r.enrol(&ids, joins, i) {
			continue
		}
		if class == none {
			class = classes.find(i, topicsEnd, hash)
		}
		if m.class = class; m.profileAt != (span{}) {
			r.readProfile(m)
		}
		if kept < n {
			read.members[kept] = *m
		}
		kept++
	}
	r.members = read.members[:kept]
	r.unreadable = withRoom(r.unreadable, len(failed))
	for _, i := range failed {
		if !mayRepeat || r.enrol(&ids, joins, i) {
			r.unreadable = append(r.unreadable, joins[i].MemberID)
		}
	}
	return classes
}

// inDefaultOrder also says whether a member id may be repeated, which it cannot
// be if ids alone gave the order and no two were equal.
func inDefaultOrder(joins []kmsg.JoinGroupResponseMember, scratch *slab) (order []int32, mayRepeat bool) {
	order = scratch.take(len(joins))
	for i := range order {
		order[i] = int32(i)
		mayRepeat = mayRepeat || joins[i].InstanceID != nil || i > 0 && compareText(joins[i-1].MemberID, joins[i].MemberID) >= 0
	}
	if mayRepeat {
		sortIfNeeded(order, func(a, b int32) int { return compareJoins(&joins[a], &joins[b]) })
	}
	return order, mayRepeat
}

// sortIfNeeded is for input that nearly always comes sorted.
func sortIfNeeded(s []int32, compare func(a, b int32) int) {
	if !slices.IsSortedFunc(s, compare) {
		slices.SortFunc(s, compare)
	}
}

// enrol records a join's member id, and says whether it is the first with it.
func (r *roster) enrol(ids *hashIndex, joins []kmsg.JoinGroupResponseMember, i int32) bool {
	id := joins[i].MemberID
	hash := maphash.String(hashSeed, id)
	if ids.find(hash, func(other int32) bool { return joins[other].MemberID == id }) != none {
		r.report(ProblemRepeatedMember, id, "is listed more than once, and counts once")
		return false
	}
	ids.add(hash, i)
	return true
}

func (r *roster) readProfile(m *member) {
	if m.profileAt == lostProfile {
		m.profileAt = span{}
		r.report(ProblemUserData, m.id(), "cannot read its user data, so its profile and its claims are lost")
		return
	}
	profile, err := decodeProfile(m.bytesAt(m.profileAt))
	m.weight, m.draining = int32(profile.Weight), profile.Draining
	if errors.Is(err, errProfileDamaged) {
		r.report(ProblemUserData, m.id(), err.Error())
	} else if err != nil {
		r.report(ProblemProfile, m.id(), err.Error())
	}
}

func (r *roster) reportUnreadable(id string, err error) {
	if r.details == nil {
		r.details = map[error]string{}
	}
	if r.details[err] == "" {
		r.details[err] = "cannot read its subscription, so it gets nothing: " + err.Error()
	}
	r.report(ProblemUnreadableMember, id, r.details[err])
}

func (r *roster) report(kind ProblemKind, id, detail string) {
	r.problems = append(withRoom(r.problems, 1), Problem{Kind: kind, Member: id, Detail: detail})
}

func (r *roster) topicSet() map[string]struct{} {
	set := make(map[string]struct{}, r.topics.count())
	for topic := range r.topics.count() {
		set[r.topics.name(topic)] = struct{}{}
	}
	return set
}
