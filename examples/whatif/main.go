// Whatif shows what each strategy would do to a consumer group, before you
// change it. It reads a scenario file or a live group, applies the changes
// that its flags describe, and prints the strategies side by side. It changes
// nothing on the cluster.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/kgo-assignor/assignor"
	"github.com/kgo-assignor/assignor/examples/sandbox"
)

func main() {
	sandbox.Run(func(ctx context.Context) error {
		w := whatif{stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv, quietFor: 2 * time.Second}
		return w.run(ctx, os.Args[1:])
	})
}

// whatif is one run of the tool.
type whatif struct {
	stdout, stderr io.Writer
	getenv         func(string) string
	quietFor       time.Duration // before it says that it is still working

	flags
}

// source is a group as it was read.
type source struct {
	scenario assignor.Scenario
	live     *liveGroup // nil for a file
	notes    []string
}

func (w *whatif) run(ctx context.Context, args []string) error {
	if err := w.parse(args, w.stdout); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	read, err := w.read(ctx)
	if err != nil {
		return err
	}
	changed, done, err := w.changes.apply(read.scenario)
	if err != nil {
		return err
	}
	var c comparison
	if err := w.working(ctx, "planning", func(context.Context) (err error) {
		c, err = compare(read, changed, done, w.options)
		return err
	}); err != nil {
		return err
	}
	if w.save != "" {
		if err := save(w.save, changed); err != nil {
			return fmt.Errorf("-save: %w", err)
		}
	}
	if w.json {
		return writeJSON(w.stdout, c)
	}
	_, err = io.WriteString(w.stdout, c.text(w.plan))
	return err
}

func (w *whatif) read(ctx context.Context) (source, error) {
	switch {
	case w.file != "":
		return readFile(w.file)
	case w.connection.brokers != "":
		return w.readCluster(ctx)
	default:
		return w.readDemo(ctx)
	}
}

func readFile(path string) (source, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return source{}, err
	}
	scenario, err := assignor.ParseScenario(data)
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", path, err)
	}
	return source{scenario: scenario}, nil
}

func save(path string, scenario assignor.Scenario) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(writeJSON(file, scenario), file.Close())
}

func writeJSON[T assignor.Scenario | comparison](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// working calls step, and says on standard error that it is at work if that
// takes long. When ctx ends, it does not wait for step.
func (w *whatif) working(ctx context.Context, what string, step func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- step(ctx) }()
	start := time.Now()
	for pause := w.quietFor; ; pause = 2 * w.quietFor {
		select {
		case err := <-done:
			if err == nil || ctx.Err() == nil {
				return err
			}
		case <-ctx.Done():
		case <-time.After(pause):
			fmt.Fprintf(w.stderr, "still %s (%s)\n", what, time.Since(start).Round(time.Second))
			continue
		}
		return fmt.Errorf("%s: %w", what, context.Cause(ctx))
	}
}
