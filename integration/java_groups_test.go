//go:build kafka

package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kgo-assignor/assignor"
)

// Java compares UTF-16 code units, so it puts the last two of these, which are
// above U+FFFF, before the two ahead of them. Comparing bytes does not.
var idLetters = []string{"a", "b", "Z", "1", "10", "2", "-", "é", "ж", "日", "\ue000", "ｚ", "😀", "𐐷"}

// A scenarioMaker draws groups, and what happens to them, from a seed.
type scenarioMaker struct {
	*rand.Rand
	maxMembers, maxTopics, maxPartitions int

	racks         []string // where replicas are; empty for a group with no racks
	staticShare   float64
	racklessShare float64
	topics        []string
	subscriptions [][]string // members often read the same topics
	taken         map[string]bool

	everyMemberReads bool // no subscription is empty
}

// newScenarioMaker makes small groups, where ties and leftovers are common, and
// for every tenth seed a larger one.
func newScenarioMaker(seed uint64, withRacks bool) *scenarioMaker {
	k := &scenarioMaker{Rand: rand.New(rand.NewPCG(seed, 0)), maxMembers: 7, maxTopics: 5, maxPartitions: 9, taken: map[string]bool{}}
	if isLargeSeed(seed) {
		k.maxMembers, k.maxTopics, k.maxPartitions = 40, 10, 80
	}
	k.staticShare = oneOf(k, 0, 0.5, 1)
	if withRacks {
		for i := range oneOf(k, 2, 3, 3, 4, 6, 70) {
			k.racks = append(k.racks, fmt.Sprint("r", i))
		}
		k.racklessShare = oneOf(k, 0, 0, 0.2, 0.7)
	}
	return k
}

func isLargeSeed(seed uint64) bool { return seed%10 == 9 }

func oneOf[T any](k *scenarioMaker, choices ...T) T { return choices[k.IntN(len(choices))] }

func (k *scenarioMaker) name() string {
	name := ""
	for name == "" || k.taken[name] || k.IntN(2) == 0 {
		name += oneOf(k, idLetters...)
	}
	k.taken[name] = true
	return name
}

func (k *scenarioMaker) fresh() assignor.Scenario {
	var s assignor.Scenario
	// Range places topics of one size together when it follows racks.
	usualSize := 1 + k.IntN(k.maxPartitions)
	for _, n := range k.Perm(12)[:1+k.IntN(k.maxTopics)] {
		topic := assignor.ScenarioTopic{Name: fmt.Sprint(oneOf(k, "t", "T", "t.", "t_"), n)}
		s.Topics = append(s.Topics, k.grown(topic, oneOf(k, usualSize, k.IntN(k.maxPartitions+1))))
		k.topics = append(k.topics, topic.Name)
	}
	k.subscriptions = [][]string{k.topics}
	for range oneOf(k, 0, 0, 1, 2, k.maxMembers) {
		share := oneOf(k, 0.3, 0.7)
		topics := slices.DeleteFunc(slices.Clone(k.topics), func(string) bool { return k.Float64() > share })
		if len(topics) == 0 && k.everyMemberReads {
			topics = []string{oneOf(k, k.topics...)}
		}
		k.subscriptions = append(k.subscriptions, topics)
	}
	for range 1 + k.IntN(k.maxMembers) {
		s.Members = append(s.Members, k.member())
	}
	return s
}

func (k *scenarioMaker) grown(t assignor.ScenarioTopic, by int) assignor.ScenarioTopic {
	t.Partitions += int32(by)
	if len(k.racks) == 0 {
		return t
	}
	t.Racks = slices.Clone(t.Racks)
	replicas, alike := 1+k.IntN(3), k.IntN(6) == 0
	for range by {
		var racks []string
		for replica := range replicas {
			switch {
			case alike:
				racks = append(racks, k.racks[replica%len(k.racks)])
			case k.IntN(20) == 0:
				racks = append(racks, "") // a broker with no rack
			default:
				racks = append(racks, oneOf(k, k.racks...))
			}
		}
		k.Shuffle(len(racks), func(i, j int) { racks[i], racks[j] = racks[j], racks[i] })
		t.Racks = append(t.Racks, racks)
	}
	return t
}

func (k *scenarioMaker) member() assignor.ScenarioMember {
	m := assignor.ScenarioMember{ID: k.name(), Topics: oneOf(k, k.subscriptions...)}
	if k.Float64() < k.staticShare {
		m.InstanceID = k.name()
	}
	if len(k.racks) > 0 && k.Float64() >= k.racklessShare {
		if m.Rack = oneOf(k, k.racks...); k.IntN(10) == 0 {
			m.Rack = "no-replica"
		}
	}
	return m
}

// changed returns the group after one to three events.
func (k *scenarioMaker) changed(s assignor.Scenario) assignor.Scenario {
	s.Members, s.Topics = slices.Clone(s.Members), slices.Clone(s.Topics)
	for range 1 + k.IntN(3) {
		m, t := k.IntN(len(s.Members)), k.IntN(len(s.Topics))
		switch event := k.IntN(5); {
		case event == 0 && len(s.Members) > 1:
			s = s.Leave(s.Members[m].ID)
		case event == 1:
			s.Members[m].Topics = oneOf(k, k.subscriptions...)
		case event == 2:
			s.Topics[t] = k.grown(s.Topics[t], 1+k.IntN(k.maxPartitions))
		default:
			s = s.Join(k.member())
		}
	}
	return s
}
