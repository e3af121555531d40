package assignor

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// none stands for a missing index of any kind.
const none = -1

// goldenRatio is 2⁶⁴ over that ratio, which spreads what it multiplies.
const goldenRatio = 0x9E3779B97F4A7C15

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// Numbers are given in order of arrival, so the seed never shows in a plan.
var (
	hashSeed = maphash.MakeSeed()
	listSeed = maphash.String(hashSeed, "")
)

// A hashIndex finds the number of a value that its caller stores. Unlike a map,
// which allocates for every thousand entries, it is one allocation.
type hashIndex struct {
	slots []int32 // pairs: a hash, and its value's number plus one
	used  int
}

func newHashIndex(s *slab, expected int) hashIndex {
	return hashIndex{slots: s.take(indexSize(expected))}
}

func indexSize(expected int) int { return 4 << bits.Len(uint(expected)) }

// find returns the number with this hash that matches, or none.
func (x *hashIndex) find(hash uint64, matches func(number int32) bool) int32 {
	mask := uint32(len(x.slots) - 2)
	for i := uint32(hash) & mask; x.slots[i+1] != 0; i = (i + 2) & mask {
		if x.slots[i] == int32(hash) && matches(x.slots[i+1]-1) {
			return x.slots[i+1] - 1
		}
	}
	return none
}

// peek returns the number in the first slot that find would try, if it has this hash. It needs no call.
func (x *hashIndex) peek(hash uint64) int32 {
	if i := uint32(hash) & uint32(len(x.slots)-2); x.slots[i] == int32(hash) {
		return x.slots[i+1] - 1
	}
	return none
}

func (x *hashIndex) add(hash uint64, number int32) {
	if x.used++; 4*x.used > len(x.slots) {
		x.moveInto(make([]int32, grown(len(x.slots))))
	}
	x.put(int32(hash), number+1)
}

func (x *hashIndex) moveInto(slots []int32) {
	old := x.slots
	x.slots = slots
	for i := 0; i < len(old); i += 2 {
		if old[i+1] != 0 {
			x.put(old[i], old[i+1])
		}
	}
}

func (x *hashIndex) put(hash, entry int32) {
	mask := uint32(len(x.slots) - 2)
	i := uint32(hash) & mask
	for x.slots[i+1] != 0 {
		i = (i + 2) & mask
	}
	x.slots[i], x.slots[i+1] = hash, entry
}

// A listSet numbers distinct lists.
type listSet struct {
	lists
	index hashIndex
}

func newListSet(s *slab, count, size int) listSet {
	one := slab{shared: s.take(count + 1 + size + indexSize(count))}
	return listSet{lists: newLists(&one, count, size), index: newHashIndex(&one, count)}
}

// intern returns the number of a list, and copies the list if it is new.
func (s *listSet) intern(list []int32) int32 {
	hash := listSeed
	for _, item := range list {
		hash = mix(hash^uint64(item), goldenRatio)
	}
	number := s.index.find(hash, func(n int32) bool { return slices.Equal(s.at(n), list) })
	if number == none {
		if len(s.start) == cap(s.start) {
			s.grow(len(list))
		}
		s.items = append(withRoom(s.items, len(list)), list...)
		number = s.close()
		s.index.add(hash, number)
	}
	return number
}

// grow makes room for more lists like those so far, in one allocation.
func (s *listSet) grow(nextSize int) {
	count := grown(len(s.start))
	const typicalSize = 8 // longer lists get their room as they come
	size, slots := len(s.items)+count*min(1+nextSize, typicalSize), indexSize(count-1)
	numbers := make([]int32, count+size+slots)
	s.start, s.items = append(numbers[:0:count], s.start...), append(numbers[count:count:count+size], s.items...)
	s.index.moveInto(numbers[count+size:])
}
