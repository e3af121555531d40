package assignor

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

// syncAssignments are the leader's answer, one for every member.
type syncAssignments []kmsg.SyncGroupRequestGroupAssignment

func (s syncAssignments) IntoSyncAssignment() []kmsg.SyncGroupRequestGroupAssignment { return s }

// A syncCursor follows one member's assignment, first to size it, then to write it.
type syncCursor struct {
	at      int64 // while sizing, the bytes of its entries
	topic   int32 // the last that it got a partition of
	topics  int32 // while sizing, how many it has
	countAt int32 // where that last topic's partition count is
}

// writeAssignments encodes a plan into one buffer. It visits partitions in
// order, so that every member's topics and partitions come out sorted. The
// unreadable members get an empty assignment, since Java fails on none.
func writeAssignments(format wireFormat, p *Plan, unreadable []string, generation int32) (syncAssignments, error) {
	g := p.group
	cursors := make([]syncCursor, len(g.members)+len(unreadable))
	sizeEntries(p, cursors)
	var total int64
	for i := range cursors {
		total += assignmentSize(format, cursors[i].at)
	}
	if total > maxSyncBytes {
		return nil, overLimit("bytes of assignments", maxSyncBytes)
	}

	buffer, syncs := make([]byte, total), make(syncAssignments, len(cursors))
	var start int64
	for i := range cursors {
		c := &cursors[i]
		end := start + assignmentSize(format, c.at)
		if i < len(g.members) {
			syncs[i].MemberID = g.members[i].id()
		} else {
			syncs[i].MemberID = unreadable[i-len(g.members)]
		}
		syncs[i].MemberAssignment = buffer[start:end:end]
		putInt32(syncs[i].MemberAssignment, versionSize, c.topics)
		c.at, c.topic = start+versionSize+4, none
		start = end
	}
	writeEntries(p, cursors, buffer)
	for i := range syncs {
		writeUserData(format, syncs[i].MemberAssignment, generation)
	}
	return syncs, nil
}

func assignmentSize(format wireFormat, entries int64) int64 {
	array := 4 + entries
	if format == formatSticky {
		return versionSize + array + 4 + array + 4
	}
	return versionSize + array + 4
}

func sizeEntries(p *Plan, cursors []syncCursor) {
	for i := range cursors {
		cursors[i].topic = none
	}
	for t, name := range p.group.topicNames {
		header, owners := int64(6+len(name)), p.ownersOf(int32(t))
		for i := 0; i < len(owners); {
			m, end := owners[i], runEnd(owners, i)
			if m >= 0 {
				c := &cursors[m]
				c.at += 4 * int64(end-i)
				if c.topic != int32(t) {
					c.topic = int32(t)
					c.topics++
					c.at += header
				}
			}
			i = end
		}
	}
}

// runEnd returns where the run of equal owners that starts at i ends.
func runEnd(owners []int32, i int) int {
	m := owners[i]
	for i++; i < len(owners) && owners[i] == m; {
		i++
	}
	return i
}

func writeEntries(p *Plan, cursors []syncCursor, buffer []byte) {
	var room [64]byte
	header := room[:0]
	for t, name := range p.group.topicNames {
		header = appendInt32(append(appendInt16(withRoom(header[:0], 6+len(name)), len(name)), name...), 0)
		writeTopic(buffer, cursors, p.ownersOf(int32(t)), int32(t), header)
	}
}

// writeTopic takes the topic's name and an empty array as a header, ready encoded.
func writeTopic(buffer []byte, cursors []syncCursor, owners []int32, t int32, header []byte) {
	// Two stores, which may overlap, are far quicker than a call to copy: see million-fresh.
	const wordSize = 16
	var first, last [wordSize]byte
	isTwoWords := wordSize <= len(header) && len(header) <= 2*wordSize
	if isTwoWords {
		first, last = [wordSize]byte(header), [wordSize]byte(header[len(header)-wordSize:])
	}
	for i := 0; i < len(owners); {
		m := owners[i]
		if uint(m) >= uint(len(cursors)) {
			i++
			continue
		}
		c := &cursors[m]
		at := int(c.at)
		if c.topic != t {
			if to := buffer[at : at+len(header)]; isTwoWords {
				*(*[wordSize]byte)(to) = first
				*(*[wordSize]byte)(to[len(to)-wordSize:]) = last
			} else {
				copy(to, header)
			}
			at += len(header)
			c.topic, c.countAt = t, int32(at-4)
		}
		for ; i < len(owners) && owners[i] == m; i++ {
			putInt32(buffer, at, int32(i))
			at += 4
		}
		putInt32(buffer, int(c.countAt), (int32(at)-c.countAt)>>2-1)
		c.at = int64(at)
	}
}

// writeUserData ends an assignment. Under "sticky" it repeats the partitions:
// sarama remembers nothing, and sends these bytes back as its claims.
func writeUserData(format wireFormat, assignment []byte, generation int32) {
	last := len(assignment) - 4
	if format != formatSticky {
		putInt32(assignment, last, nullLength)
		return
	}
	array := assignment[versionSize:][:(last-versionSize-4)/2]
	putInt32(assignment, versionSize+len(array), int32(len(array)+4))
	copy(assignment[last-len(array):], array)
	putInt32(assignment, last, generation)
}
