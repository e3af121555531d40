package integration

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A member is a franz-go client that reads its group's topics, commits what it
// has read, and reports to the group's ledger.
type member struct {
	name   string
	group  *group
	client *kgo.Client
	link   *link

	life       atomic.Pointer[life]
	assignedAs atomic.Pointer[string] // the member id of the latest assignment
	losses     atomic.Int32           // calls of OnPartitionsLost
	stopped    atomic.Bool
	busy       sync.Mutex // a test holds it to stall the poll loop in mid-batch

	stopPolling func()
	abort       context.CancelFunc
}

// join starts a member whose client id is name. The options come last, so they
// override the defaults; kgo.Balancers among them replaces balancer.
func (g *group) join(name string, balancer kgo.GroupBalancer, opts ...kgo.Opt) *member {
	g.t.Helper()
	ctx, abort := context.WithCancel(context.Background())
	m := &member{name: name, group: g, link: newLink(), abort: abort}
	m.life.Store(&life{name: name})
	defaults := append(g.clientOptions(),
		kgo.WithContext(ctx),
		kgo.Dialer(m.link.dial),
		kgo.ClientID(name),
		kgo.ConsumerGroup(g.name),
		kgo.ConsumeTopics(g.topics...),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.Balancers(balancer),
		kgo.HeartbeatInterval(g.tick()),
		kgo.FetchMaxWait(10*g.tick()),
		kgo.BlockRebalanceOnPoll(),
		kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(max(10*g.tick(), 100*time.Millisecond)),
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
	g.members[name] = m
	g.t.Cleanup(m.kill)
	return m
}

func (m *member) poll(ctx context.Context) {
	for ctx.Err() == nil {
		fetches := m.client.PollFetches(ctx)
		who := m.life.Load()
		m.busy.Lock()
		fetches.EachRecord(func(r *kgo.Record) {
			m.group.ledger.read(who, partition{r.Topic, r.Partition}, r.Offset)
			m.client.MarkCommitRecords(r)
		})
		m.busy.Unlock()
		m.client.AllowRebalance()
	}
}

func (m *member) assigned(_ context.Context, client *kgo.Client, partitions map[string][]int32) {
	m.group.ledger.acquire(m.life.Load(), flatten(partitions))
	id, _ := client.GroupMetadata()
	m.assignedAs.Store(&id)
}

func (m *member) revoked(ctx context.Context, client *kgo.Client, partitions map[string][]int32) {
	// If this fails for a live member, the ledger sees the records read twice.
	_ = client.CommitMarkedOffsets(ctx)
	m.group.ledger.release(m.life.Load(), flatten(partitions))
}

func (m *member) lost(context.Context, *kgo.Client, map[string][]int32) {
	m.assignedAs.Store(nil)
	m.cutOff()
	if m.running() {
		m.life.Store(&life{name: m.name})
	}
	m.losses.Add(1)
}

func (m *member) cutOff() { m.group.ledger.cutOff(m.life.Load()) }

func (m *member) running() bool { return !m.stopped.Load() }

func (m *member) synced(memberID string) bool {
	id := m.assignedAs.Load()
	return id != nil && *id == memberID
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
