package assignor

// A splitter sorts items into classes, such that each of some lists has all of a class
// or none of it. A list takes time with its length alone.
type splitter struct {
	classOf []int32 // by item

	// By class:
	size      []int32
	splitBy   []int32 // the latest list that has any of it
	splitInto []int32 // where that list's items go

	unused []int32 // the numbers that no class has
}

// newSplitter starts with a class for each of the keys, which are below a bound.
func newSplitter(scratch *slab, keyOf []int32, bound int) splitter {
	most := len(keyOf) + 1
	s := splitter{classOf: scratch.take(len(keyOf)), size: scratch.take(most), splitBy: scratch.takeFilled(most, none), splitInto: scratch.take(most)}
	classOfKey, classes := scratch.take(bound), int32(0)
	for item, key := range keyOf {
		if classOfKey[key] == 0 {
			classes++
			classOfKey[key] = classes
		}
		s.classOf[item] = classOfKey[key] - 1
		s.size[s.classOf[item]]++
	}
	s.unused = scratch.take(most)[:most-int(classes)]
	for i := range s.unused {
		s.unused[i] = int32(len(keyOf) - i)
	}
	return s
}

func (s *splitter) count() int { return len(s.size) - len(s.unused) }

// split goes through the lists, and reports false as soon as there are over so many classes.
func (s *splitter) split(by *lists, most int) bool {
	for list := int32(0); list < by.count() && s.count() <= most; list++ {
		s.splitByOne(list, by.at(list))
	}
	return s.count() <= most
}

func (s *splitter) splitByOne(list int32, items []int32) {
	classOf, size, splitBy, splitInto, unused := s.classOf, s.size, s.splitBy, s.splitInto, s.unused
	for _, item := range items {
		class := classOf[item]
		if splitBy[class] != list {
			if size[class] == 1 {
				continue
			}
			last := len(unused) - 1
			splitBy[class], splitInto[class], unused = list, unused[last], unused[:last]
		}
		classOf[item] = splitInto[class]
		size[splitInto[class]]++
		if size[class]--; size[class] == 0 {
			unused = append(unused, class)
		}
	}
	s.unused = unused
}

// finish numbers the classes in the order of their first items, which it returns too.
func (s *splitter) finish() (classOf, firstOf []int32) {
	numberOf, firstOf := s.splitBy, s.splitInto[:0]
	fill(numberOf, none)
	for item, class := range s.classOf {
		if numberOf[class] == none {
			numberOf[class], firstOf = int32(len(firstOf)), append(firstOf, int32(item))
		}
		s.classOf[item] = numberOf[class]
	}
	return s.classOf, firstOf
}
