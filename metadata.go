package assignor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The consumer protocol's bytes are laid out in docs/formats.md. This file reads
// a member's subscription; every length is checked here, once, so that later
// phases can walk the same bytes without checks.

// A wireFormat is one of the three ways in which the standard protocols use
// those bytes.
type wireFormat uint8

const (
	formatPlain       wireFormat = iota // no claims: "range" and "roundrobin"
	formatSticky                        // claims in the user data
	formatCooperative                   // claims in the owned list
)

const (
	noGeneration = -1
	nullLength   = -1
	versionSize  = 2
	lengthSize   = 2             // of a string
	maxNameBytes = math.MaxInt16 // the longest string that the protocol can carry
)

var (
	errCutShort = errors.New("is cut short")
	errNegative = errors.New("has a negative length")
)

func int16At(b []byte, at int) int { return int(int16(binary.BigEndian.Uint16(b[at : at+2 : at+2]))) }

func int32At(b []byte, at int) int32 { return int32(binary.BigEndian.Uint32(b[at : at+4 : at+4])) }

// A subscription is one member's join bytes, checked. Its slices point into them.
type subscription struct {
	topics     []byte // an array of names
	claims     []byte // an array of names with partitions, or nothing
	rack       []byte
	profile    []byte // nil if the member sent none
	generation int32
	// lostProfile is set if a profile lies in user data that cannot be read.
	lostProfile bool
}

// readSubscription reads any version. knownTopics is an array that was checked
// before: if this member's is the same, one comparison replaces the walk.
func readSubscription(format wireFormat, b, knownTopics []byte) (s subscription, err error) {
	s.generation = noGeneration
	r := fieldReader{bytes: b}
	version := r.version()
	if knownTopics != nil && r.err == nil && bytes.HasPrefix(b[r.at:], knownTopics) {
		s.topics, r.at = knownTopics, r.at+len(knownTopics)
	} else {
		s.topics = r.names("topic list")
	}
	userData := r.nullableBytes("user data")
	var owned []byte
	// kafka-go says version 1 and sends the fields of version 0.
	if version > 1 || version == 1 && r.left() > 0 {
		owned, _ = r.partitionLists("owned list")
	}
	generation := int32(noGeneration)
	if version >= 2 {
		generation = r.int32("generation")
	}
	if version >= 3 {
		s.rack = r.nullableString("rack")
	}
	if r.err != nil {
		return subscription{}, r.failure()
	}

	switch format {
	case formatPlain:
		if isProfile(userData) {
			s.profile = userData
		}
	case formatSticky:
		s.readStickyData(userData)
	case formatCooperative:
		s.claims, s.generation = owned, generation
		s.readCooperativeData(userData)
	}
	s.generation = max(s.generation, noGeneration)
	return s, nil
}

// readStickyData takes data that it cannot read for another program's.
func (s *subscription) readStickyData(data []byte) {
	r := fieldReader{bytes: data}
	claims, lastName := r.partitionLists("claims")
	generation := int32(noGeneration)
	if r.left() > 0 {
		generation = r.int32("generation")
	}
	if r.err != nil {
		s.lostProfile = bytes.Contains(data, []byte(profileMagic))
		return
	}
	s.claims, s.generation = claims, generation
	if isProfile(lastName) {
		s.profile = lastName
	}
}

// readCooperativeData also finds the generation of members whose version has no
// field for it. Java and sarama send it alone, librdkafka and franz-go after
// their claims.
func (s *subscription) readCooperativeData(data []byte) {
	if len(data) < 4 {
		return
	}
	if isProfile(data[4:]) {
		s.profile = data[4:]
	}
	if s.generation >= 0 {
		return
	}
	if len(data) == 4 || s.profile != nil {
		s.generation = int32At(data, 0)
		return
	}
	r := fieldReader{bytes: data}
	if r.partitionLists("claims"); r.err == nil && r.left() == 4 {
		s.generation = r.int32("generation")
	}
}

// A fieldReader reads fields in turn. After its first error it reads zeros.
type fieldReader struct {
	bytes []byte
	at    int
	err   error
	field string // the one that err is about
}

func (r *fieldReader) fail(field string, err error) {
	if r.err == nil {
		r.field, r.err = field, err
	}
	r.at = len(r.bytes)
}

func (r *fieldReader) left() int { return len(r.bytes) - r.at }

func (r *fieldReader) failure() error { return fmt.Errorf("%s %w", r.field, r.err) }

func (r *fieldReader) take(field string, size int) []byte {
	switch {
	case size < 0:
		r.fail(field, errNegative)
	case size > r.left():
		r.fail(field, errCutShort)
	default:
		r.at += size
		return r.bytes[r.at-size : r.at]
	}
	return nil
}

func (r *fieldReader) int16(field string) int {
	if r.left() < 2 {
		r.fail(field, errCutShort)
		return 0
	}
	r.at += 2
	return int16At(r.bytes, r.at-2)
}

func (r *fieldReader) int32(field string) int32 {
	if r.left() < 4 {
		r.fail(field, errCutShort)
		return 0
	}
	r.at += 4
	return int32At(r.bytes, r.at-4)
}

func (r *fieldReader) version() int {
	version := r.int16("version")
	if version < 0 {
		r.fail("version", fmt.Errorf("%d is negative", version))
	}
	return version
}

func (r *fieldReader) nullableBytes(field string) []byte {
	if size := r.int32(field); size != nullLength {
		return r.take(field, int(size))
	}
	return nil
}

func (r *fieldReader) nullableString(field string) []byte {
	if size := r.int16(field); size != nullLength {
		return r.take(field, size)
	}
	return nil
}

// arrayLength reads a null array as an empty one.
func (r *fieldReader) arrayLength(field string) int32 {
	length := r.int32(field)
	if length < nullLength {
		r.fail(field, errNegative)
	}
	return max(length, 0)
}

// names returns an array of strings, with its length in front.
func (r *fieldReader) names(field string) []byte {
	start := r.at
	b, end := r.bytes, start+4
	for range r.arrayLength(field) {
		if end+2 > len(b) {
			r.fail(field, errCutShort)
			return nil
		}
		size := int16At(b, end)
		if size < 0 {
			r.fail(field, errNegative)
			return nil
		}
		end += 2 + size
	}
	return r.takeFrom(start, field, end)
}

// partitionLists returns an array of topics with their partitions, with its
// length in front, and the name in its last entry.
func (r *fieldReader) partitionLists(field string) (array, lastName []byte) {
	start := r.at
	b, end := r.bytes, start+4
	nameStart, nameEnd := 0, 0
	for range r.arrayLength(field) {
		if end+2 > len(b) {
			r.fail(field, errCutShort)
			return nil, nil
		}
		nameStart, nameEnd = end+2, end+2+int16At(b, end)
		if nameEnd < nameStart {
			r.fail(field, errNegative)
			return nil, nil
		}
		if end = nameEnd + 4; end > len(b) {
			r.fail(field, errCutShort)
			return nil, nil
		}
		switch count := int32At(b, nameEnd); {
		case uint32(count) <= uint32(len(b)-end)/4:
			end += 4 * int(count)
		case count >= 0:
			r.fail(field, errCutShort)
			return nil, nil
		case count != nullLength:
			r.fail(field, errNegative)
			return nil, nil
		}
	}
	return r.takeFrom(start, field, end), b[nameStart:nameEnd]
}

// takeFrom goes back to start, and takes the bytes from there up to end.
func (r *fieldReader) takeFrom(start int, field string, end int) []byte {
	if r.err != nil {
		return nil
	}
	r.at = start
	return r.take(field, end-start)
}

// entriesOf returns the length of a checked array, and its entries.
func entriesOf(array []byte) (count int, entries []byte) {
	if len(array) == 0 {
		return 0, nil
	}
	return int(max(int32At(array, 0), 0)), array[4:]
}

// fieldAt returns a string of a checked array with its length in front, and where
// it ends. An offset is quicker to advance than a slice in the leader's longest loops.
func fieldAt(array []byte, at int) (field []byte, end int) {
	end = at + lengthSize + int(uint16(int16At(array, at)))
	return array[at:end], end
}

// cutName splits checked entries after their first string.
func cutName(entries []byte) (name, rest []byte) {
	field, end := fieldAt(entries, 0)
	return field[lengthSize:], entries[end:]
}

// cutPartitions splits checked entries after an array of partitions, four bytes each.
func cutPartitions(entries []byte) (partitions, rest []byte) {
	end := 4 + 4*int(max(int32At(entries, 0), 0))
	return entries[4:end], entries[end:]
}
