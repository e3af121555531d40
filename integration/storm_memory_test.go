//go:build storm

package integration

import (
	"runtime"
	"slices"
	"strings"
	"time"
)

// A memorySample is the live heap at one moment. All members share a process,
// so the library's part is told apart by where it was allocated.
type memorySample struct {
	library int64
	process int64
}

// sampleMemory needs runtime.MemProfileRate to be 1.
func sampleMemory() (sample memorySample) {
	runtime.GC()
	size, _ := runtime.MemProfile(nil, false)
	records := make([]runtime.MemProfileRecord, 2*size+1000)
	size, _ = runtime.MemProfile(records, false)
	for _, record := range records[:size] {
		sample.process += record.InUseBytes()
		if passesThroughLibrary(record.Stack()) {
			sample.library += record.InUseBytes()
		}
	}
	return sample
}

func passesThroughLibrary(stack []uintptr) bool {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "github.com/kgo-assignor/assignor.") {
			return true
		}
	}
	return false
}

// watchMemory gives the median for each of several equal spans, since a single
// sample may fall in the middle of a rebalance.
func watchMemory(start time.Time, spans int, span time.Duration) []memorySample {
	const samplesPerSpan = 7
	medians := make([]memorySample, spans)
	for i := range medians {
		var library, process []int64
		for j := range samplesPerSpan {
			sleepUntil(start, span*time.Duration(i*samplesPerSpan+j+1)/samplesPerSpan)
			sample := sampleMemory()
			library, process = append(library, sample.library), append(process, sample.process)
		}
		slices.Sort(library)
		slices.Sort(process)
		medians[i] = memorySample{library[samplesPerSpan/2], process[samplesPerSpan/2]}
	}
	return medians
}
