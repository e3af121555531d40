package assignor

import "encoding/binary"

// The runs at a topic's start are sized and written whole. A run's first partition takes
// the general way, which gives it a header if it needs one.

func sizeRuns(cursors []syncCursor, owners []int32, t int32, header uint32) (rest []int32) {
	for startsWithRun(owners) {
		length := runLength(owners)
		sizeTopic(cursors, owners[:1], t, header)
		if m := uint(owners[0]); m < uint(len(cursors)) {
			cursors[m].at += 4 * uint32(length-1)
		}
		owners = owners[length:]
	}
	return owners
}

func writeRuns(buffer []byte, cursors []syncCursor, owners []int32, w *topicWriter) (end int) {
	for startsWithRun(owners[end:]) {
		first := end
		end += runLength(owners[first:])
		writeTopic(buffer, cursors, owners[:first+1], uint(first), w)
		if m := uint(owners[first] - w.firstMember); m < uint(len(cursors)) {
			c := &cursors[m]
			start := c.at
			c.at += 4 * uint32(end-first-1)
			putAscending(buffer[start:c.at], uint32(first+1))
		}
	}
	return end
}

// putAscending fills b with the numbers from first on, two in each word.
func putAscending(b []byte, first uint32) {
	const step = 2<<32 | 2
	two := uint64(first)<<32 | uint64(first+1)
	for ; len(b) > 2*wordSize; b, two = b[2*wordSize:], two+2*step {
		binary.BigEndian.PutUint64(b, two)
		binary.BigEndian.PutUint64(b[wordSize:], two+step)
	}
	for next := uint32(two >> 32); len(b) >= 4; b, next = b[4:], next+1 {
		binary.BigEndian.PutUint32(b, next)
	}
}
