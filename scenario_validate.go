package assignor

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// validate returns the first mistake, led by the path of its field in the JSON
// form. Rival claims, and claims on topics that a member no longer reads, are
// no mistakes: real groups have them.
func (s Scenario) validate() error {
	partitionsOf := make(map[string]int32, len(s.Topics))
	for i, t := range s.Topics {
		if err := t.validate(); err != nil {
			return fmt.Errorf("topics[%d].%w", i, err)
		}
		if _, seen := partitionsOf[t.Name]; seen {
			return fmt.Errorf("topics[%d].name: %q is listed twice", i, t.Name)
		}
		partitionsOf[t.Name] = t.Partitions
	}
	ids := make(map[string]bool, len(s.Members))
	instances := make(map[string]bool)
	for i, m := range s.Members {
		if err := m.validate(partitionsOf); err != nil {
			return fmt.Errorf("members[%d].%w", i, err)
		}
		if ids[m.ID] {
			return fmt.Errorf("members[%d].id: %q is listed twice", i, m.ID)
		}
		if m.InstanceID != "" && instances[m.InstanceID] {
			return fmt.Errorf("members[%d].instance_id: %q is listed twice", i, m.InstanceID)
		}
		ids[m.ID], instances[m.InstanceID] = true, true
	}
	if s.Leader != "" && !ids[s.Leader] {
		return fmt.Errorf("leader: %q is not in members", s.Leader)
	}
	return nil
}

func (t ScenarioTopic) validate() error {
	switch {
	case t.Name == "":
		return errors.New("name: is missing")
	case len(t.Name) > maxNameBytes:
		return fmt.Errorf("name: is over %d bytes", maxNameBytes)
	case isProfile([]byte(t.Name)):
		return fmt.Errorf("name: %q starts with bytes that are reserved for profiles", t.Name)
	case t.Partitions < 0:
		return fmt.Errorf("partitions: %d is negative", t.Partitions)
	case len(t.Racks) > 0 && len(t.Racks) != int(t.Partitions):
		return fmt.Errorf("racks: has %d entries for %d partitions", len(t.Racks), t.Partitions)
	case len(t.Loads) > int(t.Partitions):
		return fmt.Errorf("loads: has %d entries for %d partitions", len(t.Loads), t.Partitions)
	}
	return nil
}

func (m ScenarioMember) validate(partitionsOf map[string]int32) error {
	switch {
	case m.ID == "":
		return errors.New("id: is missing")
	case len(m.Rack) > maxNameBytes:
		return fmt.Errorf("rack: is over %d bytes", maxNameBytes)
	case m.Generation < -1:
		return fmt.Errorf("generation: %d is below -1", m.Generation)
	case m.Profile.Weight < 0 || m.Profile.Weight > maxWeight:
		return fmt.Errorf("profile.weight: %d is outside 0 to %d", m.Profile.Weight, maxWeight)
	case len(m.Profile.Data) > maxProfileData:
		return fmt.Errorf("profile.data: is over %d bytes", maxProfileData)
	}
	for i, topic := range m.Topics {
		if _, ok := partitionsOf[topic]; !ok {
			return fmt.Errorf("topics[%d]: %q is not in the scenario's topics", i, topic)
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(m.Claims)) {
		partitions, ok := partitionsOf[topic]
		if !ok {
			return fmt.Errorf("claims: %q is not in the scenario's topics", topic)
		}
		for _, partition := range m.Claims[topic] {
			if partition < 0 || partition >= partitions {
				return fmt.Errorf("claims[%q]: no partition %d in a topic of %d", topic, partition, partitions)
			}
		}
	}
	return nil
}
