package assignor

import "slices"

// build numbers members, topics and partitions, once and in sorted order.
func (g *Group) build(r *roster, counts map[string]int32) error {
	g.members = r.members
	if compare := g.balancer.memberOrder; compare != nil {
		if err := guard("member order", func() error { g.reorderMembers(compare); return nil }); err != nil {
			return err
		}
	}
	indexOf, err := g.numberTopics(r, counts)
	if err != nil {
		return err
	}
	if g.paysToReadRacksAhead() {
		g.readingRacks.Add(1)
		go g.readRacksAhead()
		defer g.readingRacks.Wait()
	}
	g.resolveClaims(r, indexOf) // reads the topic lists that findAudiences writes over
	g.findAudiences(r, indexOf)
	return nil
}

func (g *Group) reorderMembers(compare func(a, b Member) int) {
	// A group of its own, so that a plan refuses handles kept from the comparison.
	before := &Group{info: g.info, members: g.members}
	order := before.Members()
	slices.SortStableFunc(order, compare)
	g.markUsed(optionSet(before.usedOptions.Load()))
	g.members = make([]member, len(order))
	for i, m := range order {
		g.members[i] = *m.state()
	}
}

// numberTopics returns the index of each of the roster's topics, or none for
// one without partitions.
func (g *Group) numberTopics(r *roster, counts map[string]int32) (indexOf []int32, err error) {
	names := &r.topics
	indexOf = g.scratch.take(int(names.count())) // holds each count until the order is known
	order := g.scratch.take(len(indexOf))[:0]
	var total int64
	for topic := range names.count() {
		indexOf[topic] = none
		if count := counts[names.name(topic)]; count > 0 {
			indexOf[topic], order = count, append(order, topic)
			total += int64(count)
		}
	}
	if total > maxPartitions {
		return nil, overLimit("partitions", maxPartitions)
	}
	sortByName(order, names)
	g.topicNames, g.firstPart = make([]string, len(order)), g.scratch.take(len(order)+1)
	for t, topic := range order {
		g.topicNames[t], g.firstPart[t+1] = names.name(topic), g.firstPart[t]+indexOf[topic]
		indexOf[topic] = int32(t)
	}
	return indexOf, nil
}
