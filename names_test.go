package assignor_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-assignor/assignor"
)

// The leader hashes, compares and copies names a word at a time, so any one byte
// of any length of name must be enough to tell two topics apart.
func TestTopicsThatDifferInOneByteAreToldApart(t *testing.T) {
	t.Parallel()
	for size := 1; size <= 85; size++ {
		plain := strings.Repeat("a", size)
		names := []string{plain, plain + "a"}
		for i := range size {
			names = append(names, plain[:i]+"b"+plain[i+1:])
		}
		slices.Sort(names)

		// Each member reads and claims most of them, so every guess at the next one is nearly right.
		rng := rand.New(rand.NewPCG(uint64(size), 0))
		g := testGroup{Members: []testMember{{ID: "A"}, {ID: "B"}, {ID: "C"}, {ID: "D"}}}
		for _, name := range names {
			g.Topics = append(g.Topics, testTopic{Name: name, Partitions: 1 + rng.Int32N(5)})
			absent := rng.IntN(2 * len(g.Members))
			for i := range g.Members {
				if m := &g.Members[i]; i != absent {
					m.Topics = append(m.Topics, name)
				}
			}
		}
		for _, b := range stickyBalancers() {
			plan := mustSettle(t, b, g, testRules{})
			require.Equal(t, plan.String(), mustSettle(t, b, g.after(plan), testRules{}).String(), "names of %d bytes", size)
		}
	}
}

// The leader first guesses that a claim is on the member's next topic.
func TestAClaimIsNotTakenForOneOnATopicThatDiffersInOneByte(t *testing.T) {
	t.Parallel()
	var claimed []string
	b := assignor.NewCooperative("custom", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		for _, topic := range g.Topics() {
			if _, isClaimed := topic.Owner(0); isClaimed {
				claimed = append(claimed, topic.Name())
			}
		}
		return assignor.AssignRange(g, p)
	}))
	for size := 1; size <= 85; size++ {
		guessed := strings.Repeat("a", size)
		for i := range size {
			held := guessed[:i] + "b" + guessed[i+1:]
			metadata := b.JoinGroupMetadata([]string{guessed, held}, map[string][]int32{held: {0}}, 1)
			claimed = nil
			_, err := leadRound(b, []kmsg.JoinGroupResponseMember{{MemberID: "A", ProtocolMetadata: metadata}},
				map[string]int32{guessed: 1, held: 1}, kgo.BalanceInfo{})
			require.NoError(t, err)
			require.Equal(t, []string{held}, claimed)
		}
	}
}

// The leader sorts names by a few of their bytes, which must give Java's order too.
func TestTopicsComeInJavaOrderHoweverTheyAreListed(t *testing.T) {
	t.Parallel()
	letters := []string{"\x00", "a", "b", "\u00e9", "\uff5e", "\U0001F600"}
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		start, counts := strings.Repeat("x", rng.IntN(40)), map[string]int32{}
		var names []string
		for range 2 + rng.IntN(300) {
			// Many names share a longer start, or differ from it only in a run of zero bytes.
			name := start + []string{"", "team.", "team.audit.", "team.audit.\x00\x00\x00\x00"}[rng.IntN(4)]
			for range rng.IntN(8) {
				name += letters[rng.IntN(len(letters))]
			}
			if seed%4 == 0 {
				name = start + strings.Repeat("\x00", rng.IntN(40))
			}
			if counts[name] == 0 {
				counts[name], names = 1, append(names, name)
			}
		}
		var got []string
		b := assignor.New("custom", assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
			for _, topic := range g.Topics() {
				got = append(got, topic.Name())
			}
			return assignor.AssignRange(g, p)
		}))
		join := kmsg.JoinGroupResponseMember{MemberID: "A", ProtocolMetadata: (&kmsg.ConsumerMemberMetadata{Topics: names}).AppendTo(nil)}
		_, err := leadRound(b, []kmsg.JoinGroupResponseMember{join}, counts, kgo.BalanceInfo{})
		require.NoError(t, err)

		slices.SortFunc(names, func(a, b string) int { return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))) })
		require.Equal(t, names, got, "seed %d", seed)
	}
}
