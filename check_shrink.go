package assignor

import (
	"maps"
	"slices"
)

// shrinkBudget bounds the work spent on one finding, to some seconds.
const shrinkBudget = 10_000_000

// shrink cuts down a scenario for as long as it still fails. Each cut that is
// kept removes something, so it ends; the result is small, not the smallest.
// fails adds what it spends to work.
func shrink(s Scenario, work *int64, fails func(Scenario) bool) Scenario {
	k := shrinker{smallest: s.clone(), fails: fails, work: work, workLimit: *work + shrinkBudget}
	for k.progress = true; k.progress; {
		k.progress = false
		k.cutRuns(func(s Scenario) int { return len(s.Topics) }, removeTopics)
		for t := range k.smallest.Topics {
			k.cutRuns(func(s Scenario) int { return int(s.Topics[t].Partitions) },
				func(s *Scenario, from, to int) { removePartitions(s, t, int32(from), int32(to)) })
		}
		k.cutRuns(func(s Scenario) int { return len(s.Members) }, removeMembers)
		k.cutDetails()
	}
	return k.smallest
}

type shrinker struct {
	smallest  Scenario
	fails     func(Scenario) bool
	work      *int64
	workLimit int64
	progress  bool
}

// try keeps a cut if the scenario still fails with it.
func (k *shrinker) try(cut func(*Scenario)) bool {
	if *k.work >= k.workLimit {
		return false
	}
	s := k.smallest.clone()
	cut(&s)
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

func removeMembers(s *Scenario, from, to int) {
	if slices.ContainsFunc(s.Members[from:to], func(m ScenarioMember) bool { return m.ID == s.Leader }) {
		s.Leader = ""
	}
	s.Members = slices.Delete(s.Members, from, to)
}

func removeTopics(s *Scenario, from, to int) {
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

// removePartitions removes a run of a topic's partitions, and renumbers those after it.
func removePartitions(s *Scenario, topic int, from, to int32) {
	t := &s.Topics[topic]
	t.Partitions -= to - from
	t.Racks, t.Loads = withoutRun(t.Racks, from, to), withoutRun(t.Loads, from, to)
	for _, m := range s.Members {
		claimed := m.Claims[t.Name]
		for i, partition := range claimed {
			if partition >= to {
				claimed[i] -= to - from
			} else if partition >= from {
				claimed[i] = t.Partitions // void
			}
		}
	}
	s.dropVoidClaims()
}

// withoutRun is for lists that may be shorter than the run.
func withoutRun[T any](list []T, from, to int32) []T {
	return slices.Delete(list, min(int(from), len(list)), min(int(to), len(list)))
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
