package assignor

import "time"

// report describes an outcome, as far as it got.
func (r *rebalance) report(o outcome, took time.Duration) Report {
	report := Report{
		Group: r.info.Group, Generation: r.info.Generation, Protocol: r.balancer.protocol, Took: took, Rounds: 1,
		Topics: []TopicReport{}, HeldBack: []Move{}, Idle: []string{},
		Problems: append([]Problem{}, o.problems...), Err: o.err,
	}
	g := o.group
	if g == nil {
		report.listMembers(r.roster.members, r.roster.unreadable)
		return report
	}
	report.listMembers(g.members, r.roster.unreadable)
	report.listTopics(g)
	if p := o.plan; p != nil {
		report.countPartitions(p)
		report.listAssigned(p)
		report.listHeldBack(p)
		if r.balancer.format != formatPlain {
			report.listMoves(p)
		}
		report.measureImbalance(p)
		report.measureLocality(p)
		report.measureLoad(p)
	}
	return report
}

// plannedOwner returns the member that an entry of ownerOf is meant for, now or
// after a handover, or noMember.
func plannedOwner(entry int32) int32 {
	if entry < skippedPart {
		return heldFor(entry)
	}
	return max(entry, noMember)
}

// idOf returns "" for noMember and for a tie.
func (g *Group) idOf(m int32) string {
	if m < 0 {
		return ""
	}
	return g.members[m].id()
}

// listMembers gives each readable member the index that it has in the group.
func (r *Report) listMembers(members []member, unreadable []string) {
	r.Members = make([]MemberReport, 0, len(members)+len(unreadable))
	for _, m := range members {
		entry := MemberReport{ID: m.id(), Rack: string(m.rack()), Weight: int(m.weight), Draining: m.draining, Assigned: Assignment{}}
		if m.join.InstanceID != nil {
			entry.InstanceID = *m.join.InstanceID
		}
		r.Members = append(r.Members, entry)
	}
	for _, id := range unreadable {
		r.Members = append(r.Members, MemberReport{ID: id, Weight: 1, Assigned: Assignment{}})
	}
}

func (r *Report) listTopics(g *Group) {
	r.Topics, r.Partitions = make([]TopicReport, len(g.topicNames)), g.partitionCount()
	for t, name := range g.topicNames {
		r.Topics[t] = TopicReport{Name: name, Partitions: g.sizeOf(int32(t))}
	}
}

func (r *Report) measureLocality(p *Plan) {
	g := p.group
	if !g.anyMemberHasRack() {
		return
	}
	racks := g.rackMap()
	if len(racks.sets.items) == 0 {
		return
	}
	r.Locality = new(LocalityReport)
	for i, entry := range p.ownerOf {
		switch m, replicas := plannedOwner(entry), racks.replicaRacks(int32(i)); {
		case m == noMember:
		case racks.rackOf[m] == none || len(replicas) == 0:
			r.Locality.Unknown++
		case isAmongSorted(replicas, racks.rackOf[m]):
			r.Locality.Local++
			r.Members[m].Local++
		default:
			r.Locality.Remote++
		}
	}
}
