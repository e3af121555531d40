package assignor

import (
	"cmp"
	"slices"
)

// dealRangesByRack gives the plans of Java's RangeAssignor where members have
// racks (KIP-881). A partition suits a member that has no rack, or whose rack
// holds a replica. Members first take partitions that suit them, as far as their
// share of the topic allows, and the rest is cut into ranges.
//
// Topics with equal candidates and equally many open partitions form a batch,
// and are cut alike. So a batch is dealt once, by position among the open
// partitions, in time linear in its replicas and candidates.
func dealRangesByRack(g *Group, p *Plan, racks *rackMap) {
	d := newRackDealer(g, p, racks)
	// One topic that racks matter to makes Java follow them in every batch of
	// several topics, but in no other topic that stands alone.
	racksMatter := false
	for batch := range d.batches {
		d.begin(batch)
		if racksMatter = slices.ContainsFunc(batch, d.racksMatterTo); racksMatter {
			break
		}
	}
	for batch := range d.batches {
		d.begin(batch)
		switch {
		case len(batch) > 1 && racksMatter:
			d.dealByPosition(batch)
		case len(batch) == 1 && d.racksMatterTo(batch[0]):
			d.dealByMember(batch[0])
		}
		d.dealRest()
		d.write(batch)
	}
}

type rackDealer struct {
	plan  *Plan
	racks *rackMap

	open         lists   // by topic: its open partitions
	candidatesOf []int32 // by topic: equal numbers stand for equal candidates
	topics       []int32 // those with something to deal, batch after batch

	// The batch being dealt. A place is an index into candidates.
	candidates  []int32
	ownerAt     []int32 // by position: a member, or noMember
	held        []int32 // by place: how many positions it has
	base, extra int32   // each place gets base positions, and extra places have yet to get one more
	firstFree   int32   // no position below it is free
	queues      rackQueues
	sharedRacks []int32
}

func newRackDealer(g *Group, p *Plan, racks *rackMap) rackDealer {
	topics := len(g.topicNames)
	d := rackDealer{
		plan: p, racks: racks,
		open:         newLists(g.scratch, topics, g.partitionCount()),
		candidatesOf: numberCandidates(g, p),
		topics:       g.scratch.take(topics)[:0],
		held:         g.scratch.take(len(g.members)),
		queues:       newRackQueues(g.scratch, len(racks.names)),
		sharedRacks:  g.scratch.take(len(racks.names)),
	}
	mostOpen := 0
	for t := range int32(topics) {
		d.open.items = appendOpen(d.open.items, p.ownersOf(t), g.firstPart[t])
		if open := len(d.open.at(d.open.close())); open > 0 && len(p.candidates(t)) > 0 {
			d.topics, mostOpen = append(d.topics, t), max(mostOpen, open)
		}
	}
	d.ownerAt = g.scratch.take(mostOpen)
	slices.SortFunc(d.topics, d.compareTopics)
	return d
}

func appendOpen(partitions, owners []int32, firstPart int32) []int32 {
	for i, owner := range owners {
		if owner == noMember {
			partitions = append(partitions, firstPart+int32(i))
		}
	}
	return partitions
}

// numberCandidates gives a restriction the same number as an audience of the
// same members.
func numberCandidates(g *Group, p *Plan) (byTopic []int32) {
	if p.restrictionOf == nil {
		return g.audienceOf
	}
	ofAudience := g.scratch.take(int(g.audiences.count()))
	for audience := range g.audiences.count() {
		ofAudience[audience] = p.restrictions.intern(g.audiences.at(audience))
	}
	byTopic = slices.Clone(p.restrictionOf)
	for t, restriction := range byTopic {
		if restriction == none {
			byTopic[t] = ofAudience[g.audienceOf[t]]
		}
	}
	return byTopic
}

// compareTopics calls the topics of one batch equal.
func (d *rackDealer) compareTopics(a, b int32) int {
	return cmp.Or(cmp.Compare(d.candidatesOf[a], d.candidatesOf[b]), cmp.Compare(len(d.open.at(a)), len(d.open.at(b))))
}

func (d *rackDealer) batches(yield func(topics []int32) bool) {
	for rest := d.topics; len(rest) > 0; {
		size := 1
		for size < len(rest) && d.compareTopics(rest[0], rest[size]) == 0 {
			size++
		}
		if !yield(rest[:size]) {
			return
		}
		rest = rest[size:]
	}
}

func (d *rackDealer) begin(batch []int32) {
	d.candidates = d.plan.candidates(batch[0])
	positions, places := int32(len(d.open.at(batch[0]))), int32(len(d.candidates))
	d.ownerAt, d.base, d.extra, d.firstFree = d.ownerAt[:positions], positions/places, positions%places, 0
	fill(d.ownerAt, noMember)
	clear(d.held[:places])
	d.queues.closeAll()
	for _, m := range d.candidates {
		d.queues.open(d.racks.rackOf[m])
	}
}

// racksMatterTo reports whether the topic's partitions differ in their racks,
// and some candidate is in one of those.
func (d *rackDealer) racksMatterTo(t int32) bool {
	open := d.open.at(t)
	return slices.ContainsFunc(open, func(p int32) bool { return d.racks.setOf[p] != d.racks.setOf[open[0]] }) &&
		slices.ContainsFunc(open, func(p int32) bool { return slices.ContainsFunc(d.racks.replicaRacks(p), d.queues.isOpen) })
}

// room never rises again within a batch, so a full place can be dropped.
func (d *rackDealer) room(place int32) int32 {
	return max(d.base+int32(oneIf(d.extra > 0))-d.held[place], 0)
}

// count books the positions that a place has been given.
func (d *rackDealer) count(place, given int32) {
	if d.held[place] += given; given > 0 && d.held[place] > d.base {
		d.extra--
	}
}

// dealByMember lets each candidate in turn take the lowest partitions that suit it.
func (d *rackDealer) dealByMember(t int32) {
	d.queues.queuePositions(d.open.at(t), d.racks)
	for place := range int32(len(d.candidates)) {
		if rack := d.racks.rackOf[d.candidates[place]]; rack == none {
			d.takeLowest(place)
		} else {
			d.takeQueued(place, rack)
		}
	}
}

func (d *rackDealer) takeQueued(place, rack int32) {
	ownerAt, entries, m, room := d.ownerAt, d.queues.entries, d.candidates[place], d.room(place)
	next, given := d.queues.head[rack+1], int32(0)
	for ; next != none && given < room; next = entries[next].next {
		if owner := &ownerAt[entries[next].item]; *owner == noMember {
			*owner, given = m, given+1
		}
	}
	d.queues.head[rack+1] = next
	d.count(place, given)
}

// dealByPosition gives each position in turn to the first candidate that has
// room, and that it suits in every topic.
func (d *rackDealer) dealByPosition(batch []int32) {
	for place, m := range slices.Backward(d.candidates) {
		d.queues.prepend(d.racks.rackOf[m], int32(place))
	}
	hasRoom := func(place int32) bool { return d.room(place) > 0 }
	for position := range int32(len(d.ownerAt)) {
		first := d.queues.first(none, hasRoom)
		for _, rack := range d.racksAt(batch, position) {
			if place := d.queues.first(rack, hasRoom); place != none && (first == none || place < first) {
				first = place
			}
		}
		if first != none {
			d.ownerAt[position] = d.candidates[first]
			d.count(first, 1)
		}
	}
}

// racksAt returns the racks that hold a replica at the position in every topic.
func (d *rackDealer) racksAt(batch []int32, position int32) []int32 {
	shared := append(d.sharedRacks[:0], d.racks.replicaRacks(d.open.at(batch[0])[position])...)
	for _, t := range batch[1:] {
		if len(shared) == 0 {
			break
		}
		shared = keepCommon(shared, d.racks.replicaRacks(d.open.at(t)[position]))
	}
	return shared
}

func (d *rackDealer) dealRest() {
	for place := range int32(len(d.candidates)) {
		d.takeLowest(place)
	}
}

func (d *rackDealer) takeLowest(place int32) {
	ownerAt, m, room := d.ownerAt, d.candidates[place], d.room(place)
	next, given := d.firstFree, int32(0)
	for ; int(next) < len(ownerAt) && given < room; next++ {
		if ownerAt[next] == noMember {
			ownerAt[next], given = m, given+1
		}
	}
	d.firstFree = next
	d.count(place, given)
}

func (d *rackDealer) write(batch []int32) {
	ownerOf, ownerAt := d.plan.ownerOf, d.ownerAt
	for _, t := range batch {
		for position, p := range d.open.at(t) {
			ownerOf[p] = ownerAt[position]
		}
	}
}
