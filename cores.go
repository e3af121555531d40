package assignor

import (
	"runtime"
	"sync"
)

// usualSplitFrom is how many bytes a job must read or write before a second core
// pays for its start: see BenchmarkCores.
const usualSplitFrom = 1 << 20

func (c *config) splits(bytes int64) bool {
	if c.splitFrom != 0 {
		return bytes >= c.splitFrom
	}
	return bytes >= usualSplitFrom && runtime.GOMAXPROCS(0) > 1
}

// A memberJob is work on some members that writes only to their own memory, and
// runs none of the user's code.
type memberJob interface{ run(first, end int) }

// runOnMembers gives half of the members to a second goroutine, if that pays.
func runOnMembers[Job memberJob](c *config, job Job, members int, bytes int64) {
	if c.splits(bytes) {
		runOnTwoCores(job, members)
	} else {
		job.run(0, members)
	}
}

func runOnTwoCores[Job memberJob](job Job, members int) {
	second := &struct {
		job  Job
		done sync.WaitGroup
	}{job: job}
	second.done.Add(1)
	go func() {
		defer second.done.Done()
		second.job.run(members/2, members)
	}()
	job.run(0, members/2)
	second.done.Wait()
}
