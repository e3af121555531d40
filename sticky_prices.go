package assignor

import (
	"math"
	"slices"
)

// Lanes that are shared evenly need not add up to the members' counts. Under weights
// a small lane goes to the heaviest members alone, and so does every other. With
// unequal subscriptions, some members read more partitions than others. The repair
// would have to move a great deal, so the guess first gives each member a price that
// makes up for it: see dense-racks-weights and random.topics.

// pourAtGoodPrices prices the members and pours the lanes in turn, for as long as
// each turn saves the repair more than it costs.
func (f *fineNetwork) pourAtGoodPrices() {
	const mostTurns, arcsPerMisplaced = 4, 16
	prices := pricer{fineNetwork: f}
	if !f.hasEqualWeights() {
		prices.startFromFreeUnits()
	}
	f.pourLanes()
	for turn, before := 0, int64(math.MaxInt64); turn < mostTurns; turn++ {
		misplaced := f.misplaced()
		if arcsPerMisplaced*misplaced <= int64(len(f.arcs)) || 2*misplaced > before {
			return
		}
		before = misplaced
		f.supplyPiles()
		clear(f.tally)
		prices.correctPrices()
		f.pourLanes()
	}
}

// A pricer corrects the members' prices, at the lanes' water levels.
type pricer struct {
	*fineNetwork
	outletsOf lists   // by member
	reversed  []arc   // room for one member's
	prices    []int64 // room for those of all members
}

// startFromFreeUnits makes every member's first unit of a lane free.
func (p *pricer) startFromFreeUnits() {
	for m, unit := range p.unit {
		p.nodes[m].price = int64(unit)
	}
	leveller := laneLeveller{fineNetwork: p.fineNetwork}
	for i := range p.sections {
		leveller.level(&p.sections[i])
	}
	p.correctPrices()
}

// correctPrices changes that of each member that would get too few or too many.
func (p *pricer) correctPrices() {
	if p.reversed == nil {
		p.outletsOf = p.outletsByMember()
		var longest int
		for m := range p.outletsOf.count() {
			longest = max(longest, len(p.outletsOf.at(m)))
		}
		p.reversed, p.prices = make([]arc, longest), make([]int64, 0, len(p.members))
	}
	p.negateLanePrices()
	for m := range p.outletsOf.count() {
		reversed := p.reversed[:len(p.outletsOf.at(m))]
		for i, outlet := range p.outletsOf.at(m) {
			reversed[i] = p.arcs[outlet]
			reversed[i].head = reversed[i].tail
		}
		p.correctPrice(m, reversed)
	}
	p.negateLanePrices()
	p.priceSink(p.prices)
}

// misplaced counts the units by which the poured lanes must miss the members' shares.
func (f *fineNetwork) misplaced() (units int64) {
	for m, chances := range f.tally {
		got, share := f.nodes[m].excess, &f.arcs[m]
		units += max(got-int64(share.hi), int64(share.lo-chances)-got, 0)
	}
	return units
}

func (f *fineNetwork) outletsByMember() lists {
	outlets, arcs := newListFiller(f.scratch, len(f.members)), f.arcs
	for i := len(f.members); i < len(arcs); i++ {
		if arcs[i].isConvex() {
			outlets.expect(arcs[i].head, 1)
		}
	}
	outlets.ready(f.scratch)
	for i := len(f.members); i < len(arcs); i++ {
		if arcs[i].isConvex() {
			outlets.add(arcs[i].head, int32(i))
		}
	}
	return outlets.lists
}

// negateLanePrices makes a member's price the water level of its outlets, reversed.
func (f *fineNetwork) negateLanePrices() {
	for v := int(f.sink()) + 1; v < len(f.nodes); v++ {
		f.nodes[v].price = -f.nodes[v].price
	}
}

// correctPrice changes it no more than it must.
func (f *fineNetwork) correctPrice(m int32, reversedOutlets []arc) {
	share, price, stride := &f.arcs[m], &f.nodes[m].price, 2*int64(f.unit[m])
	lo, hi := int64(share.lo)-f.nodes[m].excess, int64(share.hi)-f.nodes[m].excess
	if f.gauge(reversedOutlets, *price).units < lo {
		*price = f.waterLevel(reversedOutlets, lo, *price+stride, stride)
	} else if f.gauge(reversedOutlets, *price-1).units > hi {
		*price = f.waterLevel(reversedOutlets, hi+1, *price-stride, stride)
	}
}

// priceSink lets the cheapest members have the units that balance leaves open.
func (f *fineNetwork) priceSink(prices []int64) {
	sink := &f.nodes[f.sink()]
	open := -sink.excess
	for m, share := range f.arcs[:f.sink()] {
		if open -= int64(share.lo); share.isOpen() {
			prices = append(prices, f.nodes[m].price)
		}
	}
	if slices.Sort(prices); len(prices) > 0 {
		sink.price = prices[min(max(int(open), 1), len(prices))-1]
	}
}
