package assignor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// These tests lean on settle, which fails any round that splits a set.

func joinedTopics() testRules { return testRules{Sets: [][]string{{"t1", "t2"}}} }

func TestSetsStayBalancedAndSticky(t *testing.T) {
	rules := testRules{Sets: [][]string{{"t1", "t2"}, {"t5", "t3", "t4"}}}
	forBothSticky(t, rules, func(t *testing.T, b *assignor.Balancer) {
		// The sets count as 6 and 3 partitions, and t6 is outside both.
		g := freshGroup(numberedTopics(6, 6, 3, 3, 3, 3), "C1", "C2")
		g = g.after(mustSettle(t, b, g, rules)).with(g.newcomer("C3"))

		plan := mustSettle(t, b, g, rules)
		assert.Equal(t, planScore{Balance: 3 * 4 * 4, Moves: 4, Spread: 3 * (2*2 + 1 + 1)}, scorePlan(g, rules, plan))

		g = g.after(plan).without("C1")
		assert.Zero(t, countRevoked(g, mustSettle(t, b, g, rules)))
	})
}

func TestSetOfUnequalTopics(t *testing.T) {
	forBothSticky(t, joinedTopics(), func(t *testing.T, b *assignor.Balancer) {
		plan := mustSettle(t, b, freshGroup(numberedTopics(2, 6), "C1", "C2"), joinedTopics())
		assert.Equal(t, "C1 t1[0] t2[0 2 4]; C2 t1[1] t2[1 3 5]", plan.String())
	})
}

func TestSetGrowsOneTopicAtATime(t *testing.T) {
	forBothSticky(t, joinedTopics(), func(t *testing.T, b *assignor.Balancer) {
		g := freshGroup(numberedTopics(0, 0), "C1", "C2", "C3")
		for _, counts := range [][]int32{{0, 3}, {3, 3}, {9, 3}, {9, 9}} {
			g.Topics = numberedTopics(counts...)
			plan, rounds, err := settle(b, g, joinedTopics())
			require.NoError(t, err, counts)
			assert.Equal(t, 1, rounds, counts)
			assert.Zero(t, countRevoked(g, plan), counts)
			g = g.after(plan)
		}
		for _, m := range g.Members {
			assert.Equal(t, 6, countHoldings(m.Claims))
		}
	})
}

func TestSplitClaimsAreBroughtTogether(t *testing.T) {
	g := freshGroup(numberedTopics(4, 4), "C1", "C2").after(testPlan{
		"C1": {"t1": {0, 1}, "t2": {0, 2}},
		"C2": {"t1": {2, 3}, "t2": {1, 3}},
	})
	forBothSticky(t, joinedTopics(), func(t *testing.T, b *assignor.Balancer) {
		plan := mustSettle(t, b, g, joinedTopics())
		assert.Equal(t, []int{4, 4}, memberCounts(g, plan))
		assert.Equal(t, 2, countRevoked(g, plan))
	})
}

func TestFreePartWaitsForItsHeldBackPartner(t *testing.T) {
	g := freshGroup(numberedTopics(2, 2), "C1", "C2").after(testPlan{"C1": {"t1": {0, 1}}})
	first, err := runRound(joinedTopics().balancer(true), g)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 0}, memberCounts(g, first))
}

func TestMemberThatReadsPartOfASetGetsNoneOfIt(t *testing.T) {
	g := freshGroup(numberedTopics(2, 2, 2), "C1", "C2").after(testPlan{"C2": {"t1": {0, 1}}})
	g.Members[1].Topics = []string{"t1", "t3"}
	forBothSticky(t, joinedTopics(), func(t *testing.T, b *assignor.Balancer) {
		assert.Equal(t, "C1 t1[0 1] t2[0 1]; C2 t3[0 1]", mustSettle(t, b, g, joinedTopics()).String())
	})
}

func TestSetThatNobodyReadsWholeIsPlacedApartAndReported(t *testing.T) {
	g := freshGroup(numberedTopics(2, 2), "C1", "C2")
	g.Members[0].Topics, g.Members[1].Topics = []string{"t1"}, []string{"t2"}
	plan, problems := problemsOf(t, g, joinedTopics())
	assert.Equal(t, "C1 t1[0 1]; C2 t2[0 1]", plan.String())
	require.Len(t, problems, 1)
	assert.Equal(t, assignor.ProblemCopartitioning, problems[0].Kind)
}

func TestSetIsLocalOnlyIfAllItsPartsAre(t *testing.T) {
	g := freshGroup([]testTopic{
		{"t1", 2, [][]string{{"a", "b"}, {"a", "b"}}},
		{"t2", 2, [][]string{{"b"}, {"a"}}},
	}, "C1", "C2")
	g.Members[0].Rack, g.Members[1].Rack = "a", "b"
	rules := joinedTopics()
	rules.Racks = true
	forBothSticky(t, rules, func(t *testing.T, b *assignor.Balancer) {
		assert.Equal(t, "C1 t1[1] t2[1]; C2 t1[0] t2[0]", mustSettle(t, b, g, rules).String())
	})
}

func TestPinOrSkipOfOnePartHoldsForAll(t *testing.T) {
	g, rules := freshGroup(numberedTopics(3, 3), "C1", "C2"), joinedTopics()
	rules.Pins = map[testPart]string{{"t2", 0}: "C2", {"t1", 1}: ""}
	forBothSticky(t, rules, func(t *testing.T, b *assignor.Balancer) {
		assert.Equal(t, "C1 t1[2] t2[2]; C2 t1[0] t2[0]", mustSettle(t, b, g, rules).String())
	})

	rules.Pins = map[testPart]string{{"t1", 0}: "C1", {"t2", 0}: "C2"}
	forBothSticky(t, rules, func(t *testing.T, b *assignor.Balancer) {
		_, err := runRound(b, g)
		assert.ErrorIs(t, err, assignor.ErrSplitSet)
	})
}
