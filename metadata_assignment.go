package assignor

import (
	"slices"
	"strings"
)

// readAssignment returns a member's partitions sorted, each once and none
// negative. It also returns them as an array in that same form, which may be
// part of b.
func readAssignment(b []byte) (assigned map[string][]int32, array []byte, err error) {
	if len(b) == 0 {
		return map[string][]int32{}, nil, nil // the leader left this member out
	}
	if !hasVersion(b) {
		return nil, nil, versionFault(b)
	}
	end, _ := skipPartitionLists(b, versionSize)
	if end < 0 {
		return nil, nil, topicListErrors.of(end)
	}
	if fault := skipNullableBytes(b, end); fault < 0 {
		return nil, nil, userDataErrors.of(fault)
	}
	array = b[versionSize:end]

	count, entries := entriesOf(array)
	partitionCount := countPartitions(entries)
	var names strings.Builder // every name is cut from this one string
	names.Grow(len(entries) - 6*count - 4*partitionCount)
	assigned, numbers := make(map[string][]int32, count), make([]int32, partitionCount)
	isTidy, previous := count > 0, ""
	for len(entries) > 0 {
		var name, encoded []byte
		name, entries = cutName(entries)
		encoded, entries = cutPartitions(entries)
		names.Write(name)
		topic, size := names.String()[names.Len()-len(name):], len(encoded)/4
		partitions := numbers[:size:size]
		numbers = numbers[size:]
		if isTidy = decodePartitions(partitions, encoded) && isTidy && previous < topic; isTidy {
			assigned[topic], previous = partitions, topic
		} else {
			assigned[topic] = append(assigned[topic], partitions...)
		}
	}
	if !isTidy {
		tidyAssignment(assigned)
		array = claimList{byTopic: assigned}.appendTo(nil)
	}
	return assigned, array, nil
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
