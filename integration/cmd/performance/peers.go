package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The parts that measure the other clients: on the standard workloads, and on the drawn groups.
const (
	peersPart      = "peers"
	drawnPeersPart = "drawn-peers"
)

var peerParts = []string{peersPart, drawnPeersPart}

// The standard protocols, and the sides that results are named for.
const (
	cooperative = "cooperative-sticky"
	sticky      = "sticky"
	rangeName   = "range"
	roundRobin  = "roundrobin"

	ours       = "ours"
	floor      = "floor"
	franz      = "franz-go"
	java       = "java"
	saramaName = "sarama"
	kafkaGo    = "kafka-go"
)

var protocols = []string{cooperative, sticky, rangeName, roundRobin}

//go:embed Worker.java
var javaWorker []byte

// A peer is another client, measured in a process of its own so that it can be stopped.
type peer struct {
	name      string
	version   string
	protocols []string
	command   []string
	isJVM     bool
}

// How long a JVM is warmed. A small group takes Java over a second to reach its
// best speed. Those come first, so a JVM that replaces a stopped one needs less.
const (
	firstWarmUp    = 1500 * time.Millisecond // on each of warmUpWorkloads
	laterWarmUp    = 250 * time.Millisecond  // likewise
	workloadWarmUp = 400 * time.Millisecond  // on the workload that is about to be measured
)

// warmUpWorkloads are exported beside those that are measured.
var warmUpWorkloads = []string{"warm-up-small", "warm-up-medium", "warm-up-unequal"}

func (c config) measurePeers(ctx context.Context, part string) ([]byte, error) {
	export := []string{"-count", "1", "-run", "^TestExportWorkloads$"}
	if part == drawnPeersPart {
		export = append(export, "-bench.export.drawn")
	}
	dir, err := os.MkdirTemp("", "assignor-workloads")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	peers, err := c.peers(ctx, dir)
	if err != nil {
		return nil, err
	}
	if _, err := output(c.goTest(ctx, append(export, "-bench.export", dir)...)); err != nil {
		return nil, err
	}
	index, err := os.ReadFile(filepath.Join(dir, "index"))
	if err != nil {
		return nil, err
	}

	results := new(bytes.Buffer)
	out := io.MultiWriter(results, os.Stdout)
	fmt.Fprintf(out, "time-cap: %g s\nmemory-cap: %d MiB\nsamples: up to %d of at least %s\n", c.timeCap.Seconds(), c.memoryCap, c.count, c.benchtime)
	for _, p := range peers {
		fmt.Fprintf(out, "%s: %s\n", p.name, p.version)
	}
	for _, p := range peers {
		for _, protocol := range p.protocols {
			if err := c.measurePeer(ctx, out, p, protocol, dir, strings.Fields(string(index))); err != nil {
				return nil, fmt.Errorf("%s under %s: %w", p.name, protocol, err)
			}
		}
	}
	return results.Bytes(), nil
}

func (c config) peers(ctx context.Context, dir string) ([]peer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	goWorker := func(name string) []string {
		return []string{self, "-memory-cap", strconv.Itoa(c.memoryCap), "-worker", name}
	}
	saramaVersion, saramaErr := c.versionOf(ctx, "integration", "github.com/IBM/sarama")
	kafkaGoVersion, kafkaGoErr := c.versionOf(ctx, "integration", "github.com/segmentio/kafka-go")
	javaPeer, javaErr := c.javaPeer(ctx, dir)
	return []peer{
		javaPeer,
		{name: saramaName, version: saramaVersion, protocols: protocols, command: goWorker(saramaName)},
		{name: kafkaGo, version: kafkaGoVersion, protocols: []string{rangeName, roundRobin}, command: goWorker(kafkaGo)},
	}, errors.Join(saramaErr, kafkaGoErr, javaErr)
}

// javaPeer compiles the Java worker into dir.
func (c config) javaPeer(ctx context.Context, dir string) (peer, error) {
	if _, err := exec.LookPath("javac"); err != nil {
		return peer{}, errors.New("the Java assignors need a JDK, 17 or later: install one (Debian: apt-get install default-jdk-headless)")
	}
	jars, err := output(exec.CommandContext(ctx, filepath.Join(c.root, "scripts", "kafka-jars.sh")))
	if err != nil {
		return peer{}, err
	}
	classpath := filepath.Join(jars, "*") + string(os.PathListSeparator) + dir
	source := filepath.Join(dir, "Worker.java")
	if err := os.WriteFile(source, javaWorker, 0o600); err != nil {
		return peer{}, err
	}
	if _, err := output(exec.CommandContext(ctx, "javac", "-proc:none", "-cp", classpath, source)); err != nil {
		return peer{}, err
	}
	// A fixed heap and the throughput collector show Java at its best.
	command := []string{
		"java", fmt.Sprintf("-Xms%dm", c.memoryCap), fmt.Sprintf("-Xmx%dm", c.memoryCap), "-XX:+UseParallelGC",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=off", "-cp", classpath, "Worker",
	}
	version, err := output(exec.CommandContext(ctx, command[0], append(command[1:], "version")...))
	return peer{name: java, version: version, protocols: protocols, command: command, isJVM: true}, err
}

// measurePeer prints a peer's results for one protocol. A worker that hits a
// cap is replaced, and its result is the time it had used by then.
func (c config) measurePeer(ctx context.Context, out io.Writer, p peer, protocol, dir string, workloads []string) error {
	var w *worker
	defer func() { w.stop() }()
	warmUp := firstWarmUp
	for _, workload := range workloads {
		if w == nil {
			var err error
			if w, err = startWorker(ctx, p.command); err != nil {
				return err
			}
			if p.isJVM {
				if err := w.warmUp(dir, protocol, warmUp); err != nil {
					return err
				}
				warmUp = laterWarmUp
			}
		}
		if err := w.load(dir, workload, protocol); err != nil {
			return fmt.Errorf("load %s: %w", workload, err)
		}
		name := fmt.Sprintf("BenchmarkPeers/%s/%s/%s", workload, protocol, p.name)
		samples, err := c.sample(w, p.isJVM)
		var over *capError
		switch {
		case errors.As(err, &over) && len(samples) == 0:
			fmt.Fprintf(out, "%s 1 %d ns/op 1 %s\n", name, over.after.Nanoseconds(), over.unit)
		case err != nil && over == nil:
			return fmt.Errorf("run %s: %w", workload, err)
		}
		for _, s := range samples {
			fmt.Fprintf(out, "%s %d %d ns/op\n", name, s.calls, s.took.Nanoseconds()/int64(s.calls))
		}
		if over != nil {
			w.stop()
			w = nil
		}
	}
	return nil
}

// sample takes as many samples as ours get, or as fit in half the time cap, and at least one.
func (c config) sample(w *worker, isJVM bool) (samples []sample, err error) {
	if isJVM {
		if _, err := w.run(workloadWarmUp, c.timeCap); err != nil {
			return nil, err
		}
	}
	for start := time.Now(); len(samples) < c.count && time.Since(start) < c.timeCap/2; {
		s, err := w.run(c.benchtime, c.timeCap)
		if err != nil {
			return samples, err
		}
		samples = append(samples, s)
	}
	return samples, nil
}
