package assignor

import (
	"cmp"
	"math"
	"slices"
)

// The search counts its steps, so that no group can make it slow and every
// machine stops at the same point.
const (
	baseSteps    = 200_000
	stepsPerItem = 24 // for one ceiling
	budgets      = 4  // how many of those all ceilings may use together
)

// A chainSearch relieves the members whose items fit nowhere as things stand.
//
// In a chain, such a member passes one item to a second member, which makes room
// by passing one to a third, and so on. It ends at a member with room, or back at
// the first with a lighter item, which makes it a swap. The first member's excess
// over the ceiling falls and no other's grows, so the search ends.
type chainSearch struct {
	*loadPass
	steps, reserve int64 // left for this ceiling, and for later ones

	limit     []int64 // by member: the load at which it meets the ceiling
	firstItem []int32 // by member: a list of the items that may move
	nextItem  []int32 // by item

	search   int32 // numbers the searches, so that marks need no clearing
	links    []chainLink
	offers   []poolOffer
	queue    []int32
	choices  []int32 // a stack of items to try
	undo     []pastMove
	isTrying bool // moves go into undo
}

// A chainLink is the best way found so far to reach a member.
type chainLink struct {
	search    int32
	item      int32 // the one that it would receive
	isSettled bool
}

// A poolOffer is the lightest item that a search has offered to a pool.
type poolOffer struct {
	search, item int32
	hasStart     bool // the chain's first member is a candidate
}

type pastMove struct{ item, from int32 }

// fitUnder says whether it got every member down to the ceiling. If not, some
// items have moved all the same.
func (c *chainSearch) fitUnder(p *loadPass, ceiling float64) bool {
	budget := baseSteps + stepsPerItem*int64(len(p.items))
	if c.loadPass == nil {
		c.init(p, budgets*budget)
	}
	c.steps = min(budget, c.reserve)
	c.reserve -= c.steps
	defer func() { c.reserve += max(c.steps, 0) }()

	fill(c.firstItem, none)
	for i := range p.items {
		if item := &p.items[i]; p.mayMove(item) && len(p.candidates.at(item.pool)) > 1 {
			c.nextItem[i], c.firstItem[item.owner] = c.firstItem[item.owner], int32(i)
		}
	}
	highest := int32(0)
	for m := range int32(len(c.limit)) {
		c.limit[m] = int64(min(ceiling*float64(p.members[m].weight), math.MaxInt64/2))
		if p.level(m, 0) > p.level(highest, 0) {
			highest = m
		}
	}
	// The highest member is the likeliest to fail, which saves trying the rest.
	fits := c.relieve(highest)
	for m := int32(0); fits && int(m) < len(c.limit); m++ {
		fits = c.relieve(m)
	}
	return fits
}

func (c *chainSearch) init(p *loadPass, reserve int64) {
	members := len(p.members)
	p.scratch.reserve(2*members + 2*len(p.items))
	*c = chainSearch{
		loadPass: p, reserve: reserve, limit: make([]int64, members),
		firstItem: p.scratch.take(members), nextItem: p.scratch.take(len(p.items)),
		links: make([]chainLink, members), offers: make([]poolOffer, p.candidates.count()),
		queue: p.scratch.take(members), choices: p.scratch.take(len(p.items))[:0],
	}
}

func (c *chainSearch) excess(m int32) int64 { return c.held[m] - c.limit[m] }

// relieve says whether it got m down to the ceiling.
func (c *chainSearch) relieve(m int32) bool {
	for c.excess(m) > 0 {
		if c.steps <= 0 || !c.shedOne(m) {
			return false
		}
	}
	return true
}

func (c *chainSearch) shedOne(m int32) bool {
	from, excess := len(c.choices), c.excess(m)
	defer func() { c.choices = c.choices[:from] }()
	var movable int64
	for i := c.firstItem[m]; i != none; i = c.nextItem[i] {
		c.choices, movable = append(c.choices, i), movable+c.items[i].load
	}
	choices := c.choices[from:]
	if c.steps -= 4 * int64(len(choices)); movable < excess {
		return false
	}
	// First the items that end the excess, from the lightest; then the rest, from the heaviest.
	distance := func(i int32) int64 {
		if load := c.items[i].load; load < excess {
			return math.MaxInt64 - load
		}
		return c.items[i].load
	}
	inOrder := func(a, b int32) int { return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b)) }
	// The first mostly does, which spares a member with thousands the sort: see window-piled-load.
	if c.passAlongChain(slices.MinFunc(choices, inOrder)) {
		return true
	}
	slices.SortFunc(choices, inOrder)
	choices = slices.CompactFunc(choices, func(a, b int32) bool {
		return c.items[a].load == c.items[b].load && c.items[a].pool == c.items[b].pool
	})
	if slices.ContainsFunc(choices[1:], c.passAlongChain) {
		return true
	}
	return !c.isTrying && (slices.ContainsFunc(choices, func(i int32) bool { return c.displace(i, true) }) ||
		slices.ContainsFunc(choices, func(i int32) bool { return c.displace(i, false) }))
}

// passAlongChain looks, breadth first, for a chain that starts with this item.
func (c *chainSearch) passAlongChain(first int32) bool {
	if c.steps <= 0 {
		return false
	}
	start := c.items[first].owner
	// A swap that gains little would only be followed by many more.
	heaviestReturn := c.items[first].load - max(c.excess(start)/4, 1)
	c.search++
	c.links[start], c.queue = chainLink{search: c.search, isSettled: true}, c.queue[:0]
	c.offerTo(c.items[first].pool, start)
	if c.offer(first, start) {
		return true
	}
	for next := 0; next < len(c.queue) && c.steps > 0; next++ {
		m := c.queue[next]
		c.links[m].isSettled = true
		need := min(c.excess(m), 0) + c.items[c.links[m].item].load
		for i := c.firstItem[m]; i != none; i = c.nextItem[i] {
			c.steps--
			item := &c.items[i]
			if item.load < need {
				continue
			}
			offered := c.offerTo(item.pool, start)
			if offered.hasStart && item.load <= heaviestReturn {
				c.shift(i, start, start)
				return true
			}
			if (offered.item == none || item.load < c.items[offered.item].load) && c.offer(i, start) {
				return true
			}
		}
	}
	return false
}

// offerTo returns what the current search knows of a pool.
func (c *chainSearch) offerTo(pool, start int32) *poolOffer {
	offered := &c.offers[pool]
	if offered.search != c.search {
		*offered = poolOffer{search: c.search, item: none, hasStart: isAmongSorted(c.candidates.at(pool), start)}
	}
	return offered
}

// offer ends the chain at a candidate that has room for the item, a local one if
// it can. If none has, it queues them all.
func (c *chainSearch) offer(i, start int32) bool {
	item, end := &c.items[i], int32(noMember)
	c.offers[item.pool].item = i
	for _, m := range c.candidates.at(item.pool) {
		c.steps--
		switch link := &c.links[m]; {
		case link.search == c.search && link.isSettled:
		case c.excess(m)+item.load <= 0:
			if c.rackSetOf == nil || c.isLocal(c.rackSetOf[item.part], m) {
				c.shift(i, m, start)
				return true
			}
			end = m
		case link.search != c.search:
			*link, c.queue = chainLink{search: c.search, item: i}, append(c.queue, m)
		case item.load < c.items[link.item].load:
			link.item = i
		}
	}
	if end != noMember {
		c.shift(i, end, start)
	}
	return end != noMember
}

// shift makes a chain's moves, from its last item back to its start.
func (c *chainSearch) shift(i, to, start int32) {
	for {
		from := c.items[i].owner
		if c.isTrying {
			c.undo = append(withRoom(c.undo, 1), pastMove{i, from})
		}
		if c.relink(i, to); from == start {
			return
		}
		i, to = c.links[from].item, from
	}
}

func (c *chainSearch) relink(i, to int32) {
	link := &c.firstItem[c.items[i].owner]
	for ; *link != i; link = &c.nextItem[*link] {
		c.steps--
	}
	*link = c.nextItem[i]
	c.nextItem[i], c.firstItem[to] = c.firstItem[to], i
	c.move(&c.items[i], to)
}

// displace forces an item on a member that can then shed several others. No chain
// can do that, and it is how two giants on one member come apart. It tries either
// the likely members, whose lighter items alone would make room, or the rest.
func (c *chainSearch) displace(i int32, likely bool) bool {
	from := c.items[i].owner
	c.isTrying = true
	defer func() { c.isTrying = false }()
	for _, m := range c.candidates.at(c.items[i].pool) {
		if c.steps--; c.steps <= 0 {
			break
		}
		if m == from || likely != (c.excess(m)+c.items[i].load <= c.lighterLoad(m, c.items[i].load)) {
			continue
		}
		// The item stays out of m's list meanwhile, or m would hand it straight back.
		c.relink(i, m)
		c.firstItem[m], c.undo = c.nextItem[i], c.undo[:0]
		fits := c.relieve(m)
		c.nextItem[i], c.firstItem[m] = c.firstItem[m], i
		if fits {
			return true
		}
		for _, past := range slices.Backward(c.undo) {
			c.relink(past.item, past.from)
		}
		c.relink(i, from)
	}
	return false
}

func (c *chainSearch) lighterLoad(m int32, than int64) (sum int64) {
	for i := c.firstItem[m]; i != none; i = c.nextItem[i] {
		if c.steps--; c.items[i].load < than {
			sum += c.items[i].load
		}
	}
	return sum
}
