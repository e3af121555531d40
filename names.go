package assignor

import "math/bits"

// A nameTable numbers names in order of first mention. It takes them as fields:
// as they are on the wire, with their length in front.
type nameTable struct {
	text   []byte  // the fields, end to end
	start  []int32 // field n spans start[n] up to start[n+1]
	slots  []int32 // a number plus one, or 0
	most   int     // it never grows further than this
	frozen string  // the text, once name has been called
}

const slotsPerName = 3 // at least; a lookup that meets another name costs as much as two

func newNameTable(s *slab, names, textSize, most int) nameTable {
	return nameTable{text: make([]byte, 0, textSize), start: s.take(names + 1)[:1], slots: s.take(slotsFor(names)), most: most}
}

func slotsFor(names int) int { return 1 << bits.Len(uint(slotsPerName*names)) }

func (t *nameTable) count() int32 { return int32(max(len(t.start)-1, 0)) }

func (t *nameTable) field(n int32) []byte { return t.text[t.start[n]:t.start[n+1]] }

// name cuts all of the strings from one. Nothing may be added after it.
func (t *nameTable) name(n int32) string {
	if t.frozen == "" {
		t.frozen = string(t.text)
	}
	return t.frozen[t.start[n]+lengthSize : t.start[n+1]]
}

// find returns the number of a field, or none.
func (t *nameTable) find(field []byte) int32 { return *t.slotFor(field) - 1 }

// slotFor returns the slot that has a field, or else the empty one where it belongs.
func (t *nameTable) slotFor(field []byte) *int32 {
	size := len(field)
	if size < pairSize {
		whole := shortPair(field)
		for i := firstSlot(whole.mixedInto(wordSeeds.b)); ; i++ {
			slot := &t.slots[i&uint64(len(t.slots)-1)]
			if *slot == 0 {
				return slot
			}
			if known := t.field(*slot - 1); len(known) == size && shortPair(known) == whole {
				return slot
			}
		}
	}
	hash := wordSeeds.b
	for at := pairSize; at < size-pairSize; at += pairSize {
		hash = pairAt(field, at).mixedInto(hash)
	}
	head, tail := pairAt(field, 0), pairAt(field, size-pairSize)
	for i := firstSlot(tail.mixedInto(head.mixedInto(hash))); ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot == 0 {
			return slot
		}
		known := t.field(*slot - 1)
		if len(known) == size && pairAt(known, 0) == head && pairAt(known, size-pairSize) == tail && haveSameMiddle(known, field) {
			return slot
		}
	}
}

func firstSlot(hash uint64) uint64 { return hash * goldenRatio >> 32 }

// add numbers a field that find did not know.
func (t *nameTable) add(field []byte) int32 {
	n := t.count()
	if len(t.start) == cap(t.start) {
		names := min(max(8*int(n), min(16*int(n), 1<<13), 1), t.most)
		numbers := make([]int32, names+1+slotsFor(names))
		t.start, t.slots = append(numbers[:0:names+1], t.start...), numbers[names+1:]
		for known := range n {
			t.put(known)
		}
	}
	if size := len(t.text) + len(field); size > cap(t.text) {
		t.text = append(make([]byte, 0, t.roomFor(int64(size))), t.text...)
	}
	t.text = append(t.text, field...)
	t.start = append(t.start, int32(len(t.text)))
	t.put(n)
	return n
}

// roomFor guesses that the names to come are like those so far. The guess is
// capped, since one member's few long names may come before another's many short ones.
func (t *nameTable) roomFor(textSize int64) int64 {
	const mostGrowth = 16
	guess := textSize / int64(len(t.start)) * int64(cap(t.start))
	return min(max(guess, 2*textSize), mostGrowth*textSize, maxJoinBytes)
}

func (t *nameTable) put(n int32) { *t.slotFor(t.field(n)) = n + 1 }

// runFrom compares fields that lie end to end with those numbered from first on,
// and returns the number after the last that matches. Members mostly list topics in
// the same order, so one comparison replaces many lookups: see nested.
func (t *nameTable) runFrom(first int32, fields []byte) (end int32) {
	limit := t.start[first] + int32(commonPrefix(t.text[t.start[first]:], fields))
	for end = first; end < t.count() && t.start[end+1] <= limit; {
		end++
	}
	return end
}
