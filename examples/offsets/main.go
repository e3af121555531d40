// Offsets keeps a group's offsets in SQLite, in the transaction that stores
// its results, so that every record is stored exactly once. Two members read
// 50 records from 3 partitions; a third joins, takes 5 and leaves.
//
// member.go and store.go are the parts to copy.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

func main() {
	brokers := sandbox.BrokersFlag()
	strategy := sandbox.StrategyFlag(sandbox.CooperativeSticky, sandbox.Strategies()...)
	path := flag.String("db", "", "keep the database in this new `file` instead of a temporary one")
	sandbox.Main(func(ctx context.Context) (err error) {
		if *path == "" {
			var dir string
			if dir, err = os.MkdirTemp("", "offsets"); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
			*path = filepath.Join(dir, "results.db")
		}
		// Each run has a new topic, to which an earlier run's offsets do not apply.
		if _, err := os.Stat(*path); err == nil {
			return fmt.Errorf("-db: %s exists already", *path)
		}
		db, err := openStore(ctx, *path)
		if err != nil {
			return err
		}
		return errors.Join(sandbox.With(ctx, *brokers, func(cluster *sandbox.Cluster) error {
			return run(ctx, os.Stdout, cluster, db, *strategy)
		}), db.close())
	})
}

func newMember(name string, db *store, opts []kgo.Opt, strategy sandbox.Strategy) *member {
	return &member{
		name:    name,
		store:   db,
		opts:    append(opts, kgo.Balancers(strategy.Balancer())),
		process: func(r *kgo.Record) string { return strings.ToUpper(string(r.Value)) },
		log:     slog.Default(),
	}
}

func run(ctx context.Context, out io.Writer, cluster *sandbox.Cluster, db *store, strategy sandbox.Strategy) error {
	topic, err := cluster.CreateTopic(ctx, "orders", 3)
	if err != nil {
		return err
	}
	group := cluster.Group("offsets", topic)
	a := newMember("a", db, group.MemberOpts("a"), strategy)
	b := newMember("b", db, group.MemberOpts("b"), strategy)
	c := newMember("c", db, group.MemberOpts("c"), strategy)
	c.limit = 5

	running, ctx := errgroup.WithContext(ctx)
	membersCtx, stopMembers := context.WithCancel(ctx)
	defer stopMembers()
	produced := 0
	// step shows the group once it has these members, then has it store more.
	step := func(title string, records int, members ...string) error {
		held, err := group.Settle(ctx, members...)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n%s", title, held)
		if err := cluster.Produce(ctx, topic, records); err != nil {
			return err
		}
		produced += records
		err = sandbox.Until(ctx, fmt.Sprint(produced, " results"), func() bool {
			_, stored, err := db.count(ctx, topic)
			return err == nil && stored == produced
		})
		if err == nil {
			fmt.Fprintf(out, "  %d records stored\n\n", produced)
		}
		return err
	}
	running.Go(func() error { return a.run(membersCtx) })
	running.Go(func() error { return b.run(membersCtx) })
	running.Go(func() error {
		defer stopMembers()
		if err := step("a and b join", 20, "a", "b"); err != nil {
			return err
		}
		running.Go(func() error { return c.run(membersCtx) })
		// Seven for each partition: c leaves two of its own to the next owner.
		if err := step("c joins, to take 5", 21, "a", "b", "c"); err != nil {
			return err
		}
		return step("c has left", 9, "a", "b")
	})
	if err := running.Wait(); err != nil {
		return err
	}

	results, records, err := db.count(context.WithoutCancel(ctx), topic)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "a stored %d, b %d and c %d: %d results for %d records.\n", a.stored, b.stored, c.stored, results, records)
	return nil
}
