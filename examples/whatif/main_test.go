package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
)

const billing = "testdata/billing.json"

func TestMain(m *testing.M) {
	if os.Getenv("WHATIF_TEST_BE_THE_PROGRAM") != "" {
		main()
		return
	}
	m.Run()
}

// tool runs whatif in this process, with password in its environment.
type tool struct {
	*testing.T
	password string
}

func (t tool) try(args ...string) (string, error) {
	var stdout strings.Builder
	getenv := func(name string) string { return map[string]string{passwordVariable: t.password}[name] }
	w := whatif{stdout: &stdout, stderr: t.Output(), getenv: getenv, quietFor: time.Minute}
	err := w.run(t.Context(), args)
	return stdout.String(), err
}

func (t tool) text(args ...string) string {
	t.Helper()
	stdout, err := t.try(args...)
	require.NoError(t, err)
	return stdout
}

func (t tool) json(args ...string) (c comparison) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(t.text(append(args, "-json")...)), &c))
	return c
}

func (t tool) saved(args ...string) assignor.Scenario {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved.json")
	t.text(append(args, "-save", path)...)
	read, err := readFile(path)
	require.NoError(t, err)
	return read.scenario
}

func (t tool) refuses(want string, args ...string) {
	t.Helper()
	stdout, err := t.try(args...)
	if assert.ErrorContains(t, err, want, args) {
		assert.NotContains(t, err.Error(), "\n")
	}
	assert.Empty(t, stdout)
}

func (t tool) file(content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (c comparison) under(strategy sandbox.Strategy) outcome {
	return c.Strategies[slices.IndexFunc(c.Strategies, func(o outcome) bool { return o.Strategy == strategy })]
}

func TestNoArguments(t *testing.T) {
	t.Parallel()
	text := tool{T: t}.text()
	assert.Contains(t, text, "billing: 3 members, 3 topics, 21 partitions")
	assert.Regexp(t, `coordinator +broker 0 at 127\.0\.0\.1:\d+`, text)
	assert.Regexp(t, `moves +- +\d+ +\d+ +5 +5\n`, text, "a fourth member takes 21 / 4")
}

func TestDocsShowTheRealOutput(t *testing.T) {
	page, err := os.ReadFile("../../docs/examples.md")
	require.NoError(t, err)
	const command = "$ go -C examples run ./whatif -file whatif/"
	_, shown, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), command)
	require.True(t, found)
	shown, _, _ = strings.Cut(shown, "```")
	args, output, _ := strings.Cut(shown, "\n")
	assert.Equal(t, output, tool{T: t}.text(strings.Fields("-file "+args)...))
}

func TestMeasuresTheGroupAsItStands(t *testing.T) {
	c := tool{T: t}.json("-file", billing, "-add", "10")
	assert.Len(t, c.Now.Report.Members, 3)
	assert.Equal(t, 0, c.Now.Report.Imbalance)
	assert.Equal(t, 4, c.Now.TopicSkew)
	assert.Equal(t, &assignor.LocalityReport{Local: 6, Remote: 6}, c.Now.Report.Locality)
	assert.Len(t, c.under(sandbox.Range).Report.Idle, 7)
	assert.Len(t, c.under(sandbox.Sticky).Report.Idle, 1)
}

func TestChanges(t *testing.T) {
	for args, want := range map[string]struct {
		counts        []int // in member order
		moves, placed int
	}{
		"":                        {[]int{4, 4, 4}, 0, 0},
		"-add 1":                  {[]int{3, 3, 3, 3}, 3, 0},
		"-add 2 -add x@b":         {[]int{2, 2, 2, 2, 2, 2}, 6, 0},
		"-remove pod-1":           {[]int{6, 6}, 0, 4},
		"-remove pod-1,pod-2":     {[]int{12}, 0, 8},
		"-drain pod-0":            {[]int{0, 6, 6}, 4, 0},
		"-weight pod-0=2":         {[]int{6, 3, 3}, 2, 0},
		"-add x -weight x=3":      {[]int{2, 2, 2, 6}, 6, 0},
		"-grow orders=9":          {[]int{5, 5, 5}, 0, 3},
		"-weight pod-1=2,pod-2=3": {[]int{2, 4, 6}, 2, 0},
	} {
		c := tool{T: t}.json(strings.Fields("-file " + billing + " " + args)...)
		for _, strategy := range []sandbox.Strategy{sandbox.Sticky, sandbox.CooperativeSticky} {
			got := c.under(strategy)
			var counts []int
			for _, m := range got.Report.Members {
				counts = append(counts, m.Count)
			}
			assert.Equal(t, want.counts, counts, args)
			assert.Equal(t, want.moves, got.Moves, args)
			assert.Equal(t, want.placed, got.Report.Placed, args)
		}
	}
}

func TestOptions(t *testing.T) {
	with := func(args ...string) comparison { return tool{T: t}.json(append(args, "-file", billing)...) }

	racks := with("-racks", "-grow", "orders=9")
	assert.Equal(t, 15, racks.under(sandbox.Range).Report.Locality.Local)
	assert.Equal(t, 15, racks.under(sandbox.Sticky).Report.Locality.Local)
	assert.Empty(t, racks.under(sandbox.RoundRobin).Options)
	assert.Equal(t, 8, with("-racks", "-rack", "pod-2=a").under(sandbox.Sticky).Report.Locality.Local)

	even := with("-even-topics").under(sandbox.Sticky)
	assert.Equal(t, 0, even.TopicSkew)
	assert.Equal(t, 4, even.Moves)

	for _, m := range with("-copartition", "orders,payments").under(sandbox.CooperativeSticky).Report.Members {
		assert.Len(t, m.Assigned["orders"], 2)
		assert.Equal(t, m.Assigned["orders"], m.Assigned["payments"])
	}
}

func TestLoad(t *testing.T) {
	w := tool{T: t}
	file := w.file(`{"version": 1,
		"topics": [{"name": "t", "partitions": 4, "loads": [30, 30, 10, 10]}],
		"members": [{"id": "x", "claims": {"t": [0, 1]}}, {"id": "y", "claims": {"t": [2, 3]}}]}`)
	assert.Regexp(t, `peak load +60 +60 +40 +60 +60\n`, w.text("-file", file))
	assert.Regexp(t, `peak load +60 +60 +40 +40 +40\n`, w.text("-file", file, "-load"))
	assert.NotContains(t, w.text("-file", billing), "peak load")
}

func TestAddedMembersAreLikeTheOthers(t *testing.T) {
	w := tool{T: t}
	s := w.saved("-add", "1@z", "-file", w.file(`{"version": 1,
		"topics": [{"name": "a", "partitions": 1}, {"name": "b", "partitions": 1}],
		"members": [
			{"id": "x", "instance_id": "new-1", "topics": ["a"]},
			{"id": "y", "instance_id": "y", "topics": ["b", "a"]},
			{"id": "z", "instance_id": "z", "topics": ["a", "b"]}]}`))
	assert.Equal(t, assignor.ScenarioMember{ID: "new-2", InstanceID: "new-2", Rack: "z", Topics: []string{"a", "b"}}, s.Members[3])
}

func TestNotesWhatTheMeasuresHide(t *testing.T) {
	w := tool{T: t}
	file := w.file(`{"version": 1,
		"topics": [{"name": "a", "partitions": 3}, {"name": "b", "partitions": 1}],
		"members": [{"id": "x", "topics": ["a"], "claims": {"a": [0]}}, {"id": "y", "claims": {"b": [0]}}]}`)
	assert.Equal(t, []string{"no member holds 2 of the partitions now", "no member would read b"}, w.json("-file", file, "-remove", "y").Notes)
	assert.Empty(t, w.json("-file", billing).Notes)
	assert.Contains(t, w.text("-file", billing, "-add", "1"), "note: some members or replicas have no rack")
}

func TestNamingAMember(t *testing.T) {
	w := tool{T: t}
	file := w.file(`{"version": 1, "topics": [], "members": [
		{"id": "pod-1-7f3a"}, {"id": "pod-10-9c2e"}, {"id": "pod-20-41aa"}, {"id": "kgo-55", "instance_id": "east"}]}`)
	assert.Equal(t, []string{"remove pod-1-7f3a", "remove east"}, w.json("-file", file, "-remove", "pod-1,east").Changes)
	w.refuses("could be any of pod-1-7f3a, pod-10-9c2e, pod-20-41aa", "-file", file, "-remove", "pod")
	w.refuses("no such member", "-file", file, "-remove", "pod-2")
}

func TestSavedScenarioGivesTheSameAnswer(t *testing.T) {
	w, path := tool{T: t}, filepath.Join(t.TempDir(), "saved.json")
	first := w.json("-file", billing, "-add", "2@c", "-remove", "pod-0", "-weight", "pod-1=3", "-grow", "orders=8", "-racks", "-save", path)
	assert.Equal(t, first.Strategies, w.json("-file", path, "-racks").Strategies)
}

func TestFileFromWindowsReadsLikeACleanOne(t *testing.T) {
	w := tool{T: t}
	clean, err := os.ReadFile(billing)
	require.NoError(t, err)
	windows := w.file("\ufeff" + strings.ReplaceAll(string(clean), "\n", "\r\n"))
	assert.Equal(t, w.text("-file", billing, "-json"), w.text("-file", windows, "-json"))
}

func TestPlan(t *testing.T) {
	assert.Regexp(t, `pod-1 .* orders\[2 3\] payments\[2 3\]`, tool{T: t}.text("-file", billing, "-plan", "range"))
}

func TestHelpListsEveryKindOfFlag(t *testing.T) {
	help := tool{T: t}.text("-h")
	for _, flag := range []string{"-file file", "-grow topic=count", "-even-topics", "-json", "-password-file file", "(default 30s)"} {
		assert.Contains(t, help, flag)
	}
}

func TestMistakes(t *testing.T) {
	w := tool{T: t}
	for args, want := range map[string]string{
		"-remove pod-9":               "-remove pod-9: no such member; the group has pod-0, pod-1, pod-2",
		"-remove pod-0,pod-1,pod-2":   "would have no members",
		"-remove pod-0,":              "an item is empty",
		"-add pod-0":                  "has such a member already",
		"-add 0":                      "from 1 to 100000",
		"-add -1":                     "from 1 to 100000",
		"-add @a":                     "from 1 to 100000",
		"-weight pod-0":               "want member=weight",
		"-weight pod-0=1.5":           "whole number from 1 to 10000",
		"-weight =2":                  "no such member",
		"-rack pod-0":                 "want member=rack",
		"-grow orders":                "want topic=count",
		"-grow orders=6":              "has 6 partitions, and can only grow",
		"-grow orders=99999999999":    "from 1 to 1000000",
		"-grow order=9":               `no topic "order"; the group reads orders, payments`,
		"-copartition orders":         "two topics or more",
		"-copartition orders,orders":  "named twice",
		"-copartition orders,refunds": `no topic "refunds"`,
		"-plan stiky":                 "want one of",
		"-group billing":              "either -file, or -brokers and -group",
		"-tls":                        "need -brokers",
		"-timeout 0s":                 "above 0",
		"-save testdata":              "-save: open testdata",
		"-password secret":            "not defined: -password",
		"extra":                       `unexpected argument "extra"`,
	} {
		w.refuses(want, strings.Fields("-file "+billing+" "+args)...)
	}
	w.refuses("-group needs -brokers", "-group", "billing")
	w.refuses("-brokers is empty", "-brokers", "")
	w.refuses("-file is empty", "-file", "")
	w.refuses("open missing.json", "-file", "missing.json")
	w.refuses("line 1", "-file", w.file("group: billing"))
	w.refuses("version", "-file", w.file(`{"version": 99}`))

	bare := w.file(`{"version": 1, "topics": [{"name": "t", "partitions": 2}], "members": [{"id": "a"}]}`)
	w.refuses("no replica has a rack", "-file", bare, "-racks")
	w.refuses("no topic of the scenario has loads", "-file", bare, "-load")
}

func TestFailureIsOneLineAndStatus1(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-file", "two\nlines.json")
	cmd.Env = append(os.Environ(), "WHATIF_TEST_BE_THE_PROGRAM=1")
	output, _ := cmd.CombinedOutput()
	assert.Equal(t, 1, cmd.ProcessState.ExitCode())
	assert.Regexp(t, `^whatif\S*: open two; lines.json: .*\n$`, string(output))
}
