package assignor

// Supply lines let the guess bring partitions from a lane's piles through its hubs
// and cells, which spares the repair its longest phase: see dense-fresh-racks.
// They never take a unit back, so the repair may still have to.
type supplyLines struct {
	*fineNetwork
	section *section
	firstOf []int32 // by node of the section: the pipe into it to try first, or none
	nextOf  []int32 // by arc of the section: the pipe to try after it
}

func (f *fineNetwork) newSupplyLines() supplyLines {
	var nodes, arcs int32
	for _, s := range f.sections {
		nodes, arcs = max(nodes, s.endNode-s.firstNode), max(arcs, s.endArc-s.firstArc)
	}
	return supplyLines{fineNetwork: f, firstOf: f.scratch.take(int(nodes)), nextOf: f.scratch.take(int(arcs))}
}

// lay puts pipes from piles first, since a hub's supply could also serve others.
func (l *supplyLines) lay(s *section, pipes []int32) {
	l.section = s
	fill(l.firstOf[:s.endNode-s.firstNode], none)
	for _, fromPile := range [...]bool{false, true} {
		for _, i := range pipes {
			if a := &l.arcs[i]; l.nodes[a.tail].excess > 0 == fromPile {
				first := &l.firstOf[a.head-s.firstNode]
				l.nextOf[i-s.firstArc], *first = *first, i
			}
		}
	}
}

// draw takes up to so many units from a node's excess and from the nodes that feed
// it, and returns how many it got.
func (l *supplyLines) draw(v, units int32) (got int32) {
	if node := &l.nodes[v]; node.excess > 0 {
		got = int32(min(node.excess, int64(units)))
		node.excess -= int64(got)
	}
	for first := &l.firstOf[v-l.section.firstNode]; got < units && *first != none; {
		pipe := &l.arcs[*first]
		more := l.draw(pipe.tail, min(units-got, pipe.hi-pipe.flow))
		if pipe.flow, got = pipe.flow+more, got+more; got < units {
			*first = l.nextOf[*first-l.section.firstArc]
		}
	}
	return got
}
