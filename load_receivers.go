package assignor

import "math"

// receivers finds the lowest candidate for the items of one run, among all or
// among the local ones. A zone is a rack's number plus one; zone 0 has the
// members with no rack, which are local to everything.
type receivers struct {
	run     int32
	typical int64 // members rank by their level with this much more load

	heapOf  []levelHeap // by zone: its members
	zones   levelHeap   // those in use; a level here may lag behind the zone's own
	entries []ranked    // the heaps' memory
	size    []int32     // by zone; all 0 between calls
}

func (r *receivers) init(task *stickyTask) {
	zones := int(task.rackCount) + 1
	entries := make([]ranked, zones+len(task.members))
	*r = receivers{heapOf: make([]levelHeap, zones), zones: entries[:0:zones], entries: entries[zones:], size: task.scratch.take(zones)}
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
		r.heapOf[zone.id] = nil
	}
	r.zones = r.zones[:0]
	if p.rackSetOf == nil {
		r.zones, r.size[0] = append(r.zones, ranked{}), int32(len(candidates))
	} else {
		for _, m := range candidates {
			zone := p.zoneOf(m)
			if r.size[zone]++; r.size[zone] == 1 {
				r.zones = append(r.zones, ranked{id: zone})
			}
		}
	}
	free := r.entries
	for _, zone := range r.zones {
		r.heapOf[zone.id], free, r.size[zone.id] = free[:0], free[r.size[zone.id]:], 0
	}
	for _, m := range candidates {
		if rule.admits(p, m) {
			heap := &r.heapOf[p.zoneOf(m)]
			*heap = append(*heap, ranked{p.level(m, r.typical), m})
		}
	}
	for i, zone := range r.zones {
		r.heapOf[zone.id].init()
		r.zones[i].level = r.heapOf[zone.id].top().level
	}
	r.zones.init()
}

// lowest returns a member, or noMember if the rule admits none.
func (r *receivers) lowest() int32 {
	for {
		top := r.heapOf[r.zones[0].id].top()
		if top.level == r.zones[0].level {
			return top.id
		}
		r.zones[0].level = top.level
		r.zones.sink(0)
	}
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
	heap := r.heapOf[p.zoneOf(m)]
	if heap[0].level = p.level(m, r.typical); !rule.admits(p, m) {
		heap[0] = unranked
	}
	heap.sink(0)
}

// ranked is a member or a zone. Of two at one level, the lower id comes first.
type ranked struct {
	level float64
	id    int32
}

var unranked = ranked{math.Inf(1), noMember}

func (a ranked) isBelow(b ranked) bool {
	return a.level < b.level || a.level == b.level && a.id < b.id
}

// A levelHeap has its lowest entry first. container/heap would cost two
// interface calls a step in the pass's hottest loop: see BenchmarkLoadPass.
type levelHeap []ranked

func (h levelHeap) top() ranked {
	if len(h) == 0 {
		return unranked
	}
	return h[0]
}

func (h levelHeap) init() {
	for i := len(h)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
}

func (h levelHeap) sink(i int) {
	entry := h[i]
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].isBelow(h[child]) {
			child++
		}
		if !h[child].isBelow(entry) {
			break
		}
		h[i] = h[child]
	}
	h[i] = entry
}
