package assignor

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// A nameTable numbers names in order of first mention. It takes them as fields:
// as they are on the wire, with their length in front.
//
// A leader looks up a name for every subscription and every claim, so the table
// hashes and compares most as four words, without a call: see random-leave.
type nameTable struct {
	text   []byte  // the fields, end to end
	start  []int32 // field n spans start[n] up to start[n+1]
	slots  []int32 // a number plus one, or 0
	most   int     // it never grows further than this
	frozen string  // the text, once name has been called
}

const (
	wordSize     = 8
	slotsPerName = 3 // at least; a lookup that meets another name costs as much as two
)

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
func (t *nameTable) find(field []byte) int32 {
	if !isFourWords(field) {
		return t.findAnySize(field)
	}
	words, mask := endsOf(field), uint64(len(t.slots)-1)
	for i := words.hash(); ; i++ {
		n := t.slots[i&mask] - 1
		if n == none {
			return none
		}
		if known := t.field(n); len(known) == len(field) && endsOf(known) == words {
			return n
		}
	}
}

func (t *nameTable) findAnySize(field []byte) int32 {
	mask := uint64(len(t.slots) - 1)
	for i := hashField(field); ; i++ {
		if n := t.slots[i&mask] - 1; n == none || bytes.Equal(t.field(n), field) {
			return n
		}
	}
}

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

func (t *nameTable) put(n int32) {
	i, mask := hashField(t.field(n)), uint64(len(t.slots)-1)
	for t.slots[i&mask] != 0 {
		i++
	}
	t.slots[i&mask] = n + 1
}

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

// commonPrefix returns how many bytes a and b start with in common.
func commonPrefix(a, b []byte) (n int) {
	const block = 4 * wordSize
	end := min(len(a), len(b))
	for n+block <= end && endsOf(a[n:n+block:n+block]) == endsOf(b[n:n+block:n+block]) {
		n += block
	}
	for ; n+wordSize <= end; n += wordSize {
		if differs := wordAt(a, n) ^ wordAt(b, n); differs != 0 {
			return n + bits.TrailingZeros64(differs)/8
		}
	}
	for n < end && a[n] == b[n] {
		n++
	}
	return n
}

func wordAt(b []byte, at int) uint64 {
	return binary.LittleEndian.Uint64(b[at : at+wordSize : at+wordSize])
}

// fourWords are the first two and the last two of some bytes.
type fourWords struct{ a, b, c, d uint64 }

var wordSeeds = fourWords{rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64()}

// isFourWords says whether the ends of a field cover it.
func isFourWords(field []byte) bool { return len(field) >= 2*wordSize && len(field) <= 4*wordSize }

// endsOf needs two words at least.
func endsOf(b []byte) fourWords {
	head, tail := (*[2 * wordSize]byte)(b), (*[2 * wordSize]byte)(b[len(b)-2*wordSize:])
	return fourWords{
		binary.LittleEndian.Uint64(head[:]), binary.LittleEndian.Uint64(head[wordSize:]),
		binary.LittleEndian.Uint64(tail[:]), binary.LittleEndian.Uint64(tail[wordSize:]),
	}
}

func (w fourWords) hash() uint64 {
	return mix(mix(w.a^wordSeeds.a, w.b^wordSeeds.b)^w.c^wordSeeds.c, w.d^wordSeeds.d) * goldenRatio >> 32
}

func hashField(field []byte) uint64 {
	if isFourWords(field) {
		return endsOf(field).hash()
	}
	return maphash.Bytes(hashSeed, field)
}
