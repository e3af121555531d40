package assignor_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// groupSize bounds a random group.
type groupSize struct {
	Members, Topics, Partitions int
	Extreme                     bool // up to 40 racks, and weights of any size
	Overlapping                 bool // neighbouring topics have most readers in common
}

// features are the inputs that a random history uses, one bit each.
type features uint

const (
	featureRacks features = 1 << iota
	featureWeights
	featureDraining
	featureEvenTopics
	featureSets
	featurePins // pins, skips and restrictions
	allFeatures = featurePins<<1 - 1
)

func (f features) String() string {
	var names []string
	for i, name := range []string{"racks", "weights", "draining", "even", "sets", "pins"} {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return fmt.Sprint(names)
}

// Ways for members to subscribe.
const (
	readEqual = iota
	readFewClasses
	readNested
	readChained
	readRandom
	readShapes
	readWindow // only where subscriptions must overlap
)

// groupMaker makes a seeded random group, and the events of its life.
type groupMaker struct {
	*rand.Rand
	size     groupSize
	features features
	shape    int
	names    []string   // of every topic that may exist
	classes  [][]string // subscriptions, for readFewClasses
	racks    []string
	weights  []int
	sets     [][]string
	joined   int
}

// seededTopicName is t00 and so on for one seed in three. Others pad that to many
// lengths, since the leader reads and writes names by the word.
func seededTopicName(seed uint64, t int) string {
	name := fmt.Sprintf("t%02d", t)
	if seed%3 == 0 {
		return name
	}
	return strings.Repeat("-", int(seed*7%23)) + name + strings.Repeat(".", int(seed%17)+t*int(seed%5))
}

func newGroupMaker(seed uint64, size groupSize, f features) *groupMaker {
	k := &groupMaker{Rand: rand.New(rand.NewPCG(seed, uint64(f))), size: size, features: f}
	if k.shape = k.IntN(readShapes); size.Overlapping {
		k.shape = pickOne(k.Rand, []int{readNested, readWindow})
	}
	for t := range k.upTo(size.Topics) {
		k.names = append(k.names, seededTopicName(seed, t))
	}
	for range 2 + k.IntN(2) {
		k.classes = append(k.classes, k.subset(k.names, 0.6))
	}
	k.racks = []string{"a", "b", "c", "d", ""}[:2+k.IntN(4)]
	k.weights = pickOne(k.Rand, [][]int{{1, 2}, {0, 1, 2, 3, 4}, {1, 3, 5, 9}, {1, 17, 9_999, 10_000}})
	if size.Extreme {
		for rack := range k.IntN(36) {
			k.racks = append(k.racks, fmt.Sprint("r", rack))
		}
		for range k.IntN(12) {
			k.weights = append(k.weights, 1+k.IntN(pickOne(k.Rand, []int{10, 100, 10_000})))
		}
	}
	if f&featureSets != 0 {
		free := slices.Clone(k.names)
		k.Shuffle(len(free), func(i, j int) { free[i], free[j] = free[j], free[i] })
		for len(free) >= 2 && (k.sets == nil || k.oneIn(2)) {
			size := min(2+k.IntN(2), len(free))
			k.sets, free = append(k.sets, free[:size]), free[size:]
		}
	}
	return k
}

func pickOne[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (k *groupMaker) oneIn(n int) bool { return k.IntN(n) == 0 }

// upTo returns 1 to n, leaning towards n.
func (k *groupMaker) upTo(n int) int { return 1 + max(k.IntN(n), k.IntN(n)) }

func (k *groupMaker) subset(from []string, share float64) []string {
	return slices.DeleteFunc(slices.Clone(from), func(string) bool { return k.Float64() >= share })
}

// group returns a group that is fresh, or starts from some uneven assignment.
func (k *groupMaker) group() testGroup {
	var g testGroup
	partitions := 1 + k.IntN(k.size.Partitions)
	sameSize := k.oneIn(3)
	for _, name := range k.names {
		if !sameSize {
			partitions = 1 + k.IntN(k.size.Partitions)
		}
		g.Topics = append(g.Topics, k.grow(testTopic{Name: name}, partitions))
	}
	for range k.upTo(k.size.Members) {
		g.Members = append(g.Members, k.member())
	}
	if k.oneIn(3) {
		return g
	}
	return k.scatter(g)
}

func (k *groupMaker) grow(t testTopic, by int) testTopic {
	t.Partitions += int32(by)
	if k.features&featureRacks == 0 || k.oneIn(10) {
		return t // its rack metadata is missing or stale
	}
	t.Racks = slices.Clone(t.Racks)
	for replicas := 1 + k.IntN(3); len(t.Racks) < int(t.Partitions); {
		racks := make([]string, replicas)
		for i := range racks {
			racks[i] = pickOne(k.Rand, k.racks)
		}
		t.Racks = append(t.Racks, racks)
	}
	return t
}

func (k *groupMaker) member() testMember {
	k.joined++
	m := testMember{ID: fmt.Sprintf("%c%d", 'a'+k.IntN(26), k.joined), Generation: -1, Topics: k.subscription()}
	if k.oneIn(6) {
		m.InstanceID = fmt.Sprintf("pod-%d", k.joined)
	}
	if k.features&featureRacks != 0 {
		if m.Rack = pickOne(k.Rand, k.racks); k.oneIn(12) {
			m.Rack = pickOne(k.Rand, []string{"", "no-broker"})
		}
	}
	return k.reprofile(m)
}

func (k *groupMaker) reprofile(m testMember) testMember {
	if k.features&featureWeights != 0 {
		m.Weight = pickOne(k.Rand, k.weights)
	}
	m.Draining = k.features&featureDraining != 0 && k.oneIn(3)
	return m
}

func (k *groupMaker) subscription() []string {
	switch k.shape {
	case readEqual:
		return k.names
	case readFewClasses:
		return pickOne(k.Rand, k.classes)
	case readNested:
		return k.names[:1+k.IntN(len(k.names))]
	case readWindow:
		first := k.IntN(1 + len(k.names)/2)
		return k.names[first : first+(len(k.names)+1)/2]
	case readChained:
		first := k.joined % len(k.names)
		return k.names[first:min(first+2, len(k.names))]
	default:
		return k.subset(k.names, 0.2+0.6*k.Float64())
	}
}

// scatter replaces all claims with ones that no balancer would have made:
// heaped on a few members, or whole topics at a time, or at random.
func (k *groupMaker) scatter(g testGroup) testGroup {
	g = g.after(nil)
	for i := range g.Members {
		g.Members[i].Claims = holdings{}
	}
	style, unowned := k.IntN(4), pickOne(k.Rand, []float64{0, 0, 0.1, 0.5})
	for _, t := range g.Topics {
		var readers []holdings
		for _, m := range g.Members {
			if slices.Contains(m.Topics, t.Name) {
				readers = append(readers, m.Claims)
			}
		}
		if readers == nil {
			continue
		}
		favourite := k.IntN(len(readers))
		for p := range t.Partitions {
			owner := [...]int{k.IntN(len(readers)), k.IntN(1 + k.IntN(len(readers))), favourite, int(p) % len(readers)}[style]
			if k.Float64() >= unowned {
				readers[owner][t.Name] = append(readers[owner][t.Name], p)
			}
		}
	}
	return g
}

// event returns g after one thing has happened to it.
func (k *groupMaker) event(g testGroup) testGroup {
	g.Members, g.Topics = slices.Clone(g.Members), slices.Clone(g.Topics)
	m, t := &g.Members[k.IntN(len(g.Members))], &g.Topics[k.IntN(len(g.Topics))]
	several := 1
	if k.oneIn(4) {
		several = 1 + k.IntN(k.size.Members)
	}
	switch k.IntN(12) {
	case 0, 1, 2:
		for range min(several, k.size.Members+2-len(g.Members)) {
			g = g.with(k.member())
		}
	case 3, 4, 5:
		for range min(several, len(g.Members)-1) {
			g = g.without(pickOne(k.Rand, g.Members).ID)
		}
	case 6:
		m.Topics = pickOne(k.Rand, [][]string{k.subscription(), k.subset(k.names, 0.5)})
	case 7:
		*t = k.grow(*t, 1+k.IntN(1+k.size.Partitions/3))
	case 8: // the topic vanishes, or appears again
		if t.Partitions > 0 {
			*t = testTopic{Name: t.Name}
		} else {
			*t = k.grow(*t, k.upTo(k.size.Partitions))
		}
	case 9:
		if len(g.Members) < k.size.Members+2 {
			g = g.with(k.rival(g))
		}
	case 10:
		*m = k.reprofile(*m)
		*t = k.grow(testTopic{Name: t.Name}, int(t.Partitions)) // its replicas move
	default:
		g = k.scatter(g)
	}
	return g
}

// rival returns a member that claims what others hold: from an older
// generation, from the same one, or from before a reset of the group.
func (k *groupMaker) rival(g testGroup) testMember {
	m := k.member()
	m.Generation, m.Claims = g.round()+pickOne(k.Rand, []int32{-2, -1, 5}), holdings{}
	for _, t := range g.Topics {
		for p := range t.Partitions {
			if slices.Contains(m.Topics, t.Name) && k.oneIn(3) {
				m.Claims[t.Name] = append(m.Claims[t.Name], p)
			}
		}
	}
	return m
}

// rules returns the options of this history, and new pins that g can meet.
func (k *groupMaker) rules(g testGroup) testRules {
	rules := testRules{Racks: k.features&featureRacks != 0, EvenTopics: k.features&featureEvenTopics != 0, Sets: k.sets}
	if k.features&featurePins == 0 {
		return rules
	}
	r := newRuleBook(g, rules)
	rules.Pins, rules.Only = map[testPart]string{}, map[string][]string{}
	for i, l := range r.lanes {
		var open []string
		for _, m := range l.open {
			open = append(open, g.Members[m].ID)
		}
		if only := k.subset(open, 0.6); len(only) > 0 && k.oneIn(3) {
			rules.Only[g.Topics[pickOne(k.Rand, l.topics)].Name], open = only, only
		}
		share := pickOne(k.Rand, []float64{0, 0.15, 0.5})
		targets := append(k.subset(open, 0.5), open[0], "")
		for p := range l.slots {
			if k.Float64() < share {
				rules.Pins[testPart{g.Topics[pickOne(k.Rand, r.parts(slot{i, p}))].Name, p}] = pickOne(k.Rand, targets)
			}
		}
	}
	return rules
}

// shuffled returns the same group, with everything listed in another order.
// The leader stays first.
func (g testGroup) shuffled(r *rand.Rand) testGroup {
	g.Topics, g.Members = shuffledCopy(r, g.Topics), slices.Concat(g.Members[:1], shuffledCopy(r, g.Members[1:]))
	for i := range g.Members {
		m := &g.Members[i]
		m.Topics, m.Claims = shuffledCopy(r, m.Topics), maps.Clone(m.Claims)
		for _, topic := range slices.Sorted(maps.Keys(m.Claims)) {
			m.Claims[topic] = shuffledCopy(r, m.Claims[topic])
		}
	}
	return g
}

func shuffledCopy[T any](r *rand.Rand, items []T) []T {
	items = slices.Clone(items)
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}
