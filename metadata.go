package assignor

import (
	"bytes"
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

// A span is a part of a member's join bytes. An empty part is span{}.
type span struct{ start, end int32 }

func spanOf(start, end int) span {
	if start == end {
		return span{}
	}
	return span{int32(start), int32(end)}
}

// A subscription says where the parts of one member's join bytes are.
type subscription struct {
	claimsAt   span // an array of names with partitions
	rackAt     span
	profileAt  span // or lostProfile
	generation int32
}

// lostProfile stands for one that lies in user data that cannot be read.
var lostProfile = span{none, none}

// read checks any version, and returns where the topics end. If they are
// knownTopics, an array that was checked before, one comparison replaces the walk.
func (s *subscription) read(format wireFormat, b, knownTopics []byte) (topicsEnd int, areKnown bool, err error) {
	if !hasVersion(b) {
		return 0, false, versionFault(b)
	}
	topicsEnd = versionSize + len(knownTopics)
	if areKnown = knownTopics != nil && bytes.HasPrefix(b[versionSize:], knownTopics); !areKnown {
		if topicsEnd = skipNames(b, versionSize); topicsEnd < 0 {
			return 0, false, topicListErrors.of(topicsEnd)
		}
	}
	dataEnd := skipNullableBytes(b, topicsEnd)
	if dataEnd < 0 {
		return 0, false, userDataErrors.of(dataEnd)
	}
	if err := s.readLaterFields(int16At(b, 0), b, dataEnd); err != nil {
		return 0, false, err
	}
	if format != formatCooperative {
		s.claimsAt, s.generation = span{}, noGeneration
	}
	switch b, data := b[:dataEnd], topicsEnd+4; format {
	case formatPlain:
		if isProfile(b[data:]) {
			s.profileAt = spanOf(data, dataEnd)
		}
	case formatSticky:
		s.readStickyData(b, data)
	case formatCooperative:
		s.readCooperativeData(b, data)
	}
	s.generation = max(s.generation, noGeneration)
	return topicsEnd, areKnown, nil
}

// readLaterFields reads those that came with versions 1 to 3.
func (s *subscription) readLaterFields(version int, b []byte, at int) error {
	*s = subscription{generation: noGeneration}
	// kafka-go says version 1 and sends the fields of version 0.
	if version == 0 || version == 1 && at == len(b) {
		return nil
	}
	end, _ := skipPartitionLists(b, at)
	if end < 0 {
		return ownedListErrors.of(end)
	}
	if s.claimsAt = spanOf(at, end); version == 1 {
		return nil
	}
	if at = end + 4; at > len(b) {
		return generationErrors.cutShort
	}
	if s.generation = int32At(b, end); version == 2 {
		return nil
	}
	if end = skipNullableString(b, at); end < 0 {
		return rackErrors.of(end)
	}
	s.rackAt = spanOf(at+lengthSize, end)
	return nil
}

// readStickyData reads b[at:]. It takes data that it cannot read for another program's.
func (s *subscription) readStickyData(b []byte, at int) {
	end, lastEntry := skipPartitionLists(b, at)
	if end < 0 || end < len(b) && end+4 > len(b) {
		if bytes.Contains(b[at:], []byte(profileMagic)) {
			s.profileAt = lostProfile
		}
		return
	}
	if s.claimsAt = spanOf(at, end); end < len(b) {
		s.generation = int32At(b, end)
	}
	if lastEntry < end {
		if field, nameEnd := fieldAt(b, lastEntry); isProfile(field[lengthSize:]) {
			s.profileAt = spanOf(lastEntry+lengthSize, nameEnd)
		}
	}
}

// readCooperativeData reads b[at:]. It also finds the generation of members whose
// version has no field for it. Java and sarama send it alone, librdkafka and
// franz-go after their claims.
func (s *subscription) readCooperativeData(b []byte, at int) {
	if at+4 > len(b) {
		return
	}
	hasProfile := isProfile(b[at+4:])
	if hasProfile {
		s.profileAt = spanOf(at+4, len(b))
	}
	if s.generation >= 0 {
		return
	}
	if at+4 == len(b) || hasProfile {
		s.generation = int32At(b, at)
	} else if end, _ := skipPartitionLists(b, at); end > 0 && end+4 == len(b) {
		s.generation = int32At(b, end)
	}
}
