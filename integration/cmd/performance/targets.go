package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// maxRatio is the most that one workload counts for in a geometric mean.
const maxRatio = 200

var cliffs = []string{"nested-fresh", "window-double"}

// A reading is one workload's figure for a target.
type reading struct {
	of    string
	value float64
}

type readings []reading

func read(list []*result, value func(*result) float64) (rs readings) {
	// Name a protocol only where the target covers several.
	several := slices.ContainsFunc(list, func(r *result) bool { return r.protocol != list[0].protocol })
	for _, r := range list {
		of := r.title()
		if several {
			of += ", " + r.protocol
		}
		rs = append(rs, reading{of, value(r)})
	}
	return rs
}

func (rs readings) complete() bool {
	return len(rs) > 0 && !slices.ContainsFunc(rs, func(r reading) bool { return math.IsNaN(r.value) })
}

func (rs readings) geometricMean() float64 {
	sum := 0.0
	for _, r := range rs {
		sum += math.Log(min(r.value, maxRatio))
	}
	return math.Exp(sum / float64(len(rs)))
}

// targetTable has a row for each target, with its verdict.
type targetTable struct {
	*table
	held, missed int
}

func (t *targetTable) verdict(what, target string, rs readings, measured func() (text string, holds bool)) {
	if !rs.complete() {
		t.row(what, target, noFigure, notMeasured)
		return
	}
	text, holds := measured()
	if holds {
		t.held++
		t.row(what, target, text, "holds")
	} else {
		t.missed++
		t.row(what, target, text, "**missed**")
	}
}

func (t *targetTable) meanAtLeast(what string, rs readings, least float64) {
	t.verdict(what, fmt.Sprintf("%gx in the mean", least), rs, func() (string, bool) {
		return ratio(rs.geometricMean()), rs.geometricMean() >= least
	})
}

func (t *targetTable) eachAtLeast(what string, rs readings, least float64) {
	t.each(what, fmt.Sprintf("%gx on each", least), rs, ratio, func(v float64) float64 { return least - v })
}

// each shows the worst reading. A reading misses the target if its excess is positive.
func (t *targetTable) each(what, target string, rs readings, format func(float64) string, excess func(float64) float64) {
	t.verdict(what, target, rs, func() (string, bool) {
		worst, misses := rs[0], 0
		for _, r := range rs {
			if excess(r.value) > excess(worst.value) {
				worst = r
			}
			if excess(r.value) > 0 {
				misses++
			}
		}
		text := fmt.Sprintf("%s (%s)", format(worst.value), worst.of)
		if misses > 0 {
			text += fmt.Sprintf("; %d of %d miss", misses, len(rs))
		}
		return text, misses == 0
	})
}

func (all *results) targets() string {
	t := &targetTable{table: newTable("what", "target", "mean or worst", "verdict")}
	all.speedTargets(t)
	all.memoryTargets(t)
	all.scaleTargets(t)
	return fmt.Sprintf("Of these targets, **%d hold and %d are missed**.\n\n%s", t.held, t.missed, t)
}

// standard returns our results that count towards a protocol's mean.
func (all *results) standard(protocol string) []*result {
	isSticky := protocol == cooperative || protocol == sticky
	return filter(all.leader(protocol), func(r *result) bool {
		return !slices.Contains(cliffs, r.workload) && (isSticky || r.workload != "racks")
	})
}

func (all *results) speedups(list []*result, side string) readings {
	return read(list, func(r *result) float64 { return all.speedup(r, side) })
}

func (all *results) speedTargets(t *targetTable) {
	onCliffs := filter(all.leader(cooperative), func(r *result) bool { return slices.Contains(cliffs, r.workload) })
	for _, target := range []struct {
		what       string
		list       []*result
		mean, each float64
	}{
		{"CooperativeSticky", all.standard(cooperative), 20, 8},
		{"CooperativeSticky on the cliffs", onCliffs, 100, 100},
		{"CooperativeSticky on other shapes", all.ours("Shapes"), 15, shapeTarget},
		{"CooperativeSticky on drawn groups", all.ours("Drawn"), 15, shapeTarget},
		{"CooperativeSticky with other names", all.ours("Names"), 15, shapeTarget},
		{"Sticky", all.standard(sticky), 12, 5},
		{"RoundRobin", all.standard(roundRobin), 25, 5},
		{"Range", all.standard(rangeName), 15, 5},
	} {
		rs := all.speedups(target.list, franz)
		if target.mean > target.each {
			t.meanAtLeast(target.what, rs, target.mean)
		}
		t.eachAtLeast(target.what, rs, target.each)
	}
	t.eachAtLeast("Options, against franz-go with none", all.speedups(all.ours("Options"), franz), 1)
	t.eachAtLeast("The member's side", all.speedups(all.ours("Member"), franz), 1)
	for _, client := range otherClients {
		shared := filter(all.ours("Leader"), func(r *result) bool { return all.beside(r, client) != nil })
		t.eachAtLeast("Against "+displayName(client), all.speedups(shared, client), 1)
	}
}

func (all *results) memoryTargets(t *targetTable) {
	everything := all.ours("Leader", "Shapes", "Drawn", "Eager", "Names", "Options", "Growth", "Huge", "Hunt", "Worst")
	allocations := read(everything, func(r *result) float64 { return r.get(unitAllocs) })
	t.each("Allocations", "at most 100", allocations, whole, func(v float64) float64 { return v - 100 })
	for _, protocol := range protocols {
		t.meanAtLeast("franz-go's bytes over our scratch, "+protocol, read(all.standard(protocol), all.scratchRatio), 5)
	}
}

func (all *results) scratchRatio(r *result) float64 {
	return all.beside(r, franz).get(unitBytes) / max(r.get(unitScratch), 1)
}

func (all *results) scaleTargets(t *targetTable) {
	const limit = 15
	for _, cost := range []struct{ name, unit string }{{"Time", unitTime}, {"Memory", unitBytes}} {
		// A cost is excused where input and output grow by more than the limit, and by no less than it.
		grown := filter(all.ours("Growth"), func(r *result) bool {
			inOut := all.inOutGrowth(r)
			return all.smaller(r) != r && (inOut <= limit || inOut < all.growth(r, cost.unit))
		})
		rs := read(grown, func(r *result) float64 { return all.growth(r, cost.unit) })
		t.each(cost.name+" for ten times the group", "at most 15x", rs, times, func(v float64) float64 { return v - limit })
	}

	hunted := read(all.ours("Hunt", "Worst"), func(r *result) float64 { return r.get(unitTime) / 1e6 })
	t.each("Any group of 100,000 partitions", "at most 1,000 ms", hunted,
		func(v float64) string { return figure(v) + " ms" }, func(v float64) float64 { return v - 1000 })
}

// smaller returns the result for the group that r's is ten times.
func (all *results) smaller(r *result) *result {
	name, _, _ := strings.Cut(r.workload, ".")
	return all.variant(r, name)
}

func (all *results) growth(r *result, unit string) float64 {
	return r.get(unit) / all.smaller(r).get(unit)
}

func (all *results) inOutGrowth(r *result) float64 {
	base := all.smaller(r)
	return (r.get(unitIn) + r.get(unitOut)) / (base.get(unitIn) + base.get(unitOut))
}
