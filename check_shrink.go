package assignor

import (
	"maps"
	"slices"
)

// shrinkBudget bounds the sum of the sizes of the scenarios tried.
const shrinkBudget = 5_000_000

// shrink cuts down a scenario for as long as it still fails. Each cut that is
// kept removes something, so it ends; the result is small, not the smallest.
func shrink(s Scenario, fails func(Scenario) bool) Scenario {
	k := shrinker{smallest: s.clone(), fails: fails, budget: shrinkBudget}
	for k.progress = true; k.progress && k.budget > 0; {
		k.progress = false
		k.cutRuns(func(s Scenario) int { return len(s.Members) }, cutMembers)
		k.cutRuns(func(s Scenario) int { return len(s.Topics) }, cutTopics)
		k.cutPartitions()
		k.cutDetails()
	}
	return k.smallest
}

type shrinker struct {
	smallest Scenario
	fails    func(Scenario) bool
	budget   int64
	progress bool
}

// try keeps a cut if the scenario still fails with it.
func (k *shrinker) try(cut func(*Scenario)) bool {
	if k.budget <= 0 {
		return false
	}
	s := k.smallest.clone()
	cut(&s)
	k.budget -= s.size()
	if !k.fails(s) {
		return false
	}
	k.smallest, k.progress = s, true
	return true
}

// cutRuns removes halves of a list, then quarters, down to single entries. It
// leaves at least one: no real group is without members.
func (k *shrinker) cutRuns(length func(Scenario) int, cut func(s *Scenario, from, to int)) {
	for run := length(k.smallest) / 2; run > 0; run /= 2 {
		for from := 0; from+run <= length(k.smallest) && run < length(k.smallest); {
			if !k.try(func(s *Scenario) { cut(s, from, from+run) }) {
				from += run
			}
		}
	}
}

func cutMembers(s *Scenario, from, to int) {
	if slices.ContainsFunc(s.Members[from:to], func(m ScenarioMember) bool { return m.ID == s.Leader }) {
		s.Leader = ""
	}
	s.Members = slices.Delete(s.Members, from, to)
}

func cutTopics(s *Scenario, from, to int) {
	gone := make(map[string]bool, to-from)
	for _, t := range s.Topics[from:to] {
		gone[t.Name] = true
	}
	s.Topics = slices.Delete(s.Topics, from, to)
	for i := range s.Members {
		s.Members[i].Topics = slices.DeleteFunc(s.Members[i].Topics, func(name string) bool { return gone[name] })
	}
	s.dropVoidClaims()
}

func (k *shrinker) cutPartitions() {
	for i := range k.smallest.Topics {
		for step := k.smallest.Topics[i].Partitions / 2; step > 0; {
			kept := step < k.smallest.Topics[i].Partitions && k.try(func(s *Scenario) {
				s.Topics[i].truncate(s.Topics[i].Partitions - step)
				s.dropVoidClaims()
			})
			if !kept {
				step /= 2
			}
		}
	}
}

// cutDetails clears each optional field that is set.
func (k *shrinker) cutDetails() {
	drop := func(isSet bool, cut func(*Scenario)) {
		if isSet {
			k.try(cut)
		}
	}
	drop(k.smallest.Group != "", func(s *Scenario) { s.Group = "" })
	drop(k.smallest.Leader != "", func(s *Scenario) { s.Leader = "" })
	for i, t := range k.smallest.Topics {
		drop(t.Racks != nil, func(s *Scenario) { s.Topics[i].Racks = nil })
		drop(t.Loads != nil, func(s *Scenario) { s.Topics[i].Loads = nil })
	}
	for i, m := range k.smallest.Members {
		drop(m.InstanceID != "", func(s *Scenario) { s.Members[i].InstanceID = "" })
		drop(m.Rack != "", func(s *Scenario) { s.Members[i].Rack = "" })
		drop(m.Topics != nil, func(s *Scenario) { s.Members[i].Topics = nil })
		drop(m.Claims != nil, func(s *Scenario) { s.Members[i].Claims = nil })
		drop(m.Generation != 0, func(s *Scenario) { s.Members[i].Generation = 0 })
		drop(m.Profile.Weight != 0, func(s *Scenario) { s.Members[i].Profile.Weight = 0 })
		drop(m.Profile.Draining, func(s *Scenario) { s.Members[i].Profile.Draining = false })
		drop(m.Profile.Data != nil, func(s *Scenario) { s.Members[i].Profile.Data = nil })
	}
}

func (t *ScenarioTopic) truncate(partitions int32) {
	t.Partitions = partitions
	t.Racks = t.Racks[:min(len(t.Racks), int(partitions))]
	t.Loads = t.Loads[:min(len(t.Loads), int(partitions))]
}

// dropVoidClaims removes the claims on partitions that no longer exist.
func (s *Scenario) dropVoidClaims() {
	partitionsOf := s.partitionCounts()
	for _, m := range s.Members {
		for topic, partitions := range m.Claims {
			m.Claims[topic] = slices.DeleteFunc(partitions, func(p int32) bool { return p >= partitionsOf[topic] })
		}
		maps.DeleteFunc(m.Claims, func(_ string, partitions []int32) bool { return len(partitions) == 0 })
	}
}
