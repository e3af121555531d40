package assignor_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// testRules are what a plan is held to beyond the group itself. The zero value
// is a balancer with no options.
type testRules struct {
	Racks      bool
	EvenTopics bool
	Sets       [][]string          // co-partitioned topics
	Pins       map[testPart]string // a member id, or "" to skip the partition
	Only       map[string][]string // by topic: the member ids that it is restricted to

	AnySpread bool // judge the aims above spread only
}

type testPart struct {
	Topic     string
	Partition int32
}

// Stand-ins for a member's index.
const (
	nobody    = -1
	tiedClaim = -2
	skipped   = -3
)

// A lane is what the aims count as one topic: a lone topic, or a co-partitioned set.
type lane struct {
	topics []int // indexes into the group's topics
	slots  int32 // the highest partition count among them
	open   []int // the members that may be given a slot that is not pinned, ascending
}

// A slot is what the aims count as one partition: that number of all a lane's topics.
type slot struct {
	lane      int
	partition int32
}

// ruleBook is a group and its rules, indexed for judging plans.
type ruleBook struct {
	testGroup
	rules       testRules
	memberIndex map[string]int
	topicIndex  map[string]int
	readers     [][]int // by topic, ascending
	claimant    [][]int // by topic and partition: the sole newest claimant, nobody or tiedClaim
	newest      [][]int // by topic and partition: one of the newest claimants, or nobody
	lanes       []lane
	pins        map[slot]int // a member, or skipped
}

func newRuleBook(g testGroup, rules testRules) *ruleBook {
	r := &ruleBook{testGroup: g, rules: rules, memberIndex: map[string]int{}, topicIndex: map[string]int{}}
	for t, topic := range g.Topics {
		r.topicIndex[topic.Name] = t
	}
	r.readers = make([][]int, len(g.Topics))
	for m, member := range g.Members {
		r.memberIndex[member.ID] = m
		for _, name := range member.Topics {
			if t, ok := r.topicIndex[name]; ok && !slices.Contains(r.readers[t][max(len(r.readers[t])-1, 0):], m) {
				r.readers[t] = append(r.readers[t], m)
			}
		}
	}
	r.resolveClaims()
	r.formLanes()
	r.applyPins()
	return r
}

// table returns nobody for every partition of every topic.
func (r *ruleBook) table() [][]int {
	table := make([][]int, len(r.Topics))
	for t, topic := range r.Topics {
		table[t] = slices.Repeat([]int{nobody}, int(max(topic.Partitions, 0)))
	}
	return table
}

// recency is higher for a member whose claims are newer.
func (r *ruleBook) recency(m int) int64 {
	if generation := r.Members[m].Generation; generation < r.Generation {
		return int64(generation)
	}
	return math.MinInt64 // from before a reset of the group
}

func (r *ruleBook) resolveClaims() {
	r.Generation = r.round()
	r.claimant, r.newest = r.table(), r.table()
	for m, member := range r.Members {
		for name, partitions := range member.Claims {
			t, ok := r.topicIndex[name]
			for _, p := range partitions {
				if !ok || p < 0 || p >= r.Topics[t].Partitions {
					continue
				}
				switch rival := r.newest[t][p]; {
				case rival == nobody || r.recency(m) > r.recency(rival):
					r.newest[t][p], r.claimant[t][p] = m, m
				case rival != m && r.recency(m) == r.recency(rival):
					r.claimant[t][p] = tiedClaim
				}
			}
		}
	}
}

// formLanes leaves out topics that have no partition or no reader, and places
// apart a set that no member reads whole.
func (r *ruleBook) formLanes() {
	waiting := make([]bool, len(r.Topics))
	for t, topic := range r.Topics {
		waiting[t] = topic.Partitions > 0 && len(r.readers[t]) > 0
	}
	add := func(topics ...int) {
		l := lane{topics: topics}
		for i, t := range topics {
			l.slots = max(l.slots, r.Topics[t].Partitions)
			if i == 0 {
				l.open = slices.Clone(r.readers[t])
			} else {
				l.open = slices.DeleteFunc(l.open, func(m int) bool { return !isAmong(r.readers[t], m) })
			}
		}
		if len(l.open) > 0 {
			r.lanes = append(r.lanes, l)
			for _, t := range topics {
				waiting[t] = false
			}
		}
	}
	for _, set := range r.rules.Sets {
		var topics []int
		for t, topic := range r.Topics {
			if waiting[t] && slices.Contains(set, topic.Name) {
				topics = append(topics, t)
			}
		}
		add(topics...)
	}
	for t := range r.Topics {
		if waiting[t] {
			add(t)
		}
	}
}

func (r *ruleBook) applyPins() {
	laneOf := map[string]int{}
	for i, l := range r.lanes {
		for _, t := range l.topics {
			laneOf[r.Topics[t].Name] = i
			if only, ok := r.rules.Only[r.Topics[t].Name]; ok {
				r.lanes[i].open = slices.DeleteFunc(r.lanes[i].open, func(m int) bool { return !slices.Contains(only, r.Members[m].ID) })
			}
		}
	}
	r.pins = map[slot]int{}
	for part, id := range r.rules.Pins {
		to := skipped
		if id != "" {
			to = r.memberIndex[id]
		}
		r.pins[slot{laneOf[part.Topic], part.Partition}] = to
	}
}

// slots yields every slot, skipped ones too.
func (r *ruleBook) slots(yield func(slot) bool) {
	for i, l := range r.lanes {
		for p := range l.slots {
			if !yield(slot{i, p}) {
				return
			}
		}
	}
}

// parts returns the topics that have the slot's partition.
func (r *ruleBook) parts(s slot) []int {
	topics := r.lanes[s.lane].topics
	if len(topics) == 1 {
		return topics
	}
	return slices.DeleteFunc(slices.Clone(topics), func(t int) bool { return s.partition >= r.Topics[t].Partitions })
}

func (r *ruleBook) allows(s slot, m int) bool {
	if to, ok := r.pins[s]; ok {
		return to == m
	}
	return isAmong(r.lanes[s.lane].open, m)
}

func isAmong(ascending []int, m int) bool {
	_, found := slices.BinarySearch(ascending, m)
	return found
}

// keeper returns the member that owns s and could keep it, or nobody. Claims on
// the parts of a slot are rival claims on the whole.
func (r *ruleBook) keeper(s slot) int {
	owner, newest := nobody, nobody
	for _, t := range r.parts(s) {
		switch claimant, m := r.claimant[t][s.partition], r.newest[t][s.partition]; {
		case m == nobody:
		case newest == nobody || r.recency(m) > r.recency(newest):
			owner, newest = claimant, m
		case r.recency(m) == r.recency(newest) && claimant != owner:
			owner = tiedClaim
		}
	}
	if owner < 0 || !r.allows(s, owner) {
		return nobody
	}
	return owner
}

// keeperMustLetGo reports whether some slot has a keeper, but a part that another
// member holds. A cooperative round takes such a slot from both.
func (r *ruleBook) keeperMustLetGo() bool {
	for s := range r.slots {
		keeper := r.keeper(s)
		if keeper != nobody && slices.ContainsFunc(r.parts(s), func(t int) bool {
			return r.claimant[t][s.partition] != nobody && r.claimant[t][s.partition] != keeper
		}) {
			return true
		}
	}
	return false
}

func (r *ruleBook) isLocal(s slot, m int) bool {
	rack := r.Members[m].Rack
	return rack == "" || !slices.ContainsFunc(r.parts(s), func(t int) bool {
		racks := r.Topics[t].Racks
		return int(s.partition) >= len(racks) || !slices.Contains(racks[s.partition], rack)
	})
}

// holders returns who holds each partition of each topic in plan, and the
// faults that show in single partitions.
func (r *ruleBook) holders(plan testPlan) (holder [][]int, faults []error) {
	holder = r.table()
	for m, member := range r.Members {
		for name, partitions := range plan[member.ID] {
			t, known := r.topicIndex[name]
			for _, p := range partitions {
				switch {
				case !known || p < 0 || p >= r.Topics[t].Partitions:
					faults = append(faults, fmt.Errorf("%s[%d] does not exist, but %s has it", name, p, member.ID))
					continue
				case holder[t][p] != nobody:
					faults = append(faults, fmt.Errorf("%s[%d] has two owners, %s and %s", name, p, r.Members[holder[t][p]].ID, member.ID))
				case !isAmong(r.readers[t], m):
					faults = append(faults, fmt.Errorf("%s[%d] is on %s, which does not subscribe", name, p, member.ID))
				}
				holder[t][p] = m
			}
		}
	}
	return holder, faults
}

// checkPlan reports every rule that one round's plan breaks, or nil.
func checkPlan(g testGroup, rules testRules, plan testPlan, cooperative bool) error {
	r := newRuleBook(g, rules)
	holder, faults := r.holders(plan)
	for _, m := range g.Members {
		if _, ok := plan[m.ID]; !ok {
			faults = append(faults, fmt.Errorf("%s has no assignment", m.ID))
		}
	}
	for id := range plan {
		if _, ok := r.memberIndex[id]; !ok {
			faults = append(faults, fmt.Errorf("%s is not a member", id))
		}
	}
	for s := range r.slots {
		faults = append(faults, r.checkSlot(s, holder, cooperative)...)
	}
	const shown = 30
	if len(faults) > shown {
		faults = append(faults[:shown], fmt.Errorf("and %d more", len(faults)-shown))
	}
	return errors.Join(faults...)
}

func (r *ruleBook) checkSlot(s slot, holder [][]int, cooperative bool) (faults []error) {
	parts, p := r.parts(s), s.partition
	claimed := slices.ContainsFunc(parts, func(t int) bool { return r.claimant[t][p] != nobody })
	mayBeLeftOut := r.pins[s] == skipped || cooperative && claimed
	for _, t := range parts {
		name, m, claimant := r.Topics[t].Name, holder[t][p], r.claimant[t][p]
		if m != holder[parts[0]][p] {
			faults = append(faults, fmt.Errorf("%s[%d] is apart from %s[%d]", name, p, r.Topics[parts[0]].Name, p))
		}
		if m == nobody {
			if !mayBeLeftOut {
				faults = append(faults, fmt.Errorf("%s[%d] is left out without cause", name, p))
			}
			continue
		}
		if !r.allows(s, m) && isAmong(r.readers[t], m) {
			faults = append(faults, fmt.Errorf("%s[%d] is on %s, against a pin, restriction or set", name, p, r.Members[m].ID))
		}
		if cooperative && claimant != nobody && claimant != m {
			faults = append(faults, fmt.Errorf("%s[%d] goes to %s while another member holds it", name, p, r.Members[m].ID))
		}
	}
	return faults
}
