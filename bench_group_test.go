package assignor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// benchGroup is a workload drawn out in full, as it stands when the leader is called.
type benchGroup struct {
	workload
	testGroup
	rules testRules
	loads map[string][]float64
}

// build draws the group from a fixed seed, gives it its starting assignment,
// and lets members join and leave.
func (w workload) build(tb testing.TB) benchGroup {
	tb.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	g := benchGroup{workload: w}
	g.Topics = w.drawTopics(rng)
	everyone := w.drawMembers(rng, g.Topics)
	g.rules = w.rulesFor(g.Topics)
	if w.load {
		g.loads = benchLoads(rng, g.Topics)
	}

	g.Generation, g.Members = 1, everyone[:w.members]
	if w.start != startFresh {
		g.testGroup = g.after(g.startingPlan(tb, rng))
		g.addRivalClaims(rng)
	}

	// Leavers come from the middle, where overlapping subscriptions need them most.
	firstLeaver := (w.members - w.leave) / 2
	g.Members = slices.Concat(g.Members[:firstLeaver], g.Members[firstLeaver+w.leave:], everyone[w.members:])
	slices.SortFunc(g.Members, func(a, b testMember) int { return strings.Compare(a.ID, b.ID) })
	return g
}

func (g benchGroup) totalPartitions() (total int) {
	for _, t := range g.Topics {
		total += int(t.Partitions)
	}
	return total
}

func (w workload) zoneNames() []string {
	names := make([]string, w.zones)
	for zone := range names {
		names[zone] = fmt.Sprintf("zone-%d", zone)
	}
	return names
}

func (w workload) drawTopics(rng *rand.Rand) []testTopic {
	harmonic := 0.0
	for t := range w.topics {
		harmonic += 1 / float64(t+1)
	}
	zones := w.zoneNames()
	topics := make([]testTopic, w.topics)
	for t := range topics {
		count := w.partitions
		switch w.sizes {
		case sizesEqual:
		case sizesRandom:
			count = 1 + rng.IntN(2*w.partitions-1)
		case sizesSkewed:
			count = 1 + int(float64(w.topics*(w.partitions-1))/harmonic/float64(t+1))
		}
		topics[t] = testTopic{Name: w.topicName(t), Partitions: int32(count)}
		if w.zones == 0 {
			continue
		}
		topics[t].Racks = make([][]string, count)
		for p := range count {
			for _, zone := range benchSample(rng, w.zones, w.replicas) {
				topics[t].Racks[p] = append(topics[t].Racks[p], zones[zone])
			}
		}
	}
	return topics
}

// topicName draws nothing from the group's seed, so that styles differ in their names alone.
// Names ascend with t, since kgo sorts a subscription.
func (w workload) topicName(t int) string {
	const ending = ".orders.fulfilment.warehouse-events.retry"
	number, rng := fmt.Sprintf("%03s", strconv.FormatInt(int64(t), 36)), rand.New(rand.NewPCG(uint64(t), 3))
	switch w.names {
	case namesShort:
		return number + ending[:rng.IntN(11)]
	case namesLong:
		return "production.payments.europe-west.ledger-" + number + ending[:rng.IntN(39)]
	case namesMixed:
		teams := [...]string{"a", "billing.invoices.", "cdc.", "platform.audit.", "platform.telemetry.spans.", "search."}
		return teams[t*len(teams)/w.topics] + number + ending[:rng.IntN(32)]
	case namesStandard:
	}
	return fmt.Sprintf("events.topic-%05d", t)
}

func benchLoads(rng *rand.Rand, topics []testTopic) map[string][]float64 {
	loads := make(map[string][]float64, len(topics))
	for _, t := range topics {
		for range t.Partitions {
			loads[t.Name] = append(loads[t.Name], math.Exp(rng.NormFloat64()))
		}
	}
	return loads
}

func (w workload) rulesFor(topics []testTopic) testRules {
	rules := testRules{Racks: w.zones > 0, EvenTopics: w.evenTopics}
	if w.setSize > 0 {
		for set := range slices.Chunk(topics, w.setSize) {
			var names []string
			for _, t := range set {
				names = append(names, t.Name)
			}
			rules.Sets = append(rules.Sets, names)
		}
	}
	return rules
}

// drawMembers returns the first members, followed by those that join and subscribe alike.
func (w workload) drawMembers(rng *rand.Rand, topics []testTopic) []testMember {
	subscribe, zones := w.subscriber(rng), w.zoneNames()
	members := make([]testMember, w.members+w.join)
	for i := range members {
		m := &members[i]
		m.ID = fmt.Sprintf("kgo-%08x-%04x-%04x-%04x-%012x",
			rng.Uint32(), rng.Uint32()>>16, rng.Uint32()>>16, rng.Uint32()>>16, rng.Uint64()>>16)
		m.Generation = -1
		reads := subscribe(i % w.members)
		m.Topics = make([]string, len(reads))
		for n, t := range reads {
			m.Topics[n] = topics[t].Name
		}
		if w.unsorted {
			rng.Shuffle(len(m.Topics), reflect.Swapper(m.Topics))
		}
		if w.zones > 0 {
			m.Rack = zones[i%w.zones]
		}
		if w.maxWeight > 0 {
			m.Weight = 1 + rng.IntN(w.maxWeight)
		}
		m.Draining = w.drainOneIn > 0 && rng.IntN(w.drainOneIn) == 0
	}
	return members
}

// subscriber returns a function that gives the topics of the i-th member.
func (w workload) subscriber(rng *rand.Rand) func(i int) []int {
	all := make([]int, w.topics)
	for t := range all {
		all[t] = t
	}
	half := (w.topics + 1) / 2
	teams := make(map[int][]int)
	return func(i int) []int {
		place := int(int64(i) * int64(w.topics) / int64(w.members))
		var reads []int
		switch w.reads {
		case readsAll:
			return all
		case readsHalves:
			return all[:min(half*(1+i%2), w.topics)]
		case readsNested:
			return all[:place+1]
		case readsWindow:
			return all[place:min(place+w.width, w.topics)]
		case readsRandom:
			reads = benchSample(rng, w.topics, w.width)
		case readsPopular:
			for range w.width {
				reads = append(reads, int(math.Pow(float64(w.topics+1), rng.Float64()))-1)
			}
		case readsTeams:
			if teams[i%w.width] == nil {
				teams[i%w.width] = benchSample(rng, w.topics, half)
			}
			reads = teams[i%w.width]
		case readsTree:
			for node := place + 1; node > 0; node /= 2 {
				reads = append(reads, node-1)
			}
		}
		slices.Sort(reads)
		return slices.Compact(reads)
	}
}

// benchSample draws k distinct numbers below n, or all of them if k is larger.
func benchSample(rng *rand.Rand, n, k int) []int {
	sample := make([]int, min(k, n))
	swapped := make(map[int]int, len(sample)) // a shuffle of 0..n, less what is still in place
	for i := range sample {
		j := i + rng.IntN(n-i)
		sample[i] = j + swapped[j]
		swapped[j] = i + swapped[i] - j
	}
	return sample
}

func (g benchGroup) startingPlan(tb testing.TB, rng *rand.Rand) testPlan {
	tb.Helper()
	switch g.start {
	case startRange:
		return g.withoutOptions().freshPlan(tb, benchRange)
	case startUnaware:
		return g.withoutOptions().freshPlan(tb, benchCooperative)
	case startScattered, startPiled, startWhole:
		return g.unbalancedPlan(rng)
	case startGrown:
		g.Topics = slices.Clone(g.Topics)
		for t := range g.Topics {
			g.Topics[t].Partitions /= 2
		}
	case startSettled, startFresh:
	}
	return g.freshPlan(tb, benchCooperative)
}

func (g benchGroup) freshPlan(tb testing.TB, protocol benchProtocol) testPlan {
	tb.Helper()
	syncs, err := g.input(protocol).lead(g.ours(protocol))
	require.NoError(tb, err)
	plan, err := decodePlan(syncs)
	require.NoError(tb, err)
	return plan
}

func (g benchGroup) unbalancedPlan(rng *rand.Rand) testPlan {
	plan, subscribers := testPlan{}, map[string][]string{}
	for _, m := range g.Members {
		plan[m.ID] = holdings{}
		for _, topic := range m.Topics {
			subscribers[topic] = append(subscribers[topic], m.ID)
		}
	}
	for _, t := range g.Topics {
		among := subscribers[t.Name]
		if len(among) == 0 {
			continue
		}
		owner := among[0]
		for p := range t.Partitions {
			if g.start == startScattered || g.start == startWhole && p == 0 {
				owner = among[rng.IntN(len(among))]
			}
			plan[owner][t.Name] = append(plan[owner][t.Name], p)
		}
	}
	return plan
}

// addRivalClaims makes half of the rivals' claims tie, and the other half stale.
func (g benchGroup) addRivalClaims(rng *rand.Rand) {
	for i := 0; g.rivalOneIn > 0 && i+1 < len(g.Members); i += g.rivalOneIn {
		rival := &g.Members[i]
		rival.Generation -= rng.Int32N(2)
		for topic, partitions := range g.Members[i+1].Claims {
			rival.Claims[topic] = slices.Concat(rival.Claims[topic], partitions)
		}
	}
}

func (g benchGroup) withoutOptions() benchGroup {
	g.rules, g.loads, g.Members = testRules{}, nil, slices.Clone(g.Members)
	for i := range g.Members {
		g.Members[i].Weight, g.Members[i].Draining = 0, false
	}
	return g
}
