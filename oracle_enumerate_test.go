package assignor_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// everyPlan calls visit with each valid way to place the slots.
func (r *ruleBook) everyPlan(visit func(holderOf map[slot]int)) {
	holderOf := map[slot]int{}
	var place func(rest []slot)
	place = func(rest []slot) {
		if len(rest) == 0 {
			visit(holderOf)
			return
		}
		if holderOf[rest[0]] = nobody; r.pins[rest[0]] == skipped {
			place(rest[1:])
		}
		for m := range r.Members {
			if r.allows(rest[0], m) {
				holderOf[rest[0]] = m
				place(rest[1:])
			}
		}
	}
	place(slices.Collect(r.slots))
}

func (r *ruleBook) planOf(holderOf map[slot]int) testPlan {
	plan := testPlan{}
	for _, m := range r.Members {
		plan[m.ID] = holdings{}
	}
	for s := range r.slots {
		if m := holderOf[s]; m != nobody {
			held := plan[r.Members[m].ID]
			for _, t := range r.parts(s) {
				held[r.Topics[t].Name] = append(held[r.Topics[t].Name], s.partition)
			}
		}
	}
	return plan
}

func TestOracleAgreesWithEnumeration(t *testing.T) {
	t.Parallel()
	var improvable int
	for seed := range uint64(640) {
		maker := newGroupMaker(seed, groupSize{Members: 3, Topics: 3, Partitions: 2}, features(seed)&allFeatures)
		g := maker.group()
		rules := maker.rules(g)
		r := newRuleBook(g, rules)

		var best, sample testPlan
		var bestCost, sampleCost rankedCost
		r.everyPlan(func(holderOf map[slot]int) {
			cost := rules.rank(r.score(func(s slot) int { return holderOf[s] }))
			if best == nil || cost.compare(bestCost) < 0 {
				// The plan that this one beats is a near miss, the hardest kind to tell.
				sample, sampleCost = best, bestCost
				best, bestCost = r.planOf(holderOf), cost
			}
		})

		require.NoError(t, checkPlan(g, rules, best, false), "seed %d: %v", seed, g)
		require.Equal(t, bestCost, rules.rank(oracleScore(g, rules)), "seed %d: %v", seed, g)
		require.NoError(t, checkOptimal(g, rules, best), "seed %d: %v", seed, g)
		if sample != nil {
			require.Error(t, checkOptimal(g, rules, sample), "seed %d: %v costs %v: %v", seed, sample, sampleCost, g)
			improvable++
		}
	}
	assert.Greater(t, improvable, 200)
}

func TestScoreOfAKnownPlan(t *testing.T) {
	g := testGroup{
		Topics: []testTopic{{"a", 3, [][]string{{"x"}, {"y", "x"}, {"y"}}}, {"b", 2, nil}},
		Members: []testMember{
			{ID: "C1", Rack: "x", Weight: 2, Topics: []string{"a", "b"}, Generation: 3, Claims: holdings{"b": {0, 1}}},
			{ID: "C2", Draining: true, Topics: []string{"a", "b"}, Generation: 3, Claims: holdings{"a": {0}, "b": {1}}},
		},
	}
	plan := testPlan{"C1": {"a": {0, 1, 2}}, "C2": {"b": {0, 1}}}
	// a[2] is remote; a[0] and b[0] move, and the claims on b[1] tie.
	assert.Equal(t, planScore{Draining: 2, Balance: 9 + 2*4, Locality: 1, Moves: 2, Spread: 9 + 2*4}, scorePlan(g, testRules{}, plan))
}

func TestCheckPlanNamesEachBrokenRule(t *testing.T) {
	g := testGroup{
		Topics: []testTopic{{"a", 2, nil}, {"b", 2, nil}},
		Members: []testMember{
			{ID: "C1", Topics: []string{"a", "b"}, Generation: 3, Claims: holdings{"a": {1}}},
			{ID: "C2", Topics: []string{"a"}},
		},
	}
	good := testPlan{"C1": {"a": {1}, "b": {0, 1}}, "C2": {"a": {0}}}
	require.NoError(t, checkPlan(g, testRules{}, good, true))
	require.NoError(t, checkPlan(g, testRules{}, testPlan{"C1": {"b": {0, 1}}, "C2": {"a": {0}}}, true))

	for want, c := range map[string]struct {
		rules testRules
		plan  testPlan
	}{
		"a[2] does not exist":            {plan: testPlan{"C1": {"a": {2}}}},
		"a[0] has two owners":            {plan: testPlan{"C1": {"a": {0}}, "C2": {"a": {0}}}},
		"b[0] is on C2, which does not":  {plan: testPlan{"C2": {"b": {0}}}},
		"C2 has no assignment":           {plan: testPlan{"C1": {}}},
		"C3 is not a member":             {plan: testPlan{"C3": {}}},
		"a[0] is left out without cause": {plan: testPlan{}},
		"a[1] goes to C2 while":          {plan: testPlan{"C2": {"a": {1}}}},
		"b[0] is apart from a[0]":        {testRules{Sets: [][]string{{"a", "b"}}}, good},
		"a[0] is on C2, against":         {testRules{Only: map[string][]string{"a": {"C1"}}}, good},
		"b[1] is on C1, against":         {testRules{Pins: map[testPart]string{{"b", 1}: ""}}, good},
	} {
		assert.ErrorContains(t, checkPlan(g, c.rules, c.plan, true), want)
	}
}
