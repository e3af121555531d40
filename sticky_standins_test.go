package assignor_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

func TestRackSetsShareAStockWhereNoCandidateTellsThemApart(t *testing.T) {
	t.Parallel()
	topic := testTopic{Name: "orders"}
	for _, racks := range []string{"a x", "a y", "a", "b", "b c", "x", "y", "a b", "a b x"} {
		topic.Racks, topic.Partitions = append(topic.Racks, strings.Fields(racks)), topic.Partitions+1
	}
	for _, c := range []struct {
		memberRacks []string
		want        assignor.Stocks
	}{
		{[]string{"a", "a"}, assignor.Stocks{All: 1}},
		{[]string{"a", "b"}, assignor.Stocks{All: 3, Racked: 2}},      // in a, in b, and the rest
		{[]string{"a", "b", ""}, assignor.Stocks{All: 5, Racked: 5}},  // a member with no rack is local to all
		{[]string{"a", "b", "c"}, assignor.Stocks{All: 6, Racked: 5}}, // sets in two of three stay apart
	} {
		// A rack counts only for the topics that its members read.
		g := testGroup{Topics: []testTopic{topic}, Members: []testMember{{ID: "idle", Rack: "x", Generation: -1}}}
		for i, rack := range c.memberRacks {
			g.Members = append(g.Members, testMember{ID: string(rune('m' + i)), Rack: rack, Generation: -1, Topics: []string{topic.Name}})
		}
		var got assignor.Stocks
		rules := testRules{Racks: true}
		require.NoError(t, checkOptimal(g, rules, mustSettle(t, rules.balancerWith(got.Assign()), g, rules)))
		require.Equal(t, c.want, got, "%q", c.memberRacks)
	}
}

// Each pool here is in few of the racks, and another set stands in for the same in the next.
func TestOracleWithStandIns(t *testing.T) {
	t.Parallel()
	for seed := range trialSeeds(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := workload{
			members: 10 + rng.IntN(50), topics: 10 + rng.IntN(40), partitions: 1 + rng.IntN(30), width: 2 + rng.IntN(6),
			sizes: huntChoice(rng, sizesEqual, sizesRandom), reads: huntChoice(rng, readsRandom, readsWindow, readsPopular, readsTree),
			start: huntChoice(rng, startSettled, startUnaware, startFresh, startScattered),
			join:  rng.IntN(4), leave: rng.IntN(4), zones: huntChoice(rng, 3, 5, 12, 40), replicas: 1 + rng.IntN(3),
			evenTopics: seed%2 == 0, maxWeight: []int{0, 0, 7}[seed%3], setSize: huntChoice(rng, 0, 0, 2),
		}
		g := w.build(t)
		for m := 0; m < len(g.Members) && seed%5 < 2; m += 9 {
			g.Members[m].Rack = ""
		}
		require.NoError(t, checkOptimal(g.testGroup, g.rules, mustSettle(t, g.ours(benchCooperative), g.testGroup, g.rules)), "seed %d: %+v", seed, w)
	}
}
