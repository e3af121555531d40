package assignor_test

// A workload describes a group and the event that makes it rebalance. The zero
// value of each choice is the plain case: equal topics that all read, settled,
// with no option.
type workload struct {
	name string

	members    int // before the event
	topics     int
	partitions int // of each topic, or their mean where sizes differ
	sizes      workloadSizes
	names      workloadNames
	reads      workloadReads
	width      int // the parameter of reads

	start       workloadStart
	join, leave int
	unsorted    bool // each member lists its topics in an order of its own
	rivalOneIn  int  // one member in so many also claims what its neighbour holds

	zones, replicas int  // turns WithRacks on
	evenTopics      bool // turns WithEvenTopics on
	maxWeight       int  // members draw a weight up to this
	drainOneIn      int  // one member in so many is draining
	setSize         int  // so many neighbouring topics are co-partitioned
	load            bool // turns WithLoad on, with log-normal loads
}

// workloadSizes is how partitions are shared out among topics.
type workloadSizes string

const (
	sizesEqual  workloadSizes = ""
	sizesRandom workloadSizes = "random" // uniform around the mean
	sizesSkewed workloadSizes = "skewed" // the k-th topic has 1/k of the first
)

// workloadNames is how long topics' names are.
type workloadNames string

const (
	namesStandard workloadNames = ""      // 18 bytes
	namesShort    workloadNames = "short" // 3 to 13
	namesLong     workloadNames = "long"  // 42 to 80, which start alike
	namesMixed    workloadNames = "mixed" // 4 to 59, under six prefixes
)

// workloadReads is how members subscribe.
type workloadReads string

const (
	readsAll     workloadReads = ""
	readsHalves  workloadReads = "halves"  // even members the first half, odd ones all
	readsRandom  workloadReads = "random"  // width topics at random
	readsNested  workloadReads = "nested"  // a prefix that grows with the member's number
	readsWindow  workloadReads = "window"  // up to width topics, from a start that grows likewise
	readsPopular workloadReads = "popular" // up to width topics, the first ones most often
	readsTeams   workloadReads = "teams"   // one of width random halves
	readsTree    workloadReads = "tree"    // a path to the root of a binary tree of topics
)

// workloadStart is what members hold before the event.
type workloadStart string

const (
	startSettled   workloadStart = ""
	startFresh     workloadStart = "fresh"
	startUnaware   workloadStart = "unaware"   // settled before the options were turned on
	startGrown     workloadStart = "grown"     // settled, but the upper half of each topic is new
	startRange     workloadStart = "range"     // Range's plan
	startScattered workloadStart = "scattered" // each partition on a random subscriber
	startPiled     workloadStart = "piled"     // each topic on its first subscriber
	startWhole     workloadStart = "whole"     // each topic on one random subscriber
)

// standardWorkloads are those on which every balancer of every client is compared.
var standardWorkloads = []workload{
	{name: "small", members: 12, topics: 5, partitions: 24, join: 1},
	{name: "medium", members: 100, topics: 50, partitions: 100, leave: 1},
	{name: "million-fresh", members: 2000, topics: 500, partitions: 2000, start: startFresh},
	{name: "million-leave", members: 2000, topics: 500, partitions: 2000, leave: 1},
	{name: "one-topic", members: 1000, topics: 1, partitions: 100_000, join: 1},
	{name: "many-topics", members: 200, topics: 10_000, partitions: 3, leave: 1},
	{name: "double", members: 500, topics: 100, partitions: 1000, join: 500},
	{name: "rollout", members: 1000, topics: 200, partitions: 500, reads: readsHalves, join: 1},
	{name: "random-fresh", members: 1000, topics: 500, partitions: 200, reads: readsRandom, width: 50, start: startFresh},
	{name: "random-leave", members: 1000, topics: 500, partitions: 200, reads: readsRandom, width: 50, leave: 1},
	{name: "nested", members: 500, topics: 500, partitions: 200, reads: readsNested, leave: 1},
	{name: "chain", members: 1000, topics: 1000, partitions: 100, reads: readsWindow, width: 2, leave: 1},
	{name: "racks", members: 1000, topics: 100, partitions: 1000, join: 1, zones: 3, replicas: 1},
}

// cliffWorkloads are where franz-go's sticky search is far from linear.
var cliffWorkloads = []workload{
	{name: "nested-fresh", members: 400, topics: 100, partitions: 300, reads: readsNested, start: startFresh},
	{name: "window-double", members: 600, topics: 300, partitions: 200, reads: readsWindow, width: 20, join: 600},
}

// shapeWorkloads guard against tuning for round numbers and the standard shapes.
func shapeWorkloads() []workload {
	var shapes []workload
	for _, w := range []workload{
		{name: "odd-small", members: 37, topics: 13, partitions: 53, sizes: sizesRandom, leave: 1},
		{name: "odd-large", members: 997, topics: 83, partitions: 1201, sizes: sizesRandom, join: 7},
		{name: "odd-skewed", members: 313, topics: 211, partitions: 173, sizes: sizesSkewed, leave: 29},
		{name: "surplus", members: 5003, topics: 7, partitions: 211, leave: 50},
		{name: "surplus-sparse", members: 4001, topics: 401, partitions: 5, reads: readsRandom, width: 3, start: startFresh},
		{name: "sparse-fresh", members: 2003, topics: 4999, partitions: 11, reads: readsRandom, width: 4, start: startFresh},
		{name: "sparse-leave", members: 2003, topics: 4999, partitions: 11, reads: readsRandom, width: 4, leave: 20},
		{name: "dense-fresh", members: 499, topics: 307, partitions: 101, reads: readsRandom, width: 290, start: startFresh},
		{name: "dense-join", members: 499, topics: 307, partitions: 101, reads: readsRandom, width: 290, join: 5},
		{name: "teams", members: 601, topics: 149, partitions: 257, sizes: sizesRandom, reads: readsTeams, width: 7, leave: 3},
		{name: "wide-fresh", members: 984, topics: 575, partitions: 18, start: startFresh},
		{name: "small-random", members: 77, topics: 213, partitions: 24, sizes: sizesRandom, reads: readsRandom, width: 11, leave: 1},
	} {
		shapes = append(shapes, w, w.withRacks())
	}
	return shapes
}

func (w workload) withRacks() workload {
	w.name, w.zones, w.replicas = w.name+"-racks", 3, 1
	return w
}

// nameWorkloads are the standard ones again, and guard against tuning for their topics' names.
func nameWorkloads() []workload {
	var named []workload
	for _, w := range standardWorkloads {
		for _, names := range []workloadNames{namesShort, namesMixed, namesLong} {
			variant := w
			variant.name, variant.names = w.name+"."+string(names), names
			named = append(named, variant)
		}
	}
	return named
}

// optionWorkloads are each option, none and all on one group: fresh, after a
// join, and at the rebalance that turns the option on.
func optionWorkloads() []workload {
	var options []workload
	for _, w := range []workload{
		{name: "none"},
		{name: "even-topics", evenTopics: true},
		{name: "racks", zones: 3, replicas: 1},
		{name: "weights", maxWeight: 4},
		{name: "draining", drainOneIn: 20},
		{name: "sets", setSize: 4},
		{name: "load", load: true},
		{name: "all-but-load", evenTopics: true, zones: 3, replicas: 1, maxWeight: 4, drainOneIn: 20, setSize: 4},
		{name: "all", evenTopics: true, zones: 3, replicas: 1, maxWeight: 4, drainOneIn: 20, setSize: 4, load: true},
	} {
		w.members, w.topics, w.partitions = 1000, 100, 1000
		fresh, joins, turnedOn := w, w, w
		fresh.name, fresh.start = w.name+".fresh", startFresh
		joins.name, joins.join = w.name+".join", 1
		turnedOn.name, turnedOn.start = w.name+".turned-on", startUnaware
		options = append(options, fresh, joins, turnedOn)
	}
	return options
}

// growthWorkloads are a few groups, each followed by itself with ten times the
// members, the topics and the partitions.
func growthWorkloads() [][]workload {
	var growth [][]workload
	for _, base := range []workload{
		{name: "all", leave: 1},
		{name: "random", reads: readsRandom, width: 20, leave: 1},
		{name: "nested", reads: readsNested, start: startFresh},
		{name: "window", reads: readsWindow, width: 10, start: startFresh},
		{name: "racks", zones: 3, replicas: 1, join: 1},
	} {
		base.members, base.topics, base.partitions = 500, 100, 500
		members, topics, partitions := base, base, base
		members.name, members.members = base.name+".members", 10*base.members
		topics.name, topics.topics = base.name+".topics", 10*base.topics
		partitions.name, partitions.partitions = base.name+".partitions", 10*base.partitions
		growth = append(growth, []workload{base, members, topics, partitions})
	}
	return growth
}

// hugeWorkloads are far larger than any group in use.
var hugeWorkloads = []workload{
	{name: "10m-partitions", members: 10_000, topics: 100, partitions: 100_000, leave: 1},
	{name: "50k-members", members: 50_000, topics: 20, partitions: 25_000, join: 1},
}
