package assignor

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"
)

// These keep a printed or logged report short, whatever the size of the group.
const (
	maxMemberRows  = 20
	maxListed      = 5
	maxShownName   = 64
	maxShownCell   = 72
	maxShownDetail = 240
)

// String returns a table of the members and a summary. A large group shows only
// its fullest and emptiest members, and every list is cut short; JSON has it
// all. The layout is for people and may change.
func (r Report) String() string {
	var text strings.Builder
	r.writeHeading(&text)
	if r.Err == nil {
		r.writeMembers(&text)
		r.writeSummary(&text)
	}
	for _, p := range r.firstProblems() {
		fmt.Fprintf(&text, "problem: %s\n", p)
	}
	if more := len(r.Problems) - maxListed; more > 0 {
		fmt.Fprintf(&text, "problem: %d more\n", more)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func (r Report) writeHeading(text *strings.Builder) {
	if r.Group != "" {
		fmt.Fprintf(text, "group %s, ", showName(r.Group))
	}
	fmt.Fprintf(text, "%s, generation %d: %s, %s, %s", showName(r.Protocol), r.Generation,
		counted(len(r.Members), "member"), counted(len(r.Topics), "topic"), counted(r.Partitions, "partition"))
	if r.Rounds > 1 {
		fmt.Fprintf(text, ", %d rounds", r.Rounds)
	}
	if r.Took > 0 {
		fmt.Fprintf(text, ", took %v", r.Took.Round(time.Microsecond))
	}
	if r.Err != nil {
		text.WriteString(", FAILED")
	}
	text.WriteByte('\n')
}

type memberColumn struct {
	title string
	shown bool
	cell  func(MemberReport) string
}

// memberColumns leaves out the columns that would say the same of every member.
func (r Report) memberColumns() []memberColumn {
	some := func(has func(MemberReport) bool) bool { return slices.ContainsFunc(r.Members, has) }
	columns := []memberColumn{
		{"MEMBER", true, func(m MemberReport) string { return showName(m.ID) }},
		{"INSTANCE", some(func(m MemberReport) bool { return m.InstanceID != "" }), func(m MemberReport) string { return showName(m.InstanceID) }},
		{"RACK", some(func(m MemberReport) bool { return m.Rack != "" }), func(m MemberReport) string { return showName(m.Rack) }},
		{"WEIGHT", some(func(m MemberReport) bool { return m.Weight > 1 || m.Draining }), showWeight},
		{"COUNT", true, showCount},
		{"LOCAL", r.Locality != nil, func(m MemberReport) string { return strconv.Itoa(m.Local) }},
		{"LOAD", r.Load != nil, func(m MemberReport) string { return showLoad(m.Load) }},
		{"PARTITIONS", true, func(m MemberReport) string { return showAssignment(m.Assigned) }},
	}
	return slices.DeleteFunc(columns, func(c memberColumn) bool { return !c.shown })
}

func (r Report) writeMembers(text *strings.Builder) {
	columns := r.memberColumns()
	var rows strings.Builder
	table := tabwriter.NewWriter(&rows, 0, 0, 2, ' ', 0)
	writeRow := func(cell func(memberColumn) string) {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = cell(c)
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // a strings.Builder cannot fail
	}
	writeRow(func(c memberColumn) string { return c.title })
	for _, m := range r.shownMembers() {
		writeRow(func(c memberColumn) string { return c.cell(m) })
	}
	_ = table.Flush()
	text.WriteString(rows.String())
	if more := len(r.Members) - maxMemberRows; more > 0 {
		fmt.Fprintf(text, "(the %d fullest and %[1]d emptiest members; %d more lie between)\n", maxMemberRows/2, more)
	}
}

func (r Report) shownMembers() []MemberReport {
	if len(r.Members) <= maxMemberRows {
		return r.Members
	}
	fullness := func(m *MemberReport) float64 {
		if r.Load != nil {
			return m.Load / float64(max(m.Weight, 1))
		}
		return float64(m.Count+m.Awaiting) / float64(max(m.Weight, 1))
	}
	order := make([]int, len(r.Members))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(fullness(&r.Members[b]), fullness(&r.Members[a])), cmp.Compare(a, b))
	})
	var shown []MemberReport
	for _, i := range slices.Concat(order[:maxMemberRows/2], order[len(order)-maxMemberRows/2:]) {
		shown = append(shown, r.Members[i])
	}
	return shown
}

func (r Report) writeSummary(text *strings.Builder) {
	line := func(label, value string) { fmt.Fprintf(text, "%-11s%s\n", label+":", value) }
	if r.MovesKnown {
		line("moves", showList(r.Moves, Move.String))
	} else {
		line("moves", "unknown")
	}
	if r.Placed > 0 {
		line("placed", strconv.Itoa(r.Placed))
	}
	if len(r.HeldBack) > 0 {
		line("held back", showList(r.HeldBack, Move.String))
	}
	if skipped := r.skipped(); skipped > 0 {
		line("skipped", strconv.Itoa(skipped))
	}
	line("imbalance", strconv.Itoa(r.Imbalance)+r.showUnevenTopics())
	if len(r.Idle) > 0 {
		line("idle", showList(r.Idle, showName))
	}
	if l := r.Locality; l != nil {
		line("locality", fmt.Sprintf("%d local, %d remote, %d unknown", l.Local, l.Remote, l.Unknown))
	}
	if l := r.Load; l != nil {
		line("load", fmt.Sprintf("peak %s, bound %s", showLoad(l.Peak), showLoad(l.Bound)))
	}
}

// showUnevenTopics names the worst topics. A gap of one is as even as a topic gets.
func (r Report) showUnevenTopics() string {
	uneven := slices.DeleteFunc(slices.Clone(r.Topics), func(t TopicReport) bool { return t.Imbalance <= 1 })
	if len(uneven) == 0 || len(r.Topics) == 1 {
		return ""
	}
	slices.SortStableFunc(uneven, func(a, b TopicReport) int { return cmp.Compare(b.Imbalance, a.Imbalance) })
	return "; uneven topics: " + showList(uneven, func(t TopicReport) string {
		return fmt.Sprintf("%s by %d", showName(t.Name), t.Imbalance)
	})
}

func (r Report) skipped() int {
	skipped := 0
	for _, t := range r.Topics {
		skipped += t.Skipped
	}
	return skipped
}

// firstProblems returns a few problems as short lines, a failure first.
func (r Report) firstProblems() []string {
	var lines []string
	for _, failure := range []bool{true, false} {
		for _, p := range r.Problems {
			if (p.Kind == ProblemFailed) == failure && len(lines) < maxListed {
				if failure { // a panic's stack follows the first line
					p.Detail, _, _ = strings.Cut(p.Detail, "\ngoroutine ")
				}
				p.Member, p.Topic, p.Detail = clip(p.Member, maxShownName), clip(p.Topic, maxShownName), clip(p.Detail, maxShownDetail)
				lines = append(lines, p.String())
			}
		}
	}
	return lines
}

// LogValue implements [slog.LogValuer] with a summary of bounded size: counts
// in place of lists, and the first problem.
func (r Report) LogValue() slog.Value {
	attrs := []slog.Attr{
		logText("group", r.Group, maxLoggedName),
		slog.Int("generation", int(r.Generation)),
		logText("protocol", r.Protocol, maxLoggedName),
		slog.Duration("took", r.Took),
		slog.Int("members", len(r.Members)),
		slog.Int("topics", len(r.Topics)),
		slog.Int("partitions", r.Partitions),
	}
	if r.Err == nil {
		attrs = append(attrs, r.planAttrs()...)
	}
	attrs = append(attrs, slog.Bool("failed", r.Err != nil), slog.Int("problems", len(r.Problems)))
	if len(r.Problems) > 0 {
		attrs = append(attrs, slog.String("problem", r.firstProblems()[0]))
	}
	return slog.GroupValue(attrs...)
}

func (r Report) planAttrs() []slog.Attr {
	attrs := []slog.Attr{slog.Bool("moves_known", r.MovesKnown)}
	if r.MovesKnown {
		attrs = append(attrs, slog.Int("moves", len(r.Moves)), slog.Int("placed", r.Placed))
	}
	worstTopic := 0
	for _, t := range r.Topics {
		worstTopic = max(worstTopic, t.Imbalance)
	}
	attrs = append(attrs, slog.Int("held_back", len(r.HeldBack)), slog.Int("imbalance", r.Imbalance),
		slog.Int("topic_imbalance", worstTopic), slog.Int("idle", len(r.Idle)))
	if l := r.Locality; l != nil {
		attrs = append(attrs, slog.Int("local", l.Local), slog.Int("remote", l.Remote))
	}
	if l := r.Load; l != nil {
		attrs = append(attrs, slog.Float64("load_peak", l.Peak), slog.Float64("load_bound", l.Bound))
	}
	return attrs
}

// String returns the move as in "orders[3] c1 -> c2", with "-" for nobody.
func (m Move) String() string {
	return fmt.Sprintf("%s[%d] %s -> %s", showName(m.Topic), m.Partition, showName(m.From), showName(m.To))
}

// showName quotes a name that could otherwise pass for several cells or rows.
func showName(name string) string {
	if name == "" {
		return "-"
	}
	name = clip(name, maxShownName)
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name || strings.ContainsFunc(name, unicode.IsSpace) {
		return quoted
	}
	return name
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "..."
}

func showWeight(m MemberReport) string {
	if m.Draining {
		return "draining"
	}
	return strconv.Itoa(m.Weight)
}

func showCount(m MemberReport) string {
	if m.Awaiting > 0 {
		return fmt.Sprintf("%d+%d", m.Count, m.Awaiting)
	}
	return strconv.Itoa(m.Count)
}

func showLoad(load float64) string { return strconv.FormatFloat(load, 'g', 6, 64) }

// showAssignment fills one cell, and cuts only between numbers.
func showAssignment(a Assignment) string {
	var cell []byte
	for _, topic := range slices.Sorted(maps.Keys(a)) {
		if len(cell) > maxShownCell {
			return string(cell) + "..."
		}
		cell = append(cell, showName(topic)+"["...)
		for i, partition := range a[topic] {
			if i > 0 {
				cell = append(cell, ' ')
			}
			if len(cell) > maxShownCell {
				return string(cell) + "..."
			}
			cell = strconv.AppendInt(cell, int64(partition), 10)
		}
		cell = append(cell, "] "...)
	}
	return cmp.Or(strings.TrimSuffix(string(cell), " "), "none")
}

// showList gives a count and the first few items.
func showList[T any](items []T, show func(T) string) string {
	if len(items) == 0 {
		return "0"
	}
	var shown []string
	for width := 0; len(shown) < min(len(items), maxListed) && width < maxShownCell; {
		item := show(items[len(shown)])
		shown, width = append(shown, item), width+len(item)
	}
	if len(shown) < len(items) {
		shown = append(shown, "...")
	}
	return fmt.Sprintf("%d (%s)", len(items), strings.Join(shown, ", "))
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
