package integration

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A member is a franz-go client that reads its group's topics, commits what it
// has read, and reports to the group's ledger.
type member struct {
	name   string
	group  *group
	client *kgo.Client
	link   *link

	lifeMu     sync.Mutex // orders the end of a life and the start of the next
	life       atomic.Pointer[life]
	assignedAs atomic.Pointer[string] // the member id of the latest assignment
	stalled    atomic.Pointer[chan struct{}]
	stopped    atomic.Bool
	held       []partition // for the callbacks, which never overlap

	stopPolling func()
	abort       context.CancelFunc
}

// join starts a member whose client id is name. The options come last, so they
// override the defaults; kgo.Balancers among them replaces balancer.
func (g *group) join(name string, balancer kgo.GroupBalancer, opts ...kgo.Opt) *member {
	g.t.Helper()
	if earlier := g.member(name); earlier != nil {
		require.False(g.t, earlier.running(), "%s has joined already", name)
	}
	ctx, abort := context.WithCancel(context.Background())
	m := &member{name: name, group: g, link: newLink(), abort: abort}
	m.life.Store(&life{name: name})
	defaults := append(g.clientOptions(),
		kgo.WithContext(ctx),
		kgo.Dialer(m.link.dial),
		kgo.ClientID(name),
		kgo.WithLogger(g.journal.loggerOf(name)),
		kgo.ConsumerGroup(g.name),
		kgo.ConsumeTopics(g.topics...),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.Balancers(balancer),
		kgo.HeartbeatInterval(g.tick()),
		// A slow machine must not expire a member that the ledger counts as live.
		kgo.SessionTimeout(2*patience),
		kgo.RebalanceTimeout(2*patience),
		kgo.FetchMaxWait(10*g.tick()),
		kgo.BlockRebalanceOnPoll(),
		kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(10*g.tick()),
		kgo.OnPartitionsAssigned(m.assigned),
		kgo.OnPartitionsRevoked(m.revoked),
		kgo.OnPartitionsLost(m.lost),
	)
	client, err := kgo.NewClient(append(defaults, opts...)...)
	require.NoError(g.t, err)
	m.client = client

	polling, cancel := context.WithCancel(ctx)
	var poller sync.WaitGroup
	poller.Go(func() { m.poll(polling) })
	m.stopPolling = func() { cancel(); poller.Wait() }
	g.membersMu.Lock()
	defer g.membersMu.Unlock()
	g.members[name] = m
	return m
}

func (m *member) poll(ctx context.Context) {
	for ctx.Err() == nil {
		fetches := m.client.PollFetches(ctx)
		who := m.life.Load()
		if resume := m.stalled.Swap(nil); resume != nil {
			select {
			case <-*resume:
			case <-ctx.Done():
			}
		}
		fetches.EachRecord(func(r *kgo.Record) {
			m.group.ledger.read(who, partition{r.Topic, r.Partition}, r.Offset)
			m.client.MarkCommitRecords(r)
		})
		m.client.AllowRebalance()
	}
}

func (m *member) assigned(_ context.Context, client *kgo.Client, partitions map[string][]int32) {
	gained := flatten(partitions)
	m.held = append(m.held, gained...)
	id, _ := client.GroupMetadata()
	// The broker gives a new id to a member that it had dropped. Whatever such
	// a member still holds must be free of other owners too.
	m.lifeMu.Lock()
	defer m.lifeMu.Unlock()
	if !m.synced(id) && m.running() && !m.link.isPaused() && m.group.ledger.isCut(m.life.Load()) {
		m.life.Store(&life{name: m.name})
		gained = m.held
	}
	m.group.ledger.acquire(m.life.Load(), gained)
	m.assignedAs.Store(&id)
}

func (m *member) revoked(ctx context.Context, client *kgo.Client, partitions map[string][]int32) {
	m.commit(ctx, client)
	m.held = slices.DeleteFunc(m.held, func(p partition) bool { return slices.Contains(partitions[p.topic], p.number) })
	m.group.ledger.release(m.life.Load(), flatten(partitions))
}

// commit outlasts a rebalance or a broker's restart. If it gives up on a member
// that is not fenced, the ledger sees the records read twice.
func (m *member) commit(ctx context.Context, client *kgo.Client) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := client.CommitMarkedOffsets(ctx)
		switch {
		case err == nil, ctx.Err() != nil:
			return
		case errors.Is(err, kerr.UnknownMemberID), errors.Is(err, kerr.IllegalGeneration), errors.Is(err, kerr.FencedInstanceID):
			m.fenced()
			return
		}
		time.Sleep(m.group.tick())
	}
}

func (m *member) lost(context.Context, *kgo.Client, map[string][]int32) {
	m.held = nil
	m.fenced()
}

func (m *member) fenced() {
	// kgo also reports a failed first join as a loss, as when a new broker's coordinator is still loading.
	wasAssigned := m.assignedAs.Swap(nil) != nil
	if wasAssigned && !m.group.ledger.isCut(m.life.Load()) && m.running() {
		m.group.unprovoked.Add(1)
	}
	m.cutOff()
}

// stall blocks the member in the middle of a batch, where it goes on
// heartbeating but cannot rejoin. Records must be flowing.
func (m *member) stall() (resume func()) {
	m.group.t.Helper()
	gate := make(chan struct{})
	m.stalled.Store(&gate)
	m.group.await(m.name+" to take a batch", func(context.Context) error {
		if m.stalled.Load() != nil {
			return errors.New("it is still polling")
		}
		return nil
	})
	m.cutOff()
	return func() { close(gate) }
}

// pause silences the member, as a long stop of its process does, until resume.
// The caller must let its session expire.
func (m *member) pause() (resume func()) {
	m.link.pause()
	m.cutOff()
	return m.link.resume
}

func (m *member) cutOff() {
	m.lifeMu.Lock()
	defer m.lifeMu.Unlock()
	m.group.ledger.cutOff(m.life.Load())
}

func (m *member) running() bool { return !m.stopped.Load() }

func (m *member) synced(memberID string) bool {
	id := m.assignedAs.Load()
	return id != nil && *id == memberID
}

func (m *member) id() string {
	id, _ := m.client.GroupMetadata()
	return id
}

func (m *member) generation() int32 {
	_, generation := m.client.GroupMetadata()
	return generation
}

// leave commits and closes the client. A static member stays in the group
// until its session ends.
func (m *member) leave() {
	if m.stopped.Swap(true) {
		return
	}
	m.stopPolling()
	// Closing abandons a join, after which the broker may refuse a commit.
	m.commit(context.Background(), m.client)
	m.client.CloseAllowingRebalance()
	m.abort()
}

// kill stops the member as a crash does: no commit, and no word to the broker.
func (m *member) kill() {
	if m.stopped.Swap(true) {
		return
	}
	m.cutOff()
	m.link.sever()
	m.abort()
	m.stopPolling()
	m.client.CloseAllowingRebalance()
}
