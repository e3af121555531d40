package assignor_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// carelessStrategy pays no heed to owners, and disorders the slices that it
// should only read.
func carelessStrategy(random *rand.Rand) assignor.StrategyFunc {
	return func(g *assignor.Group, p *assignor.Plan) error {
		slices.Reverse(g.Members())
		slices.Reverse(g.Topics())
		for _, t := range g.Topics() {
			slices.Reverse(t.Subscribers())
			for partition := range t.Partitions() {
				switch random.IntN(8) {
				case 0:
					p.Skip(t, partition)
				case 1, 2: // left open
				default:
					p.Assign(t, partition, pickOne(random, t.Subscribers()))
				}
			}
		}
		return pickOne(random, []assignor.StrategyFunc{assignor.AssignRange, assignor.AssignRoundRobin, assignor.AssignSticky})(g, p)
	}
}

// countSecondOwners counts the partitions that plan gives to a member while
// another has them, by the plan or by a claim that is no older than the member's.
func countSecondOwners(g testGroup, plan testPlan) (count int) {
	for _, m := range g.Members {
		for topic, partitions := range plan[m.ID] {
			for _, p := range partitions {
				if slices.ContainsFunc(g.Members, func(other testMember) bool {
					outranked := slices.Contains(m.Claims[topic], p) && m.Generation > other.Generation
					holds := slices.Contains(other.Claims[topic], p) && !outranked
					return other.ID != m.ID && (holds || slices.Contains(plan[other.ID][topic], p))
				}) {
					count++
				}
			}
		}
	}
	return count
}

func TestCarelessCooperativeStrategyNeverMakesTwoOwners(t *testing.T) {
	var withoutHandover int
	for seed := range uint64(150) {
		maker := newGroupMaker(seed, groupSize{Members: 6, Topics: 3, Partitions: 8}, 0)
		careless := carelessStrategy(maker.Rand)
		shuffle := assignor.WithMemberOrder(func(_, _ assignor.Member) int { return maker.IntN(3) - 1 })
		g := maker.group()
		for range 10 {
			g.Generation = 0 // no claim is from before a reset
			plan, err := runRound(assignor.NewCooperative("careless", careless, shuffle), g)
			require.NoError(t, err)
			require.Zero(t, countSecondOwners(g, plan), "seed %d: %v\n%v", seed, plan, g)

			eager, err := runRound(assignor.New("careless", careless), g)
			require.NoError(t, err)
			withoutHandover += countSecondOwners(g, eager)
			g = maker.event(g.after(plan))
		}
	}
	assert.Greater(t, withoutHandover, 1000, "the strategy does take what others hold")
}

// This test and the next are for the race detector.
func TestOneBalancerServesManyGoroutines(t *testing.T) {
	const goroutines, rounds = 6, 5
	var observed atomic.Int32
	common := []assignor.CommonOption{
		assignor.WithRacks(), assignor.WithMemberOrder(assignor.NaturalOrder), withoutLog(),
		assignor.WithObserver(func(assignor.Report) { observed.Add(1) }),
	}
	all := []assignor.Option{
		common[0], common[1], common[2], common[3], assignor.WithEvenTopics(), assignor.WithCopartitioning("t00", "t01"),
		assignor.WithProfile(func() assignor.Profile { return assignor.Profile{Weight: 2} }),
		assignor.WithLoad(func() (map[string][]float64, error) { return map[string][]float64{"t00": {9, 1, 2}}, nil }),
	}
	balancers := []*assignor.Balancer{
		assignor.Range(common...), assignor.RoundRobin(common...), assignor.Sticky(all...), assignor.CooperativeSticky(all...),
		assignor.NewCooperative("pin-control", assignor.StrategyFunc(pinControl), all...),
	}
	for _, b := range balancers {
		var running sync.WaitGroup
		for seed := range uint64(goroutines) {
			g := newGroupMaker(seed, groupSize{Members: 6, Topics: 4, Partitions: 8}, featureRacks).group()
			alone, err := b.Preview(scenarioOfTestGroup(g))
			require.NoError(t, err)
			running.Go(func() {
				for range rounds {
					syncs, err := leadRound(b, g.joins(b), g.counts(), g.info())
					assert.NoError(t, err)
					for _, sync := range syncs {
						_, err := b.ParseSyncAssignment(sync.MemberAssignment)
						assert.NoError(t, err)
					}
					report, err := b.Preview(scenarioOfTestGroup(g))
					assert.NoError(t, err)
					assert.Equal(t, alone.Members, report.Members)
				}
			})
		}
		running.Wait()
	}
	assert.EqualValues(t, len(balancers)*goroutines*rounds, observed.Load())
}

func TestStrategyMayReadTheGroupFromManyGoroutines(t *testing.T) {
	g := pluginGroup()
	g.Topics[0].Racks, g.Members[1].Rack = slices.Repeat([][]string{{"r"}}, 6), "r"
	seen := make([]string, 8)
	_, err := runRound(assignor.New("custom", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		var readers sync.WaitGroup
		defer readers.Wait()
		for i := range seen {
			readers.Go(func() {
				topic, m := g.Topics()[1], g.Members()[1]
				seen[i] = fmt.Sprint(idsOf(topic.Subscribers()), topic.InRack(0, m.Rack()), m.Profile().Weight, topic.Load(0))
			})
		}
		return assignor.AssignSticky(g, p)
	}), assignor.WithRacks(), withoutLog()), g)
	require.NoError(t, err)
	assert.Equal(t, slices.Repeat([]string{"[A B C] true 1 1"}, len(seen)), seen)
}
