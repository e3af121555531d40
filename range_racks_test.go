package assignor_test

import (
	"fmt"
	"log/slog"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// topicInRacks takes each partition's racks as one letter a replica.
func topicInRacks(name string, racks ...string) testTopic {
	topic := testTopic{Name: name, Partitions: int32(len(racks))}
	for _, letters := range racks {
		var replicas []string
		for _, letter := range letters {
			replicas = append(replicas, string(letter))
		}
		topic.Racks = append(topic.Racks, replicas)
	}
	return topic
}

// groupInRacks has a member for each rack given, C1 onwards, that reads every topic.
func groupInRacks(racks []string, topics ...testTopic) testGroup {
	g := testGroup{Topics: topics}
	var names []string
	for _, topic := range topics {
		names = append(names, topic.Name)
	}
	for i, rack := range racks {
		g.Members = append(g.Members, testMember{ID: fmt.Sprint("C", i+1), Rack: rack, Topics: names})
	}
	return g
}

func rangeWithRacks() *assignor.Balancer {
	return assignor.Range(assignor.WithRacks(), assignor.WithLogger(slog.New(slog.DiscardHandler)))
}

func TestRangeWithRacks(t *testing.T) {
	ab := []string{"a", "b"}
	for name, c := range map[string]struct {
		group testGroup
		want  string
	}{
		"members take local partitions": {
			groupInRacks(ab, topicInRacks("t", "b", "a", "b", "a")),
			"C1 t[1 3]; C2 t[0 2]",
		},
		"a follower's rack counts": {
			groupInRacks(ab, topicInRacks("t", "cb", "ca")),
			"C1 t[1]; C2 t[0]",
		},
		"shares rank above racks": {
			groupInRacks(ab, topicInRacks("t", "b", "b", "b", "a")),
			"C1 t[2 3]; C2 t[0 1]",
		},
		"the extra partition goes where it is local": {
			groupInRacks(ab, topicInRacks("t", "b", "a", "b")),
			"C1 t[1]; C2 t[0 2]",
		},
		"any partition suits a member with no rack": {
			groupInRacks([]string{"", "b"}, topicInRacks("t", "b", "a")),
			"C1 t[0]; C2 t[1]",
		},
		"joined topics stay together": {
			groupInRacks(ab, topicInRacks("t", "b", "a", "a", "b"), topicInRacks("u", "b", "a", "b", "a")),
			"C1 t[1 2] u[1 2]; C2 t[0 3] u[0 3]",
		},
		"no member is near a replica": {
			groupInRacks(ab, topicInRacks("t", "c", "d", "c", "d")),
			"C1 t[0 1]; C2 t[2 3]",
		},
		"the metadata lacks the topic": {
			groupInRacks(ab, testTopic{Name: "t", Partitions: 4}),
			"C1 t[0 1]; C2 t[2 3]",
		},
		"the metadata lacks new partitions": {
			groupInRacks(ab, testTopic{Name: "t", Partitions: 4, Racks: [][]string{{"b"}, {"a"}}}),
			"C1 t[1 2]; C2 t[0 3]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := runRound(rangeWithRacks(), c.group)
			require.NoError(t, err)
			assert.Equal(t, c.want, plan.String())
		})
	}
}

func TestRangeIgnoresRacksUnlessAsked(t *testing.T) {
	plan, err := runRound(assignor.Range(), groupInRacks([]string{"a", "b"}, topicInRacks("t", "b", "a", "b", "a")))
	require.NoError(t, err)
	assert.Equal(t, "C1 t[0 1]; C2 t[2 3]", plan.String())
}

func TestRangeWithRacksDealsWhatIsOpenAsIfItWereAll(t *testing.T) {
	for seed := range uint64(1500) {
		maker := newGroupMaker(seed, groupSize{Members: 5, Topics: 6, Partitions: 6}, featureRacks|featurePins)
		g := maker.group()
		rules := maker.rules(g)
		pinning := assignor.New("range", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
			fixByRules(g, p, rules)
			return assignor.AssignRange(g, p)
		}), assignor.WithRacks(), assignor.WithLogger(slog.New(slog.DiscardHandler)))
		got, err := runRound(pinning, g)
		require.NoError(t, err, "seed %d", seed)
		require.NoError(t, checkPlan(g, rules, got, false), "seed %d", seed)

		rest, numbers := openRest(g, rules)
		want, err := runRound(rangeWithRacks(), rest)
		require.NoError(t, err, "seed %d", seed)
		for id, held := range got {
			for topic, partitions := range held {
				var positions []int32
				for _, p := range partitions {
					if position, isOpen := slices.BinarySearch(numbers[topic], p); isOpen {
						positions = append(positions, int32(position))
					}
				}
				got[id][topic] = positions
			}
		}
		require.Equal(t, want.String(), got.String(), "seed %d: %v\n%+v", seed, g, rules)
	}
}

func fixByRules(g *assignor.Group, p *assignor.Plan, rules testRules) {
	byID := map[string]assignor.Member{}
	for _, m := range g.Members() {
		byID[m.ID()] = m
	}
	for _, topic := range g.Topics() {
		if ids, restricted := rules.Only[topic.Name()]; restricted {
			var only []assignor.Member
			for _, id := range ids {
				only = append(only, byID[id])
			}
			p.Restrict(topic, only...)
		}
		for partition := range topic.Partitions() {
			if id, fixed := rules.Pins[testPart{topic.Name(), partition}]; id != "" {
				p.Assign(topic, partition, byID[id])
			} else if fixed {
				p.Skip(topic, partition)
			}
		}
	}
}

// openRest returns a group of only what the rules leave open, and by topic the
// numbers that those partitions have in g.
func openRest(g testGroup, rules testRules) (rest testGroup, numbers holdings) {
	numbers = holdings{}
	for _, topic := range g.Topics {
		open := testTopic{Name: topic.Name}
		for p := range topic.Partitions {
			if _, fixed := rules.Pins[testPart{topic.Name, p}]; !fixed {
				open.Partitions, numbers[topic.Name] = open.Partitions+1, append(numbers[topic.Name], p)
				if int(p) < len(topic.Racks) {
					open.Racks = append(open.Racks, topic.Racks[p])
				}
			}
		}
		rest.Topics = append(rest.Topics, open)
	}
	for _, m := range g.Members {
		m.Topics = slices.DeleteFunc(slices.Clone(m.Topics), func(topic string) bool {
			only, restricted := rules.Only[topic]
			return restricted && !slices.Contains(only, m.ID)
		})
		rest.Members = append(rest.Members, m)
	}
	return rest, numbers
}

// A rackShape is a group of about 100,000 partitions, with three replicas each.
type rackShape struct {
	name                   string
	members, racks, topics int
	sizeOf                 func(topic int) int
}

var rackShapes = []rackShape{
	{"one-topic", 1000, 6, 1, func(int) int { return 100_000 }},
	{"one-topic-many-racks", 1000, 1000, 1, func(int) int { return 100_000 }},
	{"joined-topics", 1000, 6, 100, func(int) int { return 1000 }},
	{"joined-topics-many-racks", 1000, 1000, 2, func(int) int { return 50_000 }},
	{"tiny-topics", 20, 6, 10_000, func(int) int { return 10 }},
	{"all-sizes-many-racks", 1000, 1000, 447, func(topic int) int { return topic + 1 }},
}

// leader returns one rebalance of the shape, with the metadata built beforehand.
func (s rackShape) leader(tb testing.TB, b *assignor.Balancer) (lead func()) {
	racks := make([]string, s.members)
	for m := range racks {
		racks[m] = fmt.Sprint("rack-", m%s.racks)
	}
	topics := make([]testTopic, s.topics)
	for t := range topics {
		topics[t] = testTopic{Name: fmt.Sprint("t", t), Partitions: int32(s.sizeOf(t))}
		for p := range s.sizeOf(t) {
			topics[t].Racks = append(topics[t].Racks, []string{racks[p%s.racks], racks[(p+t+1)%s.racks], racks[p/7%s.racks]})
		}
	}
	g := groupInRacks(racks, topics...)
	joins, counts, info := g.joins(b), g.counts(), g.info()
	return func() {
		_, err := leadRound(b, joins, counts, info)
		require.NoError(tb, err)
	}
}

func TestRangeWithRacksAllocatesLittle(t *testing.T) {
	for _, shape := range rackShapes {
		t.Run(shape.name, func(t *testing.T) {
			without := testing.AllocsPerRun(1, shape.leader(t, assignor.Range()))
			assert.LessOrEqual(t, testing.AllocsPerRun(1, shape.leader(t, rangeWithRacks())), without+60)
		})
	}
}

func TestAFewRacksWithNoMemberCostNoAllocation(t *testing.T) {
	allocations := func(memberRacks ...string) float64 {
		b := rangeWithRacks()
		g := groupInRacks(memberRacks, topicInRacks("t", "a", "b", "c"))
		joins, counts, info := g.joins(b), g.counts(), g.info()
		return testing.AllocsPerRun(10, func() {
			_, err := leadRound(b, joins, counts, info)
			require.NoError(t, err)
		})
	}
	assert.LessOrEqual(t, allocations("a", "a", "a"), allocations("a", "b", "c"))
}

func BenchmarkRangeWithRacks(b *testing.B) {
	for _, shape := range rackShapes {
		b.Run(shape.name, func(b *testing.B) {
			lead := shape.leader(b, rangeWithRacks())
			b.ReportAllocs()
			for b.Loop() {
				lead()
			}
		})
	}
}
