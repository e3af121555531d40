package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A worker is a peer's process. It answers each line of input with one line:
//
//	load <protocol> <path>    ok
//	run <nanoseconds>         <calls> <nanoseconds>
//
// The first reads <path>.metadata and <path>.<protocol>.join. The second
// repeats the rebalance for that long, and at least once. A worker that runs
// out of memory says overMemory and exits.
type worker struct {
	cmd     *exec.Cmd
	stdin   io.Writer
	replies chan string
}

// The units that mark a result as cut short.
const (
	overTime   = "over-time"
	overMemory = "over-memory"
)

// patience bounds the steps that are not measured.
const patience = 2 * time.Minute

// capError says which cap a worker hit.
type capError struct {
	unit  string
	after time.Duration
}

func (e *capError) Error() string { return fmt.Sprintf("%s after %s", e.unit, e.after) }

type sample struct {
	calls int
	took  time.Duration
}

func startWorker(ctx context.Context, command []string) (*worker, error) {
	w := &worker{cmd: exec.CommandContext(ctx, command[0], command[1:]...), replies: make(chan string)}
	w.cmd.Stderr = os.Stderr
	stdin, inErr := w.cmd.StdinPipe()
	stdout, outErr := w.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, w.cmd.Start()); err != nil {
		return nil, err
	}
	w.stdin = stdin
	go func() {
		defer close(w.replies)
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			w.replies <- lines.Text()
		}
	}()
	return w, nil
}

// stop ends the process, if there is one.
func (w *worker) stop() {
	if w == nil {
		return
	}
	_ = w.cmd.Process.Kill() // fails only if it has ended
	for range w.replies {
	}
	_ = w.cmd.Wait() // reports the kill
}

func (w *worker) ask(request string, limit time.Duration) (string, error) {
	start := time.Now()
	if _, err := fmt.Fprintln(w.stdin, request); err != nil {
		return "", err
	}
	select {
	case reply, ok := <-w.replies:
		switch {
		case !ok:
			return "", errors.New("the worker ended")
		case reply == overMemory:
			return "", &capError{overMemory, time.Since(start)}
		}
		return reply, nil
	case <-time.After(limit):
		return "", &capError{overTime, limit}
	}
}

func (w *worker) load(dir, workload, protocol string) error {
	_, err := w.ask("load "+protocol+" "+filepath.Join(dir, workload), patience)
	return err
}

func (w *worker) run(atLeast, limit time.Duration) (s sample, err error) {
	reply, err := w.ask(fmt.Sprint("run ", atLeast.Nanoseconds()), limit)
	if err == nil {
		_, err = fmt.Sscanf(reply, "%d %d", &s.calls, &s.took)
	}
	return s, err
}

func (w *worker) warmUp(dir, protocol string, each time.Duration) error {
	for _, workload := range warmUpWorkloads {
		if err := w.load(dir, workload, protocol); err != nil {
			return err
		}
		if _, err := w.run(each, patience); err != nil {
			return fmt.Errorf("warm up on %s: %w", workload, err)
		}
	}
	return nil
}
