package assignor

// A rebalance makes at most 100 allocations at any size. The types here are how:
// many small slices share one large one.

// A slab hands out zeroed slices. The short ones share an allocation.
type slab struct {
	shared []int32
	used   int // of shared; an offset needs no write barrier
	chunk  int // the size of a shared allocation, once it is above the least

	allocations, allocated int // by take
}

const (
	leastChunk     = 512
	slicesPerChunk = 8
	// Most rebalances need no more allocations than this. One that takes every stage would
	// need over twice as many, so each further one leaves room for half of all before it.
	tightAllocations = 12
)

// expect makes slices of up to about this length share allocations.
func (s *slab) expect(length int) { s.chunk = max(s.chunk, slicesPerChunk*length) }

func (s *slab) take(n int) []int32 {
	if n > len(s.shared)-s.used {
		chunk := max(s.chunk, leastChunk)
		if s.allocations >= tightAllocations {
			chunk = max(chunk, n+s.allocated/2)
		} else if n > chunk/4 {
			return s.allocate(n)
		}
		s.shared, s.used = s.allocate(chunk), 0
	}
	s.used += n
	return s.shared[s.used-n : s.used : s.used]
}

func (s *slab) allocate(n int) []int32 {
	s.allocations, s.allocated = s.allocations+1, s.allocated+n
	return make([]int32, n)
}

// reserve lets the next slices, of this size in all, share one allocation.
func (s *slab) reserve(size int) {
	if size > len(s.shared)-s.used {
		s.shared, s.used = make([]int32, size), 0
	}
}

// startWithin makes the first chunk smaller than the least, if that is likely to do. A whole
// one would be over half of what a tiny group allocates: see BenchmarkDrawn.
func (s *slab) startWithin(size int) {
	if size < leastChunk {
		s.reserve(size)
	}
}

func (s *slab) takeFilled(n int, value int32) []int32 {
	taken := s.take(n)
	fill(taken, value)
	return taken
}

// clone keeps nil as nil.
func (s *slab) clone(values []int32) []int32 {
	if values == nil {
		return nil
	}
	return append(s.take(len(values))[:0], values...)
}

func fill(s []int32, value int32) {
	const seed, cached = 16, 2048
	for i := range s[:min(seed, len(s))] {
		s[i] = value
	}
	for done := seed; done < len(s); {
		done += copy(s[done:], s[:min(done, cached)])
	}
}

func numberFromZero(s []int32) {
	for i := range s {
		s[i] = int32(i)
	}
}

// withRoom returns s with capacity for n more. It grows in far fewer steps than
// append does.
func withRoom[T any](s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	return append(make([]T, 0, max(grown(cap(s)), len(s)+n)), s...)
}

// grown leaps while that wastes little.
func grown(size int) int { return max(4*size, min(32*size, 1<<13), 64) }

// zeroed returns n zeros, in the memory of s if they fit.
func zeroed[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	clear(s[:n])
	return s[:n]
}

// A list of so few members or topics starts in an array on the stack, since a small group spends a
// quarter of its time on allocating: see small. A larger array costs every group more to clear.
const fewOnStack = 16

// resized returns n values to write over, in the memory of s if they fit.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

// lists is a numbered series of lists, stored end to end.
type lists struct {
	start []int32 // list i spans start[i] up to start[i+1]
	items []int32
}

// newLists makes room for count lists of size items in all.
func newLists(s *slab, count, size int) lists {
	return lists{start: s.take(count + 1)[:1], items: s.take(size)[:0]}
}

func (l *lists) count() int32 { return int32(max(len(l.start)-1, 0)) }

func (l *lists) at(i int32) []int32 {
	end := l.start[i+1]
	return l.items[l.start[i]:end:end]
}

// pending returns the items appended since the last list was closed.
func (l *lists) pending() []int32 { return l.items[l.start[len(l.start)-1]:] }

func (l *lists) keepPending(n int) { l.items = l.items[:int(l.start[len(l.start)-1])+n] }

// close makes the pending items a list, and returns its number.
func (l *lists) close() int32 {
	l.start = append(withRoom(l.start, 1), int32(len(l.items)))
	return l.count() - 1
}

// renumber replaces every item by its number, and drops those that have none.
func (l *lists) renumber(numberOf []int32) {
	kept, from := 0, int32(0)
	for i, end := range l.start[1:] {
		for _, item := range l.items[from:end] {
			l.items[kept] = numberOf[item]
			kept += oneIf(numberOf[item] != none)
		}
		from, l.start[i+1] = end, int32(kept)
	}
	l.items = l.items[:kept]
}

// oneIf spares a loop a branch that the processor could not foresee.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// A listFiller builds lists whose items arrive in any order, in two passes:
// expect every item, call ready, then add every item.
type listFiller struct{ lists }

func newListFiller(s *slab, count int) listFiller {
	return listFiller{lists{start: s.take(count + 2)}}
}

func (f *listFiller) expect(list, items int32) { f.start[list+2] += items }

func (f *listFiller) ready(s *slab) {
	for i := 2; i < len(f.start); i++ {
		f.start[i] += f.start[i-1]
	}
	last := len(f.start) - 1
	f.items, f.start = s.take(int(f.start[last])), f.start[:last]
}

// add uses the next list's start as its cursor, which ends up in the right place.
func (f *listFiller) add(list, item int32) {
	cursor := &f.start[list+1]
	f.items[*cursor] = item
	*cursor++
}

func (f *listFiller) addToEach(lists []int32, item int32) {
	cursors, items := f.start[1:], f.items
	for _, list := range lists {
		at := cursors[list]
		items[at], cursors[list] = item, at+1
	}
}

// listByKey lists the places in keys by what they hold, which is below count.
func listByKey(s *slab, keys []int32, count int) lists {
	byKey := newListFiller(s, count)
	for _, key := range keys {
		byKey.expect(key, 1)
	}
	byKey.ready(s)
	for i, key := range keys {
		byKey.add(key, int32(i))
	}
	return byKey.lists
}
