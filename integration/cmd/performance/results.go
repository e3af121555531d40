package main

import (
	"cmp"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// The units that the benchmarks report.
const (
	unitTime      = "ns/op"
	unitBytes     = "B/op"
	unitScratch   = "scratch-B/op"
	unitAllocs    = "own-allocs/op"
	unitRate      = "partitions/s"
	unitByteTime  = "ns/B"
	unitIn        = "in-B"
	unitOut       = "out-B"
	unitSpreadGap = "spread-gap-%"
)

// A key names a result: Benchmark<bench>/<workload>/<protocol>/<side>. On the
// member's side, protocol ends in the call: "range/join".
type key struct {
	bench, workload, protocol, side string
}

type result struct {
	key
	config  map[string]string
	samples map[string][]float64 // by unit
}

// results are every part's, in the order in which they were measured.
type results struct {
	list  []*result
	byKey map[key]*result
}

func readResults(dir fs.FS) (*results, error) {
	files, err := fs.Glob(dir, "*.txt")
	if err != nil {
		return nil, err
	}
	all := &results{byKey: map[key]*result{}}
	for _, name := range files {
		if err := all.read(dir, name); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all *results) read(dir fs.FS, name string) error {
	file, err := dir.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := benchfmt.NewReader(file, name)
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return record
		case *benchfmt.Result:
			all.add(record)
		}
	}
	return reader.Err()
}

func (all *results) add(line *benchfmt.Result) {
	bench, parts := line.Name.Parts()
	var path []string
	for _, part := range parts {
		if name, ok := strings.CutPrefix(string(part), "/"); ok { // the rest is the number of cores
			name, _, _ = strings.Cut(name, "#") // Go numbers the turns after the first
			path = append(path, name)
		}
	}
	if len(path) < 3 {
		return
	}
	last := len(path) - 1
	k := key{string(bench), path[0], strings.Join(path[1:last], "/"), path[last]}
	r := all.byKey[k]
	if r == nil {
		r = &result{key: k, config: map[string]string{}, samples: map[string][]float64{}}
		for _, c := range line.Config {
			r.config[c.Key] = string(c.Value)
		}
		all.list, all.byKey[k] = append(all.list, r), r
	}
	for _, v := range line.Values {
		if v.OrigUnit != "" { // the reader has turned nanoseconds into seconds
			v.Unit, v.Value = v.OrigUnit, v.OrigValue
		}
		r.samples[v.Unit] = append(r.samples[v.Unit], v.Value)
	}
}

// ours returns our results in the given benchmarks.
func (all *results) ours(benches ...string) []*result {
	return filter(all.list, func(r *result) bool { return r.side == ours && slices.Contains(benches, r.bench) })
}

// leader returns our results in the main comparison under one protocol.
func (all *results) leader(protocol string) []*result {
	return ofProtocol(all.ours("Leader"), protocol)
}

// beside returns another side's result on r's input, or nil.
func (all *results) beside(r *result, side string) *result {
	k := r.key
	k.side = side
	if slices.Contains(otherClients, side) {
		k.bench = "Peers"
	}
	return all.byKey[k]
}

// otherClients are the peers that are measured apart from us.
var otherClients = []string{java, saramaName, kafkaGo}

// speedup is how many times longer a side takes than we do.
func (all *results) speedup(r *result, side string) float64 {
	return all.beside(r, side).get(unitTime) / r.get(unitTime)
}

// configured returns the values that a configuration key has in any part.
func (all *results) configured(key string) string {
	var values []string
	for _, r := range all.list {
		if value := r.config[key]; value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return cmp.Or(strings.Join(values, "; "), notMeasured)
}

// get returns the median of a unit's samples, or NaN if r is nil or has none.
func (r *result) get(unit string) float64 {
	if r == nil || len(r.samples[unit]) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(r.samples[unit]))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// title is the workload's name, which for a group of the hunt is its seed.
func (r *result) title() string {
	if _, err := strconv.Atoi(r.workload); err == nil {
		return "seed " + r.workload
	}
	return r.workload
}

// stopped reports whether the result is a peer's that hit a cap.
func (r *result) stopped() bool { return r.get(overTime) > 0 || r.get(overMemory) > 0 }

func ofProtocol(list []*result, protocol string) []*result {
	return filter(list, func(r *result) bool { return r.protocol == protocol })
}

func filter(list []*result, keep func(*result) bool) []*result {
	return slices.DeleteFunc(slices.Clone(list), func(r *result) bool { return !keep(r) })
}
