package assignor

import (
	"slices"
	"strings"
)

// readAssignment returns a member's partitions sorted, each once and none
// negative. If asked, it also returns them as an array in that same form.
func readAssignment(b []byte, wantsArray bool) (assigned map[string][]int32, array string, err error) {
	if len(b) == 0 {
		return map[string][]int32{}, "", nil // the leader left this member out
	}
	if !hasVersion(b) {
		return nil, "", versionFault(b)
	}
	end, _ := skipPartitionLists(b, versionSize)
	if end < 0 {
		return nil, "", topicListErrors.of(end)
	}
	if fault := skipNullableBytes(b, end); fault < 0 {
		return nil, "", userDataErrors.of(fault)
	}
	if end == versionSize+len(emptyArray) {
		return map[string][]int32{}, emptyArray, nil
	}
	if wantsArray {
		array = string(b[versionSize:end])
	}
	assigned, isTidy := decodeAssignment(b[versionSize:end], array)
	if !isTidy {
		if tidyAssignment(assigned); wantsArray {
			array = string(claimList{byTopic: assigned}.appendTo(nil))
		}
	}
	return assigned, array, nil
}

const emptyArray = "\x00\x00\x00\x00"

// decodeAssignment reads a checked array. It cuts every name from one string, which
// is the array's copy if there is one.
func decodeAssignment(array []byte, copied string) (assigned map[string][]int32, isTidy bool) {
	count, entries := entriesOf(array)
	partitionCount := countPartitions(entries)
	var names strings.Builder
	if copied == "" {
		names.Grow(len(entries) - 6*count - 4*partitionCount)
	}
	assigned, isTidy = make(map[string][]int32, count), true
	numbers, previous := make([]int32, partitionCount), ""
	for len(entries) > 0 {
		name, rest := cutName(entries)
		text, nameEnd := copied, len(array)-len(rest)
		if copied == "" {
			names.Write(name)
			text, nameEnd = names.String(), names.Len()
		}
		var encoded []byte
		encoded, entries = cutPartitions(rest)
		topic, size := text[nameEnd-len(name):nameEnd], len(encoded)/4
		partitions := numbers[:size:size]
		numbers = numbers[size:]
		if isTidy = decodePartitions(partitions, encoded) && isTidy && previous < topic; isTidy {
			assigned[topic], previous = partitions, topic
		} else {
			assigned[topic] = append(assigned[topic], partitions...)
		}
	}
	return assigned, isTidy
}

// decodePartitions says whether there are any, and they ascend from 0 or above.
func decodePartitions(partitions []int32, encoded []byte) bool {
	isTidy, last := len(partitions) > 0, int32(noPartition)
	for i := range partitions {
		partition := int32At(encoded[4*i:4*i+4], 0)
		if partition <= last {
			isTidy = false
		}
		partitions[i], last = partition, partition
	}
	return isTidy
}

func countPartitions(entries []byte) (count int) {
	for len(entries) > 0 {
		var partitions []byte
		_, entries = cutName(entries)
		partitions, entries = cutPartitions(entries)
		count += len(partitions) / 4
	}
	return count
}

func tidyAssignment(assigned map[string][]int32) {
	for topic, partitions := range assigned {
		slices.Sort(partitions)
		negatives, _ := slices.BinarySearch(partitions, 0)
		if assigned[topic] = slices.Compact(partitions[negatives:]); negatives == len(partitions) {
			delete(assigned, topic)
		}
	}
}
