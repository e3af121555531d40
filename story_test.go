package assignor_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// TestStories runs testdata/stories. A line is a comment or one command. A
// command that prints is followed by "----", its output and an empty line.
//
//	story NAME                   starts an empty group
//	use PROTOCOL [even-topics] [copartitioning=a,b]
//	topics a=24 b=3              sets every partition count
//	join ID reads=a,b [instance=I] [generation=5] [a[0-3,7]]...
//	rebalance [generation=3]     runs and checks one round, which members take up
//	show plan|kept|counts|totals|split
//
// Where several plans are equally good, a story shows only what they share.
func TestStories(t *testing.T) {
	files, err := filepath.Glob("testdata/stories/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, steps := range parseStories(string(text)) {
			t.Run(steps[0].args[0], func(t *testing.T) {
				var s story
				for _, step := range steps[1:] {
					require.Equal(t, step.want, s.run(t, step), "%s:%d", file, step.line)
				}
			})
		}
	}
}

type storyStep struct {
	line    int
	command string
	args    []string
	want    []string
}

func parseStories(text string) (stories [][]storyStep) {
	var steps []storyStep
	inOutput := false
	for i, line := range strings.Split(text, "\n") {
		switch line = strings.TrimSpace(line); {
		case line == "", line == "----":
			inOutput = line != ""
		case inOutput:
			last := &steps[len(steps)-1]
			last.want = append(last.want, line)
		case line[0] != '#':
			words := strings.Fields(line)
			if words[0] == "story" && steps != nil {
				stories, steps = append(stories, steps), nil
			}
			steps = append(steps, storyStep{line: i + 1, command: words[0], args: words[1:]})
		}
	}
	return append(stories, steps)
}

type story struct {
	protocol wireProtocol
	balancer kgo.GroupBalancer
	rules    testRules
	group    testGroup
	before   testGroup // as the last rebalance found it
	plan     testPlan
}

func (s *story) run(t *testing.T, step storyStep) []string {
	switch step.command {
	case "use":
		s.use(t, step.args[0], step.args[1:])
	case "topics":
		s.group.Topics = nil
		for _, arg := range step.args {
			name, count, _ := strings.Cut(arg, "=")
			s.group.Topics = append(s.group.Topics, testTopic{Name: name, Partitions: storyNumber(t, count)})
		}
	case "join":
		s.group = s.group.with(storyMember(t, step.args[0], step.args[1:]))
	case "rebalance":
		return s.rebalance(t, step.args)
	case "show":
		return s.show(t, step.args[0])
	default:
		t.Fatalf("line %d: unknown command %q", step.line, step.command)
	}
	return nil
}

func (s *story) use(t *testing.T, protocol string, options []string) {
	for _, option := range options {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "even-topics":
			s.rules.EvenTopics = true
		case "copartitioning":
			s.rules.Sets = append(s.rules.Sets, strings.Split(value, ","))
		default:
			t.Fatalf("unknown option %q", option)
		}
	}
	s.protocol = wireProtocolNamed(protocol)
	s.balancer = s.protocol.following(s.rules)
}

func storyMember(t *testing.T, id string, args []string) testMember {
	m := testMember{ID: id, Generation: -1, Claims: holdings{}}
	for _, arg := range args {
		switch name, value, _ := strings.Cut(arg, "="); name {
		case "reads":
			m.Topics = strings.Split(value, ",")
		case "instance":
			m.InstanceID = value
		case "generation":
			m.Generation = storyNumber(t, value)
		default:
			topic, runs, _ := strings.Cut(strings.TrimSuffix(arg, "]"), "[")
			for run := range strings.SplitSeq(runs, ",") {
				first, last, _ := strings.Cut(run, "-")
				for p := storyNumber(t, first); p <= storyNumber(t, cmp.Or(last, first)); p++ {
					m.Claims[topic] = append(m.Claims[topic], p)
				}
			}
		}
	}
	return m
}

func storyNumber(t *testing.T, text string) int32 {
	n, err := strconv.ParseInt(text, 10, 32)
	require.NoError(t, err)
	return int32(n)
}

// rebalance prints, under a sticky protocol, how many partitions each member
// lost that it could have kept, and how many went to nobody.
func (s *story) rebalance(t *testing.T, args []string) []string {
	for _, arg := range args {
		s.group.Generation = storyNumber(t, strings.TrimPrefix(arg, "generation="))
	}
	plan, err := runRound(s.balancer, s.group)
	require.NoError(t, err)
	require.NoError(t, checkPlan(s.group, s.rules, plan, s.balancer.IsCooperative()))
	s.before, s.plan, s.group = s.group, plan, s.group.after(plan)
	if !s.protocol.sticky {
		return nil
	}

	book := newRuleBook(s.before, testRules{})
	holder, _ := book.holders(plan)
	lost, withheld := map[string]int{}, 0
	for part := range book.slots {
		m := holder[book.parts(part)[0]][part.partition]
		if keeper := book.keeper(part); keeper != nobody && keeper != m {
			lost[s.before.Members[keeper].ID]++
		}
		if m == nobody {
			withheld++
		}
	}
	return []string{fmt.Sprintf("taken: %s   withheld: %d", storyCounts(lost), withheld)}
}

func (s *story) show(t *testing.T, view string) (lines []string) {
	members := slices.SortedFunc(slices.Values(s.before.Members), func(a, b testMember) int { return cmp.Compare(a.ID, b.ID) })
	var totals []int
	for _, m := range members {
		counts, kept := map[string]int{}, holdings{}
		for topic, partitions := range s.plan[m.ID] {
			counts[topic] = len(partitions)
			kept[topic] = slices.DeleteFunc(slices.Clone(partitions), func(p int32) bool { return !slices.Contains(m.Claims[topic], p) })
		}
		views := map[string]string{"plan": storyHoldings(s.plan[m.ID]), "kept": storyHoldings(kept), "counts": storyCounts(counts)}
		lines, totals = append(lines, m.ID+": "+views[view]), append(totals, countHoldings(s.plan[m.ID]))
	}
	switch view {
	case "plan", "kept", "counts":
		return lines
	case "totals":
		slices.Sort(totals)
		slices.Reverse(totals)
		return []string{strings.Trim(fmt.Sprint(totals), "[]")}
	case "split":
		return []string{fmt.Sprint("partition numbers with several owners: ", storySplit(s.plan))}
	}
	t.Fatalf("unknown view %q", view)
	return nil
}

// storySplit returns the partition numbers that different members hold in different topics.
func storySplit(plan testPlan) (split []int32) {
	owner := map[int32]string{}
	for id, held := range plan {
		for _, p := range slices.Concat(slices.Collect(maps.Values(held))...) {
			if owner[p] != "" && owner[p] != id {
				split = append(split, p)
			}
			owner[p] = id
		}
	}
	slices.Sort(split)
	return slices.Compact(split)
}

func storyCounts(counts map[string]int) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		words = append(words, fmt.Sprintf("%s=%d", name, counts[name]))
	}
	return cmp.Or(strings.Join(words, " "), "none")
}

// storyHoldings writes three or more partitions in a row as a range.
func storyHoldings(held holdings) string {
	var words []string
	for _, topic := range slices.Sorted(maps.Keys(held)) {
		var runs []string
		for rest := held[topic]; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n] == rest[n-1]+1 {
				n++
			}
			if n < 3 {
				runs, rest = append(runs, fmt.Sprint(rest[0])), rest[1:]
			} else {
				runs, rest = append(runs, fmt.Sprintf("%d-%d", rest[0], rest[n-1])), rest[n:]
			}
		}
		if runs != nil {
			words = append(words, topic+"["+strings.Join(runs, ",")+"]")
		}
	}
	return cmp.Or(strings.Join(words, " "), "none")
}
