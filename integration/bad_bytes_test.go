package integration

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// A garbler is a balancer whose subscriptions are edited on their way out.
type garbler struct {
	kgo.GroupBalancer
	edit func(subscription []byte) []byte
}

func (g garbler) JoinGroupMetadata(topics []string, current map[string][]int32, generation int32) []byte {
	return g.edit(g.GroupBalancer.JoinGroupMetadata(topics, current, generation))
}

func withUserData(t *testing.T, userData []byte) func([]byte) []byte {
	return func(subscription []byte) []byte {
		metadata := kmsg.NewConsumerMemberMetadata()
		assert.NoError(t, metadata.ReadFrom(subscription))
		metadata.UserData = userData
		return metadata.AppendTo(nil)
	}
}

type sharedLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *sharedLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *sharedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// startLoggingPair starts members a and b, and returns the log of a, which leads.
func startLoggingPair(f *fleet) *sharedLog {
	log := new(sharedLog)
	f.addTopics(12, 12)
	f.join("a", f.balancer("a", assignor.WithLogger(slog.New(slog.NewTextHandler(log, nil)))))
	f.settle(1)
	f.start("b")
	f.settle(2)
	return log
}

// problemsOf lists the kinds of problem that any report has had with a member.
func problemsOf(f *fleet, m *member) (kinds []assignor.ProblemKind) {
	_, reports := f.led()
	for _, report := range reports {
		for _, problem := range report.Problems {
			if problem.Member == m.id() && !slices.Contains(kinds, problem.Kind) {
				kinds = append(kinds, problem.Kind)
			}
		}
	}
	return kinds
}

func TestUnreadableMemberStopsNobody(t *testing.T) {
	noise := make([]byte, 64)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	require.NoError(t, err)
	damages := []struct {
		name string
		edit func([]byte) []byte
	}{
		{"three-bytes", func([]byte) []byte { return []byte{0, 1, 2} }},
		{"empty", func([]byte) []byte { return []byte{} }},
		{"truncated", func(b []byte) []byte { return b[:12] }},
		{"random", func([]byte) []byte { return noise }},
		{"huge-count", func(b []byte) []byte { return slices.Concat(b[:2], []byte{0x7f, 0xff, 0xff, 0xff}, b[6:]) }},
		{"negative-length", func(b []byte) []byte { return slices.Concat(b[:6], []byte{0xff, 0xf0}, b[8:]) }},
		{"negative-version", func(b []byte) []byte { return slices.Concat([]byte{0xff, 0xff}, b[2:]) }},
	}
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		log := startLoggingPair(f)
		before := f.ledger.tally().moves
		for _, damage := range damages {
			bad := f.join(damage.name, garbler{f.builtin.build(), damage.edit})
			f.settleOn(3, f.equalShares(members("a b")))
			assert.Equal(t, []assignor.ProblemKind{assignor.ProblemUnreadableMember}, problemsOf(f, bad), damage.name)
			assert.Contains(t, log.String(), bad.id())
			bad.leave()
			f.settle(2)
		}
		assert.Equal(t, before, f.ledger.tally().moves)
	})
}

func TestDamagedUserDataStillGetsPartitions(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		startLoggingPair(f)
		f.join("c", garbler{f.builtin.build(), withUserData(t, []byte{0x7f, 0xff, 0xff})})
		before := f.settleOn(3, f.equalShares(members("a b c")))

		// Under "sticky" its history is gone, but the others keep theirs.
		assert.Equal(t, before, f.forceRebalance(3))
	})
}

func TestNewerVersionAndForeignUserDataAreNormal(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		log := startLoggingPair(f)
		f.join("c", garbler{f.builtin.build(), withUserData(t, []byte(`{"from":"another client"}`))})
		f.join("d", garbler{f.builtin.build(), func(subscription []byte) []byte {
			metadata := kmsg.NewConsumerMemberMetadata()
			assert.NoError(t, metadata.ReadFrom(subscription))
			metadata.Version = 9
			return append(metadata.AppendTo(nil), "a field of the future"...)
		}})
		f.settleOn(4, f.equalShares(members("a b c d")))
		assert.Empty(t, log.String())
	})
}
