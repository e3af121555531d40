package assignor

// receivers finds the lowest candidate for the items of one run, among all or
// among the local ones. A zone is a rack's number plus one; zone 0 has the
// members with no rack, which are local to everything.
type receivers struct {
	run     int32
	typical int64 // members rank by their level with this much more load

	heapOf []lazyHeap // by zone: its admitted members, and room for the rest
	zones  levelHeap  // those in use; a level here may lag behind the zone's own
}

func (r *receivers) init(p *loadPass) {
	zones := int(p.rackCount) + 1
	entries, sizes := make([]ranked, zones+len(p.members)), p.scratch.take(zones)
	*r = receivers{heapOf: make([]lazyHeap, zones), zones: entries[:0:zones]}
	for m := range p.members {
		sizes[p.zoneOf(int32(m))]++
	}
	entries = entries[zones:]
	for zone, size := range sizes {
		r.heapOf[zone].levelHeap, entries = entries[:0:size], entries[size:]
	}
}

func (p *loadPass) zoneOf(m int32) int32 {
	if p.rackSetOf == nil {
		return 0
	}
	return p.rackOf[m] + 1
}

// prepare ranks the item's candidates, unless that was done for its run.
func (r *receivers) prepare(p *loadPass, item *loadItem, rule *sweepRule) {
	if r.run != item.run {
		r.run, r.typical = item.run, item.load
		r.rank(p, p.candidates.at(item.pool), rule)
	}
}

func (r *receivers) rank(p *loadPass, candidates []int32, rule *sweepRule) {
	for _, zone := range r.zones {
		r.heapOf[zone.id] = lazyHeap{levelHeap: r.heapOf[zone.id].levelHeap[:0]}
	}
	r.zones = r.zones[:0]
	for _, m := range candidates {
		if rule.admits(p, m) {
			zone := p.zoneOf(m)
			heap := &r.heapOf[zone].levelHeap
			if len(*heap) == 0 {
				r.zones = append(r.zones, ranked{id: zone})
			}
			*heap = append(*heap, ranked{p.level(m, r.typical), m})
		}
	}
	for i, zone := range r.zones {
		r.heapOf[zone.id].findTop()
		r.zones[i].level = r.heapOf[zone.id].top().level
	}
	r.zones.init()
}

// lowest returns a member, or noMember if the rule admits none.
func (r *receivers) lowest() int32 {
	for len(r.zones) > 0 {
		top := r.heapOf[r.zones[0].id].top()
		if top.level == r.zones[0].level {
			return top.id
		}
		r.zones[0].level = top.level
		r.zones.sink(0)
	}
	return noMember
}

func (r *receivers) lowestLocal(p *loadPass, item *loadItem) int32 {
	best := r.heapOf[0].top()
	if p.rackSetOf != nil {
		for _, rack := range p.rackSets.at(p.rackSetOf[item.part]) {
			if rack < p.rackCount {
				if top := r.heapOf[rack+1].top(); top.isBelow(best) {
					best = top
				}
			}
		}
	}
	return best.id
}

// update ranks m again, which is the top of its zone and has just received.
func (r *receivers) update(p *loadPass, m int32, rule *sweepRule) {
	entry := unranked
	if rule.admits(p, m) {
		entry = ranked{p.level(m, r.typical), m}
	}
	r.heapOf[p.zoneOf(m)].replaceTop(entry)
}
