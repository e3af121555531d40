package integration

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// shortTimeout is for the sessions and rebalances that a test lets expire. It
// must still outlast the stalls of a busy machine.
const shortTimeout = 5 * time.Second

// Most stories use two topics of 12, which every balancer splits equally among
// one to four members.

func members(names string) []string { return strings.Fields(names) }

func TestMemberJoinsAndLeaves(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(_ *testing.T, f *fleet) {
		f.addTopics(12, 12)
		f.expect(members("b"), 0, func() { f.start("b") })
		f.expect(members("b c"), 12, func() { f.start("c") })
		f.expect(members("a b c"), 8, func() { f.start("a") })
		f.expect(members("a b"), 8, f.member("c").leave)
	})
}

func TestSessionExpires(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(_ *testing.T, f *fleet) {
		f.addTopics(12, 12)
		f.startInTurn(members("a c"))
		f.expect(members("a b c"), 8, func() { f.start("b", kgo.SessionTimeout(shortTimeout)) })
		f.expect(members("a c"), 8, f.member("b").kill)
	})
}

func TestMemberOverrunsRebalanceTimeout(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		// The broker waits for the longest timeout of any member.
		impatient := kgo.RebalanceTimeout(shortTimeout)
		f.addTopics(12, 12)
		f.startInTurn(members("a b c"), impatient)
		slow := f.member("b")
		id := slow.id()

		resume := slow.stall()
		f.expect(members("a c d"), 8, func() { f.start("d", impatient) })
		f.expect(members("a b c d"), 6, resume)
		assert.NotEqual(t, id, slow.id(), "the broker should have dropped the slow member")
	})
}

func TestTopicGainsPartitions(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(_ *testing.T, f *fleet) {
		f.addTopics(12, 12)
		f.startInTurn(members("a b c"))
		f.expect(members("a b c"), 0, func() { f.growTopic(f.topics[0], 18) })
	})
}

func TestNewTopicMatchesPattern(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		f.addTopics(12)
		f.startInTurn(members("a b c"), kgo.ConsumeRegex(), kgo.ConsumeTopics("^"+f.prefix+"topic-"))
		unmatched := f.createTopic("other", 3)
		f.addTopics(6)

		// Members find the topic one by one, so the moves vary from run to run.
		owners := f.settleOn(3, f.equalShares(members("a b c")))
		assert.Empty(t, owners.counts(unmatched))
	})
}

func TestLeaderLeaves(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		f.addTopics(12, 12)
		f.startInTurn(members("c a d b"))
		leader, _ := f.led()
		require.Equal(t, "c", leader)

		f.expect(members("a b d"), 6, f.member("c").leave)
		leader, _ = f.led()
		assert.Contains(t, members("a b d"), leader)
		f.expect(members("a b d e"), 6, func() { f.start("e") })
	})
}

func TestOldGenerationIsFenced(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		f.addTopics(12, 12)
		f.startInTurn(members("a c"))
		stale := f.start("b", kgo.SessionTimeout(shortTimeout))
		f.settle(3)
		staleID, staleGeneration := stale.id(), stale.generation()

		var resume func()
		f.expect(members("a c"), 8, func() { resume = stale.pause() })
		// Now the stale claims meet owners of two later generations.
		f.expect(members("a c d"), 8, func() { f.start("d") })

		// Had either commit counted, the next owners would skip records.
		assert.ErrorIs(t, commitAhead(f, staleID, staleGeneration), kerr.UnknownMemberID)
		assert.ErrorIs(t, commitAhead(f, f.member("a").id(), staleGeneration), kerr.IllegalGeneration)

		f.expect(members("a b c d"), 6, resume)
	})
}

// commitAhead tries to commit an offset far past the end of a partition.
func commitAhead(f *fleet, memberID string, generation int32) error {
	f.t.Helper()
	topics, err := f.admin.ListTopics(f.t.Context(), f.topics[0])
	require.NoError(f.t, err)
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.MemberID, request.Generation = f.name, memberID, generation
	request.Topics = []kmsg.OffsetCommitRequestTopic{{
		Topic: f.topics[0], TopicID: topics[f.topics[0]].ID,
		Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: 1 << 20, LeaderEpoch: -1}},
	}}
	response, err := request.RequestWith(f.t.Context(), f.client)
	require.NoError(f.t, err)
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}

func TestWholeGroupRestarts(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		names := members("a b c")
		f.addTopics(12, 12)
		f.startInTurn(names)
		f.drain() // so that every partition has an offset
		f.flow()
		for _, name := range names {
			f.member(name).leave()
		}
		f.await("an empty group", func(ctx context.Context) error {
			described, err := f.describe(ctx)
			if err == nil && described.State != "Empty" {
				err = fmt.Errorf("it is %s", described.State)
			}
			return err
		})

		offsets, err := f.admin.FetchOffsets(t.Context(), f.name)
		require.NoError(t, err)
		committed := map[partition]int64{}
		offsets.Each(func(o kadm.OffsetResponse) { committed[partition{o.Topic, o.Partition}] = o.At })
		assert.Equal(t, f.ledger.tally().read, committed)
		require.NoError(t, f.produce(t.Context(), f.partitionsOf(f.topics)))

		for _, name := range names {
			f.start(name)
		}
		f.settleOn(3, f.equalShares(names))
		f.drain()
		assert.Zero(t, f.ledger.tally().repeats)
	})
}

func TestSurplusMembersTakeOver(t *testing.T) {
	forEachBuiltin(t, allBuiltins, func(t *testing.T, f *fleet) {
		f.addTopics(2)
		before := f.startInTurn(members("a b c d"))
		require.Equal(t, map[string]int{"a": 1, "b": 1}, before.counts())

		f.member("b").leave()
		after := f.settle(3)
		assert.Equal(t, map[string]int{"a": 1, "c": 1}, after.counts())
		assert.Equal(t, 1, before.movesTo(after))
	})
}
