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

// repairAndWake also starts over if one waking keeps leading to another. Waking goes on
// past the budget, since the best plan of a sample can be far from the best: see window-join.
func (f *fineNetwork) repairAndWake(budget int64) {
	for wakings := 0; ; wakings++ {
		if f.solveFolded(func() { f.minimiseConvex(f.leastStep, budget) }); !f.hasResting() {
			return
		}
		awake, isStuck := len(f.arcs), f.excess > 0
		f.wakeSome(1<<wakings, isStuck)
		isAnyWoken := len(f.arcs) > awake
		if !isAnyWoken && !isStuck {
			return
		}
		if !isAnyWoken || wakings == f.sampling.mostWakings || f.isUpset() {
			f.startOverAwake()
		}
	}
}

// isUpset says whether a waking has shown the sample's prices to be far off. A fresh
// guess is then much nearer to the best plan than they are: see nested-poor-sample.
func (f *fineNetwork) isUpset() bool {
	var excess int64
	for v := range f.nodes {
		excess += max(f.nodes[v].excess, 0)
	}
	return 100*excess > int64(f.sampling.mostUpsetPercent)*int64(f.partitionCount())
}

// startOverAwake builds the network again with no inlet at rest, and with its budget unspent.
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

// wakeSome wakes up to so many samples for each node and member. One price that
// is off can speak against thousands of inlets, of which a few will set it right.
func (f *fineNetwork) wakeSome(samples int64, isStuck bool) {
	woken := f.tally
	defer clear(woken)
	for i := range f.sections {
		s := &f.sections[i]
		from, left, mostForNode := int32(none), int64(0), samples*int64(f.sampleOfNode(s))
		for _, in := range f.keepWanted(f.listInlets(s), isStuck) {
			if from != in.from {
				from, left = in.from, mostForNode
			}
			if left > 0 && int64(woken[in.member]) < samples*int64(f.sampleOfMember(in.member)) {
				left, woken[in.member] = left-1, woken[in.member]+1
				f.wake(s, in)
			}
		}
	}
}

// keepWanted keeps the resting inlets that as arcs would break the network's invariant
// or, if its search is stuck, lie at the edge of what that reached.
func (f *fineNetwork) keepWanted(inlets []inlet, isStuck bool) []inlet {
	wanted := inlets[:0]
	for len(inlets) > 0 {
		sound := f.countSound(inlets)
		for i := 0; i < sound && isStuck; i++ {
			if in := inlets[i]; f.isAtRest(in.id) && f.isReached(in.from) != f.isReached(in.member) {
				wanted = append(wanted, in)
			}
		}
		if sound == len(inlets) {
			break
		}
		wanted, inlets = append(wanted, inlets[sound]), inlets[sound+1:]
	}
	return wanted
}

// countSound says how many inlets come before the first resting one that would break the
// invariant. Few do, so this loop is kept short: see odd-skewed-racks.
func (f *fineNetwork) countSound(inlets []inlet) int {
	for i := range inlets {
		in := &inlets[i]
		count := int64(f.countAtRest[in.id]) - 1
		if count < 0 {
			continue
		}
		// The next partition costs (2*count + 1) units, and the last did (2*count - 1).
		unit := int64(f.unit[in.member])
		pull := f.nodes[in.member].price - f.nodes[in.from].price - 2*unit*count
		if in.keeps() {
			pull = -pull
		}
		if pull > unit+f.tolerance {
			return i
		}
	}
	return len(inlets)
}

// wake gives an inlet its arc, with the flow that the prices call for.
func (f *fineNetwork) wake(s *section, in inlet) {
	held := int32(f.countAtRest[in.id]) - 1
	if in.keeps() {
		held -= in.hi
		s.pileAt(in.from).size += in.hi
		f.nodes[in.from].excess += int64(in.hi)
		f.nodes[in.member].excess -= int64(in.hi)
	}
	f.countAtRest[in.id], f.isListed = 0, false
	f.makeRoom(1)
	i := f.addArc(in.from, in.member, min(in.hi, f.arcs[in.member].hi), f.unit[in.member], held, f.width(in.member))
	// At a tie it stays as it was.
	f.setFlow(i, f.arcs[i].flowAt(f.gain(&f.arcs[i])-int64(oneIf(!in.keeps()))))
}
