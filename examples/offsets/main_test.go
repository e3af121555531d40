package main

import (
	"bufio"
	"context"
	"database/sql/driver"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"modernc.org/sqlite"

	"github.com/kgo-assignor/assignor/examples/sandbox"
	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

const victimArg = "be-the-victim"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == victimArg {
		log.Fatal(runVictim(os.Args[2], os.Args[3], os.Args[4], os.Args[5], sandbox.Strategy(os.Args[6])))
	}
	m.Run()
}

// runVictim is a member that stalls inside its second transaction, with a part
// of the batch written, and says so on its standard output.
func runVictim(path, seed, group, topic string, strategy sandbox.Strategy) error {
	sqlite.MustRegisterScalarFunction("stall", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
		fmt.Println("stalled")
		_, err := io.Copy(io.Discard, os.Stdin) // ends if the test dies first
		log.Fatal("not killed: ", err)
		return nil, err
	})
	ctx := context.Background()
	db, err := openStore(ctx, path)
	if err != nil {
		return err
	}
	// A TEMP trigger would go when the pool replaces an interrupted connection.
	if _, err := db.db.ExecContext(ctx, fmt.Sprintf(`CREATE TRIGGER stall AFTER INSERT ON results
		WHEN (SELECT count(*) FROM results) = %d BEGIN SELECT stall(); END`, batchSize+batchSize/2)); err != nil {
		return err
	}
	opts := append(sandbox.ClientOpts([]string{seed}), kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.SessionTimeout(time.Second))
	return newMember("victim", db, opts, strategy).run(ctx)
}

type fixture struct {
	strategy sandbox.Strategy
	cluster  *sandbox.Cluster
	path     string
	db       *store
}

func openTestStore(t *testing.T, path string) *store {
	db, err := openStore(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.close()) })
	return db
}

func eagerAndCooperative(t *testing.T, test func(*testing.T, fixture)) {
	sandboxtest.EagerAndCooperative(t, func(t *testing.T, strategy sandbox.Strategy) {
		path := filepath.Join(t.TempDir(), "odd name?#%.db")
		test(t, fixture{strategy, sandboxtest.Open(t, ""), path, openTestStore(t, path)})
		assert.FileExists(t, path)
	})
}

// backlog returns a group whose topic holds 50 records.
func (f fixture) backlog(t *testing.T) *sandbox.Group {
	group := sandboxtest.Group(t, f.cluster, 3)
	require.NoError(t, f.cluster.Produce(t.Context(), group.Topics[0], 50))
	return group
}

func (f fixture) number(t *testing.T, query string) (n int) {
	require.NoError(t, f.db.db.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}

func (f fixture) awaitOffsets(t *testing.T, total int) {
	require.NoError(t, sandbox.Until(t.Context(), "the stored offsets", func() bool {
		return f.number(t, `SELECT coalesce(sum(next_offset), 0) FROM positions`) == total
	}))
}

func (f fixture) assertStoredOnce(t *testing.T, records int) {
	assert.Equal(t, records, f.number(t, `SELECT count(*) FROM results`))
	assert.Equal(t, records, f.number(t, `SELECT count(*) FROM (SELECT DISTINCT part, record_offset FROM results)`))
	assert.Equal(t, records, f.number(t, `SELECT sum(next_offset) FROM positions`))
}

func TestStory(t *testing.T) {
	eagerAndCooperative(t, func(t *testing.T, f fixture) {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, f.cluster, f.db, f.strategy))
		f.assertStoredOnce(t, 50)
		assert.Equal(t, 5, f.number(t, `SELECT count(*) FROM results WHERE member = 'c'`))
		assert.Contains(t, out.String(), "c 5: 50 results for 50 records.")
	})
}

func TestMemberKilledMidBatch(t *testing.T) {
	eagerAndCooperative(t, func(t *testing.T, f fixture) {
		group := f.backlog(t)
		victim := exec.CommandContext(t.Context(), os.Args[0], victimArg, f.path, f.cluster.Seeds[0], group.Name, group.Topics[0], string(f.strategy))
		victim.Stderr = t.Output()
		_, err := victim.StdinPipe()
		require.NoError(t, err)
		stdout, err := victim.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, victim.Start())
		line, err := bufio.NewReader(stdout).ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, "stalled\n", line)
		require.NoError(t, victim.Process.Kill())
		require.Error(t, victim.Wait())
		f.assertStoredOnce(t, batchSize)
		_, err = f.db.db.ExecContext(t.Context(), `DROP TRIGGER stall`)
		require.NoError(t, err)

		stop := sandboxtest.Go(t, newMember("heir", f.db, group.MemberOpts("heir"), f.strategy).run)
		f.awaitOffsets(t, 50)
		require.NoError(t, stop())
		f.assertStoredOnce(t, 50)
	})
}

func TestFencedMemberCannotWrite(t *testing.T) {
	eagerAndCooperative(t, func(t *testing.T, f fixture) {
		group := f.backlog(t)
		impatient := kgo.RebalanceTimeout(time.Second)
		var logged sandboxtest.Buffer
		slow := newMember("slow", openTestStore(t, f.path), append(group.MemberOpts("slow"), impatient), f.strategy)
		slow.log = slog.New(slog.NewTextHandler(&logged, nil))
		stalled, resume := make(chan struct{}), make(chan struct{})
		stall := sync.OnceFunc(func() {
			close(stalled)
			select {
			case <-resume:
			case <-t.Context().Done():
			}
		})
		slow.process = func(*kgo.Record) string { stall(); return "late" }
		stopSlow := sandboxtest.Go(t, slow.run)
		<-stalled

		// The slow member overruns the rebalance timeout, and is thrown out.
		stopHeir := sandboxtest.Go(t, newMember("heir", f.db, append(group.MemberOpts("heir"), impatient), f.strategy).run)
		f.awaitOffsets(t, 50)
		close(resume)
		_, err := group.Settle(t.Context(), "heir", "slow")
		require.NoError(t, err)
		assert.Contains(t, logged.String(), errFenced.Error())
		assert.Zero(t, f.number(t, `SELECT count(*) FROM results WHERE member = 'slow'`))

		require.NoError(t, f.cluster.Produce(t.Context(), group.Topics[0], 9))
		f.awaitOffsets(t, 59)
		require.NoError(t, stopSlow())
		require.NoError(t, stopHeir())
		f.assertStoredOnce(t, 59)
	})
}

func TestOwnerRecoversFromALateClaim(t *testing.T) {
	eagerAndCooperative(t, func(t *testing.T, f fixture) {
		group := f.backlog(t)
		stop := sandboxtest.Go(t, newMember("owner", f.db, group.MemberOpts("owner"), f.strategy).run)
		f.awaitOffsets(t, 50)

		_, _, err := f.db.claim(t.Context(), partitionID{group.Topics[0], 1})
		require.NoError(t, err)
		require.NoError(t, f.cluster.Produce(t.Context(), group.Topics[0], 9))
		f.awaitOffsets(t, 59)
		require.NoError(t, stop())
		f.assertStoredOnce(t, 59)
	})
}
