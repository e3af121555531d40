package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kgo-assignor/assignor"
)

const (
	maxWeight = 10_000
	// These two are far above any real group, and keep a typo from filling the memory.
	maxAdded      = 100_000
	maxPartitions = 1_000_000
)

// A change is one item of a flag that edits the scenario.
type change struct {
	flag, value string
	edit        editor
}

// An editor changes a scenario as value says, and tells what it did.
type editor func(s *assignor.Scenario, value string) (done string, err error)

type changes []change

func (c *changes) define(set *flag.FlagSet) {
	define := func(name string, edit editor, help string) {
		set.Func(name, help, func(value string) error {
			items, err := splitList(value)
			for _, item := range items {
				*c = append(*c, change{name, item, edit})
			}
			return err
		})
	}
	define("add", add, "add members that read what most do: a `count` or a name, then @rack if they have one")
	define("remove", remove, "remove a `member`")
	define("drain", drain, "mark a `member` as draining")
	define("weight", setWeight, "set a weight, as `member=weight`")
	define("rack", setRack, "put a member in a rack, as `member=rack`")
	define("grow", grow, "raise a partition count, as `topic=count`")
}

// apply returns a changed copy of s, and a phrase for each change.
func (c changes) apply(s assignor.Scenario) (assignor.Scenario, []string, error) {
	s = s.Join() // a deep copy
	phrases := []string{}
	for _, change := range c {
		done, err := change.edit(&s, change.value)
		if err != nil {
			return s, nil, fmt.Errorf("-%s %s: %w", change.flag, change.value, err)
		}
		phrases = append(phrases, done)
	}
	if len(s.Members) == 0 {
		return s, nil, errors.New("the group would have no members; -add gives it some")
	}
	return s, phrases, nil
}

func add(s *assignor.Scenario, value string) (string, error) {
	name, rack, _ := strings.Cut(value, "@")
	taken := map[string]bool{"": true}
	static := len(s.Members) > 0
	for _, m := range s.Members {
		taken[m.ID], taken[m.InstanceID] = true, true
		static = static && m.InstanceID != ""
	}
	names := []string{name}
	if strings.Trim(name, "+-.0123456789") == "" {
		count, err := parseNumber(name, "count", 1, maxAdded)
		if err != nil {
			return "", err
		}
		names = nil
		for n := 1; len(names) < count; n++ {
			if name := fmt.Sprint("new-", n); !taken[name] {
				names = append(names, name)
			}
		}
	} else if taken[name] {
		return "", errors.New("the group has such a member already")
	}

	topics := commonestSubscription(s.Members)
	for _, name := range names {
		member := assignor.ScenarioMember{ID: name, Rack: rack, Topics: topics}
		if static { // which decides its place in the member order
			member.InstanceID = name
		}
		s.Members = append(s.Members, member)
	}
	if rack != "" {
		return fmt.Sprintf("add %s in rack %s", someOf(names), printable(rack)), nil
	}
	return "add " + someOf(names), nil
}

// commonestSubscription breaks a tie by which got to that count first.
func commonestSubscription(members []assignor.ScenarioMember) (topics []string) {
	readers, most := map[string]int{}, 0
	for _, m := range members {
		key := fmt.Sprint(m.Topics == nil, slices.Sorted(slices.Values(m.Topics)))
		if readers[key]++; readers[key] > most {
			topics, most = m.Topics, readers[key]
		}
	}
	return topics
}

func remove(s *assignor.Scenario, name string) (string, error) {
	m, err := findMember(s, name)
	if err != nil {
		return "", err
	}
	done := "remove " + printable(memberName(m))
	*s = s.Leave(m.ID)
	return done, nil
}

func drain(s *assignor.Scenario, name string) (string, error) {
	m, err := findMember(s, name)
	if err != nil {
		return "", err
	}
	m.Profile.Draining = true
	return "drain " + printable(memberName(m)), nil
}

func setWeight(s *assignor.Scenario, value string) (string, error) {
	name, weight, ok := strings.Cut(value, "=")
	if !ok {
		return "", errors.New("want member=weight")
	}
	m, err := findMember(s, name)
	if err != nil {
		return "", err
	}
	m.Profile.Weight, err = parseNumber(weight, "weight", 1, maxWeight)
	return fmt.Sprintf("give %s weight %d", printable(memberName(m)), m.Profile.Weight), err
}

func setRack(s *assignor.Scenario, value string) (string, error) {
	name, rack, _ := strings.Cut(value, "=")
	if rack == "" {
		return "", errors.New("want member=rack")
	}
	m, err := findMember(s, name)
	if err != nil {
		return "", err
	}
	m.Rack = rack
	return fmt.Sprintf("put %s in rack %s", printable(memberName(m)), printable(rack)), nil
}

func grow(s *assignor.Scenario, value string) (string, error) {
	name, count, ok := strings.Cut(value, "=")
	if !ok {
		return "", errors.New("want topic=count")
	}
	t, err := findTopic(s, name)
	if err != nil {
		return "", err
	}
	had := int(t.Partitions)
	partitions, err := parseNumber(count, "count", 1, maxPartitions)
	if err != nil {
		return "", err
	}
	if partitions <= had {
		return "", fmt.Errorf("the topic has %s, and can only grow", counted(had, "partition"))
	}
	t.Partitions = int32(partitions)
	done := fmt.Sprintf("grow %s from %d to %d partitions", printable(name), had, partitions)
	if len(t.Racks) > 0 {
		// Where the brokers will put the new replicas is not known yet.
		for partition := had; partition < partitions; partition++ {
			t.Racks = append(t.Racks, t.Racks[partition%had])
		}
		done += " (assuming racks like the old ones')"
	}
	return done, nil
}

func parseNumber(text, what string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("the %s must be a whole number from %d to %d", what, least, most)
	}
	return n, nil
}

// findMember takes the start of an id too, since a live member's id is its
// client id and a UUID. It must end at a dash, or pod-1 would find pod-10.
func findMember(s *assignor.Scenario, name string) (*assignor.ScenarioMember, error) {
	for _, matches := range []func(*assignor.ScenarioMember) bool{
		func(m *assignor.ScenarioMember) bool { return m.ID == name || m.InstanceID == name },
		func(m *assignor.ScenarioMember) bool { return strings.HasPrefix(m.ID, name+"-") },
	} {
		var found *assignor.ScenarioMember
		var ids []string
		for i := range s.Members {
			if m := &s.Members[i]; name != "" && matches(m) {
				found, ids = m, append(ids, m.ID)
			}
		}
		if len(ids) > 1 {
			return nil, fmt.Errorf("that could be any of %s", someOf(ids))
		}
		if found != nil {
			return found, nil
		}
	}
	var names []string
	for i := range s.Members {
		names = append(names, memberName(&s.Members[i]))
	}
	return nil, fmt.Errorf("no such member; the group has %s", someOf(names))
}

func findTopic(s *assignor.Scenario, name string) (*assignor.ScenarioTopic, error) {
	var names []string
	for i, t := range s.Topics {
		if t.Name == name {
			return &s.Topics[i], nil
		}
		names = append(names, t.Name)
	}
	return nil, fmt.Errorf("no topic %q; the group reads %s", name, someOf(names))
}

func memberName(m *assignor.ScenarioMember) string {
	if m.InstanceID != "" {
		return m.InstanceID
	}
	return m.ID
}
