package assignor

import (
	"hash/maphash"
	"sync"
)

// heldFor marks a partition that goes to m once its holder has let go. It is
// its own inverse.
func heldFor(m int32) int32 { return skippedPart - 1 - m }

// holdBack gives nobody a partition that another member still holds, and says
// whether there was one. A claimed partition may only go to its sole newest
// claimant. Any other claimant sees it missing from its assignment, revokes it
// and rejoins, which starts the round that hands it over.
func (p *Plan) holdBack() (held bool) {
	for part := range p.changes {
		if m := p.ownerOf[part]; m >= 0 && p.group.claimantOf[part] != noMember {
			p.ownerOf[part], held = heldFor(m), true
		}
	}
	if held && p.joinedSets.count() > 0 {
		for set := range p.joinedSets.count() {
			p.holdBackTogether(p.joinedSets.at(set))
		}
		p.listChanges(p.group.mostChangesToList()) // a part that was to stay may be held back too
	}
	return held
}

// holdBackTogether holds back all parts of a joined partition if it does one.
// The first topic is the longest.
func (p *Plan) holdBackTogether(topics []int32) {
	lead := p.ownersOf(topics[0])
	for _, t := range topics[1:] {
		for i, m := range p.ownersOf(t) {
			lead[i] = min(lead[i], m)
		}
	}
	for _, t := range topics[1:] {
		copy(p.ownersOf(t), lead)
	}
}

// A handover is a round in which partitions were held back.
type handover struct {
	group      string
	generation int32
	members    uint64 // a hash of their ids
}

func handoverOf(g *Group, generation int32) handover {
	h := handover{group: g.info.Group, generation: generation}
	for m := range g.members {
		h.members += maphash.String(hashSeed, g.members[m].id())
	}
	return h
}

// handoverMemory is all that a leader remembers between rounds. It lets the
// round after a handover only place what was held back, so that changing loads
// cannot keep a group revoking.
type handoverMemory struct {
	mu   sync.Mutex
	last *handover
}

func (h *handoverMemory) record(g *Group, held bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if held {
		h.last = new(handoverOf(g, g.info.Generation))
	} else if h.last != nil && h.last.generation != g.info.Generation-1 {
		h.last = nil
	}
}

// isCompleting reports whether the previous generation held partitions back
// from these same members.
func (h *handoverMemory) isCompleting(g *Group) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.last != nil && *h.last == handoverOf(g, g.info.Generation-1)
}
