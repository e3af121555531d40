package assignor

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Problem is something that a rebalance worked around, or that made it fail.
type Problem struct {
	Kind   ProblemKind `json:"kind"`
	Member string      `json:"member,omitempty"` // the member's id, if it concerns one
	Topic  string      `json:"topic,omitempty"`  // the topic, if it concerns one
	Detail string      `json:"detail"`           // for people; the wording may change
}

// A ProblemKind sorts problems for programs. Later releases may add kinds.
type ProblemKind string

// The kinds of [Problem].
const (
	// ProblemUnreadableMember is a member whose subscription cannot be read. It gets nothing.
	ProblemUnreadableMember ProblemKind = "unreadable-member"
	// ProblemUserData is damage that costs a member its profile or its sticky history.
	ProblemUserData ProblemKind = "user-data"
	// ProblemRepeatedMember is a member id that the broker listed more than once.
	ProblemRepeatedMember ProblemKind = "repeated-member"
	// ProblemProfile is a weight out of range, oversized data or a profile callback that panicked.
	ProblemProfile ProblemKind = "profile"
	// ProblemRacks is a topic whose replicas are unknown, so that its locality is too.
	ProblemRacks ProblemKind = "racks"
	// ProblemCopartitioning is a set of topics that could not be kept together.
	ProblemCopartitioning ProblemKind = "copartitioning"
	// ProblemLoad is a rebalance that went by count, for want of usable loads.
	ProblemLoad ProblemKind = "load"
	// ProblemUnusedOption is an option that had no effect on the strategy.
	ProblemUnusedOption ProblemKind = "unused-option"
	// ProblemObserver is an observer that panicked. It is only logged.
	ProblemObserver ProblemKind = "observer"
	// ProblemFailed is the error that failed the rebalance.
	ProblemFailed ProblemKind = "failed"
)

// String returns the problem on one line, with control characters escaped.
func (p Problem) String() string {
	var text strings.Builder
	text.WriteString(string(p.Kind))
	if p.Member != "" {
		fmt.Fprintf(&text, ": member %q", p.Member)
	}
	if p.Topic != "" {
		fmt.Fprintf(&text, ": topic %q", p.Topic)
	}
	text.WriteString(": " + escapeControls(p.Detail))
	return text.String()
}

// escapeControls spells out what could break a line or steer a terminal.
func escapeControls(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) }) {
		return s
	}
	quoted := strconv.Quote(s)
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(quoted[1 : len(quoted)-1])
}

const (
	maxLoggedPerKind = 5
	maxLoggedName    = 256
	maxLoggedDetail  = 8192
)

// logProblems writes a few lines for each kind of problem, so that a flood of
// one kind neither fills the log nor hides another.
func logProblems(logger *slog.Logger, problems []Problem, about ...slog.Attr) {
	if len(problems) == 0 {
		return
	}
	if logger == nil {
		logger = slog.Default()
	}
	// A handler is user code too, and there is nowhere left to report its panic.
	_ = guard("logger", func() error {
		seen := make(map[ProblemKind]int)
		omitted := 0
		for _, p := range problems {
			if seen[p.Kind]++; seen[p.Kind] > maxLoggedPerKind {
				omitted++
				continue
			}
			level := slog.LevelWarn
			if p.Kind == ProblemFailed {
				level = slog.LevelError
			}
			if logger.Enabled(context.Background(), level) {
				logger.LogAttrs(context.Background(), level, "assignor: "+string(p.Kind), append(p.attrs(), about...)...)
			}
		}
		if omitted > 0 {
			attrs := append([]slog.Attr{slog.Int("count", omitted)}, about...)
			logger.LogAttrs(context.Background(), slog.LevelWarn, "assignor: more problems not logged", attrs...)
		}
		return nil
	})
}

func (p Problem) attrs() []slog.Attr {
	var attrs []slog.Attr
	if p.Member != "" {
		attrs = append(attrs, logText("member", p.Member, maxLoggedName))
	}
	if p.Topic != "" {
		attrs = append(attrs, logText("topic", p.Topic, maxLoggedName))
	}
	return append(attrs, logText("detail", p.Detail, maxLoggedDetail))
}

func logText(key, text string, limit int) slog.Attr {
	if len(text) > limit {
		text = text[:limit] + "..."
	}
	return slog.String(key, escapeControls(text))
}
