package assignor

import "slices"

// A claimReader enters members' claims in Group.claimantOf.
type claimReader struct {
	*Group
	claimantOf []int32 // the group's, one step nearer
	topics     *nameTable
	targets    []claimTarget // by the roster's topic

	isTidy bool   // so far; the counts are wrong once it is not
	count  int32  // of the current member
	lowest uint32 // the first partition after the topic of the member's latest entry
}

// A claimTarget is a topic as a claim names it.
type claimTarget struct {
	head, tail  wordPair // of its field; a short one is all in head
	fieldSize   uint32
	first, size uint32 // its partitions
	claimed     int32
}

func (r *claimReader) describeTargets(indexOf []int32) {
	for topic, t := range indexOf {
		target := &r.targets[topic]
		field := r.topics.field(int32(topic))
		if target.fieldSize = uint32(len(field)); len(field) < pairSize {
			target.head = shortPair(field)
		} else {
			target.head, target.tail = pairAt(field, 0), pairAt(field, len(field)-pairSize)
		}
		if t != none {
			target.first, target.size = uint32(r.firstPart[t]), uint32(r.sizeOf(t))
		}
	}
}

func (r *claimReader) countsByTopic(indexOf []int32) []int32 {
	ofTopic := r.scratch.take(len(r.topicNames))
	for topic, t := range indexOf {
		if t != none {
			ofTopic[t] = r.targets[topic].claimed
		}
	}
	return ofTopic
}

// read takes the member's subscription too, since its claims mostly come in that order.
// It returns how many partitions they name.
func (r *claimReader) read(m int32, array []byte, subscribed []int32) (count int32) {
	r.lowest, r.count = 0, 0
	prefetchBytes(array)
	at, next := r.readInOrder(m, array[4:], subscribed)
	for at += 4; at < len(array); {
		field, end := fieldAt(array, at)
		topic := r.topics.find(field)
		if at = end + 4 + 4*int(max(int32At(array, end), 0)); topic == none {
			r.isTidy = false
			continue
		}
		r.readEntry(m, &r.targets[topic], array[end+4:at])
		switch {
		case next < len(subscribed) && subscribed[next] == topic:
			bytes, entries := r.readInOrder(m, array[at:], subscribed[next+1:])
			at, next = at+bytes, next+1+entries
		case int(topic) < len(subscribed) && subscribed[topic] == topic:
			next = max(next, int(topic)+1) // never back, so the scans below add up to one
		default:
			skipped := slices.Index(subscribed[next:], topic)
			if next += skipped + 1; skipped == none {
				subscribed, next, r.isTidy = nil, 0, false
			}
		}
	}
	return r.count
}

func (r *claimReader) readEntry(m int32, target *claimTarget, partitions []byte) {
	count := int32(len(partitions) / 4)
	isTidy, lowest := count > 0 && target.first >= r.lowest, uint32(0)
	for at := 0; at < len(partitions); at += 4 {
		p := uint32(int32At(partitions, at))
		if p >= target.size {
			isTidy = false
		} else if claimant := &r.claimantOf[target.first+p]; *claimant == noMember && p >= lowest {
			*claimant, lowest = m, p+1
		} else {
			*claimant, isTidy = r.newerClaim(*claimant, m), false
		}
	}
	r.isTidy, r.lowest = r.isTidy && isTidy, target.first+target.size
	r.count, target.claimed = r.count+count, target.claimed+count
}

// readInOrder takes entries for as long as each is of the next of some topics, and
// claims only what nobody has, in ascending order. It needs no lookup: see
// million-leave and random-leave.
func (r *claimReader) readInOrder(m int32, entries []byte, topics []int32) (bytes, taken int) {
	const afterField = 8 // the count, and a partition
	var at uint32
	entries = slices.Clip(entries)
	for ; taken < len(topics); taken++ {
		target := &r.targets[topics[taken]]
		start, size := int(at), int(target.fieldSize)
		if start+size+afterField > len(entries) {
			break
		}
		entry := entries[start : start+size+afterField : start+size+afterField]
		if size < pairSize {
			if shortPair(entry[:size]) != target.head {
				break
			}
		} else if pairAt(entry, 0) != target.head || pairAt(entry, size-pairSize) != target.tail ||
			size > 2*pairSize && !haveSameMiddle(r.topics.field(topics[taken]), entry) {
			break
		}
		count, end := int32At(entry, size), uint32(start+len(entry))
		if count <= 0 || target.first < r.lowest {
			break
		}
		// An entry that fails from here on is untidy, so its count does no harm.
		r.count, target.claimed, r.lowest = r.count+count, target.claimed+count, target.first+target.size
		for p, claimantOf := uint32(int32At(entry, size+4)), r.claimantOf; ; end += 4 {
			if p >= target.size || claimantOf[target.first+p] != noMember {
				return int(at), taken
			}
			claimantOf[target.first+p] = m
			if count--; count == 0 {
				break
			}
			next := uint32(int32At(entries, int(end)))
			if next <= p {
				return int(at), taken
			}
			p = next
		}
		at = end
	}
	return int(at), taken
}
