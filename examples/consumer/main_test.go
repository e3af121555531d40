package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

const beTheProgram = "CONSUMER_TEST_BE_THE_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(beTheProgram) != "" {
		main()
		return
	}
	m.Run()
}

type process struct {
	*exec.Cmd
	output sandboxtest.Buffer
}

func start(t *testing.T, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), os.Args[0], args...)}
	p.Env = append(os.Environ(), beTheProgram+"=1")
	p.Stderr = &p.output
	require.NoError(t, p.Start())
	return p
}

func (p *process) terminate(t *testing.T) {
	require.NoError(t, p.Process.Signal(syscall.SIGTERM))
	require.NoError(t, p.Wait(), p.output.String())
	assert.Contains(t, p.output.String(), "stopped cleanly")
}

func scrape(t *testing.T, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func TestNoArguments(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.output.Await(t, "handled")
	assert.Contains(t, p.output.String(), "report.protocol=cooperative-sticky")
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+/metrics`).FindString(p.output.String())
	require.NotEmpty(t, url, "metrics are on loopback")
	assert.Contains(t, scrape(t, url), "\nassignor_members 1\n")
	p.terminate(t)
}

func TestStaticMemberCommitsOnSIGTERMAndKeepsItsID(t *testing.T) {
	t.Parallel()
	f := newFixture(t, sandbox.CooperativeSticky)
	host, err := os.Hostname()
	require.NoError(t, err)

	for _, life := range []struct {
		lastOffset string
		committed  int
	}{{"20", 42}, {"21", 44}} {
		f.produce(2)
		p := start(t, "-brokers", f.cluster.Seeds[0], "-group", f.group.Name, "-topics", f.group.Topics[0], "-static")
		p.output.Await(t, "partition=0 offset="+life.lastOffset)
		p.output.Await(t, "partition=1 offset="+life.lastOffset)
		p.terminate(t)
		assert.Equal(t, life.committed, f.committed())

		described, err := f.cluster.Admin.DescribeGroups(t.Context(), f.group.Name)
		require.NoError(t, err)
		require.Len(t, described[f.group.Name].Members, 1)
		assert.Equal(t, &host, described[f.group.Name].Members[0].InstanceID)
	}
}

func TestGroupNeedsBrokers(t *testing.T) {
	t.Parallel()
	p := start(t, "-group", "billing", "-topics", "orders")
	require.Error(t, p.Wait())
	assert.Contains(t, p.output.String(), "-brokers, -group and -topics go together")
}

func TestMetrics(t *testing.T) {
	stats := newMetrics()
	stats.observe(assignor.Report{
		Members: make([]assignor.MemberReport, 5), Moves: make([]assignor.Move, 4), HeldBack: make([]assignor.Move, 3),
		Imbalance: 2, Idle: []string{"e"},
	})
	stats.observe(assignor.Report{Err: errors.New("no plan"), Problems: []assignor.Problem{{Kind: assignor.ProblemFailed}}})
	server := httptest.NewServer(stats.handler())
	defer server.Close()

	body := scrape(t, server.URL+"/metrics")
	for _, line := range []string{
		`rebalances_total{result="ok"} 1`, `rebalances_total{result="failed"} 1`, `problems_total{kind="failed"} 1`,
		"plan_duration_seconds_count 2", "members 5", "moves_total 4", "held_back_partitions 3", "imbalance_partitions 2", "idle_members 1",
	} {
		assert.Contains(t, body, "\nassignor_"+line+"\n")
	}
}
