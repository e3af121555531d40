package assignor

import (
	"encoding/binary"
	"maps"
	"slices"
)

const (
	// A kafka-go leader fails on any field that came after version 0.
	plainVersion = 0
	claimVersion = 3
)

func appendInt16(b []byte, n int) []byte { return binary.BigEndian.AppendUint16(b, uint16(n)) }

func appendInt32(b []byte, n int32) []byte { return binary.BigEndian.AppendUint32(b, uint32(n)) }

func putInt32(b []byte, at int, n int32) { binary.BigEndian.PutUint32(b[at:at+4:at+4], uint32(n)) }

// A claimList is what a member says it holds: a map, or entries encoded before.
type claimList struct {
	byTopic    map[string][]int32
	encoded    string // an array in canonical form, with its length in front
	generation int32
}

// writeSubscription returns a member's join bytes. It changes no argument.
func writeSubscription(format wireFormat, topics []string, claims claimList, profile []byte) []byte {
	const fixedFields = 40
	size := fixedFields + len(profile)
	for _, topic := range topics {
		size += 2 + len(topic)
	}
	if format == formatPlain {
		b := appendNames(appendInt16(make([]byte, 0, size), plainVersion), topics)
		if profile == nil {
			return appendInt32(b, nullLength)
		}
		return append(appendInt32(b, int32(len(profile))), profile...)
	}

	size += len(claims.encoded)
	for topic, partitions := range claims.byTopic {
		size += 6 + len(topic) + 4*len(partitions)
	}
	b := appendNames(appendInt16(make([]byte, 0, size), claimVersion), topics)
	if format == formatSticky {
		b = appendInt32(appendStickyData(b, claims, profile), 0) // an eager member owns nothing while it joins
	} else {
		// Java up to 3.3 takes the first four bytes of the user data for the generation.
		b = appendInt32(appendInt32(b, int32(4+len(profile))), claims.generation)
		b = claims.appendTo(append(b, profile...))
	}
	return appendInt16(appendInt32(b, claims.generation), nullLength) // kgo fills in the rack
}

// appendStickyData hides the profile in a last entry with no partitions, since
// sarama refuses bytes after the generation.
func appendStickyData(b []byte, claims claimList, profile []byte) []byte {
	start := len(b) + 4
	b = claims.appendTo(appendInt32(b, 0))
	if profile != nil {
		b = appendInt32(append(appendInt16(b, len(profile)), profile...), 0)
		putInt32(b, start, int32At(b, start)+1)
	}
	b = appendInt32(b, claims.generation)
	putInt32(b, start-4, int32(len(b)-start))
	return b
}

// appendNames writes the names sorted, each once. A name too long for the
// protocol can be no topic's, and is left out.
func appendNames(b []byte, names []string) []byte {
	start, count := len(b), int32(0)
	b = appendInt32(b, 0)
	for i, name := range names {
		if i > 0 && names[i-1] >= name {
			return appendNames(b[:start], slices.Compact(slices.Sorted(slices.Values(names))))
		}
		if len(name) <= maxNameBytes {
			b = append(appendInt16(b, len(name)), name...)
			count++
		}
	}
	putInt32(b, start, count)
	return b
}

// appendTo writes topics and partitions sorted, each once.
func (c claimList) appendTo(b []byte) []byte {
	if c.encoded != "" {
		return append(b, c.encoded...)
	}
	topics := slices.AppendSeq(make([]string, 0, len(c.byTopic)), maps.Keys(c.byTopic))
	slices.Sort(topics)
	start, count := len(b), int32(0)
	b = appendInt32(b, 0)
	for _, topic := range topics {
		if partitions := c.byTopic[topic]; len(partitions) > 0 && len(topic) <= maxNameBytes {
			b = appendPartitions(append(appendInt16(b, len(topic)), topic...), partitions)
			count++
		}
	}
	putInt32(b, start, count)
	return b
}

func appendPartitions(b []byte, partitions []int32) []byte {
	start := len(b)
	b = appendInt32(b, int32(len(partitions)))
	for i, partition := range partitions {
		if i > 0 && partitions[i-1] >= partition {
			return appendPartitions(b[:start], slices.Compact(slices.Sorted(slices.Values(partitions))))
		}
		b = appendInt32(b, partition)
	}
	return b
}
