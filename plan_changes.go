package assignor

import "math/bits"

// A change is a partition that does not go to its claimant. Most rebalances make few. Once
// those are listed, validating, holding back and encoding take time with the changes, and
// not with the partitions: see one-topic and million-leave.

// mostChangesToList is about where going through all partitions costs the same: see small, surplus and odd-skewed.
func (g *Group) mostChangesToList() int {
	const toStart, perMember, perChange = 256, 4, 32 // costs, in partitions
	return (g.partitionCount() - toStart - perMember*len(g.members)) / perChange
}

// listChanges lists none if the claims are untidy, or the changes are over so many.
func (p *Plan) listChanges(most int) {
	g := p.group
	if p.changed = nil; !g.hasTidyClaims() || most < 0 {
		return
	}
	changed := g.scratch.take(min(most, 2*len(g.members)))[:0]
	for part := range p.findChanges {
		if len(changed) == cap(changed) {
			if len(changed) == most {
				return
			}
			changed = append(g.scratch.take(most)[:0], changed...)
		}
		changed = append(changed, part)
	}
	p.changed = changed
}

func (p *Plan) areChangesListed() bool { return p.changed != nil }

// changes yields them in ascending order, and none if nobody claims anything.
func (p *Plan) changes(yield func(part int32) bool) {
	if !p.areChangesListed() {
		p.findChanges(yield)
	}
	for _, part := range p.changed {
		if !yield(part) {
			return
		}
	}
}

func (p *Plan) findChanges(yield func(part int32) bool) {
	const block = 64 // most blocks have none, which one comparison shows
	for start, claimantOf := 0, p.group.claimantOf; start < len(claimantOf); start += block {
		claimants := claimantOf[start:min(start+block, len(claimantOf))]
		owners := p.ownerOf[start:][:len(claimants)]
		if len(owners) == block && *(*[block]int32)(owners) == *(*[block]int32)(claimants) {
			continue
		}
		for differs := differences(owners, claimants); differs != 0; differs &= differs - 1 {
			if !yield(int32(start + bits.TrailingZeros64(differs))) {
				return
			}
		}
	}
}

// differences has a bit for each of up to 64 places at which two lists differ.
func differences(a, b []int32) (differs uint64) {
	const few = 4
	end := len(a)
	for b = b[:end]; end%few != 0; end-- {
		differs = differs<<1 | uint64(oneIf(a[end-1] != b[end-1]))
	}
	for ; end >= few; end -= few {
		x, y := (*[few]int32)(a[end-few:end]), (*[few]int32)(b[end-few:end])
		if differs <<= few; *x != *y {
			differs |= uint64(oneIf(x[0] != y[0]) | oneIf(x[1] != y[1])<<1 | oneIf(x[2] != y[2])<<2 | oneIf(x[3] != y[3])<<3)
		}
	}
	return differs
}
