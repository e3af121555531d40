package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// sections are what is written between the page's markers, by name.
func (all *results) sections() map[string]string {
	sections := map[string]string{
		"targets":      all.targets(),
		"machine":      all.machine(),
		"parts":        all.parts(),
		"workloads":    all.workloads(),
		"memory":       all.memory(),
		"shapes":       all.shapes(),
		"drawn":        all.drawn(),
		"eager":        all.eager(),
		drawnPeersPart: all.drawnPeers(),
		"names":        all.names(),
		"observer":     all.observer(),
		"options":      all.options(),
		"growth":       all.growthTable(),
		"huge":         all.huge(),
		"cores":        all.cores(),
		"hunt":         all.hunt(),
		"budget":       all.budget(),
		"member":       all.member(),
	}
	for _, protocol := range protocols {
		sections[protocol] = all.comparison(protocol)
	}
	return sections
}

func displayName(side string) string {
	return cmp.Or(map[string]string{ours: "assignor", java: "Java"}[side], side)
}

var groupHeadings = []string{"members:", "topics x partitions", "each reads", "start and event"}

func groupCells(r *result) []string {
	return []string{withCommas(r.config["members"]), withCommas(r.config["size"]), withCommas(r.config["reads"]), withCommas(r.config["event"])}
}

func (all *results) machine() string {
	t := newTable("", "measured with")
	t.row("date", all.configured("date"))
	t.row("machine", fmt.Sprintf("%s, %s cores, %s/%s",
		all.configured("cpu"), all.configured("cores"), all.configured("goos"), all.configured("goarch")))
	t.row("Go", all.configured("go"))
	for _, side := range append([]string{franz}, otherClients...) {
		t.row(displayName(side), all.configured(side))
	}
	t.row("caps on peers", all.configured("time-cap")+" a rebalance, "+all.configured("memory-cap")+" of heap")
	return t.String()
}

func (all *results) parts() string {
	t := newTable("part", "samples of each benchmark", "took:")
	var shown []string
	for _, r := range all.list {
		if part := r.config["part"]; !slices.Contains(shown, part) {
			shown = append(shown, part)
			t.row("`"+part+"`", r.config["samples"], r.config["took"])
		}
	}
	return t.String()
}

func (all *results) workloads() string {
	t := newTable(slices.Concat([]string{"workload"}, groupHeadings, []string{"options"})...)
	for _, r := range all.leader(cooperative) {
		t.row(slices.Concat([]string{r.workload}, groupCells(r), []string{r.config["options"]})...)
	}
	return t.String()
}

func (all *results) comparison(protocol string) string {
	list := all.leader(protocol)
	clients := slices.DeleteFunc(slices.Clone(otherClients), func(client string) bool {
		return !slices.ContainsFunc(list, func(r *result) bool { return all.beside(r, client) != nil })
	})
	headings := []string{"workload", "floor:", "assignor:", "franz-go:", "ratio:"}
	for _, client := range clients {
		headings = append(headings, displayName(client)+":")
	}
	t := newTable(headings...)
	for _, r := range list {
		cells := []string{
			r.workload, milliseconds(all.beside(r, floor)), "**" + milliseconds(r) + "**",
			milliseconds(all.beside(r, franz)), ratio(all.speedup(r, franz)),
		}
		for _, client := range clients {
			cells = append(cells, milliseconds(all.beside(r, client)))
		}
		t.row(cells...)
	}
	return t.String()
}

func (all *results) memory() string {
	t := newTable("workload", "allocations:", "franz-go's:", "scratch, MB:", "output, MB:", "franz-go's bytes, MB:")
	for _, r := range all.leader(cooperative) {
		theirs := all.beside(r, franz)
		t.row(r.workload, whole(r.get(unitAllocs)), whole(theirs.get(unitAllocs)),
			megabytes(r.get(unitScratch)), megabytes(r.get(unitOut)), megabytes(theirs.get(unitBytes)))
	}
	return t.String()
}

// against is our time in milliseconds, and its ratio to franz-go's.
func (all *results) against(r *result) string {
	if r == nil {
		return noFigure
	}
	return fmt.Sprintf("%s (%s)", milliseconds(r), ratio(all.speedup(r, franz)))
}

// variant returns the result like r for another workload, or nil.
func (all *results) variant(r *result, name string) *result {
	k := r.key
	k.workload = name
	return all.byKey[k]
}

func (all *results) shapes() string {
	t := newTable(slices.Concat([]string{"workload"}, groupHeadings, []string{"no racks:", "3 racks:"})...)
	for _, r := range all.ours("Shapes") {
		if !hasRacks(r) {
			t.row(slices.Concat([]string{r.workload}, groupCells(r),
				[]string{all.against(r), all.against(all.variant(r, r.workload+"-racks"))})...)
		}
	}
	return t.String()
}

func (all *results) names() string {
	t := newTable("workload", "short:", "mixed:", "long:")
	for _, r := range all.ours("Names") {
		if name, ok := strings.CutSuffix(r.workload, ".short"); ok {
			t.row(name, all.against(r), all.against(all.variant(r, name+".mixed")), all.against(all.variant(r, name+".long")))
		}
	}
	return t.String()
}

func (all *results) options() string {
	t := newTable("options", "fresh:", "one joins:", "just turned on:")
	for _, r := range all.ours("Options") {
		if name, ok := strings.CutSuffix(r.workload, ".fresh"); ok {
			t.row(r.config["options"], all.against(r),
				all.against(all.variant(r, name+".join")), all.against(all.variant(r, name+".turned-on")))
		}
	}
	return t.String()
}

func (all *results) observer() string {
	const observed = "observed"
	t := newTable("workload", "no observer:", "with one:")
	for _, r := range all.ours("Observer") {
		t.row(r.workload, milliseconds(r), milliseconds(all.beside(r, observed)))
	}
	return t.String()
}

func (all *results) growthTable() string {
	t := newTable("each reads", "start and event", "options", "ms:", "10x members", "10x topics", "10x partitions")
	for _, r := range all.ours("Growth") {
		if all.smaller(r) != r {
			continue
		}
		cells := []string{r.config["reads"], r.config["event"], r.config["options"], milliseconds(r)}
		for _, direction := range []string{"members", "topics", "partitions"} {
			cell := noFigure
			if grown := all.variant(r, r.workload+"."+direction); grown != nil {
				cell = fmt.Sprintf("%.1f / %.1f / %.1f", all.growth(grown, unitTime), all.growth(grown, unitBytes), all.inOutGrowth(grown))
			}
			cells = append(cells, cell)
		}
		t.row(cells...)
	}
	return t.String()
}

func (all *results) huge() string {
	t := newTable("members:", "topics x partitions", "protocol", "ms:", "million partitions a second:",
		"allocations:", "scratch, MB:", "in and out, MB:")
	for _, r := range all.ours("Huge") {
		t.row(withCommas(r.config["members"]), withCommas(r.config["size"]), r.protocol, milliseconds(r), figure(r.get(unitRate)/1e6),
			whole(r.get(unitAllocs)), megabytes(r.get(unitScratch)), megabytes(r.get(unitIn)+r.get(unitOut)))
	}
	return t.String()
}

func (all *results) cores() string {
	const unsplit = "unsplit"
	t := newTable("workload", "in and out, MB:", "one goroutine:", "two:", "ratio:")
	for _, r := range all.ours("Cores") {
		t.row(r.workload, megabytes(r.get(unitIn)+r.get(unitOut)), milliseconds(all.beside(r, unsplit)), milliseconds(r), ratio(all.speedup(r, unsplit)))
	}
	return t.String()
}

// hunt shows the groups that were kept, and the slowest of this run's draw, in all and for a byte.
func (all *results) hunt() string {
	const shownDrawn = 3
	shown := all.ours("Worst")
	for _, unit := range []string{unitTime, unitByteTime} {
		drawn := all.ours("Hunt")
		slices.SortStableFunc(drawn, func(a, b *result) int { return cmp.Compare(b.get(unit), a.get(unit)) })
		worst := drawn[:min(shownDrawn, len(drawn))]
		shown = append(shown, filter(worst, func(r *result) bool { return !slices.Contains(shown, r) })...)
	}
	t := newTable(slices.Concat([]string{"group"}, groupHeadings, []string{"options", "ms:", "ns a byte:"})...)
	for _, r := range shown {
		name := r.title()
		if r.protocol != cooperative {
			name += ", " + r.protocol
		}
		t.row(slices.Concat([]string{name}, groupCells(r),
			[]string{r.config["options"], milliseconds(r), figure(r.get(unitByteTime))})...)
	}
	drawn := ofProtocol(all.ours("Hunt"), cooperative)
	return fmt.Sprintf("This run drew %d groups.\n\n%s", len(drawn), t)
}

// budget lists only the groups that fall short of the optimum, the furthest first.
func (all *results) budget() string {
	const unbounded = "unbounded"
	gap := func(r *result) float64 { return all.beside(r, unbounded).get(unitSpreadGap) }
	groups := all.ours("SpreadBudget")
	short := filter(groups, func(r *result) bool { return gap(r) > 0 })
	slices.SortStableFunc(short, func(a, b *result) int { return cmp.Compare(gap(b), gap(a)) })
	summary := fmt.Sprintf("Of %d such groups, **%d get the best spread**.\n", len(groups), len(groups)-len(short))
	if len(short) == 0 {
		return summary
	}
	t := newTable(slices.Concat([]string{"group"}, groupHeadings, []string{"options", "above the best:", "ms:", "ms with no budget:"})...)
	for _, r := range short {
		t.row(slices.Concat([]string{r.title()}, groupCells(r),
			[]string{r.config["options"], figure(gap(r)) + "%", milliseconds(r), milliseconds(all.beside(r, unbounded))})...)
	}
	return summary + "\n" + t.String()
}

func (all *results) member() string {
	t := newTable("topics x partitions held", "protocol", "join:", "franz-go's:", "sync:", "franz-go's:")
	for _, r := range all.ours("Member") {
		protocol, ok := strings.CutSuffix(r.protocol, "/join")
		if !ok {
			continue
		}
		cells := []string{strings.Replace(r.workload, "x", " x ", 1), protocol}
		for _, call := range []string{"/join", "/sync"} {
			for _, side := range []string{ours, franz} {
				cells = append(cells, figure(all.byKey[key{r.bench, r.workload, protocol + call, side}].get(unitTime)/1e3))
			}
		}
		t.row(cells...)
	}
	return t.String()
}
