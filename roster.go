package assignor

import (
	"errors"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A roster is the members' join bytes, read. It is all that the leader knows
// until kgo has looked up the topics' partition counts.
type roster struct {
	members    []member // the readable ones, in the default order
	unreadable []string // the ids of the rest
	problems   []Problem

	// A class is the members whose topic lists are the same bytes.
	classTopics lists    // by class: numbers in topics, as the members listed them
	topics      nameSet  // in order of first mention
	topicNames  []string // the same, as strings
}

// A member is one readable member. Its slices point into the join bytes.
type member struct {
	id         string
	instanceID *string
	rack       []byte
	claims     []byte
	data       []byte // of its profile
	generation int32
	class      int32
	weight     int32
	draining   bool
}

func (r *roster) read(format wireFormat, joins []kmsg.JoinGroupResponseMember, scratch *slab) error {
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
	scratch.expect(len(joins) / 2)
	return r.readTopics(r.readMembers(format, joins, scratch), scratch)
}

// readMembers returns the topic list of each class.
func (r *roster) readMembers(format wireFormat, joins []kmsg.JoinGroupResponseMember, scratch *slab) [][]byte {
	const fewClasses = 3
	classes := newNameSet(scratch, fewClasses)
	ids := newHashIndex(scratch, len(joins))
	r.members = make([]member, 0, len(joins))
	var lastTopics []byte
	lastClass := int32(none)
	var failed []int32
	for _, i := range inDefaultOrder(joins, scratch) {
		join := &joins[i]
		s, err := readSubscription(format, join.ProtocolMetadata, lastTopics)
		if count, _ := entriesOf(s.topics); count > maxTopics {
			err = overLimit("topics", maxTopics)
		}
		if err != nil {
			r.report(ProblemUnreadableMember, join.MemberID, "cannot read its subscription, so it gets nothing: "+err.Error())
			failed = append(failed, i)
			continue
		}
		if !r.enrol(&ids, joins, i) {
			continue
		}
		// readSubscription returns the very slice that it was given, if that matched.
		if lastTopics == nil || &s.topics[0] != &lastTopics[0] {
			lastTopics, lastClass = s.topics, classes.intern(s.topics, none)
		}
		r.members = append(r.members, member{
			id: join.MemberID, instanceID: join.InstanceID, rack: s.rack,
			claims: s.claims, generation: s.generation, class: lastClass, weight: 1,
		})
		r.readProfile(&r.members[len(r.members)-1], &s)
	}
	for _, i := range failed {
		if r.enrol(&ids, joins, i) {
			r.unreadable = append(r.unreadable, joins[i].MemberID)
		}
	}
	return classes.names
}

func inDefaultOrder(joins []kmsg.JoinGroupResponseMember, scratch *slab) []int32 {
	order := scratch.take(len(joins))
	for i := range order {
		order[i] = int32(i)
	}
	sortIfNeeded(order, func(a, b int32) int { return compareJoins(&joins[a], &joins[b]) })
	return order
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

func (r *roster) readProfile(m *member, s *subscription) {
	if s.lostProfile {
		r.report(ProblemUserData, m.id, "cannot read its user data, so its profile and its claims are lost")
	}
	if s.profile == nil {
		return
	}
	profile, err := decodeProfile(s.profile)
	m.weight, m.draining, m.data = int32(profile.Weight), profile.Draining, profile.Data
	if errors.Is(err, errProfileDamaged) {
		r.report(ProblemUserData, m.id, err.Error())
	} else if err != nil {
		r.report(ProblemProfile, m.id, err.Error())
	}
}

func (r *roster) report(kind ProblemKind, id, detail string) {
	r.problems = append(r.problems, Problem{Kind: kind, Member: id, Detail: detail})
}

func (r *roster) readTopics(classes [][]byte, scratch *slab) error {
	mentions, longest := 0, 0
	for _, array := range classes {
		count, _ := entriesOf(array)
		mentions, longest = mentions+count, max(longest, count)
	}
	r.classTopics = newLists(scratch, len(classes), mentions)
	r.topics = newNameSet(scratch, longest)
	for _, array := range classes {
		topic := int32(none)
		for _, entries := entriesOf(array); len(entries) > 0; {
			var name []byte
			name, entries = cutName(entries)
			if len(r.topics.names) == maxTopics && r.topics.find(name, topic+1) == none {
				return overLimit("topics", maxTopics)
			}
			topic = r.topics.intern(name, topic+1)
			r.classTopics.items = append(r.classTopics.items, topic)
		}
		r.classTopics.close()
	}
	r.topicNames = asStrings(r.topics.names)
	scratch.expect(len(r.members) + len(r.topicNames))
	return nil
}

// asStrings cuts all of the strings from one.
func asStrings(names [][]byte) []string {
	size := 0
	for _, name := range names {
		size += len(name)
	}
	var text strings.Builder
	text.Grow(size)
	cut := make([]string, len(names))
	for i, name := range names {
		text.Write(name)
		cut[i] = text.String()[text.Len()-len(name):]
	}
	return cut
}

func (r *roster) topicSet() map[string]struct{} {
	set := make(map[string]struct{}, len(r.topicNames))
	for _, name := range r.topicNames {
		set[name] = struct{}{}
	}
	return set
}
