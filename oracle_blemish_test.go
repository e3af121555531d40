package assignor_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each shortcut needs a group that is regular in some way: fresh, or with tidy claims, or with
// equal members. Random groups are seldom near that, so these are regular but for a few blemishes.
func TestOracleOnNearlyRegularGroups(t *testing.T) {
	t.Parallel()
	for seed := range trialSeeds(3000) {
		requireOptimalWithBlemishes(t, rand.New(rand.NewPCG(seed, 0)))
	}
}

// FuzzBlemishes lets coverage steer the choices that draw such a group.
func FuzzBlemishes(f *testing.F) {
	for seed := range uint64(8) {
		choices := make([]byte, 48)
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(choices) // it never fails
		f.Add(choices)
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		requireOptimalWithBlemishes(t, rand.New(&scriptedSource{choices: choices}))
	})
}

// A scriptedSource spends a byte on each draw, so that similar inputs draw similar groups.
type scriptedSource struct {
	choices []byte
	rest    rand.PCG
}

func (s *scriptedSource) Uint64() uint64 {
	if len(s.choices) == 0 {
		return s.rest.Uint64()
	}
	choice := s.choices[0]
	s.choices = s.choices[1:]
	return uint64(choice) * 0x0101010101010101
}

func requireOptimalWithBlemishes(t *testing.T, rng *rand.Rand) {
	t.Helper()
	w := regularWorkload(rng)
	built, cooperative := w.build(t), rng.IntN(2) == 0
	b := blemisher{Rand: rng, testGroup: built.testGroup, zones: append(w.zoneNames(), "", "no-broker")}
	b.Generation = 3 // which leaves room for stale claims
	b.blemish()

	plan, _, err := settleAndJudge(b.testGroup, built.rules, cooperative, checkOptimal)
	require.NoError(t, err, "cooperative %t\nrules: %#v\ngroup: %v\nplan: %v", cooperative, built.rules, b.testGroup, plan)
}

func regularWorkload(rng *rand.Rand) workload {
	return workload{
		members: huntScale(rng, 2, 40), topics: huntScale(rng, 1, 12), partitions: huntScale(rng, 1, 40), width: 1 + rng.IntN(5),
		sizes: huntChoice(rng, sizesEqual, sizesEqual, sizesRandom, sizesSkewed),
		reads: huntChoice(rng, readsAll, readsAll, readsAll, readsHalves, readsTeams, readsNested, readsWindow, readsRandom, readsTree),
		start: huntChoice(rng, startFresh, startFresh, startFresh, startSettled, startSettled, startUnaware, startGrown, startRange, startPiled),
		join:  huntChoice(rng, 0, 0, 1, 7), leave: huntChoice(rng, 0, 0, 1),
		zones: huntChoice(rng, 0, 0, 1, 2, 3), replicas: huntChoice(rng, 1, 1, 2, 3),
		maxWeight: huntChoice(rng, 0, 0, 0, 2), drainOneIn: huntChoice(rng, 0, 0, 0, 0, 1, 3),
		setSize: huntChoice(rng, 0, 0, 2, 3), evenTopics: rng.IntN(4) == 0,
	}
}

// A blemisher changes a group at one place, give or take a neighbour, so that its changes meet.
type blemisher struct {
	*rand.Rand
	testGroup
	zones            []string
	topic, partition int
}

func (b *blemisher) blemish() {
	b.topic = b.IntN(len(b.Topics))
	b.partition = b.IntN(int(b.Topics[b.topic].Partitions))
	for range 1 + b.IntN(4) {
		m, topic := &b.Members[b.IntN(len(b.Members))], &b.Topics[(b.topic+b.IntN(2))%len(b.Topics)]
		partition := int32(b.partition + b.IntN(4)/3)
		switch b.IntN(14) {
		case 0, 1, 2:
			claim(m, topic.Name, partition)
		case 3, 4: // a tie, unless one of the two is stale
			claim(m, topic.Name, partition)
			claim(&b.Members[b.IntN(len(b.Members))], topic.Name, partition)
		case 5:
			m.Generation = huntChoice[int32](b.Rand, -1, 0, 2, 9)
			claim(m, topic.Name, partition)
		case 6:
			delete(m.Claims, topic.Name)
		case 7:
			m.Topics = slices.DeleteFunc(m.Topics, func(name string) bool { return name == topic.Name })
		case 8:
			m.Topics = append(m.Topics, topic.Name)
		case 9:
			m.Weight = huntChoice(b.Rand, 1, 2, 10_000)
		case 10:
			m.Draining = !m.Draining
		case 11:
			m.Rack = pickOne(b.Rand, b.zones)
		case 12: // its racks are now stale
			topic.Partitions = huntChoice(b.Rand, 0, partition, topic.Partitions+1)
		default:
			if int(partition) < len(topic.Racks) {
				topic.Racks[partition] = []string{pickOne(b.Rand, b.zones)}
			}
		}
	}
}

func claim(m *testMember, topic string, partition int32) {
	if m.Claims == nil {
		m.Claims = holdings{}
	}
	m.Claims[topic] = append(m.Claims[topic], partition)
}
