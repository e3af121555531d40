package sandbox

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// patience is how long Until waits: longer than a session timeout, so that a
// story outlasts a member that has died.
const patience = time.Minute

// BrokersFlag defines -brokers, which has no default address.
func BrokersFlag() *string {
	return flag.String("brokers", "", "run on this cluster, as `host:port,...`, instead of an embedded broker")
}

// Main parses the flags, and then is Run.
func Main(run func(context.Context) error) {
	flag.Parse()
	Run(func(ctx context.Context) error {
		if flag.NArg() > 0 {
			return fmt.Errorf("unexpected argument %q; -h lists the flags", flag.Arg(0))
		}
		return run(ctx)
	})
}

// Run calls run with a context that SIGINT and SIGTERM cancel; a later signal
// kills the program. An error ends it with one line and status 1.
func Run(run func(context.Context) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Not at once: timeout(1), for one, sends its signal twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	if err := run(ctx); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", filepath.Base(os.Args[0]), strings.ReplaceAll(err.Error(), "\n", "; "))
		os.Exit(1)
	}
}

// With opens a cluster as Open does, calls use, and closes the cluster.
func With(ctx context.Context, brokers string, use func(*Cluster) error) error {
	cluster, err := Open(ctx, brokers)
	if err != nil {
		return err
	}
	return errors.Join(use(cluster), cluster.Close())
}

// Until polls done until it holds. The error says what it was waiting for.
func Until(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !done() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w", what, context.Cause(ctx))
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}
