package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Every live test leans on the ledger, so show that it can fail.
func TestLedgerNotesEachBreach(t *testing.T) {
	p := partition{"t", 0}
	only := []partition{p}
	for _, c := range []struct {
		name  string
		after func(l *ledger, a, b *life) // a owns p, and has read offset 0
		want  []string
	}{
		{"clean handover", func(l *ledger, a, b *life) { l.release(a, only); l.acquire(b, only); l.read(b, p, 1) }, nil},
		{"repeat after a crash", func(l *ledger, a, b *life) { l.cutOff(a); l.acquire(b, only); l.read(b, p, 0) }, nil},
		{
			"two owners", func(l *ledger, _, b *life) { l.acquire(b, only) },
			[]string{"b was given t[0], which a still holds"},
		},
		{
			"read without owning", func(l *ledger, _, b *life) { l.read(b, p, 1) },
			[]string{`b read t[0], whose owner is "a"`},
		},
		{
			"out of order", func(l *ledger, a, _ *life) { l.read(a, p, 2) },
			[]string{"a read offset 2 of t[0] after 0", "a read offset 2 of t[0], but nobody has read 1"},
		},
		{
			"gap after a crash", func(l *ledger, a, b *life) { l.cutOff(a); l.acquire(b, only); l.read(b, p, 2) },
			[]string{"b read offset 2 of t[0], but nobody has read 1"},
		},
		{
			"repeat after a handover", func(l *ledger, a, b *life) { l.release(a, only); l.acquire(b, only); l.read(b, p, 0) },
			[]string{"b read offset 0 of t[0] again, after a, which was never cut off"},
		},
	} {
		l, a, b := newLedger(), &life{name: "a"}, &life{name: "b"}
		l.acquire(a, only)
		l.read(a, p, 0)
		c.after(l, a, b)
		assert.Equal(t, c.want, l.tally().breaches, c.name)
	}
}
