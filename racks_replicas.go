package assignor

import (
	"math/bits"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
)

func (r *rackMap) placeReplicas(g *Group, topics map[string]kgo.TopicMetadata, brokers map[int32]kgo.BrokerMetadata, scratch *slab) {
	finder := rackSetFinder{rackMap: r, brokers: brokers, knownBrokers: newHashIndex(scratch, roomForBrokers(brokers)), racks: scratch.take(fewRacks)}
	const manyRacks = 128
	racks := int(min(r.memberRacks, manyRacks))
	sets := max(2*fewRacks, min(racks*racks, len(r.setOf))) // a guess, as if each had two replicas
	r.sets = newListSet(scratch, sets, 4*sets)
	r.sets.intern(nil)
	for t, name := range g.topicNames {
		if setOf := r.setOf[g.firstPart[t]:g.firstPart[t+1]]; finder.findSets(setOf, topics[name].Partitions) < len(setOf) {
			r.unknownTopics = append(r.unknownTopics, int32(t))
		}
	}
}

// roomForBrokers is ample, so that peek finds most of them.
func roomForBrokers(brokers map[int32]kgo.BrokerMetadata) int { return 4 * len(brokers) }

// A rackSetFinder looks up each broker once. Most clusters have few racks, so it
// also remembers the sets that it found last: see BenchmarkClusters.
type rackSetFinder struct {
	*rackMap
	brokers      map[int32]kgo.BrokerMetadata
	knownBrokers hashIndex // gives the rack plus one
	racks        []int32
	recent       [256]recentSet
}

type recentSet struct {
	racks rackBits
	set   int32
}

// rackBits has a bit for each rack plus one. The last stands for any other, so no set with it is remembered.
type rackBits uint64

const otherRacks = 63

// rackBit takes none for a rack that is not known.
func rackBit(rackPlusOne int32) rackBits { return 1 << min(uint32(rackPlusOne), otherRacks) }

func (f *rackSetFinder) recentFor(racks rackBits) *recentSet { return &f.recent[racks*goldenRatio>>56] }

// findSets returns how many of a topic's partitions it found replicas for.
func (f *rackSetFinder) findSets(setOf []int32, partitions []kgo.PartitionMetadata) (known int) {
	for batch := range slices.Chunk(partitions, 4*prefetchBatch) {
		prefetchPartitions(batch)
		known += f.findSetsOfBatch(setOf, batch)
	}
	return known
}

func (f *rackSetFinder) findSetsOfBatch(setOf []int32, batch []kgo.PartitionMetadata) (known int) {
	for i := range batch {
		if p := &batch[i]; uint(p.Partition) < uint(len(setOf)) && len(p.Replicas) > 0 {
			var racks rackBits
			for _, broker := range p.Replicas {
				racks |= rackBit(f.knownBrokers.peek(hashBroker(broker)))
			}
			if recent := f.recentFor(racks); recent.racks == racks {
				setOf[p.Partition] = recent.set
			} else {
				setOf[p.Partition] = f.setOfBrokers(p.Replicas)
			}
			known++
		}
	}
	return known
}

func (f *rackSetFinder) setOfBrokers(brokers []int32) int32 {
	var racks rackBits
	f.racks = withRoom(f.racks[:0], len(brokers))
	for _, broker := range brokers {
		rack := f.rackOfBroker(broker)
		if racks |= rackBit(rack + 1); rack != none {
			f.racks = append(f.racks, rack)
		}
	}
	recent := f.recentFor(racks)
	if recent.racks == racks {
		return recent.set
	}
	slices.Sort(f.racks)
	set := f.sets.intern(slices.Compact(f.racks))
	if racks>>otherRacks == 0 {
		*recent = recentSet{racks, set}
	}
	return set
}

// hashBroker gives no two the same hash.
func hashBroker(broker int32) uint64 {
	return uint64(bits.RotateLeft32(uint32(broker)*(goldenRatio>>32), 16))
}

func (f *rackSetFinder) rackOfBroker(broker int32) int32 {
	hash := hashBroker(broker)
	if known := f.knownBrokers.find(hash, func(int32) bool { return true }); known != none {
		return known - 1
	}
	rack := f.rackNamed(f.brokers[broker].Rack)
	f.knownBrokers.add(hash, rack+1)
	return rack
}

func (r *rackMap) rackNamed(name *string) int32 {
	if name == nil || *name == "" {
		return none
	}
	if rack := r.find(*name); rack != none {
		return rack
	}
	return r.add(*name)
}
