package assignor_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// BenchmarkDrawn compares on groups that nobody chose, from tiny to large.
func BenchmarkDrawn(b *testing.B) {
	benchWorkloads(b, drawnWorkloads(), []benchProtocol{benchCooperative}, benchOurs, benchFranz)
}

// BenchmarkEager compares the other protocols on the same groups.
func BenchmarkEager(b *testing.B) {
	benchWorkloads(b, drawnWorkloads(), []benchProtocol{benchSticky, benchRange, benchRoundRobin}, benchOurs, benchFranz)
}

// drawnWorkloads names each by its class of size and its number, and lists it without racks and with them.
func drawnWorkloads() (drawn []workload) {
	const groupsPerClass = 20
	for _, mostPartitions := range []int{100, 1000, 10_000, 100_000} {
		for n := range uint64(groupsPerClass) {
			w := drawWorkload(rand.New(rand.NewPCG(n, uint64(mostPartitions))), mostPartitions/10, mostPartitions)
			w.name = fmt.Sprintf("to-%d.%d", mostPartitions, n)
			drawn = append(drawn, w, w.withRacks())
		}
	}
	return drawn
}

func drawWorkload(rng *rand.Rand, leastPartitions, mostPartitions int) (w workload) {
	const mostMembers, mostTopics = 1000, 1000
	const mostSubscriptions = 200_000 // with more, franz-go can take minutes
	partitions := huntScale(rng, leastPartitions, mostPartitions)
	for w.members == 0 || w.members*w.topics > mostSubscriptions {
		w.members, w.topics = huntScale(rng, 2, min(partitions, mostMembers)), huntScale(rng, 1, min(partitions, mostTopics))
	}
	w.partitions = partitions / w.topics
	w.sizes = huntChoice(rng, sizesEqual, sizesRandom, sizesSkewed)
	w.reads = huntChoice(rng, readsAll, readsAll, readsHalves, readsRandom, readsNested, readsWindow, readsPopular, readsTeams, readsTree)
	w.width = huntScale(rng, 2, max(w.topics, 2))
	w.start = huntChoice(rng, startSettled, startSettled, startSettled, startFresh, startGrown, startRange)
	if rng.IntN(2) == 0 {
		w.join = huntScale(rng, 1, w.members)
	} else {
		w.leave = huntScale(rng, 1, w.members/2)
	}
	return w
}
