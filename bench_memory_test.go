package assignor_test

import (
	"maps"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// memoryWorkloads are large in each direction in turn, so that an allocation
// made for each member, topic, subscription or partition would show.
var memoryWorkloads = []workload{
	{name: "small", members: 12, topics: 5, partitions: 24, join: 1},
	{name: "members", members: 3000, topics: 3, partitions: 700, leave: 10},
	{name: "topics", members: 5, topics: 3000, partitions: 3, leave: 1},
	{name: "partitions", members: 20, topics: 2, partitions: 50_000, join: 20},
	{name: "random", members: 300, topics: 200, partitions: 30, reads: readsRandom, width: 10, leave: 3},
	{name: "nested", members: 200, topics: 50, partitions: 100, reads: readsNested, start: startFresh},
	{name: "racks", members: 300, topics: 20, partitions: 400, zones: 3, replicas: 2, start: startUnaware},
	{name: "resting", members: 200, topics: 200, partitions: 200, zones: 3, replicas: 1, join: 1},
	{name: "weights", members: 300, topics: 20, partitions: 400, maxWeight: 4, drainOneIn: 20, evenTopics: true, join: 1},
	{name: "sets", members: 40, topics: 400, partitions: 20, setSize: 2, leave: 1},
	{name: "lone-sets", members: 40, topics: 400, partitions: 20, setSize: 1, leave: 1},
	{name: "load", members: 300, topics: 20, partitions: 400, load: true, start: startUnaware},
	{name: "surplus", members: 3000, topics: 300, partitions: 5, reads: readsRandom, width: 3, zones: 3, replicas: 1, leave: 9},
	{
		name: "rack-sets", members: 900, topics: 200, partitions: 150, reads: readsTree, start: startGrown,
		zones: 100, replicas: 3, setSize: 2, evenTopics: true,
	},
	{
		name: "every-option", members: 300, topics: 20, partitions: 400, start: startUnaware,
		evenTopics: true, zones: 3, replicas: 1, maxWeight: 4, drainOneIn: 20, setSize: 4, load: true,
	},
}

func TestRebalanceMakesAtMost100Allocations(t *testing.T) {
	assertAtMost100Allocations(t, memoryWorkloads...)
}

func TestAssignmentTakesAtMostTwoAllocationsBesideItsMap(t *testing.T) {
	for _, w := range memberWorkloads {
		g := w.build(t)
		for _, protocol := range benchProtocols {
			m, assignment := g.lastMember(t, protocol)
			balancer, held := g.ours(protocol), holdings{}
			const runs = 20
			forMap := testing.AllocsPerRun(runs, func() {
				held = make(holdings, len(m.Claims))
				maps.Copy(held, m.Claims)
			})
			inAll := testing.AllocsPerRun(runs, func() { held, _ = balancer.ParseSyncAssignment(assignment) })
			require.Equal(t, m.Claims, held)
			assert.LessOrEqual(t, inAll-forMap, float64(2*min(len(held), 1)), "%s: %s", w.name, protocol)
		}
	}
}

// One stored slice can move an array off the stack, and nothing else would show it.
func TestSmallGroupsKeepTheirListsOnTheStack(t *testing.T) {
	for _, w := range []workload{
		{members: 3, topics: 2, partitions: 12, join: 1},
		{members: 12, topics: 5, partitions: 24, join: 1},
		{members: 16, topics: 3, partitions: 32, leave: 1},
	} {
		g := w.build(t)
		for _, protocol := range []benchProtocol{benchCooperative, benchSticky} {
			assert.LessOrEqual(t, g.input(protocol).ownAllocations(t, g.ours(protocol)), 10.0, "%s: %+v", protocol, w)
		}
	}
}

// For a second core, cursors on the stack are copied to the heap. Those that start there need no copy.
func TestCursorsAreAllocatedOnce(t *testing.T) {
	allocations := func(members int) float64 {
		g := workload{members: members, topics: 3, partitions: 32}.build(t)
		in, balancer := g.input(benchRange), g.ours(benchRange).SplitFrom(splitAlways)
		const runs = 100 // starting a goroutine allocates only at times
		return testing.AllocsPerRun(runs, func() {
			_, err := in.lead(balancer)
			require.NoError(t, err)
		})
	}
	assert.Equal(t, allocations(16), allocations(17))
}

// These allocate the most of all that hunts have found.
func TestHardGroupsMakeAtMost100Allocations(t *testing.T) {
	startsOver := poorSample
	startsOver.unsorted, startsOver.rivalOneIn, startsOver.drainOneIn, startsOver.setSize = true, 9, 20, 1
	assertAtMost100Allocations(t, huntFind("hunt", 441), hardFind("hard hunt", 3371), hardFind("islands", 94046), hardFind("sets", 95210), startsOver, everyStage)
}

// everyStage has about as many rack sets as partitions, and takes each stage of the solver.
var everyStage = workload{
	name: "every-stage", members: 118, topics: 153, partitions: 37, sizes: sizesRandom, reads: readsRandom, width: 142, join: 14, leave: 4,
	unsorted: true, zones: 100, replicas: 3, evenTopics: true, maxWeight: 1000, drainOneIn: 20, setSize: 2,
}

func TestTopicsWithoutRackMetadataCostNoAllocationEach(t *testing.T) {
	allocations := func(missing int) float64 {
		g := workload{members: 10, topics: 2500, partitions: 3, zones: 3, replicas: 1}.build(t)
		for i := range missing {
			g.Topics[i].Racks = nil
		}
		return g.input(benchRange).mostAllocations(t, g.ours(benchRange))
	}
	const slack = 4 // starting a goroutine allocates only at times
	assert.LessOrEqual(t, allocations(2400), allocations(10)+slack)
}

func assertAtMost100Allocations(t *testing.T, workloads ...workload) {
	t.Helper()
	for _, w := range workloads {
		t.Run(w.name, func(t *testing.T) {
			g := w.build(t)
			for _, protocol := range benchProtocols {
				assert.LessOrEqual(t, g.input(protocol).mostAllocations(t, g.ours(protocol)), 100.0, protocol)
			}
		})
	}
}

func TestFaultyMembersCostNoAllocationEach(t *testing.T) {
	g := workload{members: 3000, topics: 3, partitions: 700, leave: 10}.build(t)
	corrected := assignor.WithProfile(func() assignor.Profile { return assignor.Profile{Weight: -1, Data: make([]byte, 40_000)} })
	for _, protocol := range benchProtocols {
		in, writer := g.input(protocol), g.ours(protocol, corrected)
		for i := range in.joins {
			switch join := &in.joins[i]; i % 5 {
			case 1:
				join.ProtocolMetadata = join.ProtocolMetadata[:i%len(join.ProtocolMetadata)]
			case 2:
				join.ProtocolMetadata[i%8] = 0x80
			case 3:
				join.ProtocolMetadata = g.Members[i].joinBytes(writer)
			case 4:
				join.MemberID = in.joins[i-4].MemberID
			}
		}
		assert.LessOrEqual(t, in.mostAllocations(t, g.ours(protocol)), 100.0, protocol)
	}
}

// mostAllocations counts those of a second core too.
func (in benchInput) mostAllocations(t *testing.T, balancer *assignor.Balancer) float64 {
	t.Helper()
	return in.ownAllocations(t, balancer.SplitFrom(splitAlways))
}

func (in benchInput) ownAllocations(t *testing.T, balancer *assignor.Balancer) float64 {
	t.Helper()
	return testing.AllocsPerRun(1, func() {
		_, err := in.lead(balancer)
		require.NoError(t, err)
	}) - in.forcedAllocations()
}

func (in benchInput) allocatedBytes(t *testing.T, balancer *assignor.Balancer) uint64 {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := in.lead(balancer)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	return after.TotalAlloc - before.TotalAlloc
}

func TestBalancerHoldsNothingLargeBetweenRebalances(t *testing.T) {
	// One byte a partition, or the ids of the members, would be over the limit.
	const limit = 32 << 10
	g := workload{members: 2000, topics: 4, partitions: 12_000, join: 1, zones: 3, replicas: 1, load: true}.build(t)
	for _, protocol := range benchProtocols {
		balancer := g.ours(protocol)
		before := benchLiveHeap()
		_, err := g.input(protocol).lead(balancer)
		require.NoError(t, err)
		assert.Less(t, benchLiveHeap()-before, int64(limit), protocol)
		runtime.KeepAlive(balancer)
	}
	runtime.KeepAlive(g)
}

func benchLiveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the standard library's pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
