package assignor

import (
	"bytes"
	"hash/maphash"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A classFinder lets members with the same topic list share the work on it. It is
// a cache: a list that it has forgotten starts a new class, which only costs time.
type classFinder struct {
	joins  []kmsg.JoinGroupResponseMember
	recent []int32 // by a list's hash: its class plus one

	// By class:
	joinOf []int32 // the first with it
	endOf  []int32 // where its topics end there
}

func (f *classFinder) topicsOf(class int) []byte {
	return f.joins[f.joinOf[class]].ProtocolMetadata[versionSize:f.endOf[class]]
}

func (f *classFinder) find(join, end, hash int32) int32 {
	recent := &f.recent[int(hash)&(len(f.recent)-1)]
	if *recent == 0 || !bytes.Equal(f.topicsOf(int(*recent-1)), f.joins[join].ProtocolMetadata[versionSize:end]) {
		f.joinOf, f.endOf = append(f.joinOf, join), append(f.endOf, end)
		*recent = int32(len(f.joinOf))
	}
	return *recent - 1
}

// hashTopics looks at a long list's size, start, middle and end. Names may differ
// in any of their bytes, so each look is longer than nearly all names.
func hashTopics(topics []byte) int32 {
	const look = 128
	if len(topics) <= 3*look {
		return int32(maphash.Bytes(hashSeed, topics))
	}
	hashAt := func(at int) uint64 { return maphash.Bytes(hashSeed, topics[at:at+look]) }
	return int32(hashAt(0)+hashAt((len(topics)-look)/2)+hashAt(len(topics)-look)) + int32(len(topics))
}

func (r *roster) readTopics(classes *classFinder, scratch *slab) error {
	var mentions, allBytes, mostNames, mostBytes int
	for class := range classes.joinOf {
		count, entries := entriesOf(classes.topicsOf(class))
		mentions, allBytes = mentions+count, allBytes+len(entries)
		mostNames, mostBytes = max(mostNames, count), max(mostBytes, len(entries))
	}
	r.classTopics = newLists(scratch, len(classes.joinOf), mentions)
	// Short lists that differ would soon outgrow a table for one of them: see small-random.
	const leastNames = 512
	if names := min(mentions, leastNames); names > mostNames {
		mostNames, mostBytes = names, min(names*(mostBytes/mostNames), allBytes)
	}
	r.topics = newNameTable(scratch, mostNames, mostBytes, min(mentions, maxTopics))
	for class := range classes.joinOf {
		topics, fit := appendTopics(r.classTopics.items, classes.topicsOf(class), &r.topics)
		if !fit {
			r.topics = nameTable{}
			return errTooManyTopics
		}
		r.classTopics.items = topics
		r.classTopics.close()
	}
	scratch.expect(len(r.members) + int(r.topics.count()))
	return nil
}

// appendTopics adds the numbers of the names in a checked array, and says whether
// they fit within the limit.
func appendTopics(numbers []int32, array []byte, topics *nameTable) ([]int32, bool) {
	next := int32(none)
	for at := 4; at < len(array); {
		var field []byte
		field, at = fieldAt(array, at)
		topic := topics.find(field)
		if topic == none {
			if topics.count() == maxTopics {
				return nil, false
			}
			numbers = append(numbers, topics.add(field))
			continue
		}
		numbers = append(numbers, topic)
		if topic == next {
			end := topics.runFrom(topic+1, array[at:])
			at += int(topics.start[end] - topics.start[topic+1])
			for topic+1 < end {
				topic++
				numbers = append(numbers, topic)
			}
		}
		next = topic + 1
	}
	return numbers, true
}
