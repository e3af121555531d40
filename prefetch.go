package assignor

import (
	"runtime"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The leader's input is seldom in the processor's cache, and a parser waits for one
// cache line after another. The functions here read ahead of it, in loops with no
// branch on what they read, so that the waits overlap.

const (
	// prefetchBatch is about as many reads as a processor can wait for at once.
	prefetchBatch = 32
	cacheLine     = 64
)

// prefetchJoins reads the first lines of each, and the last: see surplus.
func prefetchJoins(joins []kmsg.JoinGroupResponseMember, some []int32) {
	var sum byte
	for _, i := range some {
		if b := joins[i].ProtocolMetadata; len(b) > 0 {
			last := len(b) - 1
			sum += b[0] + b[min(cacheLine, last)] + b[min(2*cacheLine, last)] + b[last]
		}
	}
	runtime.KeepAlive(sum)
}

// prefetchBytes is for claims and topic lists: see million-leave, double and random-leave.long.
// A few lines do not repay it: see small.
func prefetchBytes(b []byte) {
	const fewLines = 4
	if len(b) <= fewLines*cacheLine {
		return
	}
	var sum byte
	for i := 0; i < len(b); i += cacheLine {
		sum += b[i]
	}
	runtime.KeepAlive(sum)
}

// prefetchPartitions is for the cluster's metadata: see racks.
func prefetchPartitions(partitions []kgo.PartitionMetadata) {
	var sum int
	for i := range partitions {
		sum += int(partitions[i].Partition) + len(partitions[i].Replicas)
	}
	runtime.KeepAlive(sum)
}
