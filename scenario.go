package assignor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Scenario is a group about to rebalance, as plain data for
// [Balancer.Preview] and [Balancer.Check]. It marshals to a versioned JSON
// form, which [ParseScenario] reads in this and every later release.
type Scenario struct {
	Group   string // the group's name; optional
	Leader  string // the leader's member id; empty means the first of Members
	Topics  []ScenarioTopic
	Members []ScenarioMember
}

// A ScenarioTopic is one topic of a [Scenario].
type ScenarioTopic struct {
	Name string
	// Partitions is 0 for a topic that is subscribed to but does not exist.
	Partitions int32
	// Racks lists the racks of each partition's replicas. It is empty or has
	// one entry for each partition.
	Racks [][]string
	// Loads says how busy each partition is. A missing, negative, NaN or
	// infinite load counts as the mean of the known ones.
	Loads []float64
}

// A ScenarioMember is one member of a [Scenario]. Only ID is required.
type ScenarioMember struct {
	ID         string
	InstanceID string // empty unless the member is static
	Rack       string
	// Topics is the subscription. Nil means every topic of the scenario; an
	// empty slice that is not nil means none.
	Topics []string
	// Generation is when the member was given its Claims. Of rival claims the
	// newest wins.
	Generation int32
	Claims     Assignment
	Profile    Profile
}

// An Assignment is the partitions of one member, by topic.
type Assignment map[string][]int32

// String lists the partitions in topic order, as in "t1[0 2] t2[1]", or says
// "none".
func (a Assignment) String() string {
	var parts []string
	for _, topic := range slices.Sorted(maps.Keys(a)) {
		if len(a[topic]) > 0 {
			parts = append(parts, fmt.Sprint(escapeControls(topic), a[topic]))
		}
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, " ")
}

// After returns a copy of s in which every member of the report claims what it
// was assigned there. With Join and Leave it goes on from a result:
//
//	next := s.After(report).Leave("c2")
//
// A failed rebalance assigns nothing, so its report changes nothing.
func (s Scenario) After(r Report) Scenario {
	s = s.clone()
	if r.Err != nil {
		return s
	}
	assigned := make(map[string]Assignment, len(r.Members))
	for _, m := range r.Members {
		assigned[m.ID] = m.Assigned
	}
	for i := range s.Members {
		if m := &s.Members[i]; assigned[m.ID] != nil {
			m.Generation, m.Claims = r.Generation, assigned[m.ID].clone()
		}
	}
	return s
}

// Join returns a copy of s with more members.
func (s Scenario) Join(members ...ScenarioMember) Scenario {
	s.Members = slices.Concat(s.Members, members)
	return s.clone()
}

// Leave returns a copy of s without the members that have these ids.
func (s Scenario) Leave(ids ...string) Scenario {
	leaves := make(map[string]bool, len(ids))
	for _, id := range ids {
		leaves[id] = true
	}
	s = s.clone()
	s.Members = slices.DeleteFunc(s.Members, func(m ScenarioMember) bool { return leaves[m.ID] })
	if leaves[s.Leader] {
		s.Leader = ""
	}
	return s
}

func (s Scenario) topicNames() []string {
	names := make([]string, len(s.Topics))
	for i, t := range s.Topics {
		names[i] = t.Name
	}
	return names
}

func (s Scenario) partitionCounts() map[string]int32 {
	counts := make(map[string]int32, len(s.Topics))
	for _, t := range s.Topics {
		counts[t.Name] = t.Partitions
	}
	return counts
}

func (s Scenario) hasLoads() bool {
	return slices.ContainsFunc(s.Topics, func(t ScenarioTopic) bool { return len(t.Loads) > 0 })
}

func (s Scenario) loads() map[string][]float64 {
	loads := make(map[string][]float64, len(s.Topics))
	for _, t := range s.Topics {
		loads[t.Name] = t.Loads
	}
	return loads
}

func (s Scenario) clone() Scenario {
	s.Topics = slices.Clone(s.Topics)
	for i := range s.Topics {
		t := &s.Topics[i]
		t.Loads = slices.Clone(t.Loads)
		t.Racks = slices.Clone(t.Racks)
		for partition, racks := range t.Racks {
			t.Racks[partition] = slices.Clone(racks)
		}
	}
	s.Members = slices.Clone(s.Members)
	for i := range s.Members {
		m := &s.Members[i]
		m.Topics = slices.Clone(m.Topics)
		m.Claims = m.Claims.clone()
		m.Profile.Data = slices.Clone(m.Profile.Data)
	}
	return s
}

func (a Assignment) clone() Assignment {
	a = maps.Clone(a)
	for topic, partitions := range a {
		a[topic] = slices.Clone(partitions)
	}
	return a
}
