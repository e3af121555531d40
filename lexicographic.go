package assignor

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// compareText orders strings as Java does, by UTF-16 code unit. Ids differ too
// early to repay a call to commonPrefix: see surplus.
func compareText[Text string | []byte](a Text, b string) int {
	i, end := 0, min(len(a), len(b))
	for ; i+wordSize <= end; i += wordSize {
		if differs := wordAt([]byte(a), i) ^ wordAt([]byte(b), i); differs != 0 {
			i += bits.TrailingZeros64(differs) / 8
			break
		}
	}
	for ; i < end; i++ {
		if a[i] != b[i] {
			return utf16Rank(a[i]) - utf16Rank(b[i])
		}
	}
	return len(a) - len(b)
}

// utf16Rank puts the lead bytes of U+E000 to U+FFFF last, since Java writes the
// characters above those as surrogates, which sort before them.
func utf16Rank(b byte) int {
	if b == 0xEE || b == 0xEF {
		return int(b) + 0x100
	}
	return int(b)
}

// sortByName orders some of a table's numbers.
func sortByName(numbers []int32, names *nameTable) {
	if !slices.IsSortedFunc(numbers, names.compare) {
		keys := make([]uint64, 2*len(numbers))
		names.sortFrom(lengthSize, numbers, keys[:len(numbers)], keys[len(numbers):])
	}
}

func (t *nameTable) compare(a, b int32) int { return compareText(t.name(a), t.name(b)) }

// sortFrom orders fields that agree up to a byte. Names often start alike, so it sorts
// by a few bytes from where they first differ, and then each run of ties: see chain.
func (t *nameTable) sortFrom(at int, numbers []int32, keys, spare []uint64) {
	const fewTies = 16 // are quicker to compare
	common := t.field(numbers[0])[at:]
	for _, n := range numbers {
		common = common[:commonPrefix(common, t.field(n)[at:])]
	}
	at += len(common)
	for i, n := range numbers {
		keys[i] = keyOf(t.field(n)[at:]) | uint64(n)
	}
	sorted := sortKeys(keys, spare)
	for start, end := 0, 0; end < len(sorted); start = end {
		for ; end < len(sorted) && sorted[end]>>numberBits == sorted[start]>>numberBits; end++ {
			numbers[end] = int32(sorted[end] & (1<<numberBits - 1))
		}
		if ties := numbers[start:end]; len(ties) > fewTies {
			t.sortFrom(at+keyBytes, ties, keys[start:end], spare[start:end])
		} else if len(ties) > 1 {
			slices.SortFunc(ties, t.compare)
		}
	}
}

// A key has the ranks of a few bytes above a name's number. Rank 0 is for the end of
// a name, so names that tie both have all of those bytes.
const keyBytes, rankBits, numberBits = 4, 9, 28

func keyOf(text []byte) (key uint64) {
	for at := range keyBytes {
		if key <<= rankBits; at < len(text) {
			key |= uint64(utf16Rank(text[at]) + 1)
		}
	}
	return key << numberBits
}

// sortKeys is a radix sort on their ranks, which ends in the memory of either list.
func sortKeys(keys, spare []uint64) []uint64 {
	const ranks = 1 << rankBits
	inAll, inAny := keys[0], keys[0]
	for _, key := range keys {
		inAll, inAny = inAll&key, inAny|key
	}
	for shift := uint(numberBits); shift < 64; shift += rankBits {
		lowest, highest := inAll>>shift%ranks, inAny>>shift%ranks
		if lowest == highest {
			continue
		}
		var next [ranks]uint32
		for _, key := range keys {
			next[key>>shift%ranks]++
		}
		for rank, start := lowest, uint32(0); rank <= highest; rank++ {
			next[rank], start = start, start+next[rank]
		}
		for _, key := range keys {
			at := &next[key>>shift%ranks]
			spare[*at] = key
			*at++
		}
		keys, spare = spare, keys
	}
	return keys
}

// compareJoins is the default member order, Java's: static members first, by
// instance id, then the rest by member id.
func compareJoins(a, b *kmsg.JoinGroupResponseMember) int {
	if order := compareInstances(a.InstanceID, b.InstanceID, compareText); order != 0 {
		return order
	}
	if order := compareText(a.MemberID, b.MemberID); order != 0 {
		return order
	}
	// Only a repeated id gets here. Arrival must not decide which copy counts.
	return bytes.Compare(a.ProtocolMetadata, b.ProtocolMetadata)
}

func compareInstances(a, b *string, compare func(a, b string) int) int {
	switch {
	case a != nil && b != nil:
		return compare(*a, *b)
	case a != nil:
		return -1
	case b != nil:
		return 1
	}
	return 0
}

// NaturalOrder is an order for [WithMemberOrder] that reads runs of digits as
// numbers, so that pod-2 comes before pod-10. As in the default order, static
// members come first, by instance id, and then the rest by member id.
func NaturalOrder(a, b Member) int {
	x, y := a.state(), b.state()
	if order := compareInstances(x.join.InstanceID, y.join.InstanceID, compareNatural); order != 0 {
		return order
	}
	return compareNatural(x.id(), y.id())
}

func compareNatural(a, b string) int {
	// Ids mostly start alike, and the first token to differ starts no earlier than this.
	same := commonPrefix([]byte(a), []byte(b))
	for same > 0 && isDigit(a[same-1]) {
		same--
	}
	for a, b = a[same:], b[same:]; a != "" && b != ""; {
		x, y := leadingToken(a), leadingToken(b)
		a, b = a[len(x):], b[len(y):]
		if isDigit(x[0]) && isDigit(y[0]) {
			x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
			if len(x) != len(y) {
				return cmp.Compare(len(x), len(y))
			}
		}
		if order := compareText(x, y); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// leadingToken returns a whole run of digits, or else one byte.
func leadingToken(s string) string {
	end := 1
	for isDigit(s[0]) && end < len(s) && isDigit(s[end]) {
		end++
	}
	return s[:end]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
