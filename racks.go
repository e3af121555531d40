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

	// A rack set is the racks of a partition's replicas, ascending. Set 0 is
	// empty: it stands for replicas that are unknown or have no rack.
	sets  listSet
	setOf []int32 // by partition

	unknownTopics []int32 // those of which the metadata lacks some partition
}

// rackMap reads the cluster's metadata on first use, since kgo copies it whole.
func (g *Group) rackMap() *rackMap {
	g.racksOnce.Do(func() { g.racks.build(g) })
	return &g.racks
}

func (g *Group) anyMemberHasRack() bool {
	return slices.ContainsFunc(g.members, func(m member) bool { return len(m.rack) > 0 })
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

func (r *rackMap) build(g *Group) {
	const fewRacks = 7
	var scratch slab // not the group's: a strategy may get here from any goroutine
	memberRacks := newNameSet(&scratch, fewRacks)
	r.rackOf = scratch.takeFilled(len(g.members), none)
	for m := range g.members {
		if name := g.members[m].rack; len(name) > 0 {
			r.rackOf[m] = memberRacks.intern(name, none)
		}
	}
	r.names, r.index, r.memberRacks = asStrings(memberRacks.names), memberRacks.index, int32(len(memberRacks.names))

	r.sets = newListSet(&scratch, 2*fewRacks, 8*fewRacks)
	r.sets.intern(nil)
	r.setOf = scratch.take(g.partitionCount())
	var topics map[string]kgo.TopicMetadata
	brokers := brokerRacks{rackMap: r}
	if g.info.Topics != nil && g.info.Brokers != nil {
		topics, brokers.metadata = g.info.Topics(), g.info.Brokers()
	}
	racks := scratch.take(fewRacks)
	for t, name := range g.topicNames {
		setOf, known := r.setOf[g.firstPart[t]:g.firstPart[t+1]], 0
		partitions := topics[name].Partitions
		for i := range partitions {
			if p := &partitions[i]; p.Partition >= 0 && int(p.Partition) < len(setOf) && len(p.Replicas) > 0 {
				racks = brokers.appendRacks(racks[:0], p.Replicas)
				setOf[p.Partition] = r.sets.intern(racks)
				known++
			}
		}
		if known < len(setOf) {
			r.unknownTopics = append(r.unknownTopics, int32(t))
		}
	}
}

// brokerRacks remembers recent brokers, which saves two lookups for each
// replica: see the racks benchmark.
type brokerRacks struct {
	*rackMap
	metadata map[int32]kgo.BrokerMetadata
	recent   [256]struct {
		broker, rack int32
		isSet        bool
	}
}

// appendRacks adds the replicas' racks, ascending and each once.
func (b *brokerRacks) appendRacks(racks, replicas []int32) []int32 {
	for _, broker := range replicas {
		entry := &b.recent[uint8(broker)]
		if !entry.isSet || entry.broker != broker {
			entry.broker, entry.rack, entry.isSet = broker, b.lookUp(broker), true
		}
		if entry.rack != none {
			racks = append(racks, entry.rack)
		}
	}
	if len(racks) > 1 {
		slices.Sort(racks)
		racks = slices.Compact(racks)
	}
	return racks
}

func (b *brokerRacks) lookUp(broker int32) int32 {
	name := b.metadata[broker].Rack
	if name == nil || *name == "" {
		return none
	}
	rack := b.find(*name)
	if rack == none {
		rack, b.names = int32(len(b.names)), append(withRoom(b.names, 1), *name)
		b.index.add(maphash.String(hashSeed, *name), rack)
	}
	return rack
}
