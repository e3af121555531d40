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

// drawn sums up each class of size, without racks and with them.
func (all *results) drawn() string {
	t := newTable("partitions, up to:", "options", "mean:", "worst:", fmt.Sprintf("under %dx:", shapeTarget), "slowest of those, ms:")
	list := all.ours("Drawn")
	for len(list) > 0 {
		first := list[0]
		isAlike := func(r *result) bool { return sizeClass(r) == sizeClass(first) && hasRacks(r) == hasRacks(first) }
		t.row(all.drawnCells(filter(list, isAlike))...)
		list = slices.DeleteFunc(list, isAlike)
	}
	return t.String()
}

func (all *results) drawnCells(alike []*result) []string {
	speedups := all.speedups(alike, franz)
	worst := slices.MinFunc(speedups, func(a, b reading) int { return cmp.Compare(a.value, b.value) })
	misses := filter(alike, func(r *result) bool { return all.speedup(r, franz) < shapeTarget })
	var slowestMiss *result
	if len(misses) > 0 {
		slowestMiss = slices.MaxFunc(misses, func(a, b *result) int { return cmp.Compare(a.get(unitTime), b.get(unitTime)) })
	}
	return []string{
		withCommas(sizeClass(alike[0])), alike[0].config["options"], ratio(speedups.geometricMean()),
		ratio(worst.value), fmt.Sprintf("%d of %d", len(misses), len(alike)), milliseconds(slowestMiss),
	}
}
