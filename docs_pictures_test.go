package assignor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// A picture has a column for each partition and a row for each rebalance.
type picture struct {
	t     *testing.T
	group assignor.Scenario
	note  func(assignor.Report) string // more to say at the end of a row
	rows  []pictureRow
}

type pictureRow struct {
	label string
	cell  func(topic assignor.ScenarioTopic, partition int32) string
	end   string
}

func newPicture(t *testing.T, members string, topics ...assignor.ScenarioTopic) *picture {
	p := &picture{t: t, group: assignor.Scenario{Topics: topics}, note: func(assignor.Report) string { return "" }}
	p.legend("", func(_ assignor.ScenarioTopic, partition int32) string { return fmt.Sprint(partition) })
	return p.join(members)
}

func (p *picture) join(members string) *picture {
	for id := range strings.FieldsSeq(members) {
		p.group = p.group.Join(assignor.ScenarioMember{ID: id})
	}
	return p
}

func (p *picture) leave(id string) *picture {
	p.group = p.group.Leave(id)
	return p
}

func (p *picture) legend(label string, cell func(assignor.ScenarioTopic, int32) string) *picture {
	p.rows = append(p.rows, pictureRow{label: label, cell: cell})
	return p
}

// rebalance draws each partition's owner, with a star if it moved, and goes on from there.
func (p *picture) rebalance(label string, b *assignor.Balancer) *picture {
	report, err := b.Preview(p.group)
	require.NoError(p.t, err)
	p.group = p.group.After(report)
	owner := func(topic assignor.ScenarioTopic, partition int32) string {
		i := slices.IndexFunc(report.Members, func(m assignor.MemberReport) bool { return slices.Contains(m.Assigned[topic.Name], partition) })
		if slices.ContainsFunc(report.Moves, func(m assignor.Move) bool { return m.Topic == topic.Name && m.Partition == partition }) {
			return report.Members[i].ID + "*"
		}
		return report.Members[i].ID
	}
	var counts []string
	for _, m := range report.Members {
		counts = append(counts, fmt.Sprintf("%s=%d", m.ID, m.Count))
	}
	p.rows = append(p.rows, pictureRow{label, owner, strings.Join(counts, " ") + p.note(report)})
	return p
}

// afresh forgets who holds what.
func (p *picture) afresh() *picture {
	for i := range p.group.Members {
		p.group.Members[i].Claims = nil
	}
	return p
}

func (p *picture) String() string {
	const cellWidth = 3
	labelWidth := 0
	for _, row := range p.rows {
		labelWidth = max(labelWidth, len(row.label)+2)
	}
	lines := []string{strings.Repeat(" ", labelWidth)}
	for _, topic := range p.group.Topics {
		lines[0] += fmt.Sprintf("%-*s", int(topic.Partitions)*cellWidth+2, topic.Name)
	}
	for _, row := range p.rows {
		line := fmt.Sprintf("%-*s", labelWidth, row.label)
		for _, topic := range p.group.Topics {
			for partition := range topic.Partitions {
				line += fmt.Sprintf("%-*s", cellWidth, row.cell(topic, partition))
			}
			line += "  "
		}
		lines = append(lines, line+row.end)
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ") + "\n"
	}
	return strings.Join(lines, "")
}

// docsPictures draws the pictures of docs/strategies.md, by name.
func docsPictures(t *testing.T) map[string]*picture {
	topic := func(name string, partitions int32) assignor.ScenarioTopic {
		return assignor.ScenarioTopic{Name: name, Partitions: partitions}
	}
	comings := func(b *assignor.Balancer) *picture {
		return newPicture(t, "A B", topic("orders", 5), topic("payments", 5)).
			rebalance("A and B", b).join("C").rebalance("C joins", b).leave("A").rebalance("A leaves", b)
	}
	sticky := assignor.CooperativeSticky()

	nested := newPicture(t, "A B C", topic("t1", 1), topic("t2", 2), topic("t3", 3))
	for i := range nested.group.Members {
		nested.group.Members[i].Topics = []string{"t1", "t2", "t3"}[:i+1]
	}

	skewed := newPicture(t, "A B", topic("busy", 4), topic("quiet", 4))
	skewed.group.Members[0].Claims = assignor.Assignment{"busy": {0, 1, 2, 3}}
	skewed.group.Members[1].Claims = assignor.Assignment{"quiet": {0, 1, 2, 3}}

	racks := newPicture(t, "A B C", assignor.ScenarioTopic{
		Name: "orders", Partitions: 6, Racks: [][]string{{"a", "b"}, {"a", "c"}, {"a", "b"}, {"b", "c"}, {"b", "c"}, {"a", "c"}},
	})
	for i, rack := range []string{"a", "b", "c"} {
		racks.group.Members[i].Rack = rack
	}
	racks.note = func(r assignor.Report) string { return fmt.Sprint(", remote ", r.Locality.Remote) }
	racks.legend("replicas in", func(t assignor.ScenarioTopic, p int32) string { return strings.Join(t.Racks[p], "") })

	profiles := newPicture(t, "A B C", topic("orders", 12)).rebalance("equal weights", sticky)
	profiles.group.Members[0].Profile.Weight = 2
	profiles.rebalance("A has weight 2", sticky)
	profiles.group.Members[2].Profile.Draining = true

	byLoad := assignor.CooperativeSticky(assignor.WithLoad(func() (map[string][]float64, error) { return nil, nil }))
	loads := newPicture(t, "A B", assignor.ScenarioTopic{Name: "orders", Partitions: 6, Loads: []float64{50, 10, 10, 10, 10, 10}})
	loads.note = func(r assignor.Report) string { return fmt.Sprint(", peak ", r.Load.Peak) }
	loads.legend("load", func(t assignor.ScenarioTopic, p int32) string { return fmt.Sprint(t.Loads[p]) })

	joined := assignor.CooperativeSticky(assignor.WithCopartitioning("orders", "payments"))
	return map[string]*picture{
		"range":       comings(assignor.Range()),
		"round robin": comings(assignor.RoundRobin()),
		"sticky":      comings(sticky),
		"nested":      nested.rebalance("RoundRobin", assignor.RoundRobin()).afresh().rebalance("Sticky", sticky),
		"even topics": skewed.rebalance("without", sticky).rebalance("with", assignor.CooperativeSticky(assignor.WithEvenTopics())),
		"racks":       racks.rebalance("without", sticky).rebalance("with", assignor.CooperativeSticky(assignor.WithRacks())),
		"profiles":    profiles.rebalance("C drains", sticky),
		"load":        loads.rebalance("without", sticky).rebalance("with", byLoad),
		"co-partitioning": newPicture(t, "A B", topic("orders", 5), topic("payments", 5)).
			rebalance("without", sticky).afresh().rebalance("with, afresh", joined).join("C").rebalance("C joins", joined),
	}
}
