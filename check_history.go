package assignor

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	ownHistories      = 40
	historiesPerStart = 20
	stepsPerHistory   = 12
	// A large scenario gets fewer histories: together they hold about this many
	// partitions and members.
	historyBudget = 20_000
)

// A history is a seeded series of changes to a group.
type history struct {
	start Scenario
	steps int

	random    *rand.Rand
	needLoads bool
	past      []Scenario // settled states, the source of stale claims
	named     int        // how many ids it has made up
}

func histories(b *Balancer, from []Scenario) iter.Seq[*history] {
	begin := func(seed int) *history {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		return &history{steps: stepsPerHistory, random: random, needLoads: b.load != nil}
	}
	return func(yield func(*history) bool) {
		for seed := 0; len(from) == 0 && seed < ownHistories; seed++ {
			h := begin(seed)
			if h.start = h.inventGroup(slices.Concat(b.sets...)); !yield(h) {
				return
			}
		}
		for _, s := range from {
			for seed := range min(max(historyBudget/s.size(), 1), historiesPerStart) {
				h := begin(int(seed))
				if h.start = s; !yield(h) {
					return
				}
			}
		}
	}
}

// size is a rough measure of the work in one preview, and at least 1.
func (s Scenario) size() int64 { return 1 + int64(len(s.Members)) + s.partitionCount() }

func (s Scenario) partitionCount() (count int64) {
	for _, t := range s.Topics {
		count += int64(t.Partitions)
	}
	return count
}

// inventGroup makes a fresh group that reads the joined topics and a few more.
func (h *history) inventGroup(joined []string) Scenario {
	var s Scenario
	names := slices.Clone(joined)
	for i := range 1 + h.random.IntN(4) {
		if name := fmt.Sprintf("t%d", i+1); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	racks := []string{"rack-a", "rack-b", "rack-c", ""}
	hasRacks, static, mixed := h.oneIn(2), h.oneIn(3), h.oneIn(2)
	for _, name := range names {
		t := ScenarioTopic{Name: name, Partitions: 1 + h.random.Int32N(12)}
		for partition := int32(0); hasRacks && partition < t.Partitions; partition++ {
			t.Racks = append(t.Racks, slices.Compact([]string{pickFrom(h, racks[:3]), pickFrom(h, racks[:3])}))
		}
		s.Topics = append(s.Topics, t)
	}
	for range 1 + h.random.IntN(6) {
		m := ScenarioMember{ID: h.newID(s)}
		if static {
			m.InstanceID = "pod-" + m.ID
		}
		if hasRacks {
			m.Rack = pickFrom(h, racks)
		}
		if mixed {
			m.Topics = slices.DeleteFunc(slices.Clone(names), func(string) bool { return h.oneIn(3) })
		}
		s.Members = append(s.Members, m)
	}
	return s
}

// withLoads makes up loads, if the balancer wants some and there are none.
func (h *history) withLoads(s Scenario) Scenario {
	if !h.needLoads || s.hasLoads() {
		return s
	}
	s = s.clone()
	for i := range s.Topics {
		h.drawLoads(&s.Topics[i])
	}
	return s
}

func (h *history) drawLoads(t *ScenarioTopic) {
	t.Loads = nil
	for range t.Partitions {
		t.Loads = append(t.Loads, math.Ceil(10*math.Exp(h.random.NormFloat64())))
	}
}

// next makes one change to a settled group, or at times a few at once.
func (h *history) next(s Scenario) Scenario {
	h.past = append(h.past, s)
	s = s.clone()
	changes := []func(*Scenario){
		h.join, h.join, h.leave, h.leave, h.restart, h.returnStale, h.changeProfile, h.changeLeader,
		h.changeSubscription, h.growTopic, h.recreateTopic, h.changeLoads,
	}
	if len(s.Members) == 0 || len(s.Topics) == 0 {
		changes = changes[:1]
	}
	for more := true; more; more = h.oneIn(4) {
		pickFrom(h, changes)(&s)
	}
	return s
}

// join adds a member like one of the first, so that it makes sense to the strategy.
func (h *history) join(s *Scenario) {
	var m ScenarioMember
	if len(h.start.Members) > 0 {
		m = pickFrom(h, h.start.Members)
	}
	m.Generation, m.Claims = 0, nil
	taken := slices.ContainsFunc(s.Members, func(other ScenarioMember) bool {
		return other.ID == m.ID || m.InstanceID != "" && other.InstanceID == m.InstanceID
	})
	if taken || m.ID == "" {
		if m.ID = h.newID(*s); m.InstanceID != "" {
			m.InstanceID = "pod-" + m.ID
		}
	}
	*s = s.Join(m)
}

func (h *history) leave(s *Scenario) {
	if len(s.Members) > 1 {
		*s = s.Leave(h.member(s).ID)
	}
}

// restart keeps the instance id, if there is one, and nothing that was in memory.
func (h *history) restart(s *Scenario) {
	m := *h.member(s)
	*s = s.Leave(m.ID)
	m.ID, m.Generation, m.Claims = h.newID(*s), 0, nil
	*s = s.Join(m)
}

// returnStale gives a member the claims that some member had before. They tie
// with that member's if they are from the last generation.
func (h *history) returnStale(s *Scenario) {
	before := pickFrom(h, h.past)
	if len(before.Members) == 0 {
		return
	}
	m, old := h.member(s), pickFrom(h, before.Members)
	m.Generation, m.Claims = old.Generation, old.Claims.clone()
	s.dropVoidClaims()
}

func (h *history) changeProfile(s *Scenario) {
	if m := h.member(s); h.oneIn(2) {
		m.Profile.Draining = !m.Profile.Draining
	} else {
		m.Profile.Weight = pickFrom(h, []int{0, 1, 2, 3, 10, maxWeight})
	}
}

func (h *history) changeLeader(s *Scenario) { s.Leader = h.member(s).ID }

func (h *history) changeSubscription(s *Scenario) {
	m, topic := h.member(s), h.topic(s).Name
	if m.Topics == nil {
		m.Topics = s.topicNames()
	}
	if i := slices.Index(m.Topics, topic); i >= 0 {
		m.Topics = slices.Delete(m.Topics, i, i+1)
	} else {
		m.Topics = append(m.Topics, topic)
	}
}

func (h *history) growTopic(s *Scenario) {
	t := h.topic(s)
	for range 1 + h.random.IntN(4) {
		t.Partitions++
		if len(t.Racks) > 0 {
			t.Racks = append(t.Racks, slices.Clone(pickFrom(h, t.Racks)))
		}
	}
}

// recreateTopic deletes a topic, and half the time brings it back smaller.
func (h *history) recreateTopic(s *Scenario) {
	t := h.random.IntN(len(s.Topics))
	partitions := s.Topics[t].Partitions
	removePartitions(s, t, partitions/2*h.random.Int32N(2), partitions)
}

func (h *history) changeLoads(s *Scenario) {
	if h.needLoads {
		h.drawLoads(h.topic(s))
	}
}

func (h *history) newID(s Scenario) string {
	for {
		h.named++
		id := fmt.Sprintf("c%d", h.named)
		if !slices.ContainsFunc(s.Members, func(m ScenarioMember) bool { return m.ID == id || m.InstanceID == "pod-"+id }) {
			return id
		}
	}
}

func (h *history) member(s *Scenario) *ScenarioMember {
	return &s.Members[h.random.IntN(len(s.Members))]
}

func (h *history) topic(s *Scenario) *ScenarioTopic { return &s.Topics[h.random.IntN(len(s.Topics))] }

func (h *history) oneIn(n int) bool { return h.random.IntN(n) == 0 }

func pickFrom[T any](h *history, from []T) T { return from[h.random.IntN(len(from))] }
