package assignor_test

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

var (
	huntFrom  = flag.Uint64("hunt.from", 0, "the first seed of BenchmarkHunt")
	huntSeeds = flag.Uint64("hunt.seeds", 10, "how many groups BenchmarkHunt draws")
	huntHard  = flag.Bool("hunt.hard", false, "give each of them weights and even topics")
	huntRacks = flag.Bool("hunt.racks", false, "give each of them 100 to 20,000 racks, and up to 8 replicas")
)

// The hunt covers groups for which a rebalance is meant to take under a second.
const (
	huntPartitions    = 100_000
	huntSubscriptions = 2_500_000 // at 20 bytes each, which with the claims stays below 64 MB
)

// BenchmarkHunt looks for our own cliffs in groups drawn at random, each named
// by its seed. Look for the highest ns/op and ns/B, and keep those groups in
// worstWorkloads.
func BenchmarkHunt(b *testing.B) {
	var drawn []workload
	for n := range *huntSeeds {
		w := huntWorkload(*huntFrom + n)
		if *huntHard {
			w.makeHard(*huntFrom + n)
		}
		if *huntRacks {
			rng := rand.New(rand.NewPCG(*huntFrom+n, 1))
			w.zones, w.replicas = huntScale(rng, 100, 20_000), huntScale(rng, 1, 8)
		}
		drawn = append(drawn, w)
	}
	benchWorkloads(b, drawn, []benchProtocol{benchCooperative, benchRange, benchRoundRobin}, benchOurs)
}

// BenchmarkWorst runs the slowest groups that the hunt has found.
func BenchmarkWorst(b *testing.B) {
	benchWorkloads(b, worstWorkloads, []benchProtocol{benchCooperative}, benchOurs)
}

// worstWorkloads has the slowest find of each kind.
var worstWorkloads = []workload{
	huntFind("nested-scattered", 148),
	huntFind("dense-random", 69),
	huntFind("window-even-topics", 19),
	huntFind("random-racks-even-topics", 376),
	huntFind("teams-100-racks", 305),
	huntFind("window-12-racks", 267),
	huntFind("window-fresh-racks", 168),
	huntFind("tree-100-racks", 192),
	huntFind("tiny-topics-weights", 215),
	huntFind("weights-even-topics", 743),
	huntFind("halves-100-racks-weights", 513),
	huntFind("window-racks-even-topics", 667),
	huntFind("nested-whole-topics", 700684),
	huntFind("window-scattered", 700809),
	huntFind("popular-racks-weights", 700412),
	huntFind("nested-racks-near-ties", 701112),
	huntFind("few-members-100-racks", 9389),
	huntFind("window-grown-even-topics", 2401485),
	huntFind("all-100-racks-weights", 2400290),
	{
		name: "nested-poor-sample", members: 387, topics: 12_005, partitions: 8, sizes: sizesRandom, reads: readsNested,
		start: startRange, leave: 2, rivalOneIn: 27, maxWeight: 6209, drainOneIn: 3,
	},
	{
		name: "window-scattered-racks", members: 2692, topics: 2329, partitions: 42, reads: readsWindow, width: 283,
		start: startScattered, join: 1, leave: 3, unsorted: true, zones: 12, replicas: 3,
	},
	{name: "window-join", members: 616, topics: 13_247, partitions: 7, sizes: sizesRandom, reads: readsWindow, width: 2439, join: 176},
	{name: "window-piled", members: 2906, topics: 1091, partitions: 91, reads: readsWindow, width: 573, start: startPiled, leave: 17, unsorted: true},
	{name: "window-fresh", members: 611, topics: 11_640, partitions: 8, reads: readsWindow, width: 462, start: startFresh, unsorted: true},
	{name: "nested-grown", members: 18_828, topics: 222, partitions: 450, reads: readsNested, start: startGrown, drainOneIn: 3},
	{
		name: "nested-load", members: 5878, topics: 430, partitions: 232, sizes: sizesSkewed, reads: readsNested, start: startRange,
		join: 33, leave: 8, rivalOneIn: 20, zones: 100, replicas: 3, maxWeight: 1000, setSize: 2, load: true,
	},
	{
		name: "window-piled-load", members: 2818, topics: 5, partitions: 20_000, sizes: sizesRandom, reads: readsWindow, width: 3,
		start: startPiled, join: 146, leave: 1409, unsorted: true, rivalOneIn: 2, zones: 5, replicas: 2, load: true,
	},
	{
		name: "nested-thousands-of-racks", members: 43_315, topics: 55, partitions: 1818, reads: readsNested, start: startScattered,
		join: 6, rivalOneIn: 23, zones: 16_842, replicas: 6, evenTopics: true,
	},
	{
		name: "window-many-members", members: 96_063, topics: 701, partitions: 142, reads: readsWindow, width: 22, start: startPiled,
		join: 964, zones: 100, replicas: 2, drainOneIn: 9,
	},
	hardFind("dense-racks-weights", 1144),
	hardFind("grown-racks-weights", 1108),
	hardFind("window-100-racks-weights", 1073),
	hardFind("nested-weights", 3070),
	hardFind("nested-racks-weights", 4018),
	hardFind("few-members-weights", 5332),
	hardFind("scattered-racks-weights", 8082),
	hardFind("nested-100-racks-weights", 23014),
	hardFind("teams-100-racks-weights", 23380),
	hardFind("window-weights", 91025),
	hardFind("window-double-weights", 2410010),
	hardFind("nested-fresh-weights", 2410885),
}

func hardFind(name string, seed uint64) workload {
	w := huntFind(name, seed)
	w.makeHard(seed)
	return w
}

// makeHard gives a group weights and even topics, which leave the spread no budget, and half of them racks.
func (w *workload) makeHard(seed uint64) {
	w.evenTopics, w.load = true, false
	w.maxWeight = cmp.Or(w.maxWeight, []int{3, 10, 100, 1000, 10_000, 30, 16}[seed%7])
	if seed%2 == 0 && w.zones == 0 {
		w.zones, w.replicas = []int{3, 5, 12}[seed%3], 1+int(seed/2%2)
	}
}

func huntFind(name string, seed uint64) workload {
	w := huntWorkload(seed)
	w.name = name
	return w
}

func huntWorkload(seed uint64) workload {
	rng := rand.New(rand.NewPCG(seed, 0))
	w := workload{name: strconv.FormatUint(seed, 10)}
	for {
		w.members, w.topics = huntScale(rng, 2, 30_000), huntScale(rng, 1, 50_000)
		w.partitions = huntPartitions / w.topics
		w.sizes = huntChoice(rng, sizesEqual, sizesRandom, sizesSkewed)
		w.reads = huntChoice(rng, readsAll, readsHalves, readsRandom, readsNested, readsWindow, readsPopular, readsTeams, readsTree)
		w.width = huntScale(rng, 2, max(w.topics, 2))
		w.join, w.leave = 0, 0
		if rng.IntN(2) == 0 {
			w.join = huntScale(rng, 1, w.members)
		}
		if rng.IntN(2) == 0 {
			w.leave = huntScale(rng, 1, w.members-1)
		}
		if (w.members + w.join) <= huntSubscriptions/w.meanReads() {
			break
		}
	}
	w.start = huntChoice(rng, startSettled, startFresh, startUnaware, startGrown, startRange, startScattered, startPiled, startWhole)
	if rng.IntN(3) > 0 {
		w.drawOptions(rng)
	}
	w.unsorted = rng.IntN(5) == 0
	if rng.IntN(5) == 0 && w.start != startFresh {
		w.rivalOneIn = huntScale(rng, 2, 50)
	}
	return w
}

func (w *workload) drawOptions(rng *rand.Rand) {
	if rng.IntN(2) == 0 {
		w.zones, w.replicas = huntChoice(rng, 2, 3, 3, 5, 12, 100), 1+rng.IntN(3)
	}
	w.evenTopics = rng.IntN(3) == 0
	if rng.IntN(3) == 0 {
		w.maxWeight = huntScale(rng, 2, 10_000)
	}
	if rng.IntN(4) == 0 {
		w.drainOneIn = huntScale(rng, 2, 50)
	}
	if rng.IntN(5) == 0 {
		w.setSize = huntScale(rng, 2, 20)
	}
	w.load = rng.IntN(5) == 0
}

// meanReads is at least the mean number of topics that a member reads.
func (w workload) meanReads() int {
	switch w.reads {
	case readsRandom, readsWindow, readsPopular:
		return w.width
	case readsNested, readsTeams:
		return w.topics/2 + 1
	case readsTree:
		return int(math.Log2(float64(w.topics))) + 1
	case readsAll, readsHalves:
	}
	return w.topics
}

// huntScale draws from low to high, each order of magnitude as often as the next.
func huntScale(rng *rand.Rand, low, high int) int {
	return int(float64(low) * math.Pow(float64(high+1)/float64(low), rng.Float64()))
}

func huntChoice[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }
