package assignor

import (
	"fmt"
	"math"
	"strings"
)

// goSource writes the scenario as a Go literal, without its zero fields.
func (s Scenario) goSource() string {
	var text strings.Builder
	text.WriteString("assignor.Scenario{\n")
	var head sourceFields
	head.add(s.Group != "", "Group: %q", s.Group)
	head.add(s.Leader != "", "Leader: %q", s.Leader)
	if len(head) > 0 {
		fmt.Fprintf(&text, "\t%s,\n", head)
	}
	text.WriteString("\tTopics: []assignor.ScenarioTopic{\n")
	for _, t := range s.Topics {
		fmt.Fprintf(&text, "\t\t{%s},\n", t.sourceFields())
	}
	text.WriteString("\t},\n\tMembers: []assignor.ScenarioMember{\n")
	for _, m := range s.Members {
		fmt.Fprintf(&text, "\t\t{%s},\n", m.sourceFields())
	}
	text.WriteString("\t},\n}")
	return text.String()
}

func (t ScenarioTopic) sourceFields() sourceFields {
	var loads []float64
	for _, load := range t.Loads {
		if !(load >= 0 && load <= math.MaxFloat64) {
			load = -1 // as unknown as NaN, and a Go constant
		}
		loads = append(loads, load)
	}
	var f sourceFields
	f.add(true, "Name: %q, Partitions: %d", t.Name, t.Partitions)
	f.add(len(t.Racks) > 0, "Racks: %#v", t.Racks)
	f.add(len(loads) > 0, "Loads: %#v", loads)
	return f
}

func (m ScenarioMember) sourceFields() sourceFields {
	var f, profile sourceFields
	profile.add(m.Profile.Weight != 0, "Weight: %d", m.Profile.Weight)
	profile.add(m.Profile.Draining, "Draining: true")
	profile.add(len(m.Profile.Data) > 0, "Data: []byte(%q)", m.Profile.Data)
	f.add(true, "ID: %q", m.ID)
	f.add(m.InstanceID != "", "InstanceID: %q", m.InstanceID)
	f.add(m.Rack != "", "Rack: %q", m.Rack)
	f.add(m.Topics != nil, "Topics: %#v", m.Topics)
	f.add(m.Generation != 0, "Generation: %d", m.Generation)
	f.add(len(m.Claims) > 0, "Claims: %#v", m.Claims)
	f.add(len(profile) > 0, "Profile: assignor.Profile{%s}", profile)
	return f
}

type sourceFields []string

func (f *sourceFields) add(isSet bool, format string, args ...any) {
	if isSet {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

func (f sourceFields) String() string { return strings.Join(f, ", ") }
