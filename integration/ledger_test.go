package integration

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

type partition struct {
	topic  string
	number int32
}

func (p partition) String() string { return fmt.Sprintf("%s[%d]", p.topic, p.number) }

func flatten(byTopic map[string][]int32) []partition {
	var partitions []partition
	for topic, numbers := range byTopic {
		for _, number := range numbers {
			partitions = append(partitions, partition{topic, number})
		}
	}
	return partitions
}

// A layout names the owner of each partition.
type layout map[partition]string

// counts gives each owner's number of partitions, of the topics or of all.
func (l layout) counts(topics ...string) map[string]int {
	counts := map[string]int{}
	for p, owner := range l {
		if len(topics) == 0 || slices.Contains(topics, p.topic) {
			counts[owner]++
		}
	}
	return counts
}

// movesTo counts the partitions of l that have another owner in next.
func (l layout) movesTo(next layout) int {
	moves := 0
	for p, owner := range l {
		if next[p] != owner {
			moves++
		}
	}
	return moves
}

// A ledger hears from the members of one group what they hold and read, and
// notes every breach of the rules: one live owner a partition, and records in
// order with no gap.
type ledger struct {
	mu       sync.Mutex
	owners   layout                  // live owners only
	previous layout                  // the latest owner, live or not
	cursor   map[partition]int64     // what the live owner reads next, once it has begun
	readers  map[partition][]*life   // by offset: who read it last
	freed    map[partition]time.Time // since when it has had no live owner
	vacant   time.Duration           // time without a live owner, summed over partitions
	moves    int
	repeats  int // records read again
	breaches []string
}

// A life is the time in which a member counts as live: from its start, or its
// return under a new member id, until it is cut off from the group.
type life struct {
	name string
	cut  bool // guarded by the ledger's lock
}

func newLedger() *ledger {
	return &ledger{
		owners: layout{}, previous: layout{}, cursor: map[partition]int64{},
		readers: map[partition][]*life{}, freed: map[partition]time.Time{},
	}
}

func (l *ledger) breach(format string, args ...any) {
	l.breaches = append(l.breaches, fmt.Sprintf(format, args...))
}

func (l *ledger) acquire(who *life, partitions []partition) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if who.cut {
		return
	}
	for _, p := range partitions {
		if owner, held := l.owners[p]; held && owner != who.name {
			l.breach("%s was given %v, which %s still holds", who.name, p, owner)
		}
		if previous, known := l.previous[p]; known && previous != who.name {
			l.moves++
		}
		l.owners[p], l.previous[p] = who.name, who.name
		delete(l.cursor, p)
		if since, freed := l.freed[p]; freed {
			l.vacant += time.Since(since)
			delete(l.freed, p)
		}
	}
}

func (l *ledger) release(who *life, partitions []partition) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range partitions {
		if !who.cut && l.owners[p] == who.name {
			l.free(p)
		}
	}
}

func (l *ledger) free(p partition) {
	delete(l.owners, p)
	l.freed[p] = time.Now()
}

// cutOff ends a life: the member may still believe that it owns partitions,
// and what it read but did not commit may be read again.
func (l *ledger) cutOff(who *life) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if who.cut {
		return
	}
	who.cut = true
	for p, owner := range l.owners {
		if owner == who.name {
			l.free(p)
		}
	}
}

func (l *ledger) isCut(who *life) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return who.cut
}

func (l *ledger) read(who *life, p partition, offset int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !who.cut {
		if l.owners[p] != who.name {
			l.breach("%s read %v, whose owner is %q", who.name, p, l.owners[p])
		}
		if next, begun := l.cursor[p]; begun && offset != next {
			l.breach("%s read offset %d of %v after %d", who.name, offset, p, next-1)
		}
		l.cursor[p] = offset + 1
	}
	readers := l.readers[p]
	if offset < int64(len(readers)) {
		l.repeats++
		if earlier := readers[offset]; !earlier.cut && !who.cut {
			l.breach("%s read offset %d of %v again, after %s, which was never cut off", who.name, offset, p, earlier.name)
		}
		if !who.cut {
			readers[offset] = who
		}
		return
	}
	if offset > int64(len(readers)) {
		l.breach("%s read offset %d of %v, but nobody has read %d", who.name, offset, p, len(readers))
	}
	for int64(len(readers)) <= offset {
		readers = append(readers, who)
	}
	l.readers[p] = readers
}

// A tally is a ledger's state at one moment.
type tally struct {
	owners   layout
	read     map[partition]int64 // how far
	vacant   time.Duration
	moves    int
	repeats  int
	breaches []string
}

func (l *ledger) tally() tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	read := make(map[partition]int64, len(l.readers))
	for p, readers := range l.readers {
		read[p] = int64(len(readers))
	}
	return tally{maps.Clone(l.owners), read, l.vacant, l.moves, l.repeats, slices.Clone(l.breaches)}
}
