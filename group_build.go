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
	g.findAudiences(listClassTopics(r, indexOf))
	g.resolveClaims(&r.topics, indexOf)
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
	indexOf = g.scratch.take(len(r.topicNames)) // holds each count until the order is known
	order := g.scratch.take(len(r.topicNames))[:0]
	var total int64
	for topic, name := range r.topicNames {
		indexOf[topic] = none
		if count := counts[name]; count > 0 {
			indexOf[topic], order = count, append(order, int32(topic))
			total += int64(count)
		}
	}
	if total > maxPartitions {
		return nil, overLimit("partitions", maxPartitions)
	}
	sortIfNeeded(order, func(a, b int32) int { return compareText(r.topicNames[a], r.topicNames[b]) })
	g.topicNames, g.firstPart = make([]string, len(order)), g.scratch.take(len(order)+1)
	for t, topic := range order {
		g.topicNames[t], g.firstPart[t+1] = r.topicNames[topic], g.firstPart[t]+indexOf[topic]
		indexOf[topic] = int32(t)
	}
	return indexOf, nil
}

// listClassTopics returns the topics of each class, ascending and each once. It
// uses up the roster's lists, by writing over them.
func listClassTopics(r *roster, indexOf []int32) lists {
	start, mentions := r.classTopics.start, r.classTopics.items
	topics, from := mentions[:0], int32(0)
	for class := range r.classTopics.count() {
		first, ascending, last := len(topics), true, int32(none)
		for _, topic := range mentions[from:start[class+1]] {
			if t := indexOf[topic]; t != none {
				topics, ascending, last = append(topics, t), ascending && last < t, t
			}
		}
		if !ascending {
			slices.Sort(topics[first:])
			topics = topics[:first+len(slices.Compact(topics[first:]))]
		}
		from, start[class+1] = start[class+1], int32(len(topics))
	}
	r.isUsedUp = true
	return lists{start, topics}
}

// findAudiences lists subscribers once for all of the topics that share them,
// so a group in which everyone reads everything needs one list, not a table.
func (g *Group) findAudiences(classTopics lists) {
	firstTopicOf := g.numberAudiences(&classTopics)
	classSize := g.scratch.take(int(classTopics.count()))
	for m := range g.members {
		classSize[g.members[m].class]++
	}
	// The first topic of each audience speaks for it.
	speaksFor := g.scratch.takeFilled(len(g.topicNames), none)
	for audience, t := range firstTopicOf {
		speaksFor[t] = int32(audience)
	}
	classAudiences := lists{start: classTopics.start, items: classTopics.items[:0]} // in the same memory
	audiences := newListFiller(g.scratch, len(firstTopicOf))
	items, from := classAudiences.items, int32(0)
	for class, size := range classSize {
		end := classTopics.start[class+1]
		for _, t := range classTopics.items[from:end] {
			if audience := speaksFor[t]; audience != none {
				items = append(items, audience)
				audiences.expect(audience, size)
			}
		}
		from, classAudiences.start[class+1] = end, int32(len(items))
	}
	classAudiences.items = items
	audiences.ready(g.scratch)
	for m := range g.members {
		for _, audience := range classAudiences.at(g.members[m].class) {
			audiences.add(audience, int32(m))
		}
	}
	g.audiences = audiences.lists
}

// numberAudiences starts with all topics in one block, and lets each class split
// every block into the topics that it reads and the rest. It sets audienceOf,
// numbered by first topic, and returns those first topics.
func (g *Group) numberAudiences(classTopics *lists) (firstTopicOf []int32) {
	topics := len(g.topicNames)
	blockOf := g.scratch.take(topics)
	size, splitInto := g.scratch.take(topics+1), g.scratch.take(topics+1)
	splitBy := g.scratch.takeFilled(topics+1, none)
	unused := g.scratch.take(topics + 1)[:topics]
	for i := range unused {
		unused[i] = int32(topics - i)
	}
	size[0] = int32(topics)
	// Once every topic has a block of its own, nothing is left to split.
	for class := int32(0); class < classTopics.count() && len(unused) > 1; class++ {
		for _, t := range classTopics.at(class) {
			block := blockOf[t]
			if splitBy[block] != class {
				if size[block] == 1 {
					continue
				}
				last := len(unused) - 1
				splitBy[block], splitInto[block], unused = class, unused[last], unused[:last]
			}
			blockOf[t] = splitInto[block]
			size[splitInto[block]]++
			if size[block]--; size[block] == 0 {
				unused = append(unused, block)
			}
		}
	}

	audienceOfBlock, firstTopicOf := splitBy, splitInto[:0]
	fill(audienceOfBlock, none)
	for t, block := range blockOf {
		if audienceOfBlock[block] == none {
			audienceOfBlock[block], firstTopicOf = int32(len(firstTopicOf)), append(firstTopicOf, int32(t))
		}
		blockOf[t] = audienceOfBlock[block]
	}
	g.audienceOf = blockOf
	return firstTopicOf
}
