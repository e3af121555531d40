//go:build kafka

package integration

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// startJava runs a program of the java folder on Kafka's jars, until the test
// ends, and returns its standard input and output.
func startJava(t *testing.T, program string) (io.Writer, *bufio.Reader) {
	t.Helper()
	classpath := os.Getenv("ASSIGNOR_CLASSPATH")
	require.NotEmpty(t, classpath, "ASSIGNOR_CLASSPATH is not set: run make test-kafka, or go test under scripts/with-kafka.sh")

	java := exec.Command("java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp", classpath, filepath.Join("java", program+".java"))
	var log bytes.Buffer
	java.Stderr = &log
	in, err := java.StdinPipe()
	require.NoError(t, err)
	out, err := java.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, java.Start(), "install a JDK, version 17 or later")
	t.Cleanup(func() {
		assert.NoError(t, in.Close())
		assert.NoError(t, java.Wait())
		if t.Failed() {
			t.Logf("the end of %s's log:\n%s", program, log.Bytes()[max(0, log.Len()-4000):])
		}
	})
	return in, bufio.NewReader(out)
}

// A javaOracle asks Kafka's own assignors, through java/Oracle.java.
type javaOracle struct {
	in  io.Writer
	out *bufio.Reader
}

type javaAnswer struct {
	Protocol string            `json:"protocol"`
	Scenario assignor.Scenario `json:"scenario"`
	Plan     groupPlan         `json:"plan,omitempty"`

	unsettled bool // the plan is that of the last round, which still revoked
}

func (a javaAnswer) String() string {
	line, err := json.Marshal(a)
	if err != nil {
		panic(err)
	}
	return string(line)
}

func newJavaOracle(t *testing.T) javaOracle {
	in, out := startJava(t, "Oracle")
	return javaOracle{in, out}
}

// answer draws a group and settles it. Under a sticky protocol, Java has led
// the group through up to three changes before.
func (java javaOracle) answer(t *testing.T, c javaCase, seed uint64) javaAnswer {
	t.Helper()
	protocol, maker := c.ours.ProtocolName(), newScenarioMaker(seed, c.withRacks)
	maker.everyMemberReads = isStickyProtocol(protocol) // see testJavaMisreadsEmptySubscriptions
	s := maker.fresh()
	if isStickyProtocol(protocol) {
		for range seed % 4 {
			s = maker.changed(java.settle(t, protocol, s).Plan.taken(s))
		}
	}
	return java.settle(t, protocol, s)
}

// settle runs rounds for as long as a cooperative member would rejoin.
func (java javaOracle) settle(t *testing.T, protocol string, s assignor.Scenario) javaAnswer {
	t.Helper()
	const maxRounds = 20
	answer := javaAnswer{Protocol: protocol, Scenario: s, unsettled: true}
	for round := 0; answer.unsettled && round < maxRounds; round++ {
		answer.Plan = java.round(t, protocol, s)
		answer.unsettled = protocol == "cooperative-sticky" && answer.Plan.revokes(s)
		s = answer.Plan.taken(s)
	}
	return answer
}

func (java javaOracle) round(t *testing.T, protocol string, s assignor.Scenario) (plan groupPlan) {
	t.Helper()
	_, err := fmt.Fprintln(java.in, javaAnswer{Protocol: protocol, Scenario: s})
	require.NoError(t, err)
	line, err := java.out.ReadBytes('\n')
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(line, &plan))
	return plan
}

func (plan groupPlan) revokes(s assignor.Scenario) bool {
	return slices.ContainsFunc(s.Members, func(m assignor.ScenarioMember) bool {
		return slices.ContainsFunc(flatten(m.Claims), func(p partition) bool {
			return !slices.Contains(plan[m.ID][p.topic], p.number)
		})
	})
}

// taken returns the group once its members have taken up the plan.
func (plan groupPlan) taken(s assignor.Scenario) assignor.Scenario {
	var result assignor.Report
	for _, m := range s.Members {
		result.Generation = max(result.Generation, m.Generation+1)
		result.Members = append(result.Members, assignor.MemberReport{ID: m.ID, Assigned: plan[m.ID]})
	}
	return s.After(result)
}
