package main

import (
	"fmt"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
)

// comparisonVersion rises when a field of -json goes or changes its meaning.
const comparisonVersion = 1

// now stands for the group as it was read, beside the strategies.
const now sandbox.Strategy = "now"

// comparison is all that whatif prints.
type comparison struct {
	Version    int        `json:"version"`
	Group      string     `json:"group"`
	Live       *liveGroup `json:"live,omitempty"`
	Changes    []string   `json:"changes"`
	Notes      []string   `json:"notes,omitempty"`
	Now        outcome    `json:"now"` // before the changes
	Strategies []outcome  `json:"strategies"`

	before assignor.Scenario
}

// outcome is the settled group under one strategy.
type outcome struct {
	Strategy  sandbox.Strategy `json:"strategy"`
	Options   []string         `json:"options"`
	Moves     int              `json:"moves"`
	TopicSkew int              `json:"topic_skew"`
	Report    assignor.Report  `json:"report"`
}

func compare(read source, changed assignor.Scenario, changes []string, o options) (comparison, error) {
	c := comparison{Version: comparisonVersion, Group: changed.Group, Live: read.live, Changes: changes, Notes: read.notes, before: read.scenario}
	err := o.check(&changed)
	if err != nil {
		return c, err
	}
	if c.Now, err = preview(now, assignor.New(string(now), assignor.StrategyFunc(keepOwners), quiet), []string{}, read.scenario); err != nil {
		return c, err
	}
	for _, strategy := range sandbox.Strategies() {
		balancer, names := o.balancer(strategy)
		result, err := preview(strategy, balancer, names, changed)
		if err != nil {
			return c, err
		}
		c.Strategies = append(c.Strategies, result)
	}
	c.noteGaps(changed)
	return c, nil
}

// noteGaps tells of what the measures would hide.
func (c *comparison) noteGaps(changed assignor.Scenario) {
	unowned := 0
	for _, t := range c.Now.Report.Topics {
		unowned += t.Skipped
	}
	if unowned > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("no member holds %d of the partitions now", unowned))
	}
	read := map[string]bool{}
	for _, t := range c.Strategies[0].Report.Topics {
		read[t.Name] = true
	}
	var unread []string
	for _, t := range changed.Topics {
		if t.Partitions > 0 && !read[t.Name] {
			unread = append(unread, t.Name)
		}
	}
	if len(unread) > 0 {
		c.Notes = append(c.Notes, "no member would read "+someOf(unread))
	}
	if l := c.Strategies[0].Report.Locality; l != nil && l.Unknown > 0 {
		c.Notes = append(c.Notes, "some members or replicas have no rack, so their partitions do not count as local")
	}
}

func preview(strategy sandbox.Strategy, balancer *assignor.Balancer, options []string, s assignor.Scenario) (outcome, error) {
	report, err := balancer.Preview(s)
	if err != nil {
		return outcome{}, fmt.Errorf("%s: %w", strategy, err)
	}
	report.Took = 0 // so that the same question gets the same answer
	result := outcome{Strategy: strategy, Options: options, Moves: len(report.Moves), Report: report}
	for _, t := range report.Topics {
		result.TopicSkew = max(result.TopicSkew, t.Imbalance)
	}
	return result, nil
}

// keepOwners changes nothing, so its report measures the group as it stands.
func keepOwners(g *assignor.Group, p *assignor.Plan) error {
	for _, t := range g.Topics() {
		for partition := range t.Partitions() {
			if owner, ok := t.Owner(partition); ok && owner.Subscribes(t) {
				p.Assign(t, partition, owner)
			} else {
				p.Skip(t, partition)
			}
		}
	}
	return nil
}
