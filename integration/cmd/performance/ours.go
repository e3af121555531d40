package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// benchmarksOf names the root package's benchmarks that make up each part.
var benchmarksOf = map[string]string{
	"leader":   "Leader",
	"shapes":   "Shapes",
	"drawn":    "Drawn",
	"eager":    "Eager",
	"names":    "Names",
	"options":  "Options",
	"observer": "Observer",
	"growth":   "Growth|Huge",
	"cores":    "Cores",
	"member":   "Member",
	"hunt":     "Hunt|Worst",
	"budget":   "SpreadBudget",
}

func (c config) measureOurs(ctx context.Context, part string) ([]byte, error) {
	benchtime, count, samples := c.benchtime.String(), c.count, fmt.Sprintf("%d of at least %s", c.count, c.benchtime)
	if part == "hunt" || part == "budget" { // these need many groups more than exact times
		benchtime, count, samples = "1x", 1, "one rebalance"
	}
	cmd := c.goTest(ctx, "-run", "^$", "-bench", "^Benchmark("+benchmarksOf[part]+")$",
		"-benchtime", benchtime, "-bench.turns", strconv.Itoa(count),
		"-bench.describe", "-hunt.seeds", strconv.Itoa(c.huntSeeds))

	franz, err := c.versionOf(ctx, ".", "github.com/twmb/franz-go")
	if err != nil {
		return nil, err
	}
	results := new(bytes.Buffer)
	fmt.Fprintf(results, "franz-go: %s\nsamples: %s\n", franz, samples)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(results, os.Stdout), os.Stderr
	err = cmd.Run()
	return results.Bytes(), err
}

func (c config) goTest(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", append([]string{"test", ".", "-timeout", "1h"}, args...)...)
	cmd.Dir = c.root
	return cmd
}

// versionOf returns the version of a dependency of the module in dir.
func (c config) versionOf(ctx context.Context, dir, dependency string) (string, error) {
	return output(exec.CommandContext(ctx, "go", "-C", filepath.Join(c.root, dir), "list", "-m", "-f", "{{.Version}}", dependency))
}
