package assignor

import "encoding/binary"

// A skip function checks the field that starts at an offset. It returns where the
// field ends, or one of these.
const (
	cutShort       = -1
	negativeLength = -2
)

func int16At(b []byte, at int) int { return int(int16(binary.BigEndian.Uint16(b[at : at+2 : at+2]))) }

func int32At(b []byte, at int) int32 { return int32(binary.BigEndian.Uint32(b[at : at+4 : at+4])) }

func hasVersion(b []byte) bool { return len(b) >= versionSize && int8(b[0]) >= 0 }

func skipNullableBytes(b []byte, at int) int {
	if at+4 > len(b) {
		return cutShort
	}
	return skipContent(b, at+4, int(int32At(b, at)))
}

func skipNullableString(b []byte, at int) int {
	if at+lengthSize > len(b) {
		return cutShort
	}
	return skipContent(b, at+lengthSize, int16At(b, at))
}

func skipContent(b []byte, at, size int) int {
	switch {
	case size > len(b)-at:
		return cutShort
	case size < nullLength:
		return negativeLength
	}
	return at + max(size, 0)
}

// skipNames reads a null array as an empty one, as skipPartitionLists does.
func skipNames(b []byte, at int) int {
	if at+4 > len(b) {
		return cutShort
	}
	names, end := int32At(b, at), at+4
	if names < nullLength {
		return negativeLength
	}
	prefetchBytes(b[at:])
	for range names {
		if end+lengthSize > len(b) {
			return cutShort
		}
		size := int16At(b, end)
		if size < 0 {
			return negativeLength
		}
		end += lengthSize + size
	}
	if end > len(b) {
		return cutShort
	}
	return end
}

// skipPartitionLists also returns where the last entry starts, or the end if there is none.
func skipPartitionLists(b []byte, at int) (end, lastEntry int) {
	if at+4 > len(b) {
		return cutShort, 0
	}
	entries := int32At(b, at)
	if entries < nullLength {
		return negativeLength, 0
	}
	b, end, lastEntry = b[:len(b):len(b)], at+4, at+4
	prefetchBytes(b[at:])
	for range entries {
		if end+lengthSize > len(b) {
			return cutShort, 0
		}
		size := int16At(b, end)
		if size < 0 {
			return negativeLength, 0
		}
		if lastEntry, end = end, end+lengthSize+size+4; end > len(b) {
			return cutShort, 0
		}
		switch count := int32At(b, end-4); {
		case uint32(count) <= uint32(len(b)-end)/4:
			end += 4 * int(count)
		case count >= 0:
			return cutShort, 0
		case count != nullLength:
			return negativeLength, 0
		}
	}
	return end, lastEntry
}

// entriesOf returns the length of a checked array, and its entries.
func entriesOf(array []byte) (count int, entries []byte) {
	if len(array) == 0 {
		return 0, nil
	}
	return int(max(int32At(array, 0), 0)), array[4:]
}

// fieldAt returns a string of a checked array with its length in front, and where
// it ends. An offset is quicker to advance than a slice in the leader's longest loops.
func fieldAt(array []byte, at int) (field []byte, end int) {
	end = at + lengthSize + int(uint16(int16At(array, at)))
	return array[at:end], end
}

// cutName splits checked entries after their first string.
func cutName(entries []byte) (name, rest []byte) {
	field, end := fieldAt(entries, 0)
	return field[lengthSize:], entries[end:]
}

// cutPartitions splits checked entries after an array of partitions, four bytes each.
func cutPartitions(entries []byte) (partitions, rest []byte) {
	end := 4 + 4*int(max(int32At(entries, 0), 0))
	return entries[4:end], entries[end:]
}
