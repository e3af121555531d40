//go:build storm

package integration

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/integration/kraft"
)

var (
	stormLength = flag.Duration("length", 5*time.Minute, "how long the storm lasts")
	stormSeed   = flag.Uint64("seed", 1, "picks the storm's faults")
)

// A contender is one of the groups that go through the storm side by side.
type contender struct {
	*group
	title    string
	balancer func() kgo.GroupBalancer

	calm           tally // as the storm begins
	calmGeneration int32
}

func TestStorm(t *testing.T) {
	runtime.MemProfileRate = 1
	classpath := os.Getenv("ASSIGNOR_CLASSPATH")
	require.NotEmpty(t, classpath, "ASSIGNOR_CLASSPATH is not set: run make storm")
	kafka, err := kraft.Start(t.Context(), classpath, 1)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, kafka.Close()) })

	c := connect(t, kafka.Addresses(), true, 500*time.Millisecond)
	topics := []string{c.createTopic("small", 24), c.createTopic("medium", 48), c.createTopic("large", 96)}
	contenders := startContenders(c, topics)
	contenders[0].flowAt(100) // all groups read the same records

	const spans = 5
	span := *stormLength / spans
	schedule := newStormSchedule(*stormSeed, *stormLength, (spans-1)*span)
	// The measure is the settled groups, since the storm's first span can read a quarter less by chance.
	calm := sampleMemory()
	require.Positive(t, calm.library, "the heap profile does not show the library")
	start := time.Now()
	var storm sync.WaitGroup
	defer storm.Wait()
	for _, g := range contenders {
		for number, faults := range schedule {
			storm.Go(func() { g.suffer(stormMemberName(number), faults, start) })
		}
	}
	var memory []memorySample
	storm.Go(func() { memory = watchMemory(start, spans, span) })

	sleepUntil(start, span)
	c.growTopic(topics[0], 30)
	sleepUntil(start, 2*span)
	c.growTopic(topics[1], 54)
	sleepUntil(start, *stormLength/2)
	stopped := time.Now()
	require.NoError(t, kafka.Restart(t.Context()))
	outage := time.Since(stopped)
	sleepUntil(start, *stormLength*7/10)
	c.growTopic(topics[2], 116)
	storm.Wait()

	shares := map[string]int{}
	for number := range stormMembers {
		shares[stormMemberName(number)] = len(c.partitionsOf(topics)) / stormMembers
	}
	for _, g := range contenders {
		g.settleOn(stormMembers, shares)
		g.drain()
	}

	faults := schedule.counts()
	t.Logf("seed %d, %v: %d kills, %d pauses, %d restarts; the broker took %v to restart\n%s",
		*stormSeed, *stormLength, faults[faultKill], faults[faultPause], faults[faultRestart],
		outage.Round(time.Second), stormTable(contenders))
	t.Logf("live heap before the storm: %d kB from the library", calm.library/1000)
	for i, sample := range memory {
		t.Logf("live heap up to %v: %d kB from the library, %d kB in all",
			time.Duration(i+1)*span, sample.library/1000, sample.process/1000)
		// The topics grow by a fifth, and the assignments with them.
		assert.LessOrEqual(t, sample.library, calm.library*5/4, "the library's memory grows")
	}
}

func startContenders(c *cluster, topics []string) []*contender {
	contenders := []*contender{
		{title: "Sticky", balancer: func() kgo.GroupBalancer { return assignor.Sticky() }},
		{title: "franz-go sticky", balancer: kgo.StickyBalancer},
		{title: "CooperativeSticky", balancer: func() kgo.GroupBalancer { return assignor.CooperativeSticky() }},
		{title: "franz-go cooperative-sticky", balancer: kgo.CooperativeStickyBalancer},
	}
	for _, g := range contenders {
		g.group = c.newGroup(topics...)
		_, ours := g.balancer().(*assignor.Balancer)
		g.measuredOnly = !ours
		g.start(stormMemberName(0))
		g.settle(1)
		for number := 1; number < stormMembers; number++ {
			g.start(stormMemberName(number))
		}
		g.settle(stormMembers)
		g.calm, g.calmGeneration = g.ledger.tally(), g.member(stormMemberName(0)).generation()
	}
	return contenders
}

func stormMemberName(number int) string { return fmt.Sprintf("pod-%02d", number) }

// sleepUntil keeps the schedule. It waits for no condition.
func sleepUntil(start time.Time, at time.Duration) { time.Sleep(time.Until(start.Add(at))) }

func (g *contender) start(name string) { g.join(name, g.balancer(), kgo.SessionTimeout(stormSession)) }

func (g *contender) suffer(name string, faults []fault, start time.Time) {
	for _, f := range faults {
		sleepUntil(start, f.at)
		m := g.member(name)
		comeBack := func() { g.start(name) }
		switch f.kind {
		case faultKill:
			m.kill()
		case faultRestart:
			m.leave()
		case faultPause:
			resume := m.pause()
			comeBack = func() { g.awaitDropped(m); resume() }
		}
		sleepUntil(start, f.until)
		comeBack()
	}
}

// awaitDropped outlasts a session that a rebalance or the broker's restart has extended.
func (g *contender) awaitDropped(m *member) {
	g.await("the session of "+m.name+" to expire", func(ctx context.Context) error {
		described, err := g.describe(ctx)
		if slices.ContainsFunc(described.Members, func(d kadm.DescribedGroupMember) bool { return d.MemberID == m.id() }) {
			return errors.New("it is still a member")
		}
		return err
	})
}

func stormTable(contenders []*contender) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "balancer\trebalances\tmoves\twithout an owner, a partition\trecords\tread again\tbreaches")
	var firstBreaches []string
	for _, g := range contenders {
		end := g.ledger.tally()
		var records int64
		for _, read := range end.read {
			records += read
		}
		vacant := (end.vacant - g.calm.vacant) / time.Duration(len(end.owners))
		fmt.Fprintf(table, "%s\t%d\t%d\t%.1f s\t%d\t%d\t%d\n",
			g.title, g.member(stormMemberName(0)).generation()-g.calmGeneration, end.moves-g.calm.moves,
			vacant.Seconds(), records, end.repeats, len(end.breaches))
		if len(end.breaches) > 0 {
			firstBreaches = append(firstBreaches, g.title+": "+end.breaches[0])
		}
	}
	_ = table.Flush() // a strings.Builder does not fail
	return text.String() + strings.Join(firstBreaches, "\n")
}
