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

// numberAudiences sets audienceOf, numbered by first topic, and returns those first
// topics. Only topics with as many readers can have the same.
func (g *Group) numberAudiences(classes *lists, readers []int32) (firstTopicOf []int32) {
	topics := newSplitter(g.scratch, readers, len(g.members)+1)
	topics.split(classes, len(readers)-1) // once every topic stands alone, nothing is left to split
	g.audienceOf, firstTopicOf = topics.finish()
	return firstTopicOf
}
