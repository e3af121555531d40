//go:build kafka

package integration

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

var (
	javaGroups = flag.Uint64("java-groups", 2000, "how many seeded groups each Java assignor is asked about")
	recordJava = flag.Bool("record-java", false, "rewrite "+javaAnswersFile)
)

// javaAnswersFile lets the library's own tests check it with no JVM.
const javaAnswersFile = "../testdata/java/answers.jsonl"

// A javaCase pairs a Java assignor with the balancer that it is compared to.
// Java's assignors follow racks whenever members have them.
type javaCase struct {
	name      string
	ours      *assignor.Balancer
	withRacks bool
}

func javaCases() []javaCase {
	return []javaCase{
		{"range", assignor.Range(), false},
		{"range with racks", assignor.Range(assignor.WithRacks()), true},
		{"roundrobin", assignor.RoundRobin(), false},
		{"sticky", assignor.Sticky(), false},
		{"sticky with racks", assignor.Sticky(assignor.WithRacks()), true},
		{"cooperative-sticky", assignor.CooperativeSticky(), false},
		{"cooperative-sticky with racks", assignor.CooperativeSticky(assignor.WithRacks()), true},
	}
}

func TestJavaOracle(t *testing.T) {
	t.Parallel()
	java := newJavaOracle(t)
	for _, c := range javaCases() {
		t.Run(c.name, func(t *testing.T) {
			if isStickyProtocol(c.ours.ProtocolName()) {
				testNeverWorseThanJava(t, java, c)
			} else {
				testSameAsJava(t, java, c)
			}
		})
	}
	t.Run("empty subscription", func(t *testing.T) { testJavaMisreadsEmptySubscriptions(t, java) })
	t.Run("recorded answers", func(t *testing.T) { testRecordedAnswers(t, java) })
}

func testSameAsJava(t *testing.T, java javaOracle, c javaCase) {
	racksMattered := 0
	for seed := range *javaGroups {
		answer := java.answer(t, c, seed)
		require.Equal(t, answer.Plan, previewPlan(t, c.ours, answer.Scenario), "seed %d: %s", seed, answer)
		if c.withRacks && !assert.ObjectsAreEqual(answer.Plan, previewPlan(t, assignor.Range(), answer.Scenario)) {
			racksMattered++
		}
	}
	t.Logf("%d plans are identical", *javaGroups)
	if c.withRacks {
		t.Logf("racks changed %d of them", racksMattered)
		assert.Positive(t, racksMattered)
	}
}

func testNeverWorseThanJava(t *testing.T, java javaOracle, c javaCase) {
	var betterOn [len(stickyAims)]int
	better, unsettled := 0, 0
	for seed := range *javaGroups {
		answer := java.answer(t, c, seed)
		ours := scoreSticky(t, answer.Scenario, previewPlan(t, c.ours, answer.Scenario))
		if answer.unsettled {
			unsettled++
			continue
		}
		theirs := scoreSticky(t, answer.Scenario, answer.Plan)
		for aim := range ours {
			if ours[aim] != theirs[aim] {
				require.Less(t, ours[aim], theirs[aim], "%s, seed %d: %s", stickyAims[aim], seed, answer)
				betterOn[aim]++
				better++
				break
			}
		}
	}
	t.Logf("of %d plans none is worse and %d are better, first on %v in %v; Java did not settle %d groups",
		*javaGroups, better, stickyAims, betterOn, unsettled)
	assert.LessOrEqual(t, 100*uint64(unsettled), *javaGroups, "too few plans were compared")
}

// Java's sticky assignors can take a member that subscribes to nothing for one
// that subscribes to what the others do. Such a plan cannot be compared.
func testJavaMisreadsEmptySubscriptions(t *testing.T, java javaOracle) {
	s := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "t", Partitions: 2}},
		Members: []assignor.ScenarioMember{{ID: "a", Topics: []string{}}, {ID: "b", Topics: []string{"t"}}},
	}
	for _, ours := range []*assignor.Balancer{assignor.Sticky(), assignor.CooperativeSticky()} {
		assert.Equal(t, groupPlan{"a": {"t": {0}}, "b": {"t": {1}}}, java.settle(t, ours.ProtocolName(), s).Plan)
		assert.Equal(t, groupPlan{"a": {}, "b": {"t": {0, 1}}}, previewPlan(t, ours, s))
	}
}

// The recorded answers must be what Java says today.
func testRecordedAnswers(t *testing.T, java javaOracle) {
	var answers bytes.Buffer
	for _, c := range javaCases() {
		count := uint64(9)
		switch c.name {
		case "range", "roundrobin":
			count = 20
		case "range with racks":
			count = 60
		}
		for seed := range count {
			if !isLargeSeed(seed) {
				fmt.Fprintln(&answers, java.answer(t, c, seed))
			}
		}
	}
	if *recordJava {
		require.NoError(t, os.WriteFile(javaAnswersFile, answers.Bytes(), 0o644))
	}
	recorded, err := os.ReadFile(javaAnswersFile)
	require.NoError(t, err)
	assert.Equal(t, answers.String(), string(recorded), "run with -record-java, and review the change")
}

// A groupPlan holds every member's assignment, by member id.
type groupPlan map[string]assignor.Assignment

func previewPlan(t *testing.T, b *assignor.Balancer, s assignor.Scenario) groupPlan {
	t.Helper()
	report, err := b.Preview(s)
	require.NoError(t, err)
	plan := groupPlan{}
	for _, m := range report.Members {
		plan[m.ID] = m.Assigned
	}
	return plan
}

// stickyAims are in rank order.
var stickyAims = [...]string{"balance", "locality", "moves", "spread"}

// scoreSticky returns a plan's cost on each aim. It requires a valid plan,
// since one that left partitions out would look cheap.
func scoreSticky(t *testing.T, s assignor.Scenario, plan groupPlan) [len(stickyAims)]int {
	t.Helper()
	subject := &javaAnswer{Scenario: s, Plan: plan}
	topics := map[string]assignor.ScenarioTopic{}
	for _, topic := range s.Topics {
		topics[topic.Name] = topic
	}
	open, keeper := map[partition]bool{}, map[partition]string{}
	for _, m := range s.Members {
		for _, topic := range m.Topics {
			for number := range topics[topic].Partitions {
				open[partition{topic, number}] = true
			}
			for _, number := range m.Claims[topic] {
				keeper[partition{topic, number}] = m.ID
			}
		}
	}
	var balance, locality, moves, spread int
	for _, m := range s.Members {
		held := flatten(plan[m.ID])
		balance += len(held) * len(held)
		for _, numbers := range plan[m.ID] {
			spread += len(numbers) * len(numbers)
		}
		for _, p := range held {
			require.True(t, open[p] && slices.Contains(m.Topics, p.topic), "%q must not get %v: %s", m.ID, p, subject)
			delete(open, p)
			if m.Rack != "" && !slices.Contains(topics[p.topic].Racks[p.number], m.Rack) {
				locality++
			}
			if id, claimed := keeper[p]; claimed && id != m.ID {
				moves++
			}
		}
	}
	require.Empty(t, slices.Collect(maps.Keys(open)), "partitions with no owner")
	return [...]int{balance, locality, moves, spread}
}
