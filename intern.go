package assignor

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
)

// none stands for a missing index of any kind.
const none = -1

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
	return hashIndex{slots: s.take(4 << bits.Len(uint(expected)))}
}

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

func (x *hashIndex) add(hash uint64, number int32) {
	if x.used++; 4*x.used > len(x.slots) {
		old := x.slots
		x.slots = make([]int32, grown(len(old)))
		for i := 0; i < len(old); i += 2 {
			if old[i+1] != 0 {
				x.put(old[i], old[i+1])
			}
		}
	}
	x.put(int32(hash), number+1)
}

func (x *hashIndex) put(hash, entry int32) {
	mask := uint32(len(x.slots) - 2)
	i := uint32(hash) & mask
	for x.slots[i+1] != 0 {
		i = (i + 2) & mask
	}
	x.slots[i], x.slots[i+1] = hash, entry
}

// A nameSet numbers distinct byte strings, without copying them.
type nameSet struct {
	names [][]byte
	index hashIndex
	most  int // it never grows further than this
}

func newNameSet(s *slab, expected, most int) nameSet {
	return nameSet{names: make([][]byte, 0, expected), index: newHashIndex(s, expected), most: most}
}

// isAt checks a guess, which is far cheaper than find. Members mostly list topics
// in the same order, so the next number is a good one: see million-leave.
func (s *nameSet) isAt(name []byte, guess int32) bool {
	return uint(guess) < uint(len(s.names)) && string(s.names[guess]) == string(name)
}

// find returns the number of a name, or none.
func (s *nameSet) find(name []byte) int32 { return s.findHashed(name, maphash.Bytes(hashSeed, name)) }

func (s *nameSet) findHashed(name []byte, hash uint64) int32 {
	return s.index.find(hash, func(n int32) bool { return bytes.Equal(s.names[n], name) })
}

func (s *nameSet) intern(name []byte) int32 {
	hash := maphash.Bytes(hashSeed, name)
	number := s.findHashed(name, hash)
	if number == none {
		number = int32(len(s.names))
		if len(s.names) == cap(s.names) {
			s.names = append(make([][]byte, 0, min(grown(len(s.names)), s.most)), s.names...)
		}
		s.names = append(s.names, name)
		s.index.add(hash, number)
	}
	return number
}

// A listSet numbers distinct lists.
type listSet struct {
	lists
	index hashIndex
}

func newListSet(s *slab, count, size int) listSet {
	return listSet{lists: newLists(s, count, size), index: newHashIndex(s, count)}
}

// intern returns the number of a list, and copies the list if it is new.
func (s *listSet) intern(list []int32) int32 {
	hash := listSeed
	for _, item := range list {
		high, low := bits.Mul64(hash^uint64(item), 0x9E3779B97F4A7C15)
		hash = high ^ low
	}
	number := s.index.find(hash, func(n int32) bool { return slices.Equal(s.at(n), list) })
	if number == none {
		s.items = append(withRoom(s.items, len(list)), list...)
		number = s.close()
		s.index.add(hash, number)
	}
	return number
}
