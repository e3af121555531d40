package assignor

import "slices"

// Under weights, lanes that are shared evenly do not add up to the members' counts.
// A small lane goes to the heaviest members alone, and so does every other. The repair
// would have to move nearly everything, so the guess first gives each member a
// price that makes up for it: see dense-racks-weights.

// priceMembers starts with every member's first unit of a lane for free. Then it
// corrects the price of each that would still get too few or too many.
func (f *fineNetwork) priceMembers() {
	for m, unit := range f.unit {
		f.nodes[m].price = int64(unit)
	}
	leveller := laneLeveller{fineNetwork: f}
	for i := range f.sections {
		leveller.level(&f.sections[i])
	}
	outlets := f.outletsByMember()
	var longest int
	for m := range outlets.count() {
		longest = max(longest, len(outlets.at(m)))
	}
	reversed := make([]arc, longest)
	f.negateLanePrices()
	for m := range outlets.count() {
		for i, outlet := range outlets.at(m) {
			reversed[i] = f.arcs[outlet]
			reversed[i].head = reversed[i].tail
		}
		f.correctPrice(m, reversed[:len(outlets.at(m))])
	}
	f.negateLanePrices()
	f.priceSink()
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
	if f.gauge(reversedOutlets, *price).units < int64(share.lo) {
		*price = f.waterLevel(reversedOutlets, int64(share.lo), *price+stride, stride)
	} else if f.gauge(reversedOutlets, *price-1).units > int64(share.hi) {
		*price = f.waterLevel(reversedOutlets, int64(share.hi)+1, *price-stride, stride)
	}
}

// priceSink lets the cheapest members have the units that balance leaves open.
func (f *fineNetwork) priceSink() {
	sink := &f.nodes[f.sink()]
	prices, open := make([]int64, 0, len(f.members)), -sink.excess
	for m, share := range f.arcs[:f.sink()] {
		if open -= int64(share.lo); share.isOpen() {
			prices = append(prices, f.nodes[m].price)
		}
	}
	if slices.Sort(prices); len(prices) > 0 {
		sink.price = prices[min(max(int(open), 1), len(prices))-1]
	}
}
