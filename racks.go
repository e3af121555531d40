package assignor

import (
	"hash/maphash"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A rackMap says where members and replicas are. Racks are numbered with the
// members' racks first, in member order.
type rackMap struct {
	names       []string
	index       hashIndex
	memberRacks int32   // how many racks have a member
	rackOf      []int32 // by member: a rack, or none

	// A rack set is the racks of a partition's replicas, ascending.
	sets  listSet
	setOf []int32 // by partition

	unknownTopics []int32 // those of which the metadata lacks some partition
}

// noRacks is the empty rack set. It stands for replicas that are unknown or have no rack.
const noRacks = 0

// rackMap reads the cluster's metadata on first use, since kgo copies it whole.
func (g *Group) rackMap() *rackMap {
	g.racksOnce.Do(func() {
		if g.racks == nil {
			g.racks = newRackMap(g)
		}
	})
	return g.racks
}

// paysToReadRacksAhead says whether a second goroutine should do that while the
// first reads the claims: see racks.
func (g *Group) paysToReadRacksAhead() bool {
	const bytesPerPartition = 120 // of a kgo.PartitionMetadata
	return g.balancer.racks && g.balancer.splits(bytesPerPartition*int64(g.partitionCount())) &&
		g.anyMemberHasRack() && slices.ContainsFunc(g.members, func(m member) bool { return len(m.claims()) > 4 })
}

// readRacksAhead leaves a panic in the metadata's source for the first use to meet again.
func (g *Group) readRacksAhead() {
	defer g.readingRacks.Done()
	_ = guard("metadata", func() error { g.racks = newRackMap(g); return nil })
}

func (g *Group) anyMemberHasRack() bool {
	return slices.ContainsFunc(g.members, func(m member) bool { return m.rackAt != span{} })
}

// racksToFollow returns the racks that a built-in strategy should follow, or
// nil without [WithRacks] or if no member has one.
func (g *Group) racksToFollow() *rackMap {
	if !g.balancer.racks {
		return nil
	}
	g.markUsed(optionRacks)
	if !g.anyMemberHasRack() {
		return nil
	}
	racks := g.rackMap()
	g.problems = withRoom(g.problems, len(racks.unknownTopics))
	for _, t := range racks.unknownTopics {
		g.report(ProblemRacks, g.topicNames[t], "the leader's metadata lacks some of its replicas, so those count as remote")
	}
	racks.unknownTopics = nil
	return racks
}

func (r *rackMap) replicaRacks(p int32) []int32 { return r.sets.at(r.setOf[p]) }

// find returns a rack's number, or none.
func (r *rackMap) find(name string) int32 {
	return r.index.find(maphash.String(hashSeed, name), func(rack int32) bool { return r.names[rack] == name })
}

func (r *rackMap) add(name string) (rack int32) {
	rack, r.names = int32(len(r.names)), append(withRoom(r.names, 1), name)
	r.index.add(maphash.String(hashSeed, name), rack)
	return rack
}

const fewRacks = 7

func newRackMap(g *Group) *rackMap {
	var topics map[string]kgo.TopicMetadata
	var brokers map[int32]kgo.BrokerMetadata
	if g.info.Topics != nil && g.info.Brokers != nil {
		topics, brokers = g.info.Topics(), g.info.Brokers()
	}
	var scratch slab // not the group's: this may run on any goroutine
	scratch.reserve(len(g.members) + g.partitionCount() + len(g.topicNames) + indexSize(roomForBrokers(brokers)) + leastChunk)
	r := &rackMap{rackOf: scratch.takeFilled(len(g.members), none), setOf: scratch.take(g.partitionCount())}
	r.unknownTopics = scratch.take(len(g.topicNames))[:0]
	r.placeMembers(g, &scratch)
	r.placeReplicas(g, topics, brokers, &scratch)
	return r
}

func (r *rackMap) placeMembers(g *Group, scratch *slab) {
	memberRacks := newNameTable(scratch, fewRacks, fewRacks*2*wordSize, len(g.members))
	for m := range g.members {
		if at := g.members[m].rackAt; at != (span{}) {
			field := g.members[m].bytesAt(span{at.start - lengthSize, at.end})
			if r.rackOf[m] = memberRacks.find(field); r.rackOf[m] == none {
				r.rackOf[m] = memberRacks.add(field)
			}
		}
	}
	r.memberRacks = memberRacks.count()
	room := max(int(r.memberRacks), fewRacks) // brokers may be in racks that have no member
	r.names, r.index = make([]string, 0, room), newHashIndex(scratch, room)
	for rack := range r.memberRacks {
		r.add(memberRacks.name(rack))
	}
}
