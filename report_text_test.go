package assignor_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// A rawHandler escapes nothing, as some third-party handlers do.
type rawHandler struct {
	slog.Handler
	lines *[]string
}

func newRawLogger() (*slog.Logger, *[]string) {
	lines := new([]string)
	return slog.New(rawHandler{slog.DiscardHandler, lines}), lines
}

func (rawHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h rawHandler) Handle(_ context.Context, r slog.Record) error {
	line := r.Level.String() + " " + r.Message
	for attr := range r.Attrs {
		line += " " + attr.Key + "=" + attr.Value.Resolve().String()
	}
	*h.lines = append(*h.lines, line)
	return nil
}

func TestReportPrintsAsATableAndLogsAsASummary(t *testing.T) {
	report := reportWithEverything(t)
	report.Took = time.Millisecond
	const problem = `unreadable-member: member "D": cannot read its subscription, so it gets nothing: version is cut short`
	assert.Equal(t, `group group, fixed, generation 5: 4 members, 2 topics, 8 partitions, took 1ms
MEMBER  INSTANCE  RACK  WEIGHT    COUNT  LOCAL  LOAD  PARTITIONS
A       pod-1     r1    2         2+1    1      12    t[0 1]
B       -         r2    1         2+2    1      18    t[4 5]
C       -         -     draining  0      0      0     none
D       -         -     1         0      0      0     none
moves:     2 (t[2] A -> B, u[1] B -> -)
placed:    4
held back: 3 (t[2] A -> B, t[3] - -> B, u[0] C -> A)
skipped:   1
imbalance: 3; uneven topics: 1 (t by 4)
idle:      2 (C, D)
locality:  2 local, 3 remote, 2 unknown
load:      peak 18, bound 10
problem: `+problem, report.String())

	logger, lines := newRawLogger()
	logger.Info("rebalanced", "report", report)
	assert.Equal(t, []string{"INFO rebalanced report=[group=group generation=5 protocol=fixed took=1ms members=4 topics=2 partitions=8 " +
		"moves_known=true moves=2 placed=4 held_back=3 imbalance=3 topic_imbalance=4 idle=2 local=2 remote=3 " +
		"load_peak=18 load_bound=10 failed=false problems=1 problem=" + problem + "]"}, *lines)
}

func TestHugeGroupStaysShortInTheTableAndTheLog(t *testing.T) {
	long := strings.Repeat("x", 1000)
	var g testGroup
	var names []string
	for i := range 20 {
		names = append(names, fmt.Sprint(long, i))
		g.Topics = append(g.Topics, testTopic{Name: names[i], Partitions: 150})
	}
	for i := range 200 {
		g.Members = append(g.Members, testMember{ID: fmt.Sprintf("m%03d%s", i, long), Topics: names})
	}
	g.Members[199].Claims = holdings{names[0]: make([]int32, 150)}
	for p := range int32(150) {
		g.Members[199].Claims[names[0]][p] = p
	}
	for i := range 1000 {
		g.Members = append(g.Members, testMember{ID: fmt.Sprint("unreadable", i, long), Join: []byte{}})
	}
	logger, lines := newRawLogger()
	report := observeRound(t, g, func(observer assignor.CommonOption) *assignor.Balancer {
		return assignor.NewCooperative("custom", assignor.StrategyFunc(assignor.AssignRange), observer, assignor.WithLogger(logger), assignor.WithEvenTopics())
	})
	require.Len(t, report.Problems, 1001)
	require.Len(t, report.HeldBack, 150)

	table := report.String()
	assert.LessOrEqual(t, strings.Count(table, "\n"), 40)
	assert.Less(t, len(table), 8000)
	assert.Contains(t, table, "(the 10 fullest and 10 emptiest members; 1180 more lie between)")
	assert.Contains(t, table, "\nm000")
	assert.Contains(t, table, "problem: 996 more")
	assert.Less(t, len(report.LogValue().String()), 600)

	require.Len(t, *lines, 7)
	assert.Contains(t, (*lines)[5], "assignor: unused-option", "a flood of one kind hides no other")
	assert.Contains(t, (*lines)[6], "assignor: more problems not logged count=995")
	assert.Less(t, len(strings.Join(*lines, "")), 3000)
}

func TestNamesCannotForgeARowOrALogLine(t *testing.T) {
	show := func(suffix string, fail bool) (table string, others []string) {
		g := testGroup{
			Topics: []testTopic{{Name: "t" + suffix, Partitions: 2}},
			Members: []testMember{
				{ID: "A" + suffix, InstanceID: "i" + suffix, Rack: "r" + suffix, Topics: []string{"t" + suffix}, Claims: holdings{"t" + suffix: {0, 1}}},
				{ID: "B" + suffix, Topics: []string{"t" + suffix}},
				{ID: "C" + suffix, Join: []byte{}},
			},
		}
		strategy := assignor.StrategyFunc(assignor.AssignRange)
		if fail {
			strategy = func(*assignor.Group, *assignor.Plan) error { return errors.New("no" + suffix) }
		}
		logger, lines := newRawLogger()
		report := observeRound(t, g, func(observer assignor.CommonOption) *assignor.Balancer {
			return assignor.NewCooperative("custom", strategy, observer, assignor.WithLogger(logger), assignor.WithRacks())
		})
		report.Group, report.Protocol = "g"+suffix, "p"+suffix
		logger.Info("rebalanced", "report", report)
		return report.String(), append(*lines, report.Members[0].Assigned.String(), fmt.Sprint(report.Moves, report.Problems))
	}
	for _, fail := range []bool{false, true} {
		plainTable, plainOthers := show("", fail)
		for _, suffix := range []string{"\nB  9  t[7]", "\r", "\t", "\x1b[2K", "\u0085", "\u2028", "\u202e", "\xff", "\x00"} {
			table, others := show(suffix, fail)
			assert.Equal(t, strings.Count(plainTable, "\n"), strings.Count(table, "\n"), "%q", suffix)
			assert.Len(t, others, len(plainOthers))
			for _, line := range append(others, strings.Split(table, "\n")...) {
				assert.True(t, utf8.ValidString(line) && !strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }), "%q", line)
			}
		}
	}
}

func TestLoggerGetsProblemsOnly(t *testing.T) {
	logger, lines := newRawLogger()
	_, err := runRound(assignor.Sticky(assignor.WithLogger(logger)), pluginGroup())
	require.NoError(t, err)
	assert.Empty(t, *lines)

	_, err = runRound(assignor.New("custom", assignor.StrategyFunc(assignNothing), assignor.WithLogger(logger)), pluginGroup())
	require.Error(t, err)
	assert.Equal(t, []string{"ERROR assignor: failed detail=" + err.Error() + " group=group generation=1 protocol=custom"}, *lines)
}

func TestProblemsGoToTheDefaultLogger(t *testing.T) {
	b := assignor.RoundRobin(assignor.WithRacks())
	logger, lines := newRawLogger()
	defer slog.SetDefault(slog.Default())
	defer log.SetOutput(log.Writer()) // SetDefault redirects package log too
	defer log.SetFlags(log.Flags())
	slog.SetDefault(logger)
	_, err := runRound(b, pluginGroup())
	require.NoError(t, err)
	assert.Equal(t, []string{"WARN assignor: unused-option detail=WithRacks had no effect on this strategy group=group generation=1 protocol=roundrobin"}, *lines)
}
