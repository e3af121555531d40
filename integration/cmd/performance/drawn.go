package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// shapeTarget is the least ratio to franz-go that any shape is meant to reach.
const shapeTarget = 5

// sizeClass returns the most partitions that a drawn group's class has.
func sizeClass(r *result) string {
	class, _, _ := strings.Cut(strings.TrimPrefix(r.workload, "to-"), ".")
	return class
}

func hasRacks(r *result) bool { return strings.HasSuffix(r.workload, "-racks") }

// byClass splits drawn groups by their class of size, without racks and with them.
func byClass(list []*result) (classes [][]*result) {
	for len(list) > 0 {
		first := list[0]
		isAlike := func(r *result) bool { return sizeClass(r) == sizeClass(first) && hasRacks(r) == hasRacks(first) }
		classes = append(classes, filter(list, isAlike))
		list = slices.DeleteFunc(list, isAlike)
	}
	return classes
}

var classHeadings = []string{"partitions, up to:", "options"}

func classCells(r *result) []string { return []string{withCommas(sizeClass(r)), r.config["options"]} }

func (rs readings) least() float64 {
	return slices.MinFunc(rs, func(a, b reading) int { return cmp.Compare(a.value, b.value) }).value
}

func (all *results) drawn() string {
	t := newTable(slices.Concat(classHeadings, []string{"mean:", "worst:", fmt.Sprintf("under %dx:", shapeTarget), "slowest of those, ms:"})...)
	for _, alike := range byClass(all.ours("Drawn")) {
		t.row(append(classCells(alike[0]), all.leadCells(alike, franz, shapeTarget)...)...)
	}
	return t.String()
}

// leadCells are the mean and the worst ratio to a side, how many fall short of the least, and our longest time on those.
func (all *results) leadCells(alike []*result, side string, least float64) []string {
	speedups := all.speedups(alike, side)
	misses := filter(alike, func(r *result) bool { return all.speedup(r, side) < least })
	var slowestMiss *result
	if len(misses) > 0 {
		slowestMiss = slices.MaxFunc(misses, func(a, b *result) int { return cmp.Compare(a.get(unitTime), b.get(unitTime)) })
	}
	return []string{
		ratio(speedups.geometricMean()), ratio(speedups.least()), fmt.Sprintf("%d of %d", len(misses), len(alike)), milliseconds(slowestMiss),
	}
}

func (all *results) eager() string {
	t := newTable(slices.Concat(classHeadings, []string{"Sticky:", "worst:", "Range:", "worst:", "RoundRobin:", "worst:"})...)
	for _, alike := range byClass(all.ours("Eager")) {
		cells := classCells(alike[0])
		for _, protocol := range []string{sticky, rangeName, roundRobin} {
			speedups := all.speedups(ofProtocol(alike, protocol), franz)
			cells = append(cells, ratio(speedups.geometricMean()), ratio(speedups.least()))
		}
		t.row(cells...)
	}
	return t.String()
}

func (all *results) drawnPeers() string {
	t := newTable("peer", "protocol", "options", "mean:", "worst:", "behind:", "slowest of those, ms:")
	for _, client := range otherClients {
		for _, protocol := range protocols {
			for _, withRacks := range []bool{false, true} {
				alike := filter(ofProtocol(all.ours("Drawn", "Eager"), protocol), func(r *result) bool {
					return hasRacks(r) == withRacks && all.beside(r, client) != nil
				})
				if len(alike) > 0 {
					t.row(append([]string{displayName(client), protocol, alike[0].config["options"]}, all.leadCells(alike, client, 1)...)...)
				}
			}
		}
	}
	return t.String()
}
