package assignor

// An amender writes each assignment as a copy of the member's tidy claims, with
// the listed changes put in. The bytes are those that a syncWriter would write.
type amender struct {
	*Group
	// changes has by member a pair for each partition that it gains or loses: its
	// topic and its number. They ascend.
	changes lists
	syncs   syncAssignments
}

// amendClaims reports false, and writes nothing, unless the changes are listed.
func amendClaims(p *Plan, syncs syncAssignments) bool {
	if !p.areChangesListed() {
		return false
	}
	g := p.group
	a := amender{g, p.changesByMember(), syncs}
	room := a.roomFor(0, len(syncs))
	if room > maxSyncBytes {
		return false
	}
	runOnMembers(&g.balancer.config, a, len(syncs), room)
	return true
}

func (p *Plan) changesByMember() lists {
	g := p.group
	changes := newListFiller(g.scratch, len(g.members))
	for _, part := range p.changed {
		for _, m := range [...]int32{g.claimantOf[part], p.ownerOf[part]} {
			if m >= 0 {
				changes.expect(m, 2)
			}
		}
	}
	changes.ready(g.scratch)
	var t int32
	for _, part := range p.changed {
		t = g.topicFrom(t, part)
		for _, m := range [...]int32{g.claimantOf[part], p.ownerOf[part]} {
			if m >= 0 {
				changes.add(m, t)
				changes.add(m, part-g.firstPart[t])
			}
		}
	}
	return changes.lists
}

// roomFor is enough for some members even if every change is a gain.
func (a amender) roomFor(first, end int) (room int64) {
	for m := first; m < end; m++ {
		entries, last := max(len(a.members[m].claims())-4, 0), int32(none)
		for changes := a.changes.at(int32(m)); len(changes) > 0; changes = changes[2:] {
			if entries += 4; changes[0] != last {
				last = changes[0]
				entries += lengthSize + len(a.topicNames[last]) + 4
			}
		}
		size, _ := assignmentSize(a.balancer.format, int64(entries))
		room += size
	}
	return room
}

func (a amender) run(first, end int) {
	buffer := make([]byte, a.roomFor(first, end))
	for m := first; m < end; m++ {
		count, entries := entriesOf(a.members[m].claims())
		amended := appendInt32(appendInt16(buffer[:0], 0), 0) // a dropped entry may have left its name here
		for changes := a.changes.at(int32(m)); len(changes) > 0; {
			name := a.topicNames[changes[0]]
			before, partitions, after := cutEntry(entries, name)
			amended = appendInt32(append(appendInt16(append(amended, before...), len(name)), name...), 0)
			start := len(amended)
			amended, changes = appendChanged(amended, partitions, changes)
			putInt32(amended, start-4, int32(len(amended)-start)/4)
			if entries, count = after, count+oneIf(len(partitions) == 0); len(amended) == start {
				amended, count = amended[:start-4-len(name)-lengthSize], count-1
			}
		}
		amended = append(amended, entries...)
		size, _ := assignmentSize(a.balancer.format, int64(len(amended)-versionSize-4))
		assignment := buffer[:size:size]
		putInt32(assignment, versionSize, int32(count))
		writeUserData(a.balancer.format, assignment, a.info.Generation)
		a.syncs[m].MemberAssignment, buffer = assignment, buffer[size:]
	}
}

// cutEntry splits tidy entries where a topic's is, or would be.
func cutEntry(entries []byte, name string) (before, partitions, after []byte) {
	for at := 0; at < len(entries); {
		field, countAt := fieldAt(entries, at)
		end := countAt + 4 + 4*int(int32At(entries, countAt))
		switch order := compareText(field[lengthSize:], name); {
		case order == 0:
			return entries[:at], entries[countAt+4 : end], entries[end:]
		case order > 0:
			return entries[:at], nil, entries[at:]
		}
		at = end
	}
	return entries, nil, nil
}

// appendChanged takes the changes of one topic. Each drops a partition if it is
// there, and adds it if not.
func appendChanged(b, partitions []byte, changes []int32) (amended []byte, rest []int32) {
	for t := changes[0]; len(changes) > 0 && changes[0] == t; changes = changes[2:] {
		at := 0
		for at < len(partitions) && int32At(partitions, at) < changes[1] {
			at += 4
		}
		if b, partitions = append(b, partitions[:at]...), partitions[at:]; len(partitions) > 0 && int32At(partitions, 0) == changes[1] {
			partitions = partitions[4:]
		} else {
			b = appendInt32(b, changes[1])
		}
	}
	return append(b, partitions...), changes
}
