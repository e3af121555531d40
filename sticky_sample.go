package assignor

import "math"

// A sampling says how many inlets each member and each node starts with awake. The
// zero value lets none rest.
type sampling struct {
	least, perMove int
	// mostPercent is the part of all arcs that a sample may have, and still repay its wakings.
	mostPercent int
	mostWakings int
	// mostUpsetPercent is the part of all partitions that may stay displaced: see staysUpset.
	mostUpsetPercent int
}

var usualSampling = sampling{least: 4, perMove: 3, mostPercent: 40, mostWakings: 10, mostUpsetPercent: 2}

// A sampler chooses those inlets. Any choice leads to a best plan, and a good one
// to few wakings.
type sampler struct {
	movesOf      []int32 // by member: how many partitions it gives and takes in the coarse flow
	givenPerLane int

	// By member. At each of its inlets its credit grows by its pace, and fullPace pays for one awake.
	paceOf, creditOf []int32
}

const fullPace = 1 << 12

// countMoves returns movesOf.
func (c *coarseNetwork) countMoves() []int32 {
	movesOf := c.scratch.take(len(c.members))
	for m := range movesOf {
		movesOf[m] = c.arcs[m].flow
	}
	for i := range c.stocks {
		keeps := c.keepArcsOf(&c.stocks[i])
		for k := range keeps {
			a := &keeps[k]
			movesOf[a.head] += a.hi - 2*a.flow // what it gives, and not what it keeps
		}
	}
	return movesOf
}

// planSample returns about how many arcs will be awake, or 0 if no inlet is to rest. It
// cannot foresee the rare ones: see voteFor.
func (c *routeCopier) planSample(movesOf []int32, size fineSize) (arcs int) {
	var moves int
	for _, some := range movesOf {
		moves += int(some)
	}
	arcs = max(c.sampling.least*size.nodes+c.sampling.perMove*moves, len(c.members))
	if movesOf == nil || len(c.sections) == 0 || 100*int64(arcs) > int64(c.sampling.mostPercent)*int64(size.arcs) {
		return 0
	}
	members := len(c.members)
	c.keptAtRest, c.sampler = c.scratch.take(members), sampler{movesOf: movesOf, paceOf: c.scratch.take(members), creditOf: c.scratch.take(members)}
	inletsOf := c.paceOf
	c.countAtRest = make([]uint8, len(c.holdings)+c.countInlets(inletsOf))
	for m, inlets := range inletsOf {
		c.paceOf[m] = int32(min(fullPace*int64(c.sampleOfMember(int32(m)))/int64(max(inlets, 1)), fullPace))
		c.creditOf[m] = scatter(int32(m), fullPace)
	}
	for i := range c.piles {
		moves -= int(c.piles[i].free)
	}
	c.givenPerLane = moves / 2 / len(c.sections) // the rest are counted at both ends
	return arcs
}

// countInlets counts those of each member, and returns how many are no holding.
func (c *routeCopier) countInlets(inletsOf []int32) (routes int) {
	for i := range c.piles {
		for _, h := range c.holdingsOf(&c.piles[i]) {
			inletsOf[h.member]++
		}
	}
	for v, copies := range c.copies {
		for _, m := range c.routes.at(int32(v)) {
			if m < c.sink() {
				inletsOf[m], routes = inletsOf[m]+copies, routes+int(copies)
			}
		}
	}
	return routes
}

// scatter maps neighbouring numbers far apart, below a bound.
func scatter(n, bound int32) int32 {
	const goldenRatio = 2654435761 // of 2³²
	return int32(uint64(uint32(n)*goldenRatio) * uint64(bound) >> 32)
}

func (s sampling) sizeFor(moves int) int { return max(s.least+s.perMove*moves, 1) }

func (f *fineNetwork) sampleOfMember(m int32) int { return f.sampling.sizeFor(int(f.movesOf[m])) }

func (f *fineNetwork) sampleOfNode(s *section) int {
	moves := f.givenPerLane
	for i := range s.piles {
		moves += int(s.piles[i].free)
	}
	return f.sampling.sizeFor(moves)
}

// sampleNodes gives an outlet a vote for each of its inlets, and another for each
// that is in its node's sample. Holdings and other inlets are sampled apart.
func (f *fineNetwork) sampleNodes(s *section, inlets []inlet) {
	outlets, lane, wanted := f.outlets, s.lane(), f.sampleOfNode(s)
	for len(inlets) > 0 {
		first, end, best := inlets[0], 0, likeliest{likelihood: math.MinInt32}
		for ; end < len(inlets) && inlets[end].from == first.from && inlets[end].keeps() == first.keeps(); end++ {
			o := outlets[inlets[end].member].in(lane)
			o.votes, best = o.votes+1, best.with(inlets[end].likelihood(o))
		}
		f.voteFor(inlets[:end], best, wanted)
		inlets = inlets[end:]
	}
}

// likelihood is highest for the members that hold most and could give, or that hold
// least and could take.
func (in *inlet) likelihood(o *outlet) int32 {
	if in.keeps() {
		return o.held + in.hi
	}
	return -o.held
}

// likeliest is the highest likelihood among some inlets, and how many have it.
type likeliest struct{ likelihood, inlets int32 }

func (l likeliest) with(likelihood int32) likeliest {
	if likelihood > l.likelihood {
		return likeliest{likelihood, 1}
	}
	return likeliest{l.likelihood, l.inlets + int32(oneIf(likelihood == l.likelihood))}
}

// voteFor keeps to the likeliest inlets, unless all are wanted. A large lane would
// otherwise pile its moves on those few, and its price be far off: see odd-skewed-racks.
//
// Where the likeliest are rare it takes them all. A member has few such, and one
// waking after another would have to find them: see racks.topics.
func (f *fineNetwork) voteFor(inlets []inlet, best likeliest, wanted int) {
	const rareOneIn = 4
	if wanted >= len(inlets) {
		best.likelihood = math.MinInt32
	} else if rareOneIn*int(best.inlets) < len(inlets) {
		wanted = int(best.inlets)
	}
	at := int(scatter(inlets[0].from, int32(len(inlets))))
	for i := 0; i < len(inlets) && wanted > 0; i++ {
		if at++; at == len(inlets) {
			at = 0
		}
		if o := &f.outlets[inlets[at].member]; inlets[at].likelihood(o) >= best.likelihood {
			o.votes, wanted = o.votes+1, wanted-1
		}
	}
}

// sampleMember says whether a member's next inlet stays awake.
func (s *sampler) sampleMember(m int32, mustWake bool) bool {
	credit := &s.creditOf[m]
	if *credit += s.paceOf[m]; !mustWake && *credit < fullPace {
		return false
	}
	*credit = max(*credit-fullPace, -fullPace)
	return true
}
