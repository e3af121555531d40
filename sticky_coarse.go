package assignor

// The coarse network leads from stocks through hubs to members. A partition stays
// with its keeper by a keep arc. Arcs cost locality and moves, which balance ignores.
type coarseNetwork struct {
	*solver
	hubs      hubTree
	nodeCount int32

	// No best plan passes a partition between the parts that balance finds.
	partOf []int32 // by node, from 1
	parts  int32
}

// build keeps the shares, if an earlier network has been balanced.
func (c *coarseNetwork) build() {
	c.nodeCount = c.sink() + 1
	c.hubs.start(c)
	if moreArcs := c.hubs.mostArcs() + c.mostKeepArcs(); c.isBalanced() {
		c.reserve(len(c.members), len(c.members)+moreArcs)
	} else {
		c.addShares(moreArcs)
		for m := range c.members {
			c.arcs[m].hi = unbounded
		}
	}
	for stocks := range c.stocksByPool {
		c.hubs.addStocks(stocks)
	}

	c.scratch.expect(int(c.nodeCount))
	c.nodes = zeroed(c.nodes, int(c.nodeCount))
	for _, share := range c.arcs[:c.sink()] {
		c.nodes[share.tail].excess = -int64(share.flow)
		c.nodes[c.sink()].excess += int64(share.flow)
	}
	for i := range c.stocks {
		st := &c.stocks[i]
		c.nodes[st.node].excess = int64(st.size - keepAll(c.keepArcsOf(st), c.nodes))
		c.nodes[c.sink()].excess -= int64(st.size)
	}
}

// keepAll fills the keep arcs that cost no locality, so that the search starts from the
// current assignment. It returns their flow, which it leaves at their heads.
func keepAll(keeps []arc, nodes []node) (kept int32) {
	for k := range keeps {
		if a := &keeps[k]; a.cost < 0 {
			a.flow, kept = a.hi, kept+a.hi
			nodes[a.head].excess += int64(a.hi)
		}
	}
	return kept
}

func (c *coarseNetwork) isBalanced() bool { return c.parts > 0 }

func (c *coarseNetwork) addNode() int32 {
	c.nodeCount++
	return c.nodeCount - 1
}

func (c *coarseNetwork) mostKeepArcs() (arcs int) {
	for i := 0; i < len(c.stocks) && c.movesOutrankSpread(); i++ {
		arcs += min(len(c.candidates.at(c.stocks[i].pool)), int(c.stocks[i].size))
	}
	return min(arcs, len(c.holdings))
}

// keepBonus comes off the cost of a partition that stays.
const keepBonus = 1

// usualRemoteCost puts locality above moves. A plan that is not the most local can be
// bettered by passing partitions round a ring of members, which loses each one
// bonus at most.
func (s *solver) usualRemoteCost() int32 { return keepBonus * (s.sink() + 1) }

// chargeLocality adds its cost to some arcs from a stock to members.
func (c *coarseNetwork) chargeLocality(st *stock, arcs []arc) {
	if st.remoteCost == 0 {
		return
	}
	racks, rackOf, cost := c.rackSets.at(st.rackSet), c.rackOf, st.remoteCost
	for i := range arcs {
		a := &arcs[i]
		a.cost += cost * int32(oneIf(!isLocalTo(rackOf[a.head], racks)))
	}
}

func (c *coarseNetwork) addKeepArcs(st *stock) {
	n, arcOf := &c.network, c.tally
	st.firstKeep = int32(len(n.arcs))
	for p := st.firstPile; p != none && c.movesOutrankSpread(); p = c.piles[p].nextInStock {
		for _, h := range c.holdingsOf(&c.piles[p]) {
			if k := &arcOf[h.member]; *k == 0 {
				*k = n.addPipe(st.node, h.member, h.count, -keepBonus)
			} else {
				n.arcs[*k].hi += h.count
			}
		}
	}
	st.endKeep = int32(len(n.arcs))
	keeps := c.keepArcsOf(st)
	for k := range keeps {
		arcOf[keeps[k].head] = 0
	}
	c.chargeLocality(st, keeps)
}

func (c *coarseNetwork) keepArcsOf(st *stock) []arc { return c.arcs[st.firstKeep:st.endKeep] }

func (c *coarseNetwork) balanceAndMinimiseCosts() {
	if !c.isBalanced() {
		c.balance()
	}
	c.seeksIslands = c.parts > 1 && c.partitionCount() >= c.islandsFrom
	if c.hasCoarseCosts() {
		c.minimiseCosts()
	}
}

// minimiseCosts settles locality and moves in one search: see sparse-leave-racks.
func (c *coarseNetwork) minimiseCosts() {
	if c.movesOutrankSpread() {
		c.chooseStart()
	}
	c.minimiseLinear()
	c.narrow()
}

// chooseStart goes back to the current assignment, if balance has strayed further
// from it than a new start has to go. Balance on whole pools has touched no keep arc,
// and its flow on the shares is of another network, so those always go back.
func (c *coarseNetwork) chooseStart() {
	shares, kept := c.arcs[:c.sink()], c.tally
	defer clear(kept)
	var strayed, toMove int64
	for i := range c.stocks {
		toMove += int64(c.stocks[i].size)
		for _, a := range c.keepArcsOf(&c.stocks[i]) {
			if a.cost < 0 {
				strayed, kept[a.head] = strayed+int64(a.hi-a.flow), kept[a.head]+a.hi
			}
		}
	}
	for m := range shares {
		toMove -= int64(min(kept[m], shares[m].hi))
	}
	if strayed > toMove {
		c.fixAcyclicArcs() // spares the new start all the routes that cannot be used
		c.isListed = false
		for i := c.sink(); int(i) < len(c.arcs); i++ {
			c.setFlow(i, 0)
		}
	} else if !c.balancesWholePools {
		return
	}
	for m := range shares {
		c.setFlow(int32(m), min(max(kept[m], shares[m].lo), shares[m].hi))
	}
}

// settleKeepers takes out of the problem what every best plan agrees on. A
// holding that must stay or must go is no longer listed.
func (c *coarseNetwork) settleKeepers() {
	fateOf := c.scratch.take(len(c.members))
	for i := range c.stocks {
		st := &c.stocks[i]
		isAnyFixed := findFates(c.keepArcsOf(st), c.arcs[:len(fateOf)], fateOf)
		for p := st.firstPile; p != none && isAnyFixed; p = c.piles[p].nextInStock {
			c.settlePile(&c.piles[p], fateOf)
		}
	}
}

// What is to become of a member's partitions in a stock, unless that is still open.
const (
	mustStay = 1
	mustGo   = 2
)

// findFates also takes what must stay off the shares.
func findFates(keeps, shares []arc, fateOf []int32) (isAnyFixed bool) {
	open := 0
	for k := range keeps {
		a := &keeps[k]
		share, lo, hi := &shares[a.head], a.lo, a.hi
		fateOf[a.head], open = int32(mustStay*oneIf(lo > 0)+mustGo*oneIf(hi == 0)), open+oneIf(lo < hi)
		share.lo, share.hi = max(share.lo-lo, 0), share.hi-lo
	}
	return open < len(keeps)
}

func (c *coarseNetwork) settlePile(p *pile, fateOf []int32) {
	holdings, left := c.holdingsOf(p), 0
	var given int32
	for _, h := range holdings {
		switch fateOf[h.member] {
		case mustStay:
			p.size -= h.count
		case mustGo:
			c.tally[h.member], given = h.count, given+h.count
		default:
			holdings[left] = h
			left++
		}
	}
	p.endHolding = p.firstHolding + int32(left)
	p.free += given
	c.release(p, given)
}
