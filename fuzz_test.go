package assignor_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// FuzzLeader adds two members that send any bytes to a random group, under any
// protocol, options, generation and partition counts.
func FuzzLeader(f *testing.F) {
	for i, p := range wireProtocols {
		m := testMember{Rack: "a", Topics: []string{"t00", "t01", "t02"}, Generation: 1, Claims: holdings{"t00": {0, 1}, "t01": {2}}, Weight: 3}
		good := wireJoin(p, 3, m, wireProfile(m))
		for seed, other := range [][]byte{good, good[:len(good)/2], {}, wireJoin(p, 0, m, nil), wireJoin(p, 1, m, goldenBytes(goldenProfileV1))} {
			f.Add(uint8(i), uint8(seed*7+3), uint64(3*seed), int32(seed), []byte{5, 0xff, 3}[:seed%4], good, other)
		}
	}
	f.Fuzz(func(t *testing.T, protocol, options uint8, seed uint64, round int32, counts, first, second []byte) {
		p, f := wireProtocols[int(protocol)%len(wireProtocols)], features(options)&allFeatures&^featurePins
		if !p.sticky {
			f &= featureRacks
		}
		k := newGroupMaker(seed, groupSize{Members: 5, Topics: 4, Partitions: 8}, f)
		g := wireEncoded(p, k.event(k.group()))
		g.Generation = min(max(round, g.round()), math.MaxInt32-2)
		for i, count := range counts[:min(len(counts), len(g.Topics))] {
			g.Topics[i].Partitions = int32(int8(count)) % 24 // its racks are now stale
		}
		rules := k.rules(g)
		g = g.with(testMember{ID: "first", Join: append([]byte{}, first...)}, testMember{ID: "second", InstanceID: "static", Join: append([]byte{}, second...)})

		o, tidy, err := wireCheckLeader(p, rules, g)
		require.NoError(t, err, tidy)
		if !p.sticky {
			return
		}
		settled := o.plan
		if p.cooperative && countRevoked(tidy, o.plan) > 0 {
			next := tidy.after(o.plan)
			settled, err = runRound(p.following(rules), wireEncoded(p, next))
			require.NoError(t, err, tidy)
			require.Zero(t, countRevoked(next, settled), "the second round revokes: %v", tidy)
			if hasSplitClaims(tidy, rules) {
				tidy = next
			}
		}
		require.NoError(t, checkPlan(tidy, rules, settled, false), tidy)
		require.NoError(t, checkOptimal(tidy, rules, settled), tidy)
	})
}

// hasSplitClaims reports whether the parts of a joined partition have different
// claimants. All of them must let go, so the second round cannot know who held
// it before, and is optimal only for the claims that it sees.
func hasSplitClaims(g testGroup, rules testRules) bool {
	book := newRuleBook(g, rules)
	for s := range book.slots {
		seen := nobody
		for _, topic := range book.parts(s) {
			if claimant := book.claimant[topic][s.partition]; claimant != nobody {
				if seen != nobody && seen != claimant {
					return true
				}
				seen = claimant
			}
		}
	}
	return false
}

// FuzzScenario holds that what parses can be written, read again and previewed.
func FuzzScenario(f *testing.F) {
	golden, err := os.ReadFile("testdata/scenarios/v1.json")
	require.NoError(f, err)
	f.Add(golden)
	f.Add([]byte("\ufeff" + `{"version":1,"topics":[{"name":"a","partitions":3,"loads":[1e308,1e308,5e-324]}],"members":[{"id":"m"},{"id":"n"}]}`))
	f.Add([]byte(`{"version":1,"topics":[{"name":"a","partitions":2}],"members":[{"id":"m","generation":2147483647,"claims":{"a":[1,1,0]}},{"id":"n"}]}`))
	f.Add([]byte(`{"version":1,"topics":[{"name":"a","partitions":2147483647}],"members":[{"id":"m"}]}`))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Add([]byte(`{"version":2}`))
	balancer := assignor.CooperativeSticky(wireQuiet, assignor.WithRacks(),
		assignor.WithLoad(func() (map[string][]float64, error) { return nil, nil }))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := assignor.ParseScenario(data)
		if err != nil {
			require.Zero(t, s)
			return
		}
		written, err := json.Marshal(s)
		require.NoError(t, err)
		again, err := assignor.ParseScenario(written)
		require.NoError(t, err)
		rewritten, err := json.Marshal(again)
		require.NoError(t, err)
		require.Equal(t, string(written), string(rewritten))

		var partitions int64
		for _, topic := range s.Topics {
			if slices.ContainsFunc(s.Members, func(m assignor.ScenarioMember) bool { return m.Topics == nil || slices.Contains(m.Topics, topic.Name) }) {
				partitions += int64(topic.Partitions)
			}
		}
		if partitions > 10_000 && partitions <= limitPartitions {
			return // valid, but too slow to fuzz
		}
		report, err := balancer.Preview(s)
		if partitions > limitPartitions {
			require.ErrorIs(t, err, assignor.ErrLimit)
			return
		}
		require.NoError(t, err)
		require.LessOrEqual(t, report.Rounds, 2)
		for _, m := range report.Members {
			partitions -= int64(countHoldings(m.Assigned))
		}
		require.Zero(t, partitions, "partitions left out")
		_, err = json.Marshal(report)
		require.NoError(t, err)
	})
}
