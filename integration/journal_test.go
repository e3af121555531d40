package integration

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A journal keeps the latest log lines of a group's clients, for a test that
// fails. A live failure may not come again.
type journal struct {
	mu    sync.Mutex
	lines []string
}

const journalLines = 300

func (j *journal) loggerOf(name string) kgo.Logger {
	return kgo.BasicLogger(j, kgo.LogLevelInfo, func() string {
		return fmt.Sprintf("%s %s ", time.Now().Format("15:04:05.000"), name)
	})
}

func (j *journal) Write(line []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, fmt.Sprintf("%.250s", strings.TrimSpace(string(line))))
	j.lines = j.lines[max(0, len(j.lines)-journalLines):]
	return len(line), nil
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Join(j.lines, "\n")
}
