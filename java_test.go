package assignor_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// A javaAnswer is the plan on which one of Kafka's own assignors settled.
// TestJavaOracle in integration/ records these, and checks that Java still
// gives them.
type javaAnswer struct {
	Protocol string            `json:"protocol"`
	Scenario assignor.Scenario `json:"scenario"`
	Plan     testPlan          `json:"plan"`

	line int
}

func javaAnswers(t *testing.T, protocol string, withRacks bool) (answers []javaAnswer) {
	t.Helper()
	recorded, err := os.ReadFile("testdata/java/answers.jsonl")
	require.NoError(t, err)
	for i, line := range slices.Collect(bytes.Lines(recorded)) {
		answer := javaAnswer{line: i + 1}
		require.NoError(t, json.Unmarshal(line, &answer), "line %d", answer.line)
		hasRacks := slices.ContainsFunc(answer.Scenario.Members, func(m assignor.ScenarioMember) bool { return m.Rack != "" })
		if answer.Protocol == protocol && hasRacks == withRacks {
			answers = append(answers, answer)
		}
	}
	require.NotEmpty(t, answers)
	return answers
}

func (a javaAnswer) group() (g testGroup) {
	for _, t := range a.Scenario.Topics {
		g.Topics = append(g.Topics, testTopic{t.Name, t.Partitions, t.Racks})
	}
	for _, m := range a.Scenario.Members {
		g.Members = append(g.Members, testMember{
			ID: m.ID, InstanceID: m.InstanceID, Rack: m.Rack, Topics: m.Topics, Generation: m.Generation, Claims: m.Claims,
		})
	}
	return g
}

type javaRival struct {
	balancer  *assignor.Balancer
	withRacks bool
}

// compareWithJava calls compare with each recorded answer and our own plan.
func compareWithJava(t *testing.T, rivals []javaRival, compare func(*testing.T, javaAnswer, testRules, testPlan)) {
	for _, rival := range rivals {
		name := []string{rival.balancer.ProtocolName()}
		if rival.withRacks {
			name = append(name, "with racks")
		}
		t.Run(strings.Join(name, " "), func(t *testing.T) {
			rules := testRules{Racks: rival.withRacks}
			for _, answer := range javaAnswers(t, rival.balancer.ProtocolName(), rival.withRacks) {
				plan, _, err := settle(rival.balancer, answer.group(), rules)
				require.NoError(t, err, "line %d", answer.line)
				compare(t, answer, rules, plan)
			}
		})
	}
}

func TestPlansEqualJavas(t *testing.T) {
	compareWithJava(t, []javaRival{
		{assignor.Range(), false},
		{assignor.Range(assignor.WithRacks()), true},
		{assignor.RoundRobin(), false},
	}, func(t *testing.T, java javaAnswer, _ testRules, ours testPlan) {
		assert.Equal(t, java.Plan.String(), ours.String(), "line %d", java.line)
	})
}

func TestStickyPlansAreNoWorseThanJavas(t *testing.T) {
	compareWithJava(t, []javaRival{
		{assignor.Sticky(), false},
		{assignor.Sticky(assignor.WithRacks()), true},
		{assignor.CooperativeSticky(), false},
		{assignor.CooperativeSticky(assignor.WithRacks()), true},
	}, func(t *testing.T, java javaAnswer, rules testRules, ours testPlan) {
		g := java.group()
		require.NoError(t, checkPlan(g, rules, java.Plan, false), "line %d", java.line)
		ourScore, javaScore := scorePlan(g, rules, ours), scorePlan(g, rules, java.Plan)
		assert.LessOrEqual(t, rules.rank(ourScore).compare(rules.rank(javaScore)), 0,
			"line %d: ours costs %+v, Java's %+v", java.line, ourScore, javaScore)
	})
}
