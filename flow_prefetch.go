package assignor

import "runtime"

// A search of a large network spends most of its time waiting for memory. The
// functions here read what a batch of nodes is about to need, in loops with no
// branch on what they read, so that the waits overlap: see window-12-racks.

// isLarge says whether the network is unlikely to fit in the processor's cache.
func (n *network) isLarge() bool { return len(n.steps) >= 1<<16 }

func (n *network) prefetchSteps(batch []int32, direction way) {
	if !n.isLarge() {
		return
	}
	nodes, steps, last := n.nodes, n.steps, int32(len(n.steps)-1)
	var sum int32
	for _, v := range batch {
		node := &nodes[v]
		sum += steps[min(node.firstStep[direction&back], last)].to + steps[max(node.endStep[direction&back]-1, 0)].to + steps[max(node.endSlot-1, 0)].to
	}
	runtime.KeepAlive(sum)
}

func (n *network) prefetchArcsAndEnds(steps []step) {
	if !n.isLarge() {
		return
	}
	var sum int32
	for _, s := range steps {
		node, a := &n.nodes[s.to], &n.arcs[s.way.arc()]
		sum += int32(node.price+node.nearness) + a.flow + a.held // either may lie on two cache lines
	}
	runtime.KeepAlive(sum)
}

func (n *network) prefetchOptions(slots []step) {
	if !n.isLarge() {
		return
	}
	var sum int32
	for _, slot := range slots {
		options := n.optionsOf(slot.to)
		sum += options[0].to + options[len(options)-1].to
	}
	runtime.KeepAlive(sum)
}

func (n *network) prefetchPushes(batch []int32) {
	if !n.isLarge() {
		return
	}
	n.prefetchSteps(batch, n.mirror)
	const firstSteps = 8
	var found [prefetchBatch * firstSteps]step
	count, heights := 0, n.heights
	for _, v := range batch {
		node, height := &n.nodes[v], heights[v]
		if height == stranded {
			continue
		}
		for _, s := range n.steps[node.cursor:max(node.cursor, min(node.cursor+firstSteps, node.endStep[n.mirror&back]))] {
			found[count] = s
			count += oneIf(heights[s.to] < height)
		}
	}
	var sum int32
	for _, s := range found[:count] {
		sum += n.nodes[s.to].cursor + n.arcs[s.way.arc()].flow + n.stepOf[s.way]
	}
	runtime.KeepAlive(sum)
}
