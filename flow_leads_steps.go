package assignor

// scanStepsInto follows the leads that some nodes have by their arcs.
func (b *leadBatches) scanStepsInto(n *network, batch []int32) {
	inward, found := n.mirror^back, 0
	n.prefetchSteps(batch, inward)
	for len(batch) > 0 {
		nodes, steps := b.gatherSteps(n, batch, inward)
		batch, n.work = batch[nodes:], n.work+int64(len(steps))
		for len(steps) > 0 {
			some := steps[:min(len(steps), leadBatch-found)]
			if steps, found = steps[len(some):], b.siftSteps(n, some, found); found > leadBatch/2 {
				b.followSteps(n, b.sifted[:found])
				found = 0
			}
		}
	}
	b.followSteps(n, b.sifted[:found])
}

// gatherSteps returns those of the first nodes, one at least. Most nodes have few, which
// are quicker to copy in a block than to loop over: see sparse-fresh-racks.
func (b *leadBatches) gatherSteps(n *network, batch []int32, direction way) (nodes int, steps []step) {
	const few = len(stepBlock{})
	count := 0
	for ; nodes < len(batch) && uint(count) <= uint(leadBatch-few); nodes++ {
		node := &n.nodes[batch[nodes]]
		first, end := int(node.firstStep[direction&back]), int(node.endStep[direction&back])
		if end-first > few || first+few > cap(n.steps) {
			break
		}
		copyBlock((*stepBlock)(b.gathered[count:count+few]), (*stepBlock)(n.steps[first:first+few]))
		count += end - first
	}
	if nodes == 0 {
		return 1, n.stepsOf(batch[0], direction)
	}
	return nodes, b.gathered[:count]
}

type stepBlock [8]step

// copyBlock goes by pairs. A whole block would take a call or a copy on the stack, which
// can stall the processor: see small-random-racks.
func copyBlock(to, from *stepBlock) {
	type pair = [2]step
	*(*pair)(to[0:]) = pair(from[0:])
	*(*pair)(to[2:]) = pair(from[2:])
	*(*pair)(to[4:]) = pair(from[4:])
	*(*pair)(to[6:]) = pair(from[6:])
}

// siftSteps adds the steps to nodes not reached yet to so many that were found before.
// Inlined, its loop would run out of registers.
//
//go:noinline
func (b *leadBatches) siftSteps(n *network, steps []step, found int) int {
	heights := n.heights
	for _, s := range steps {
		b.sifted[inBatch(found)] = s
		found += oneIf(heights[s.to] == unvisited)
	}
	return found
}

func (b *leadBatches) followSteps(n *network, steps []step) {
	if n.prefetchArcsAndEnds(steps); !n.ignoresCosts {
		b.follow(n, b.makeLeads(n, steps))
		return
	}
	for _, s := range steps {
		if w := s.way ^ n.mirror ^ back; n.heights[s.to] == unvisited && n.hasRoom(w) {
			n.reach(s.to, n.heights[n.arcs[w.arc()].otherEnd(s.to)]+1)
		}
	}
}

// makeLeads leaves out the steps with no room.
func (b *leadBatches) makeLeads(n *network, steps []step) (found int) {
	arcs, inward, lowBits := n.arcs, n.mirror^back, n.roundingBits()
	for _, s := range steps {
		w := s.way ^ inward
		a, l := &arcs[w.arc()], &b.leads[inBatch(found)]
		l.node, l.via, found = s.to, a.otherEnd(s.to), found+oneIf(a.hasRoom(w))
		if a.isConvex() {
			l.cost, l.lowBits = a.convexCost(w), lowBits
		} else {
			l.cost, l.lowBits = w.signed(int64(a.cost)), 0
		}
	}
	return found
}
