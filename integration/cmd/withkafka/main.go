// Withkafka runs a command beside a Kafka cluster on loopback. It is the second
// half of scripts/with-kafka.sh, which fetches the jars.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/kgo-assignor/assignor/integration/kraft"
)

func main() {
	size := flag.Int("brokers", 3, "number of brokers, each in its own rack")
	flag.Parse()
	if err := run(*size, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "with-kafka:", err)
		os.Exit(1)
	}
}

func run(size int, command []string) (err error) {
	classpath := os.Getenv("ASSIGNOR_CLASSPATH")
	if len(command) == 0 || classpath == "" {
		return errors.New("usage: scripts/with-kafka.sh [-brokers N] command [argument...]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	fmt.Fprintln(os.Stderr, "with-kafka: starting Kafka")
	cluster, err := kraft.Start(ctx, classpath, size)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	brokers := strings.Join(cluster.Addresses(), ",")
	fmt.Fprintln(os.Stderr, "with-kafka: ready on", brokers)

	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), "ASSIGNOR_BROKERS="+brokers)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", command[0], err)
	}
	return nil
}
