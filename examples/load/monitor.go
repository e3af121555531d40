package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
)

// lagMonitor measures a group's lag in the background. WithLoad's callback
// runs while the whole group waits, so it must not ask a broker itself.
//
// Any member may come to lead, so each process runs one.
type lagMonitor struct {
	admin  *kadm.Client
	group  string
	topics []string
	maxAge time.Duration // of a measurement that is still worth using

	latest atomic.Pointer[measurement]
}

type measurement struct {
	lag   map[string][]int64 // by topic and partition
	taken time.Time
}

// loads is the callback for assignor.WithLoad. After an error the leader
// balances by count, and reports why.
func (m *lagMonitor) loads() (map[string][]float64, error) {
	latest := m.latest.Load()
	if latest == nil {
		return nil, errors.New("lag has not been measured yet")
	}
	if age := time.Since(latest.taken); age > m.maxAge {
		return nil, fmt.Errorf("lag was last measured %s ago", age.Round(time.Second))
	}
	loads := make(map[string][]float64, len(latest.lag))
	for topic, lags := range latest.lag {
		for _, lag := range lags {
			// A partition that is caught up is not free: counting it as one
			// record spreads a group with no lag evenly.
			loads[topic] = append(loads[topic], float64(lag+1))
		}
	}
	return loads, nil
}

// run measures at every interval until ctx ends.
func (m *lagMonitor) run(ctx context.Context, interval time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		if err := m.measure(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("cannot measure lag", "cause", err)
		}
	}
}

// measure does not use kadm's Lag, which needs the group to exist: this way
// the very first rebalance has loads too.
func (m *lagMonitor) measure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, m.maxAge)
	defer cancel()

	commits, err := m.admin.FetchOffsets(ctx, m.group)
	if err := errors.Join(err, commits.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return fmt.Errorf("fetch commits: %w", err)
	}
	starts, err := m.admin.ListStartOffsets(ctx, m.topics...)
	if err := errors.Join(err, starts.Error()); err != nil {
		return fmt.Errorf("list start offsets: %w", err)
	}
	ends, err := m.admin.ListEndOffsets(ctx, m.topics...)
	if err := errors.Join(err, ends.Error()); err != nil {
		return fmt.Errorf("list end offsets: %w", err)
	}

	lag := make(map[string][]int64, len(ends))
	for topic, partitions := range ends {
		for partition := range int32(len(partitions)) {
			// What retention has deleted is no work any more.
			next := max(commits[topic][partition].At, starts[topic][partition].Offset)
			lag[topic] = append(lag[topic], max(partitions[partition].Offset-next, 0))
		}
	}
	m.latest.Store(&measurement{lag, time.Now()})
	return nil
}
