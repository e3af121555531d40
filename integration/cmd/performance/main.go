// Command performance measures the balancers and their peers, and rewrites the
// tables and the chart of docs/performance.md.
//
//	go -C integration run ./cmd/performance [flags] [part ...]
//
// Each part keeps its results in a file of its own, in Go's benchmark format,
// so that one part can be measured again without the others.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Paths below the root of the repository.
const (
	resultsDir = "integration/cmd/performance/results"
	pagePath   = "docs/performance.md"
	chartPath  = "docs/performance.svg"
)

type config struct {
	root      string
	benchtime time.Duration
	count     int
	huntSeeds int
	timeCap   time.Duration
	memoryCap int // in MiB
}

func main() {
	log.SetFlags(log.Ltime)
	var c config
	flag.DurationVar(&c.benchtime, "benchtime", 100*time.Millisecond, "the least length of one sample; drawn-peers takes a quarter")
	flag.IntVar(&c.count, "count", 5, "samples of each benchmark, of which the median is shown; growth, shapes and member take three times as many, cores five times, and eager and drawn-peers half")
	flag.IntVar(&c.huntSeeds, "hunt-seeds", 30, "random groups that the hunt draws")
	flag.DurationVar(&c.timeCap, "time-cap", 2*time.Second, "how long a peer may take for one rebalance")
	flag.IntVar(&c.memoryCap, "memory-cap", 4096, "how many MiB a peer may use")
	worker := flag.String("worker", "", "serve as this Go peer's worker; the peers part starts these itself")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: performance [flags] [part ...]\nparts: %s\n", partsHelp())
		flag.PrintDefaults()
	}
	flag.Parse()

	var err error
	if *worker != "" {
		go exitOverMemory(c.memoryCap)
		err = serve(*worker, os.Stdin, os.Stdout)
	} else {
		err = c.run(flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (c config) run(names []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	parts, err := selectParts(names)
	if err != nil {
		return err
	}
	goMod, err := output(exec.CommandContext(ctx, "go", "env", "GOMOD"))
	if err != nil {
		return err
	}
	if filepath.Base(filepath.Dir(goMod)) != "integration" {
		return errors.New("run this inside the integration module, as make bench does")
	}
	c.root = filepath.Dir(filepath.Dir(goMod))

	// One failed part should not cost the minutes that the others took.
	var failures []error
	for _, part := range parts {
		if err := c.sampledFor(part).measure(ctx, part); err != nil {
			failures = append(failures, fmt.Errorf("measure %s, whose stored results stay as they were: %w", part, err))
		}
	}
	return errors.Join(append(failures, writePage(c.root))...)
}

// sampledFor scales how long and how often the benchmarks of a part run.
func (c config) sampledFor(part string) config {
	switch part {
	case "cores": // its sides differ by less than one sample does from the next
		c.count *= 5
	case "eager", drawnPeersPart: // many groups, and no target for any one
		c.count = (c.count + 1) / 2
	case "growth", "shapes", "member": // their ratios lie close to the targets, and their samples are quick
		c.count *= 3
	}
	if part == drawnPeersPart {
		c.benchtime /= 4
	}
	return c
}

func (c config) measure(ctx context.Context, part string) error {
	start := time.Now()
	var results []byte
	var err error
	if slices.Contains(peerParts, part) {
		results, err = c.measurePeers(ctx, part)
	} else {
		results, err = c.measureOurs(ctx, part)
	}
	if err != nil {
		return err
	}
	took := time.Since(start).Round(time.Second)
	log.Printf("%s took %s", part, took)
	header := fmt.Appendf(nil, "part: %s\ntook: %s\ndate: %s\ngo: %s\ncores: %d\n",
		part, took, start.UTC().Format(time.DateOnly), runtime.Version(), runtime.NumCPU())
	dir := filepath.Join(c.root, resultsDir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, part+".txt"), append(header, results...), 0o644)
}

func partsHelp() string {
	return strings.Join(slices.Sorted(maps.Keys(benchmarksOf)), ", ") +
		"; ours (all of those); " + strings.Join(peerParts, "; ") + "; page (measure nothing). The default is every part."
}

func selectParts(names []string) ([]string, error) {
	if len(names) == 0 {
		names = append([]string{"ours"}, peerParts...)
	}
	var parts []string
	for _, name := range names {
		switch {
		case name == "ours":
			parts = slices.AppendSeq(parts, maps.Keys(benchmarksOf))
		case slices.Contains(peerParts, name), benchmarksOf[name] != "":
			parts = append(parts, name)
		case name != "page":
			return nil, fmt.Errorf("no part is named %q: choose from %s", name, partsHelp())
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts), nil
}

// output runs a command and returns what it printed, trimmed.
func output(cmd *exec.Cmd) (string, error) {
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("run %s: %w\n%s", cmd, err, printed)
	}
	return strings.TrimSpace(string(printed)), nil
}
