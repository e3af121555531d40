package assignor

// findAudiences lists subscribers once for all of the topics that share them,
// so a group in which everyone reads everything needs one list, not a table. It
// uses up the roster's lists, by writing over them.
func (g *Group) findAudiences(r *roster, indexOf []int32) {
	r.isUsedUp = true
	classes := r.classTopics
	if classes.count() == 1 && len(g.topicNames) > 0 {
		g.makeOneAudience()
		return
	}
	readers := g.countReaders(&classes, indexOf)
	firstTopicOf := g.numberAudiences(&classes, readers)
	audiences := newListFiller(g.scratch, len(firstTopicOf))
	for audience, t := range firstTopicOf {
		audiences.expect(int32(audience), readers[t])
	}
	audiences.ready(g.scratch)
	if len(firstTopicOf) < len(g.topicNames) {
		// The first topic of each audience speaks for it.
		speaksFor := readers
		fill(speaksFor, none)
		for audience, t := range firstTopicOf {
			speaksFor[t] = int32(audience)
		}
		classes.renumber(speaksFor)
	}
	for m := range g.members {
		own := classes.at(g.members[m].class)
		audiences.addToEach(own, int32(m))
		g.members[m].readsSome = len(own) > 0
	}
	g.audiences = audiences.lists
}

// makeOneAudience is for members that all list the same topics: see small and surplus.
func (g *Group) makeOneAudience() {
	everyone, start := g.scratch.take(len(g.members)), g.scratch.take(2)
	for m := range everyone {
		everyone[m], g.members[m].readsSome = int32(m), true
	}
	start[1] = int32(len(everyone))
	g.audienceOf, g.audiences = g.scratch.take(len(g.topicNames)), lists{start, everyone}
}

// countReaders leaves each class with its topics' indexes, each once, and returns
// how many members read each topic.
func (g *Group) countReaders(classes *lists, indexOf []int32) (readers []int32) {
	classSize := g.scratch.take(int(classes.count()))
	for m := range g.members {
		classSize[g.members[m].class]++
	}
	readers = g.scratch.take(len(g.topicNames))
	lastClassOf := g.scratch.takeFilled(len(readers), none)[:len(readers)]
	items, kept, from := classes.items, 0, int32(0)
	for class, size := range classSize {
		end := classes.start[class+1]
		for _, topic := range items[from:end] {
			if t := indexOf[topic]; uint(t) < uint(len(readers)) && lastClassOf[t] != int32(class) {
				lastClassOf[t], readers[t], items[kept] = int32(class), readers[t]+size, t
				kept++
			}
		}
		from, classes.start[class+1] = end, int32(kept)
	}
	return readers
}

// numberAudiences starts with a block of topics for each number of readers, and
// lets each class split every block into the topics that it reads and the rest. It
// sets audienceOf, numbered by first topic, and returns those first topics.
func (g *Group) numberAudiences(classes *lists, readers []int32) (firstTopicOf []int32) {
	topics := len(g.topicNames)
	blockOf := g.scratch.take(topics)
	size, splitInto := g.scratch.take(topics+1), g.scratch.take(topics+1)
	splitBy := g.scratch.takeFilled(topics+1, none)
	blockOfReaders, blocks := g.scratch.take(len(g.members)+1), int32(0)
	for t, count := range readers {
		if blockOfReaders[count] == 0 {
			blocks++
			blockOfReaders[count] = blocks
		}
		blockOf[t] = blockOfReaders[count] - 1
		size[blockOf[t]]++
	}
	unused := g.scratch.take(topics + 1)[:topics+1-int(blocks)]
	for i := range unused {
		unused[i] = int32(topics - i)
	}
	// Once every topic has a block of its own, nothing is left to split.
	for class := int32(0); class < classes.count() && len(unused) > 1; class++ {
		for _, t := range classes.at(class) {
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
