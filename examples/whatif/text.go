package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

// A measure is a row of the table.
type measure struct {
	name string
	cell func(outcome) string // "" where it does not apply
}

var measures = []measure{
	{"moves", ofRebalance(func(o outcome) int { return o.Moves })},
	{"placed", ofRebalance(func(o outcome) int { return o.Report.Placed })},
	{"imbalance", func(o outcome) string { return strconv.Itoa(o.Report.Imbalance) }},
	{"topic skew", func(o outcome) string { return strconv.Itoa(o.TopicSkew) }},
	{"locality", func(o outcome) string {
		if l := o.Report.Locality; l != nil {
			return fmt.Sprintf("%d/%d", l.Local, l.Local+l.Remote+l.Unknown)
		}
		return ""
	}},
	{"peak load", func(o outcome) string {
		if l := o.Report.Load; l != nil {
			return strconv.FormatFloat(l.Peak, 'g', 6, 64)
		}
		return ""
	}},
	{"idle members", func(o outcome) string { return strconv.Itoa(len(o.Report.Idle)) }},
}

const legend = `
A move takes a partition from a member that stays; a placed one had no owner left.
Imbalance is fullest member minus emptiest; topic skew is that within one topic.
`

func ofRebalance(count func(outcome) int) func(outcome) string {
	return func(o outcome) string {
		if o.Strategy == now {
			return ""
		}
		return strconv.Itoa(count(o))
	}
}

// text also has the whole report of the strategy plan, if that is not "".
func (c comparison) text(plan sandbox.Strategy) string {
	var text strings.Builder
	c.writeHeading(&text)
	c.writeTable(&text)
	if notes := slices.Concat(c.Notes, c.problems()); len(notes) > 0 {
		fmt.Fprintf(&text, "\nnote: %s\n", strings.Join(notes, "\nnote: "))
	}
	for _, o := range c.Strategies {
		if o.Strategy == plan {
			fmt.Fprintf(&text, "\n%s\n", o.Report)
		}
	}
	return text.String()
}

func (c comparison) writeHeading(text *strings.Builder) {
	line := func(label, value string) { fmt.Fprintf(text, "%-14s%s\n", label, value) }
	partitions := 0
	for _, t := range c.before.Topics {
		partitions += int(t.Partitions)
	}
	size := fmt.Sprintf("%s, %s, %s", counted(len(c.before.Members), "member"), counted(len(c.before.Topics), "topic"), counted(partitions, "partition"))
	if c.Group != "" {
		size = printable(c.Group) + ": " + size
	}
	line("group", size)
	if c.Live != nil {
		line("protocol", printable(c.Live.Protocol))
		line("coordinator", fmt.Sprintf("broker %d at %s", c.Live.Coordinator.ID, printable(c.Live.Coordinator.Address)))
	}
	for _, change := range c.Changes {
		line("change", change)
	}
	for _, o := range c.Strategies {
		if len(o.Options) > 0 {
			line("options", fmt.Sprintf("%s with %s", o.Strategy, strings.Join(o.Options, ", ")))
		}
	}
	text.WriteByte('\n')
}

func (c comparison) writeTable(text *strings.Builder) {
	columns := append([]outcome{c.Now}, c.Strategies...)
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, o := range columns {
		fmt.Fprint(table, "\t", o.Strategy)
	}
	fmt.Fprintln(table)
	for _, m := range measures {
		if !slices.ContainsFunc(columns, func(o outcome) bool { return m.cell(o) != "" }) {
			continue
		}
		fmt.Fprint(table, m.name)
		for _, o := range columns {
			fmt.Fprint(table, "\t", cmp.Or(m.cell(o), "-"))
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	text.WriteString(legend)
}

// problems lists each problem once, whichever strategies met it.
func (c comparison) problems() []string {
	var lines []string
	seen := map[string]bool{}
	for _, o := range c.Strategies {
		for _, problem := range o.Report.Problems {
			if line := problem.String(); !seen[line] {
				seen[line], lines = true, append(lines, line)
			}
		}
	}
	if more := len(lines) - maxListed; more > 0 {
		return append(lines[:maxListed], fmt.Sprintf("-json lists %d more", more))
	}
	return lines
}

const maxListed = 8

// someOf lists the first few names.
func someOf(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxListed)] {
		shown = append(shown, printable(name))
	}
	list := cmp.Or(strings.Join(shown, ", "), "none")
	if more := len(names) - len(shown); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

// printable quotes a name that could break a line or steer a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
