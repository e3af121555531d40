package assignor

import "slices"

// Open arcs often join a network's nodes into islands that meet at the depot alone.
// A phase would pass through it into those that are solved already. So each is solved
// as a network of its own, which also fits the processor's cache better: see
// window-12-racks and tree-100-racks.
type islands struct {
	seeksIslands  bool    // looking for them is worth a pass over the arcs
	islandNumbers []int32 // memory for the lists of an archipelago
}

// An archipelago lists by island, in ascending order. The depot is one, with no arcs.
type archipelago struct {
	nodesOf, arcsOf lists
	placeOf         []int32 // by node: its number in its island's network
}

// solveByIsland calls solve for each island that needs it, or else once for the whole
// network. Some flow within the arcs' bounds must add up.
func (n *network) solveByIsland(solve func()) {
	found, areWorthwhile := n.findIslands()
	if !areWorthwhile {
		solve()
		return
	}
	mayGrow := n.mayGrow
	n.mayGrow = true // so that every island's lists fit in the first one's memory
	for island := range found.nodesOf.count() {
		nodes, arcs := found.nodesOf.at(island), found.arcsOf.at(island)
		if len(arcs) > 0 && slices.ContainsFunc(nodes, func(v int32) bool { return n.nodes[v].excess != 0 }) {
			n.solveIsland(nodes, arcs, found.placeOf, solve)
		}
	}
	for v := range n.nodes {
		n.nodes[v] = node{price: n.nodes[v].price}
	}
	n.mayGrow, n.isListed, n.heights, n.holders = mayGrow, false, nil, nil
}

// findIslands reports false if none are sought, or one of them is most of the network.
func (n *network) findIslands() (found archipelago, areWorthwhile bool) {
	if !n.seeksIslands {
		return archipelago{}, false
	}
	const numbersPerNode, mostPercent = 4, 80
	n.islandNumbers = resized(n.islandNumbers, numbersPerNode*(cap(n.nodes)+1)+cap(n.arcs))
	scratch := slab{shared: zeroed(n.islandNumbers, numbersPerNode*(len(n.nodes)+1)+len(n.arcs))}
	islandOf := scratch.take(len(n.nodes))
	count := n.numberIslands(islandOf)
	found.nodesOf = listByKey(&scratch, islandOf, count)
	var largest, joined int64
	for island := range int32(count) {
		size := int64(len(found.nodesOf.at(island)) - 1)
		largest, joined = max(largest, size), joined+size
	}
	if 100*largest > mostPercent*joined {
		return archipelago{}, false
	}
	arcsOf := newListFiller(&scratch, count)
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() {
			arcsOf.expect(islandOf[a.tail], 1)
		}
	}
	arcsOf.ready(&scratch)
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() {
			arcsOf.add(islandOf[a.tail], int32(i))
		}
	}
	found.arcsOf, found.placeOf = arcsOf.lists, islandOf
	return found, true
}

// numberIslands is a union-find, in which a node leads to a lower one or to itself.
// No arc leaves the depot.
func (n *network) numberIslands(islandOf []int32) (count int) {
	next := islandOf
	numberFromZero(next)
	lowest := func(v int32) int32 {
		for ; next[v] != v; v = next[v] {
			next[v] = next[next[v]]
		}
		return v
	}
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() && a.head != n.depot {
			tail, head := lowest(a.tail), lowest(a.head)
			next[max(tail, head)] = min(tail, head)
		}
	}
	for v, lower := range next {
		if islandOf[v] = islandOf[lower]; int(lower) == v {
			islandOf[v], count = int32(count), count+1
		}
	}
	return count
}

// solveIsland brings its nodes and arcs to the front for the while. Its depot is
// the next node, and takes what the others have over.
func (n *network) solveIsland(ownNodes, ownArcs, placeOf []int32, solve func()) {
	nodes, arcs, depot, depotPrice := n.nodes, n.arcs, n.depot, n.nodes[n.depot].price
	bringToFront(nodes, ownNodes)
	bringToFront(arcs, ownArcs)
	n.nodes, n.arcs, n.depot, n.isListed = nodes[:len(ownNodes)+1], arcs[:len(ownArcs)], int32(len(ownNodes)), false
	covered, ownDepot := nodes[n.depot], &nodes[n.depot]
	*ownDepot, placeOf[depot] = node{price: depotPrice}, n.depot
	for i, v := range ownNodes {
		nodes[i], placeOf[v] = node{excess: nodes[i].excess, price: nodes[i].price}, int32(i)
		ownDepot.excess -= nodes[i].excess
	}
	for i := range n.arcs {
		arcs[i].tail, arcs[i].head = placeOf[arcs[i].tail], placeOf[arcs[i].head]
	}

	solve()

	for i := range n.arcs {
		if a := &arcs[i]; a.head == n.depot {
			a.tail, a.head = ownNodes[a.tail], depot
		} else {
			a.tail, a.head = ownNodes[a.tail], ownNodes[a.head]
		}
	}
	for i := range ownNodes {
		nodes[i].price += depotPrice - ownDepot.price
	}
	*ownDepot = covered
	putBack(nodes, ownNodes)
	putBack(arcs, ownArcs)
	n.nodes, n.arcs, n.depot = nodes, arcs, depot
}

// bringToFront takes places that ascend.
func bringToFront[T arc | node](s []T, places []int32) {
	for i, place := range places {
		s[i], s[place] = s[place], s[i]
	}
}

// putBack undoes bringToFront.
func putBack[T arc | node](s []T, places []int32) {
	for i, place := range slices.Backward(places) {
		s[i], s[place] = s[place], s[i]
	}
}
