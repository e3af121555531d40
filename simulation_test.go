package assignor_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var (
	simRebalances = flag.Int("rebalances", 5000, "how many rebalances our balancers lead in TestSimulation")
	simFirstSeed  = flag.Uint64("seed", 1, "the seed of TestSimulation's first history")
)

var errSimTwoOwners = errors.New("two live owners")

// The one history that the bytes cannot tell from a safe one; see the story
// live-owner-looks-older.
const simUndecidable = "limit: the live owner looks older than a stale claimant"

type simStats struct {
	rebalances int // led by a balancer of ours
	events     map[string]int
}

func newSimStats() *simStats { return &simStats{events: map[string]int{}} }

type simEvent struct {
	generation   int32
	what, client string
}

func (w *simWorld) record(what string, c *simClient) {
	w.stats.events[what]++
	w.history = append(w.history, simEvent{w.generation, what, c.name})
}

// simulate runs one history: faults for a while, and then none.
func simulate(seed uint64, lead simLead, stats *simStats) (*simWorld, error) {
	w := newSimWorld(seed, lead, stats)
	err := w.runFaults()
	if err == nil {
		err = w.runCalm()
	}
	if err != nil {
		err = fmt.Errorf("seed %d, %s: %w\n%s", seed, w.protocol, err, w.describe())
	}
	return w, err
}

func (w *simWorld) runFaults() error {
	for range 1 + w.rng.IntN(60) {
		for range w.rng.IntN(4) {
			w.strike()
		}
		if _, err := w.step(); err != nil {
			return err
		}
	}
	return nil
}

// runCalm forces no rebalance while one of ours leads, so that a partition
// which is held back with nobody left to rejoin shows as a gap.
func (w *simWorld) runCalm() error {
	w.faulty = false
	for _, c := range w.clients {
		w.resume(c)
		w.refresh(c)
	}
	if err := w.comeToRest(); err != nil {
		return err
	}
	if w.last.leader != nil && !w.last.leader.stock {
		return nil
	}
	ours := w.start(false)
	w.leader = ours
	return w.comeToRest()
}

func (w *simWorld) comeToRest() error {
	const giveUp = 10
	var rounds []simRound
	for range giveUp {
		rebalanced, err := w.step()
		if err != nil {
			return err
		}
		if !rebalanced {
			return w.checkAtRest(rounds)
		}
		rounds = append(rounds, w.last)
	}
	if w.last.leader.stock {
		return nil // not ours to promise
	}
	return fmt.Errorf("the group is still rebalancing after %d calm rounds", giveUp)
}

// checkRound judges a plan of ours under the worst order of sync replies, in
// which every taker starts before any owner stops.
func (w *simWorld) checkRound(members []*simClient) error {
	age := func(c *simClient) int64 {
		if c.sent.Generation >= w.generation {
			return math.MinInt64
		}
		return int64(c.sent.Generation)
	}
	for _, taker := range members {
		for _, topic := range simTopicNames {
			for _, p := range w.last.plan[taker.sent.ID][topic] {
				owner := w.live[testPart{topic, p}]
				if owner == nil || owner == taker {
					continue
				}
				bothClaim := slices.Contains(taker.sent.Claims[topic], p) && slices.Contains(owner.sent.Claims[topic], p)
				if !bothClaim || age(taker) <= age(owner) {
					return fmt.Errorf("%w: %s[%d] goes to %s while %s reads it", errSimTwoOwners, topic, p, taker.sent.ID, owner.sent.ID)
				}
				w.record(simUndecidable, taker)
			}
		}
	}
	return checkPlan(w.last.group, w.last.leader.rules, w.last.plan, w.isCooperative())
}

// checkAtRest judges what the clients really hold, after these calm rounds.
func (w *simWorld) checkAtRest(rounds []simRound) error {
	leader := w.last.leader
	if len(w.clients) == 0 || leader.stock {
		return nil
	}
	allowed := 2
	if leader.byLoad {
		allowed++ // a round that only drops stale claims may be followed by one that acts on new loads
	}
	if len(rounds) > allowed {
		return fmt.Errorf("the group took %d calm rounds to settle, from\n%v\nto %v\nand %v", len(rounds), simReadable(rounds[0].group), rounds[0].plan, rounds[1].plan)
	}
	held := testPlan{}
	for _, c := range w.clients {
		held[c.sent.ID] = c.held
	}
	start := w.last.group
	if len(rounds) > 0 {
		start = rounds[0].group
	}
	if len(rounds) == 2 && hasSplitClaims(start, leader.rules) {
		start = rounds[1].group
	}
	start.Topics = w.topics
	if err := checkPlan(start, leader.rules, held, false); err != nil {
		return fmt.Errorf("at rest as %v: %w", held, err)
	}
	if !w.isSticky() || leader.byLoad {
		return nil
	}
	w.record("optimal at rest", leader)
	if err := checkOptimal(start, leader.rules, held); err != nil {
		return fmt.Errorf("at rest as %v, from\n%v\n%w", held, simReadable(start), err)
	}
	return nil
}

// describe prints the last events, and the last round as a group to paste into a test.
func (w *simWorld) describe() string {
	var text strings.Builder
	for _, e := range w.history[max(len(w.history)-15, 0):] {
		fmt.Fprintf(&text, "  generation %d: %s (%s)\n", e.generation, e.what, e.client)
	}
	if leader := w.last.leader; leader != nil {
		fmt.Fprintf(&text, "last round, led by %s with %+v and load %t:\n%v\ngave %v",
			leader.name, leader.rules, leader.byLoad, simReadable(w.last.group), w.last.plan)
	}
	return text.String()
}

func simReadable(g testGroup) testGroup {
	g.Members = slices.Clone(g.Members)
	for i := range g.Members {
		g.Members[i].Join = nil
	}
	return g
}

func TestSimulation(t *testing.T) {
	stats := newSimStats()
	seed := *simFirstSeed
	for ; stats.rebalances < *simRebalances; seed++ {
		_, err := simulate(seed, leadRound, stats)
		require.NoError(t, err, "repeat with -seed %d -rebalances 1", seed)
	}
	t.Logf("%d rebalances led by ours, in %d histories", stats.rebalances, seed-*simFirstSeed)
	for _, what := range slices.Sorted(maps.Keys(stats.events)) {
		t.Logf("%8d  %s", stats.events[what], what)
	}
}

func TestSimulationMeetsEveryFault(t *testing.T) {
	stats := newSimStats()
	for seed := range uint64(50) {
		_, err := simulate(seed, leadRound, stats)
		require.NoError(t, err)
	}
	for _, fault := range simFaults {
		assert.Positive(t, stats.events[fault.name], fault.name)
	}
	for _, fate := range simBadFates {
		assert.Positive(t, stats.events[string(fate)], fate)
	}
	for _, what := range []string{"stock leader", "leader with stale metadata", "new leader in mid-handover", "optimal at rest"} {
		assert.Positive(t, stats.events[what], what)
	}
}

func TestSimulationRepeatsFromItsSeed(t *testing.T) {
	for seed := range uint64(25) {
		first, err := simulate(seed, leadRound, newSimStats())
		require.NoError(t, err)
		again, err := simulate(seed, leadRound, newSimStats())
		require.NoError(t, err)
		require.Equal(t, first.history, again.history, "seed %d", seed)
		require.Equal(t, first.last.group, again.last.group, "seed %d", seed)
		require.Equal(t, first.last.plan, again.last.plan, "seed %d", seed)
	}
}

// Each mutant takes one safeguard out of our leader, by changing what it is shown.
func TestSimulationCatchesMutants(t *testing.T) {
	mutants := map[string]simLead{
		"no hold-back":        simLeadWithoutHoldBack,
		"no generation check": simLeadWithoutGenerations,
		"no reset check":      simLeadWithoutResetCheck,
	}
	for name, mutant := range mutants {
		t.Run(name, func(t *testing.T) {
			stats := newSimStats()
			for seed := uint64(1); stats.rebalances < 20_000; seed++ {
				if _, err := simulate(seed, mutant, stats); errors.Is(err, errSimTwoOwners) {
					t.Logf("caught after %d rebalances", stats.rebalances)
					assert.ErrorContains(t, err, fmt.Sprintf("seed %d,", seed))
					assert.ErrorContains(t, err, "testGroup{")
					return
				}
			}
			t.Error("the simulation found no partition with two owners")
		})
	}
}

// simLeadWithoutHoldBack sends the second round's plan in the first.
func simLeadWithoutHoldBack(b kgo.GroupBalancer, joins []kmsg.JoinGroupResponseMember, counts map[string]int32, info kgo.BalanceInfo) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	syncs, err := leadRound(b, joins, counts, info)
	if err != nil || !b.IsCooperative() {
		return syncs, err
	}
	kept, err := decodePlan(syncs)
	if err != nil {
		return nil, err
	}
	err = simRewrite(joins, func(i int, meta *kmsg.ConsumerMemberMetadata) {
		meta.OwnedPartitions = wireOwned(kept[joins[i].MemberID])
	})
	if err != nil {
		return nil, err
	}
	return leadRound(b, joins, counts, info)
}

// simLeadWithoutGenerations gives a contested partition to its last claimant.
func simLeadWithoutGenerations(b kgo.GroupBalancer, joins []kmsg.JoinGroupResponseMember, counts map[string]int32, info kgo.BalanceInfo) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	if err := simRewrite(joins, func(i int, meta *kmsg.ConsumerMemberMetadata) { meta.Generation = int32(i) }); err != nil {
		return nil, err
	}
	return simLeadWithoutResetCheck(b, joins, counts, info)
}

// simLeadWithoutResetCheck takes claims from before a reset at their word.
func simLeadWithoutResetCheck(b kgo.GroupBalancer, joins []kmsg.JoinGroupResponseMember, counts map[string]int32, info kgo.BalanceInfo) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	info.Generation = math.MaxInt32
	return leadRound(b, joins, counts, info)
}

func simRewrite(joins []kmsg.JoinGroupResponseMember, change func(i int, meta *kmsg.ConsumerMemberMetadata)) error {
	for i := range joins {
		var meta kmsg.ConsumerMemberMetadata
		if err := meta.ReadFrom(joins[i].ProtocolMetadata); err != nil {
			return err
		}
		change(i, &meta)
		joins[i].ProtocolMetadata = meta.AppendTo(nil)
	}
	return nil
}
