package assignor_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each story is one case of a kind of trouble. The tests here draw many of
// each kind, and state what must hold for all of them.

// kindMaker draws the parts of a group.
type kindMaker struct{ *rand.Rand }

func kindRun(t *testing.T, protocols []string, try func(t *testing.T, k kindMaker, p wireProtocol)) {
	for _, name := range protocols {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(100) {
				try(t, kindMaker{rand.New(rand.NewPCG(seed, 0))}, wireProtocolNamed(name))
				require.False(t, t.Failed(), "seed %d", seed)
			}
		})
	}
}

var (
	kindSticky = []string{"sticky", "cooperative-sticky"}
	kindAll    = []string{"range", "roundrobin", "sticky", "cooperative-sticky"}
)

func (k kindMaker) between(low, high int) int { return low + k.IntN(high-low+1) }

// fresh returns a new group in which every member reads every topic.
func (k kindMaker) fresh(members, topics int, partitions func() int) testGroup {
	var g testGroup
	for t := range topics {
		g.Topics = append(g.Topics, testTopic{Name: fmt.Sprint("t", t), Partitions: int32(partitions())})
	}
	for m := range members {
		g = g.with(kindNewcomer(g, fmt.Sprint("m", m)))
	}
	return g
}

func (k kindMaker) uneven() testGroup {
	return k.fresh(k.between(2, 7), k.between(1, 4), func() int { return pickOne(k.Rand, []int{1, 2, 3, 4, 7, 12, 30}) })
}

// mixed gives every member a subscription of its own.
func (k kindMaker) mixed(g testGroup) testGroup {
	for i := range g.Members {
		m := &g.Members[i]
		m.Topics = slices.DeleteFunc(slices.Clone(m.Topics), func(string) bool { return k.IntN(2) == 0 })
	}
	return g
}

func kindNewcomer(g testGroup, id string) testMember {
	m := testMember{ID: id, Generation: -1}
	for _, topic := range g.Topics {
		m.Topics = append(m.Topics, topic.Name)
	}
	return m
}

// kindSettle returns the settled plan, which under a sticky protocol is optimal.
func kindSettle(t *testing.T, p wireProtocol, g testGroup, rules testRules) (plan testPlan, rounds int) {
	plan, rounds, err := settle(p.following(rules), g, rules)
	if err == nil && p.sticky {
		err = checkOptimal(g, rules, plan)
	}
	assert.NoError(t, err, g)
	return plan, rounds
}

// kindRunning returns g once it has run for some generations.
func kindRunning(t *testing.T, p wireProtocol, g testGroup, rules testRules) testGroup {
	g.Generation = 5
	plan, _ := kindSettle(t, p, g, rules)
	return g.after(plan)
}

func kindGap(plan testPlan, count func(holdings) int) int {
	var counts []int
	for _, held := range plan {
		counts = append(counts, count(held))
	}
	return slices.Max(counts) - slices.Min(counts)
}

func kindAssertEvenTopics(t *testing.T, g testGroup, plan testPlan) {
	assert.LessOrEqual(t, kindGap(plan, countHoldings), 1, g)
	for _, topic := range g.Topics {
		assert.LessOrEqual(t, kindGap(plan, func(held holdings) int { return len(held[topic.Name]) }), 1, "%s in %v", topic.Name, g)
	}
}

func TestKindUnevenTopics(t *testing.T) {
	kindRun(t, kindSticky, func(t *testing.T, k kindMaker, p wireProtocol) {
		g := k.uneven()
		plan, _ := kindSettle(t, p, g, testRules{})
		kindAssertEvenTopics(t, g, plan)

		alone := kindRunning(t, p, testGroup{Topics: g.Topics, Members: g.Members[:1]}, testRules{})
		joined := alone.with(g.Members[1:]...)
		plan, _ = kindSettle(t, p, joined, testRules{})
		kindAssertEvenTopics(t, joined, plan)
	})
}

func TestKindAlreadySkewed(t *testing.T) {
	kindRun(t, kindSticky, func(t *testing.T, k kindMaker, p wireProtocol) {
		// Even totals, cut from one long list of partitions: whole topics sit on one member.
		g, skewed := k.uneven(), testPlan{}
		var parts []testPart
		for _, topic := range g.Topics {
			for partition := range topic.Partitions {
				parts = append(parts, testPart{topic.Name, partition})
			}
		}
		for _, m := range g.Members {
			skewed[m.ID] = holdings{}
		}
		for i, part := range parts {
			held := skewed[g.Members[i*len(g.Members)/len(parts)].ID]
			held[part.Topic] = append(held[part.Topic], part.Partition)
		}
		g = g.after(skewed)

		plan, _ := kindSettle(t, p, g, testRules{})
		assert.Equal(t, skewed, plan)
		plan, _ = kindSettle(t, p, g, testRules{EvenTopics: true})
		kindAssertEvenTopics(t, g, plan)
	})
}

func TestKindHandover(t *testing.T) {
	kindRun(t, []string{"cooperative-sticky"}, func(t *testing.T, k kindMaker, p wireProtocol) {
		g := kindRunning(t, p, k.uneven(), testRules{})
		g = g.with(kindNewcomer(g, "new"))
		first, err := runRound(p.ours(), g)
		require.NoError(t, err)
		settled, _ := kindSettle(t, p, g, testRules{})
		assert.Empty(t, first["new"], g)
		assert.Equal(t, countRevoked(g, first), countHoldings(settled["new"]), g)
	})
}

func TestKindMemberLeaves(t *testing.T) {
	kindRun(t, kindSticky, func(t *testing.T, k kindMaker, p wireProtocol) {
		g := kindRunning(t, p, k.uneven(), testRules{})
		g = g.without(pickOne(k.Rand, g.Members).ID)
		plan, rounds := kindSettle(t, p, g, testRules{})
		assert.Equal(t, 1, rounds, g)
		assert.Zero(t, countRevoked(g, plan), g)
	})
}

func TestKindCopartitionedMemberLeaves(t *testing.T) {
	kindRun(t, kindSticky, func(t *testing.T, k kindMaker, p wireProtocol) {
		partitions := k.between(1, 20)
		g := k.fresh(k.between(2, 6), k.between(2, 4), func() int { return partitions })
		joined := testRules{Sets: [][]string{g.Members[0].Topics}}
		g = kindRunning(t, p, g, joined).without(pickOne(k.Rand, g.Members).ID)
		plan, _ := kindSettle(t, p, g, joined)
		assert.Zero(t, countRevoked(g, plan), g)
		assert.Empty(t, storySplit(plan), g)

		plan, _ = kindSettle(t, p, g, testRules{})
		assert.LessOrEqual(t, kindGap(plan, countHoldings), 1, g)
	})
}

func TestKindMissingTopics(t *testing.T) {
	kindRun(t, kindAll, func(t *testing.T, k kindMaker, p wireProtocol) {
		g := kindRunning(t, p, k.mixed(k.uneven()), testRules{})
		// The same group, had it never heard of what is gone.
		clean := testGroup{Generation: g.Generation}
		for _, topic := range g.Topics {
			topic.Partitions = pickOne(k.Rand, []int32{0, k.Int32N(topic.Partitions), topic.Partitions})
			if topic.Partitions > 0 {
				clean.Topics = append(clean.Topics, topic)
			}
		}
		g.Topics = clean.Topics
		counts := clean.counts()
		for _, m := range g.Members {
			claims := holdings{}
			m.Topics = slices.DeleteFunc(slices.Clone(m.Topics), func(topic string) bool { return counts[topic] == 0 })
			for _, topic := range m.Topics {
				claims[topic] = slices.DeleteFunc(slices.Clone(m.Claims[topic]), func(p int32) bool { return p >= counts[topic] })
			}
			m.Claims = claims
			clean = clean.with(m)
		}
		want, _ := kindSettle(t, p, clean, testRules{})
		got, _ := kindSettle(t, p, g, testRules{})
		assert.Equal(t, want, got, g)
	})
}

func TestKindRivalClaims(t *testing.T) {
	kindRun(t, kindSticky, func(t *testing.T, k kindMaker, p wireProtocol) {
		g := kindRunning(t, p, k.uneven(), testRules{})
		victim := pickOne(k.Rand, g.Members)
		rival := kindNewcomer(g, pickOne(k.Rand, []string{"a-first", "z-last"}))
		rival.Claims = victim.Claims
		// Older, tied, or from before a reset.
		rival.Generation = pickOne(k.Rand, []int32{-1, 0, victim.Generation - 1, victim.Generation, g.round(), g.round() + 9})
		g = g.with(rival)
		kindSettle(t, p, g, testRules{})
		if !p.cooperative {
			return
		}
		first, err := runRound(p.ours(), g)
		require.NoError(t, err)
		assert.Empty(t, first[rival.ID], g)
		if rival.Generation == victim.Generation {
			assert.Empty(t, first[victim.ID], g)
		}
	})
}

func TestKindLaggingMembers(t *testing.T) {
	kindRun(t, kindSticky, func(t *testing.T, k kindMaker, p wireProtocol) {
		g := kindRunning(t, p, k.mixed(k.uneven()), testRules{})
		for i := range g.Members {
			g.Members[i].Generation = k.Int32N(10) - 1
		}
		plan, _ := kindSettle(t, p, g, testRules{})
		assert.Zero(t, countRevoked(g, plan), g)
	})
}

func TestKindSurplusMembers(t *testing.T) {
	kindRun(t, kindSticky, func(t *testing.T, k kindMaker, p wireProtocol) {
		// Every partition of the first topic has a member to itself already.
		g := k.fresh(k.between(4, 8), 2, func() int { return k.between(1, 3) })
		for i := range g.Members {
			g.Members[i].Topics = []string{"t0"}
		}
		g.Members[0].Topics = []string{"t1"}
		g = kindRunning(t, p, g, testRules{})
		for i := range k.between(1, 30) {
			g = g.with(testMember{ID: fmt.Sprint("idle", i), Topics: []string{"t0"}, Generation: -1})
		}
		plan, _ := kindSettle(t, p, g, testRules{})
		assert.Zero(t, countRevoked(g, plan), g)
	})
}

func TestKindChainOfMoves(t *testing.T) {
	kindRun(t, kindSticky, func(t *testing.T, k kindMaker, p wireProtocol) {
		// Member i shares topic i with member i+1 and holds all of it. The last
		// member can be fed only if every other passes some along.
		length, share := k.between(2, 9), k.between(1, 3)
		g := k.fresh(length+1, length, func() int { return (length + 1) * share })
		start := testPlan{}
		for i := range g.Members {
			m := &g.Members[i]
			m.Topics = m.Topics[max(i-1, 0):min(i+1, length)]
			if i < length {
				start[m.ID] = holdings{g.Topics[i].Name: partitionSpan(0, g.Topics[i].Partitions)}
			}
		}
		g = g.after(start).shuffled(k.Rand)
		plan, _ := kindSettle(t, p, g, testRules{})
		assert.Zero(t, kindGap(plan, countHoldings), g)
		assert.Equal(t, share*length*(length+1)/2, countRevoked(g, plan), g)
	})
}

// Static members, repeated topics, mixed subscriptions and many tiny topics,
// in any order of arrival, against the two rules written out plainly.
func TestKindOrderAndSubscriptions(t *testing.T) {
	kindRun(t, []string{"range", "roundrobin"}, func(t *testing.T, k kindMaker, p wireProtocol) {
		g := k.fresh(k.between(1, 6), k.between(1, 10), func() int { return pickOne(k.Rand, []int{0, 1, 1, 1, 4, 7}) })
		if k.IntN(3) > 0 {
			g = k.mixed(g)
		}
		for i, instance := range k.Perm(len(g.Members)) {
			m := &g.Members[i]
			if k.IntN(2) == 0 {
				m.InstanceID = fmt.Sprint("i", instance)
			}
			m.Topics = slices.Concat(m.Topics, m.Topics[:k.IntN(len(m.Topics)+1)])
		}
		g = g.shuffled(k.Rand)
		for i := range g.Members {
			g.Members[i].Join = wireJoin(p, 0, g.Members[i], nil)
		}
		plan, _ := kindSettle(t, p, g, testRules{})
		assert.Equal(t, kindPlainPlan(p, g), plan, g)
	})
}

func kindPlainPlan(p wireProtocol, g testGroup) testPlan {
	members := slices.SortedFunc(slices.Values(g.Members), func(a, b testMember) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.InstanceID, "~"), cmp.Or(b.InstanceID, "~")), cmp.Compare(a.ID, b.ID))
	})
	plan, cursor := testPlan{}, 0
	for _, m := range members {
		plan[m.ID] = holdings{}
	}
	for _, topic := range slices.SortedFunc(slices.Values(g.Topics), func(a, b testTopic) int { return cmp.Compare(a.Name, b.Name) }) {
		ignores := func(m testMember) bool { return !slices.Contains(m.Topics, topic.Name) }
		readers := slices.DeleteFunc(slices.Clone(members), ignores)
		for partition := int32(0); partition < topic.Partitions && len(readers) > 0; {
			taker, share := readers[0], int32(1)
			if p.name == "range" {
				left := int32(len(readers))
				share, readers = (topic.Partitions-partition+left-1)/left, readers[1:]
			} else if taker, cursor = members[cursor], (cursor+1)%len(members); ignores(taker) {
				continue
			}
			plan[taker.ID][topic.Name] = append(plan[taker.ID][topic.Name], partitionSpan(partition, partition+share)...)
			partition += share
		}
	}
	return plan
}
