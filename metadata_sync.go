package assignor

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

// syncAssignments are the leader's answer, one for every member.
type syncAssignments []kmsg.SyncGroupRequestGroupAssignment

func (s syncAssignments) IntoSyncAssignment() []kmsg.SyncGroupRequestGroupAssignment { return s }

// A syncCursor follows one member's assignment, first to size it, then to write it.
type syncCursor struct {
	at      int32 // while sizing, the bytes of its entries, which the limits keep in range
	topic   int32 // the last that it got a partition of
	topics  int32 // how many it has so far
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
		total += assignmentSize(format, int64(cursors[i].at))
	}
	if total > maxSyncBytes {
		return nil, overLimit("bytes of assignments", maxSyncBytes)
	}

	buffer, syncs := make([]byte, total), make(syncAssignments, len(cursors))
	var start int32
	for i := range cursors {
		c := &cursors[i]
		end := start + int32(assignmentSize(format, int64(c.at)))
		if i < len(g.members) {
			syncs[i].MemberID = g.members[i].id()
		} else {
			syncs[i].MemberID = unreadable[i-len(g.members)]
		}
		syncs[i].MemberAssignment = buffer[start:end:end]
		c.at, c.topic, c.countAt = start+versionSize+4, none, start+versionSize
		start = end
	}
	writeEntries(p, cursors, buffer)
	for i := range syncs {
		cursors[i].closeTopic(buffer)
		putInt32(syncs[i].MemberAssignment, versionSize, cursors[i].topics)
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
		sizeTopic(cursors, p.ownersOf(int32(t)), int32(t), int32(lengthSize+len(name)+4))
	}
}

func sizeTopic(cursors []syncCursor, owners []int32, t, header int32) {
	for _, m := range owners {
		if uint(m) < uint(len(cursors)) {
			c, size := &cursors[m], int32(4)
			if c.topic != t {
				size += header
			}
			c.at, c.topic = c.at+size, t
		}
	}
}

// closeTopic writes how many partitions the last topic has. Before the first
// topic that lands on the number of topics, which is written later.
func (c *syncCursor) closeTopic(buffer []byte) {
	putInt32(buffer, int(c.countAt), (c.at-c.countAt)>>2-1)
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
	const move = 2 * wordSize
	for i, m := range owners {
		if uint(m) >= uint(len(cursors)) {
			continue
		}
		c := &cursors[m]
		at := int(c.at)
		if c.topic != t {
			c.closeTopic(buffer)
			end := at + len(header)
			if to := buffer[at : end : end+1]; isFourWords(header) {
				// Two moves, which may overlap, are far quicker than a call: see million-fresh.
				*(*[move]byte)(to) = [move]byte(header)
				*(*[move]byte)(to[len(to)-move:]) = [move]byte(header[len(header)-move:])
			} else {
				copy(to, header)
			}
			at, c.topic, c.topics, c.countAt = end, t, c.topics+1, int32(end-4)
		}
		putInt32(buffer, at, int32(i))
		c.at = int32(at + 4)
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
