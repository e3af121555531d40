package assignor_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

func TestFreshEqualGroupGetsRoundRobinsPlan(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		maker := newGroupMaker(seed, groupSize{Members: 20, Topics: 8, Partitions: 30}, 0)
		maker.shape = readEqual
		g := maker.group()
		for i := range g.Members {
			m := &g.Members[i]
			m.Generation, m.Claims, m.Weight = -1, nil, int(seed%3)*7
		}
		rules := testRules{EvenTopics: maker.oneIn(2), Racks: maker.oneIn(4)}
		require.Equal(t, plainRoundRobin(g), mustSettle(t, rules.balancer(maker.oneIn(2)), g, rules), "seed %d, %+v: %v", seed, rules, g)
	}
}

func TestFreedPartitionsAreDealtInOrder(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		members, each, freed := 1+r.IntN(8), r.IntN(5), 1+r.IntN(20)
		g := freshGroup(numberedTopics(int32(members*each+freed)), numberedMembers(members)...)

		partitions := shuffledCopy(r, partitionSpan(0, g.Topics[0].Partitions))
		slices.Sort(partitions[:freed])
		before, want := testPlan{}, testPlan{}
		for i, m := range g.Members {
			held := slices.Clone(partitions[freed+i*each:][:each])
			before[m.ID] = holdings{"t1": slices.Sorted(slices.Values(held))}
			for j := i; j < freed; j += members {
				held = append(held, partitions[j])
			}
			want[m.ID] = holdings{"t1": slices.Sorted(slices.Values(held))}
		}
		g = g.after(before)
		for _, b := range stickyBalancers() {
			require.Equal(t, want.String(), mustSettle(t, b, g, testRules{}).String(), "seed %d, %s: %v", seed, b.ProtocolName(), g)
		}
	}
}

// partitionSpan returns from, and the numbers after it that are below to.
func partitionSpan(from, to int32) (partitions []int32) {
	for p := from; p < to; p++ {
		partitions = append(partitions, p)
	}
	return partitions
}

// In a ring, each member shares a topic with the next. One partition can become local
// only if every member passes one on, which is the most that locality can cost.
func TestOneLocalPartitionIsWorthAMoveByEveryMember(t *testing.T) {
	t.Parallel()
	for _, size := range []int{3, 7, 60} {
		g := freshGroup(numberedTopics(slices.Repeat([]int32{2}, size)...), numberedMembers(size)...)
		for i := range g.Members {
			m, next, topic := &g.Members[i], &g.Members[(i+1)%size], &g.Topics[i]
			m.Rack, m.Claims = m.ID, holdings{topic.Name: {0, 1}}
			m.Topics = []string{topic.Name, g.Topics[(i+size-1)%size].Name}
			topic.Racks = [][]string{{m.ID, next.ID}, {m.ID}}
		}
		g.Topics[0].Racks[0] = []string{g.Members[1].Rack}

		want := testPlan{}
		for _, m := range g.Members {
			want[m.ID] = holdings{m.Topics[0]: {1}, m.Topics[1]: {0}}
		}
		rules := testRules{Racks: true}
		require.Equal(t, want.String(), mustSettle(t, rules.balancer(false), g, rules).String(), "%d members", size)
	}
}

func TestCooperativeHandoverTakesTwoRounds(t *testing.T) {
	g := freshGroup(numberedTopics(7), "C1").after(testPlan{"C1": {"t1": partitionSpan(0, 6)}})
	g = g.with(g.newcomer("C2"))
	b := assignor.CooperativeSticky()

	first, err := runRound(b, g)
	require.NoError(t, err)
	assert.Equal(t, holdings{"t1": {6}}, first["C2"], "what nobody holds is not kept waiting")
	assert.Equal(t, 2, countRevoked(g, first))

	second, err := runRound(b, g.after(first))
	require.NoError(t, err)
	assert.Equal(t, first["C1"], second["C1"])
	assert.Equal(t, 3, countHoldings(second["C2"]))
}

func TestRivalClaims(t *testing.T) {
	const round = 10
	for _, c := range []struct {
		name        string
		generations [2]int32
		claims      [2][]int32
		cooperative string // its first round
		settled     string
	}{
		{"the newer claim wins", [2]int32{8, 9}, [2][]int32{{0}, {0}}, "C1 t1[1]; C2 t1[0]", "C1 t1[1]; C2 t1[0]"},
		{"an uncontested old claim stands", [2]int32{2, 9}, [2][]int32{{1}, nil}, "C1 t1[1]; C2 t1[0]", "C1 t1[1]; C2 t1[0]"},
		{"a claim with no generation stands", [2]int32{-1, 9}, [2][]int32{{1}, nil}, "C1 t1[1]; C2 t1[0]", "C1 t1[1]; C2 t1[0]"},
		{"a claim of this round predates a reset", [2]int32{round, 1}, [2][]int32{{0}, {0}}, "C1 t1[1]; C2 t1[0]", "C1 t1[1]; C2 t1[0]"},
		{"tied claims are void", [2]int32{9, 9}, [2][]int32{{0, 1}, {0}}, "C1 t1[1]; C2 none", "C1 t1[1]; C2 t1[0]"},
		{"all claims tie", [2]int32{9, 9}, [2][]int32{{0, 1}, {0, 1}}, "C1 none; C2 none", "C1 t1[0]; C2 t1[1]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := freshGroup(numberedTopics(2), "C1", "C2")
			g.Generation = round
			for i := range g.Members {
				g.Members[i].Generation, g.Members[i].Claims = c.generations[i], holdings{"t1": c.claims[i]}
			}
			first, err := runRound(assignor.CooperativeSticky(), g)
			require.NoError(t, err)
			assert.Equal(t, c.cooperative, first.String())
			assert.Equal(t, c.settled, mustSettle(t, assignor.CooperativeSticky(), g, testRules{}).String())
			assert.Equal(t, c.settled, mustSettle(t, assignor.Sticky(), g, testRules{}).String())
		})
	}
}

func TestStaleClaimantWaitsForTheLiveOwner(t *testing.T) {
	g := freshGroup(numberedTopics(2), "live", "stale")
	g.Members[0].Generation, g.Members[0].Claims = 9, holdings{"t1": {0, 1}}
	g.Members[1].Generation, g.Members[1].Claims = 8, holdings{"t1": {0, 1}}

	first, err := runRound(assignor.CooperativeSticky(), g)
	require.NoError(t, err)
	assert.Equal(t, 1, countHoldings(first["live"]))
	assert.Empty(t, first["stale"])
	assert.Equal(t, 1, countHoldings(mustSettle(t, assignor.CooperativeSticky(), g, testRules{})["stale"]))
}
