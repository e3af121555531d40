package assignor

// An inventory sorts the open partitions into heaps of interchangeable ones, so
// that the networks can work on counts.
//
// A partition's keeper is its owner, if that is a candidate. The plan gives it to
// its keeper for now, so a pile in which nothing moves need not be read again.
type inventory struct {
	// places are partition numbers. Piles that are whole lanes share one run of them.
	places   []int32
	holdings []holding
	piles    []pile  // those of a lane are adjacent
	stocks   []stock // those of a pool are adjacent
}

// A holding is how many partitions of a pile, or of a lane, a member could keep.
type holding struct{ member, count int32 }

// A pile is the open partitions of one lane with one rack set, or with its stand-in.
type pile struct {
	firstPlace, endPlace     int32 // ascending
	firstHolding, endHolding int32 // those that are undecided
	free                     int32 // partitions with no keeper
	size                     int32 // those, and the partitions of its holdings

	lane        int32
	stock       int32
	nextInStock int32 // a pile, or none
	node        int32 // in the fine network
}

// A stock is the piles of one pool with one rack set.
type stock struct {
	pool, rackSet int32
	size          int32
	firstPile     int32
	// remoteCost is 0 if no plan can change its locality. Were that a cost on every arc, the
	// search would start with none of its partitions kept: see sparse-leave-racks.
	remoteCost int32

	// In the coarse network:
	node               int32
	firstKeep, endKeep int32 // its arcs for partitions that stay
}

func (v *inventory) placesOf(p *pile) []int32 { return v.places[p.firstPlace:p.endPlace] }

func (v *inventory) holdingsOf(p *pile) []holding { return v.holdings[p.firstHolding:p.endHolding] }

// stocksByPool yields the stocks of each pool in turn.
func (v *inventory) stocksByPool(yield func([]stock) bool) {
	for start, end := 0, 0; end < len(v.stocks); start = end {
		for end < len(v.stocks) && v.stocks[end].pool == v.stocks[start].pool {
			end++
		}
		if !yield(v.stocks[start:end]) {
			return
		}
	}
}

// release opens so many of a pile's partitions: as many of each member's highest
// as the tally says, which it clears.
func (s *solver) release(p *pile, given int32) {
	owners, places, toGive := s.plan.ownersOf(p.lane), s.placesOf(p), s.tally
	for i := len(places) - 1; given > 0; i-- {
		if owner := &owners[places[i]]; uint(*owner) < uint(len(toGive)) && toGive[*owner] > 0 {
			toGive[*owner]--
			*owner, given = noMember, given-1
		}
	}
}
