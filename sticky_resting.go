package assignor

import "math"

// When few partitions move, nearly every inlet ends as it began: a holding stays
// whole, and any other carries nothing. So most can rest, and the fine network is
// built from a sample. The prices of its solution show which of the others should
// change. Those are woken and the repair goes on until there is none, which proves
// the plan the best: see racks.topics and odd-large-racks. A sample that proves far
// off is dropped for the whole network.
//
// Only an outlet's sole inlet may rest, so that waking it adds one arc.
type resting struct {
	// countAtRest is by inlet: 0 if it is awake, and else one more than its member
	// has of the lane. It is nil if none ever rested.
	countAtRest []uint8
	keptAtRest  []int32 // by member: the partitions of the holdings that were put to rest
	sampler
}

func (r *resting) hasResting() bool { return r.countAtRest != nil }

func (r *resting) isAtRest(inlet int32) bool { return r.hasResting() && r.countAtRest[inlet] != 0 }

// keepAwake puts those of a section's inlets to rest that are not in the sample, and
// returns the others.
func (f *fineNetwork) keepAwake(s *section, inlets []inlet) []inlet {
	f.sampleNodes(s, inlets)
	outlets, shares, awake := f.outlets, f.arcs[:len(f.outlets)], 0
	for _, in := range inlets {
		o, kept := &outlets[in.member], in.hi*int32(oneIf(in.keeps()))
		mustWake := o.votes > 1 || o.held+kept >= math.MaxUint8 || kept > shares[in.member].hi
		if f.sampleMember(in.member, mustWake) {
			inlets[awake] = in
			awake++
		} else if f.countAtRest[in.id] = uint8(o.held + kept + 1); kept > 0 {
			s.pileAt(in.from).size -= kept
			f.keptAtRest[in.member] += kept
		}
	}
	return inlets[:awake]
}

// repairSample says whether it found the best plan. It gives up if the sample proves far
// off, or if one waking keeps leading to another.
func (f *fineNetwork) repairSample() bool {
	for wakings := 0; !f.staysUpset(); wakings++ {
		f.minimiseConvex(f.leastStep, noBudget)
		awake, isStuck := len(f.arcs), f.excess > 0
		if f.wakeSome(1<<wakings, isStuck); len(f.arcs) == awake {
			return !isStuck
		}
		if wakings == f.sampling.mostWakings {
			break
		}
	}
	return false
}

// staysUpset says whether many partitions are displaced, and a short search leaves them so.
// The sample then seldom holds the best plan, and solving it only to learn that can take as
// long as the whole network does: see window-join and nested-poor-sample.
func (f *fineNetwork) staysUpset() bool {
	most, end := int64(f.sampling.mostUpsetPercent)*int64(f.partitionCount())/100, f.work+int64(f.mostArcs/2)
	if f.displaced() <= most {
		return false
	}
	f.drainAll(func(int64) bool { return f.excess > most && f.work < end })
	return f.excess > most
}

func (f *fineNetwork) displaced() (partitions int64) {
	for v := range f.nodes {
		partitions += max(f.nodes[v].excess, 0)
	}
	return partitions
}

// startOverAwake builds the network again with no inlet at rest.
func (f *fineNetwork) startOverAwake() {
	for i := range f.piles {
		p := &f.piles[i]
		for j, h := range f.holdingsOf(p) {
			if f.isAtRest(p.firstHolding + int32(j)) {
				p.size += h.count
			}
		}
	}
	f.newFineNetwork(f.routes, nil).guessSpread()
}
