package assignor

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A leader meets a topic's name in every subscription and every claim. Names are too
// short to repay a call to the runtime's hash or comparison, so they are taken two words
// at a time: see BenchmarkNames.

const (
	wordSize = 8
	pairSize = 2 * wordSize
)

// A wordPair is pairSize bytes of a field, or all of a shorter one.
type wordPair struct{ a, b uint64 }

func wordAt(b []byte, at int) uint64 {
	return binary.LittleEndian.Uint64(b[at : at+wordSize : at+wordSize])
}

func pairAt(b []byte, at int) wordPair {
	pair := b[at : at+pairSize : at+pairSize]
	return wordPair{binary.LittleEndian.Uint64(pair), binary.LittleEndian.Uint64(pair[wordSize:])}
}

// shortPair covers a field of less than pairSize bytes with its two ends, which overlap.
func shortPair(field []byte) wordPair {
	if len(field) >= wordSize {
		return wordPair{binary.LittleEndian.Uint64(field), binary.LittleEndian.Uint64(field[len(field)-wordSize:])}
	}
	if len(field) >= 4 {
		return wordPair{uint64(binary.LittleEndian.Uint32(field)), uint64(binary.LittleEndian.Uint32(field[len(field)-4:]))}
	}
	return wordPair{uint64(binary.LittleEndian.Uint16(field)), uint64(field[len(field)-1])}
}

// haveSameMiddle compares what lies between a field's first pair and its last with
// the same bytes of other. Converting to arrays, not pointers, would copy them.
func haveSameMiddle(field, other []byte) bool {
	for at := pairSize; at < len(field)-pairSize; at += pairSize {
		if *(*[pairSize]byte)(field[at : at+pairSize : at+pairSize]) != *(*[pairSize]byte)(other[at : at+pairSize : at+pairSize]) {
			return false
		}
	}
	return true
}

var wordSeeds = wordPair{rand.Uint64(), rand.Uint64()}

// mixedInto adds a pair to a hash.
func (p wordPair) mixedInto(hash uint64) uint64 { return mix(p.a^wordSeeds.a, p.b^hash) }

// commonPrefix returns how many bytes a and b start with in common.
func commonPrefix(a, b []byte) (n int) {
	const block = 2 * pairSize
	end := min(len(a), len(b))
	for ; n+block <= end; n += block {
		x, y := a[n:n+block:n+block], b[n:n+block:n+block]
		if pairAt(x, 0) != pairAt(y, 0) || pairAt(x, pairSize) != pairAt(y, pairSize) {
			break
		}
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
