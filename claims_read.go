package assignor

import (
	"math"
	"slices"
)

// A claimReader enters members' claims in Group.claimantOf.
type claimReader struct {
	*Group
	topics  *nameTable
	targets []claimTarget // by the roster's topic
}

// A claimTarget is a topic as a claim names it.
type claimTarget struct {
	field       fourWords // or words that no field has
	tailAt      uint32    // where its last two words start
	first, size uint32    // its partitions
}

func (g *Group) newClaimReader(topics *nameTable, indexOf []int32) claimReader {
	targets := make([]claimTarget, len(indexOf))
	for topic, t := range indexOf {
		target := &targets[topic]
		if field := topics.field(int32(topic)); isFourWords(field) {
			target.field, target.tailAt = endsOf(field), uint32(len(field)-2*wordSize)
		} else {
			target.field.a = math.MaxUint64 // a negative length
		}
		if t != none {
			target.first, target.size = uint32(g.firstPart[t]), uint32(g.sizeOf(t))
		}
	}
	return claimReader{Group: g, topics: topics, targets: targets}
}

// read takes the member's subscription too, since its claims mostly come in that order.
func (r *claimReader) read(m int32, array []byte, subscribed []int32) {
	at, next := r.readInOrder(m, array[4:], subscribed)
	for at += 4; at < len(array); {
		field, end := fieldAt(array, at)
		topic := r.topics.find(field)
		if at = end + 4 + 4*int(max(int32At(array, end), 0)); topic == none {
			continue
		}
		first, size := r.targets[topic].first, r.targets[topic].size
		for end += 4; end < at; end += 4 {
			p := uint32(int32At(array, end))
			if p >= size {
				continue
			}
			if claimant := &r.claimantOf[first+p]; *claimant == noMember {
				*claimant = m
			} else {
				*claimant = r.newerClaim(*claimant, m)
			}
		}
		switch {
		case next < len(subscribed) && subscribed[next] == topic:
			bytes, entries := r.readInOrder(m, array[at:], subscribed[next+1:])
			at, next = at+bytes, next+1+entries
		case int(topic) < len(subscribed) && subscribed[topic] == topic:
			next = max(next, int(topic)+1) // never back, so the scans below add up to one
		default:
			skipped := slices.Index(subscribed[next:], topic)
			if next += skipped + 1; skipped == none {
				subscribed, next = nil, 0
			}
		}
	}
}

// readInOrder takes entries for as long as each is of the next of some topics, and
// claims only what nobody has. It needs no lookup: see million-leave and random-leave.
func (r *claimReader) readInOrder(m int32, entries []byte, topics []int32) (bytes, taken int) {
	const half, tailSize = 2 * wordSize, 2*wordSize + 8 // the tail has the count and a partition too
	var at uint32
	for claimantOf := r.claimantOf; taken < len(topics); taken++ {
		target := &r.targets[topics[taken]]
		start, tailAt := int(at), int(at+target.tailAt)
		if tailAt+tailSize > len(entries) {
			break
		}
		head, tail := entries[start:start+half:start+half], entries[tailAt:tailAt+tailSize:tailAt+tailSize]
		count, end := int32At(tail, half), uint32(tailAt+tailSize)
		if (fourWords{wordAt(head, 0), wordAt(head, wordSize), wordAt(tail, 0), wordAt(tail, wordSize)}) != target.field || count <= 0 {
			break
		}
		for p := uint32(int32At(tail, half+4)); ; p, end = uint32(int32At(entries, int(end))), end+4 {
			if p >= target.size || claimantOf[target.first+p] != noMember {
				return int(at), taken
			}
			claimantOf[target.first+p] = m
			if count--; count == 0 {
				break
			}
		}
		at = end
	}
	return int(at), taken
}
