package assignor

// An observer is called while the group waits, and these lists are most of its report. So
// each is counted first, and made at its size: see BenchmarkObserver.

func (r *Report) countPartitions(p *Plan) {
	for t := range r.Topics {
		for _, entry := range p.ownersOf(int32(t)) {
			switch m := plannedOwner(entry); m {
			case noMember:
				r.Topics[t].Skipped++
			case entry:
				r.Members[m].Count++
			default:
				r.Members[m].Awaiting++
			}
		}
	}
	for i := range r.Members {
		if m := &r.Members[i]; m.Count+m.Awaiting == 0 {
			r.Idle = append(r.Idle, m.ID)
		}
	}
}

// listAssigned sorts the partitions by member, so that each map is filled in one go.
func (r *Report) listAssigned(p *Plan) {
	var own slab // not the group's, since the report may be kept
	topics, partitions := newListFiller(&own, len(r.Members)), newListFiller(&own, len(r.Members))
	for m := range int32(len(r.Members)) {
		topics.expect(m, int32(r.Members[m].Count))
		partitions.expect(m, int32(r.Members[m].Count))
	}
	topics.ready(&own)
	partitions.ready(&own)
	for t := range int32(len(r.Topics)) {
		for i, m := range p.ownersOf(t) {
			if m >= 0 {
				topics.add(m, t)
				partitions.add(m, int32(i))
			}
		}
	}
	for m := range int32(len(r.Members)) {
		if r.Members[m].Count > 0 {
			r.Members[m].Assigned = r.assignmentOf(topics.at(m), partitions.at(m))
		}
	}
}

// assignmentOf takes the topic of each partition, with those of a topic together. Its
// slices have no spare room, since one that grew in place would write over the next.
func (r *Report) assignmentOf(topics, partitions []int32) Assignment {
	entries := 1
	for i, t := range topics[1:] {
		entries += oneIf(t != topics[i])
	}
	assignment, start := make(Assignment, entries), 0
	for i, t := range topics {
		if end := i + 1; end == len(topics) || topics[end] != t {
			assignment[r.Topics[t].Name], start = partitions[start:end:end], end
		}
	}
	return assignment
}

func (r *Report) listHeldBack(p *Plan) {
	g, held := p.group, 0
	for m := range r.Members {
		held += r.Members[m].Awaiting
	}
	r.HeldBack = make([]Move, 0, held)
	for t := int32(0); len(r.HeldBack) < held; t++ {
		for i, entry := range p.ownersOf(t) {
			if entry < skippedPart {
				holder := g.claimant(g.firstPart[t] + int32(i))
				r.HeldBack = append(r.HeldBack, Move{Topic: g.topicNames[t], Partition: int32(i), From: g.idOf(holder), To: g.idOf(heldFor(entry))})
			}
		}
	}
}

// listMoves compares the plan with the group's claims.
func (r *Report) listMoves(p *Plan) {
	g, mostMoves := p.group, 0
	for part, from := range g.claimantOf {
		mostMoves += oneIf(from >= 0 && from != plannedOwner(p.ownerOf[part]))
	}
	r.MovesKnown, r.Moves, r.Placed = true, make([]Move, 0, mostMoves), 0
	for t, name := range g.topicNames {
		for i, entry := range p.ownersOf(int32(t)) {
			switch from, to := g.claimant(g.firstPart[t]+int32(i)), plannedOwner(entry); {
			case from == to:
			case from >= 0 && g.subscribes(from, int32(t)):
				r.Moves = append(r.Moves, Move{Topic: name, Partition: int32(i), From: g.idOf(from), To: g.idOf(to)})
			case to != noMember:
				r.Placed++
			}
		}
	}
}
