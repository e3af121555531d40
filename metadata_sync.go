package assignor

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// syncAssignments are the leader's answer, one for every member.
type syncAssignments []kmsg.SyncGroupRequestGroupAssignment

func (s syncAssignments) IntoSyncAssignment() []kmsg.SyncGroupRequestGroupAssignment { return s }

// A syncCursor follows one member's assignment, first to size it, then to write it.
type syncCursor struct {
	at      uint32 // while sizing, the bytes of its entries, which the limits keep in range
	topic   int32  // the last that it got a partition of
	topics  int32  // how many it has so far
	countAt uint32 // where that last topic's partition count is
}

// An entry's header is its topic's name and partition count. It is written in
// whole blocks, which is far quicker than a call to copy: see million-fresh. So
// an assignment with entries has room behind it for a block to run into.
type headerBlock [32]byte

const blockSize = len(headerBlock{})

// writeAssignments encodes a plan. The unreadable members get an empty assignment,
// since Java fails on none.
func writeAssignments(p *Plan, unreadable []string) (syncAssignments, error) {
	g := p.group
	syncs := make(syncAssignments, len(g.members)+len(unreadable))
	for m := range g.members {
		syncs[m].MemberID = g.members[m].id()
	}
	for i, id := range unreadable {
		syncs[len(g.members)+i].MemberID = id
	}
	if len(unreadable) == 0 && amendClaims(p, syncs) {
		return syncs, nil
	}
	return syncs, writeAfresh(p, syncs)
}

func writeAfresh(p *Plan, syncs syncAssignments) error {
	g := p.group
	var room [fewOnStack]syncCursor
	var onHeap []syncCursor // a second core gets only these, or room would leave the stack
	cursors := room[:min(len(syncs), len(room))]
	if len(syncs) > len(room) {
		onHeap = make([]syncCursor, len(syncs))
		cursors = onHeap
	}
	sizeEntries(p, cursors)
	switch total, _ := sizeOfAll(g.balancer.format, cursors); {
	case total > maxSyncBytes:
		return overLimit("bytes of assignments", maxSyncBytes)
	case g.balancer.splits(total):
		if onHeap == nil {
			onHeap = slices.Clone(cursors)
		}
		runOnTwoCores(syncWriter{p, onHeap, syncs}, len(syncs))
	default:
		syncWriter{p, cursors, syncs}.run(0, len(syncs))
	}
	return nil
}

// A syncWriter writes assignments once they are sized.
type syncWriter struct {
	plan    *Plan
	cursors []syncCursor
	syncs   syncAssignments
}

// run puts some members' assignments in one buffer. It visits partitions in order,
// so that every member's topics and partitions come out sorted.
func (w syncWriter) run(first, end int) {
	g, cursors, syncs := w.plan.group, w.cursors[first:end], w.syncs[first:end]
	format := g.balancer.format
	total, gaps := sizeOfAll(format, cursors)
	buffer, start := make([]byte, total+gaps), int64(0)
	for i := range cursors {
		c := &cursors[i]
		size, gap := assignmentSize(format, int64(c.at))
		syncs[i].MemberAssignment = buffer[start : start+size : start+size]
		c.at, c.topic, c.countAt = uint32(start)+versionSize+4, none, uint32(start)+versionSize
		start += size + gap
	}
	writeEntries(w.plan, int32(first), cursors, buffer)
	for i := range syncs {
		cursors[i].closeTopic(buffer)
		putInt32(syncs[i].MemberAssignment, versionSize, cursors[i].topics)
		writeUserData(format, syncs[i].MemberAssignment, g.info.Generation)
	}
}

func sizeOfAll(format wireFormat, cursors []syncCursor) (total, gaps int64) {
	for i := range cursors {
		size, gap := assignmentSize(format, int64(cursors[i].at))
		total, gaps = total+size, gaps+gap
	}
	return total, gaps
}

// assignmentSize also returns the gap that makes up a block of room behind the entries.
func assignmentSize(format wireFormat, entries int64) (size, gap int64) {
	array, userData := 4+entries, int64(4)
	if format == formatSticky {
		userData += array + 4
	}
	return versionSize + array + userData, max(int64(blockSize)-userData, 0) * int64(oneIf(entries > 0))
}

func sizeEntries(p *Plan, cursors []syncCursor) {
	for i := range cursors {
		cursors[i].topic = none
	}
	for t, name := range p.group.topicNames {
		owners, header := p.ownersOf(int32(t)), uint32(lengthSize+len(name)+4)
		if startsWithRun(owners) {
			owners = sizeRuns(cursors, owners, int32(t), header)
		}
		sizeTopic(cursors, owners, int32(t), header)
	}
}

// sizeTopic would run out of registers if it were inlined.
//
//go:noinline
func sizeTopic(cursors []syncCursor, owners []int32, t int32, header uint32) {
	for _, owner := range owners {
		if m := uint(owner); m < uint(len(cursors)) {
			c, size := &cursors[m], uint32(4)
			if c.topic != t {
				size += header
			}
			c.at, c.topic = c.at+size, t
		}
	}
}

// A topicWriter is what the loop over a topic's partitions needs, in one place so
// that it takes one register.
type topicWriter struct {
	topic, firstMember int32
	header             []byte // with room for a block behind it
	headerSize         uint32
	firstBlock         headerBlock
}

// writeEntries passes over the members that have no cursor.
func writeEntries(p *Plan, firstMember int32, cursors []syncCursor, buffer []byte) {
	var room [2 * blockSize]byte
	w := topicWriter{firstMember: firstMember, header: room[:0]}
	for t, name := range p.group.topicNames {
		w.header = appendInt32(append(appendInt16(withRoom(w.header[:0], lengthSize+len(name)+4+blockSize), len(name)), name...), 0)
		w.topic, w.headerSize, w.firstBlock = int32(t), uint32(len(w.header)), *blockAt(w.header, 0)
		owners, from := p.ownersOf(int32(t)), 0
		if startsWithRun(owners) {
			from = writeRuns(buffer, cursors, owners, &w)
		}
		writeTopic(buffer, cursors, owners, uint(from), &w)
	}
}

func writeTopic(buffer []byte, cursors []syncCursor, owners []int32, from uint, w *topicWriter) {
	for i := from; i < uint(len(owners)); i++ {
		m := uint(owners[i] - w.firstMember)
		if m >= uint(len(cursors)) {
			continue
		}
		c := &cursors[m]
		at := c.at
		if c.topic != w.topic {
			c.topic = w.topic
			c.topics++
			c.closeTopic(buffer)
			*blockAt(buffer, at) = w.firstBlock
			for done := uint32(blockSize); done < w.headerSize; done += uint32(blockSize) {
				block := *blockAt(w.header, done)
				*blockAt(buffer, at+done) = block
			}
			at += w.headerSize
			c.countAt = at - 4
		}
		c.at = at + 4
		putInt32(buffer, int(at), int32(i))
	}
}

func blockAt(b []byte, at uint32) *headerBlock {
	return (*headerBlock)(b[int(at) : int(at)+blockSize : int(at)+blockSize])
}

// closeTopic writes how many partitions the last topic has. Before the first
// topic that lands on the number of topics, which is written later.
func (c *syncCursor) closeTopic(buffer []byte) {
	putInt32(buffer, int(c.countAt), int32((c.at-c.countAt)/4-1))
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
