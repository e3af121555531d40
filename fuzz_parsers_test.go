package assignor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Each fuzzer here sets one parser against kmsg. The two may differ in one way:
// kmsg takes any negative length for null, where we accept only -1.

// A fuzzEntry is a topic with partitions, as sent: unsorted, and maybe repeated.
type fuzzEntry = kmsg.StickyMemberMetadataCurrentAssignment

var (
	fuzzProfile = []byte(profileMagic + "\x01\x00\x03\x01\x00\x02hi")
	fuzzEntries = []fuzzEntry{{Topic: "b", Partitions: []int32{2, -1, 2}}, {Topic: "a", Partitions: []int32{0, 1}}, {Topic: "b"}}
)

func fuzzStickyBytes(generation int32, entries ...fuzzEntry) []byte {
	return (&kmsg.StickyMemberMetadata{CurrentAssignment: entries, Generation: generation}).AppendTo(nil)
}

// walkEntries reads a checked array as the leader does, without checks.
func walkEntries(array []byte) (walked []fuzzEntry) {
	for _, entries := entriesOf(array); len(entries) > 0; {
		var name, partitions []byte
		name, entries = cutName(entries)
		partitions, entries = cutPartitions(entries)
		entry := fuzzEntry{Topic: string(name)}
		for at := 0; at < len(partitions); at += 4 {
			entry.Partitions = append(entry.Partitions, int32At(partitions, at))
		}
		walked = append(walked, entry)
	}
	return walked
}

func walkNames(array []byte) (names []string) {
	for _, entries := entriesOf(array); len(entries) > 0; {
		var name []byte
		name, entries = cutName(entries)
		names = append(names, string(name))
	}
	return names
}

// A fuzzSubscription is a subscription with its parts cut out.
type fuzzSubscription struct {
	topics, claims, rack, profile []byte
	generation                    int32
	lostProfile                   bool
}

func (s subscription) cutFrom(b []byte) fuzzSubscription {
	cut := func(at span) []byte {
		if at.end <= 0 {
			return nil
		}
		return b[at.start:at.end]
	}
	return fuzzSubscription{
		claims: cut(s.claimsAt), rack: cut(s.rackAt), profile: cut(s.profileAt),
		generation: s.generation, lostProfile: s.profileAt == lostProfile,
	}
}

func readSubscription(format wireFormat, b, knownTopics []byte) (fuzzSubscription, error) {
	var s subscription
	topicsEnd, _, err := s.read(format, b, knownTopics)
	if err != nil {
		return fuzzSubscription{}, err
	}
	cut := s.cutFrom(b)
	cut.topics = b[versionSize:topicsEnd]
	return cut, nil
}

func readUserData(read func(*subscription, []byte, int), data []byte, generation int32) fuzzSubscription {
	s := subscription{generation: generation}
	read(&s, data, 0)
	return s.cutFrom(data)
}

// readWithKmsg also accepts kafka-go's version 1 with the fields of version 0.
func readWithKmsg(b []byte) (kmsg.ConsumerMemberMetadata, error) {
	var meta kmsg.ConsumerMemberMetadata
	err := meta.ReadFrom(b)
	if err != nil && bytes.HasPrefix(b, []byte{0, 1}) {
		meta = kmsg.ConsumerMemberMetadata{}
		if meta.ReadFrom(slices.Concat([]byte{0, 0}, b[2:])) == nil && len(meta.AppendTo(nil)) == len(b) {
			return meta, nil
		}
	}
	return meta, err
}

func FuzzSubscription(f *testing.F) {
	for version := range int16(5) {
		for _, userData := range [][]byte{nil, {}, {0, 0, 0, 7}, fuzzProfile, slices.Concat([]byte{0, 0, 0, 7}, fuzzProfile), fuzzStickyBytes(7, fuzzEntries...)} {
			f.Add((&kmsg.ConsumerMemberMetadata{
				Version: version, Topics: []string{"b", "a", "b"}, UserData: userData, Generation: 7, Rack: new("r"),
				OwnedPartitions: []kmsg.ConsumerMemberMetadataOwnedPartition{{Topic: "a", Partitions: []int32{1, 0}}},
			}).AppendTo(nil))
		}
	}
	f.Add([]byte("\x00\x01\x00\x00\x00\x01\x00\x01a\xff\xff\xff\xff"))
	f.Add([]byte("\x00\x00\x7f\xff\xff\xff"))
	f.Add([]byte("\x00\x00\xff\xff\xff\xfe\xff\xff\xff\xfe"))
	f.Add([]byte("\xff\xff\x00\x00\x00\x00\xff\xff\xff\xff"))

	anotherTopicList := appendNames(nil, []string{"a"})
	f.Fuzz(func(t *testing.T, b []byte) {
		sent := bytes.Clone(b)
		want, wantErr := readWithKmsg(b)
		for _, format := range []wireFormat{formatPlain, formatSticky, formatCooperative} {
			got, err := readSubscription(format, b, nil)
			for _, known := range [][]byte{got.topics, anotherTopicList} {
				again, againErr := readSubscription(format, b, known)
				require.Equal(t, err, againErr)
				require.Equal(t, got, again, "a known topic list changed the result")
			}
			if wantErr != nil || want.Version < 0 {
				require.Error(t, err)
				continue
			}
			if errors.Is(err, errNegative) {
				got, err = readSubscription(format, want.AppendTo(nil), nil)
			}
			require.NoError(t, err)
			requireSameSubscription(t, format, want, got)
		}
		require.Equal(t, sent, b, "the input was changed")
	})
}

func requireSameSubscription(t *testing.T, format wireFormat, want kmsg.ConsumerMemberMetadata, got fuzzSubscription) {
	require.Equal(t, want.Topics, walkNames(got.topics))
	if want.Rack != nil {
		require.Equal(t, *want.Rack, string(got.rack))
	} else {
		require.Empty(t, got.rack)
	}
	var fromData fuzzSubscription
	switch format {
	case formatPlain:
		if fromData.generation = noGeneration; isProfile(want.UserData) {
			fromData.profile = want.UserData
		}
	case formatSticky:
		fromData = readUserData((*subscription).readStickyData, want.UserData, noGeneration) // FuzzStickyData judges this
	case formatCooperative:
		var owned []fuzzEntry
		for _, entry := range want.OwnedPartitions {
			owned = append(owned, fuzzEntry(entry))
		}
		fromData = readUserData((*subscription).readCooperativeData, want.UserData, want.Generation)
		fromData.claims = fuzzStickyBytes(noGeneration, owned...)
	}
	require.Equal(t, walkEntries(fromData.claims), walkEntries(got.claims))
	require.Equal(t, fromData.profile, got.profile)
	require.Equal(t, max(fromData.generation, noGeneration), got.generation)
}

func FuzzStickyData(f *testing.F) {
	withProfile := fuzzStickyBytes(7, fuzzEntries[1], fuzzEntry{Topic: string(fuzzProfile)})
	for _, seed := range [][]byte{
		{}, {0, 0, 0, 7}, slices.Concat([]byte{0, 0, 0, 7}, fuzzProfile), {0x7f, 0xff, 0xff, 0xff}, {0xff, 0xff, 0xff, 0xfe, 0, 0, 0, 7},
		fuzzStickyBytes(noGeneration, fuzzEntries...), fuzzStickyBytes(7, fuzzEntries...), withProfile, withProfile[:len(withProfile)-5],
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want kmsg.StickyMemberMetadata
		readable := want.ReadFrom(data) == nil
		tidy := want.AppendTo(nil)
		// Other bytes than kmsg's own mean a negative length, which may or may not be -1.
		plain := readable && bytes.HasPrefix(data, tidy)

		got := readUserData((*subscription).readStickyData, data, noGeneration)
		if got.claims == nil {
			require.False(t, plain, "kmsg reads it")
			require.Equal(t, fuzzSubscription{generation: noGeneration, lostProfile: bytes.Contains(data, []byte(profileMagic))}, got)
		} else {
			require.True(t, readable, "kmsg refuses it")
			require.Equal(t, want.CurrentAssignment, walkEntries(got.claims))
			require.Equal(t, want.Generation, got.generation)
			var profile []byte
			if last := len(want.CurrentAssignment) - 1; last >= 0 && isProfile([]byte(want.CurrentAssignment[last].Topic)) {
				profile = []byte(want.CurrentAssignment[last].Topic)
			}
			require.Equal(t, profile, got.profile)
		}

		// Under "cooperative-sticky" the same bytes give at most a generation and a profile.
		cooperative := fuzzSubscription{generation: noGeneration}
		switch {
		case len(data) > 4 && isProfile(data[4:]):
			cooperative.generation, cooperative.profile = int32At(data, 0), data[4:]
		case len(data) == 4:
			cooperative.generation = int32At(data, 0)
		case got.claims != nil && len(data) == len(tidy):
			cooperative.generation = want.Generation
		}
		undated := readUserData((*subscription).readCooperativeData, data, noGeneration)
		dated := readUserData((*subscription).readCooperativeData, data, 5)
		require.Equal(t, cooperative, undated)
		require.Equal(t, fuzzSubscription{generation: 5, profile: cooperative.profile}, dated)
	})
}

func FuzzProfile(f *testing.F) {
	f.Add(fuzzProfile[len(profileMagic):], 3, true)
	f.Add([]byte("\x02\xff\xff\xff\x00\x01xlater fields"), -1, false)
	f.Add([]byte("\x00\x00\x01\x00\x00\x00"), maxWeight+1, false)
	f.Add([]byte("\x01\x00\x00\x00\xff\xff"), 0, true)
	f.Add([]byte{}, maxWeight, false)
	f.Fuzz(func(t *testing.T, b []byte, weight int, draining bool) {
		// Any bytes after the magic give a profile that is safe to use.
		got, err := decodeProfile(slices.Concat([]byte(profileMagic), b))
		if len(b) < 6 || b[0] == 0 || int(binary.BigEndian.Uint16(b[4:])) > len(b)-6 {
			require.ErrorIs(t, err, errProfileDamaged)
			require.Equal(t, Profile{Weight: 1}, got)
		} else {
			require.NotErrorIs(t, err, errProfileDamaged)
			require.Equal(t, min(max(int(binary.BigEndian.Uint16(b[1:])), 1), maxWeight), got.Weight)
			require.Equal(t, b[3]&1 == 1, got.Draining)
			require.Equal(t, string(b[6:][:binary.BigEndian.Uint16(b[4:])]), string(got.Data))
		}

		// Any profile reaches the leader under every format, corrections included.
		encoded, corrected := encodeProfile(Profile{Weight: weight, Draining: draining, Data: b})
		require.Equal(t, weight < 0 || weight > maxWeight || len(b) > maxProfileData, corrected != nil)
		want := Profile{Weight: min(max(weight, 1), maxWeight), Draining: draining}
		if len(b) > 0 && len(b) <= maxProfileData {
			want.Data = b
		}
		for _, format := range []wireFormat{formatPlain, formatSticky, formatCooperative} {
			join := writeSubscription(format, []string{"a"}, claimList{byTopic: map[string][]int32{"a": {1}}, generation: 7}, encoded)
			require.NoError(t, new(kmsg.ConsumerMemberMetadata).ReadFrom(join))
			s, err := readSubscription(format, join, nil)
			require.NoError(t, err)
			got, err := decodeProfile(s.profile)
			require.Equal(t, corrected, err)
			require.Equal(t, want, got)
		}
	})
}

func FuzzAssignment(f *testing.F) {
	for version := range int16(5) {
		for _, entries := range [][]fuzzEntry{nil, fuzzEntries, fuzzEntries[1:2], {fuzzEntries[1], {Topic: "b", Partitions: []int32{3}}}} {
			f.Add(slices.Concat(appendInt16(nil, int(version)), fuzzStickyBytes(noGeneration, entries...), []byte{0, 0, 0, 1, 9}))
		}
	}
	f.Add([]byte{})
	f.Add([]byte("\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Add([]byte("\x00\x00\x7f\xff\xff\xff"))
	f.Add([]byte("\x00\x00\x00\x00\x00\x01\x00\x01a\xff\xff\xff\xff\xff\xff\xff\xfe"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		b, balancer := bytes.Clone(sent), Sticky()
		got, err := balancer.ParseSyncAssignment(b)
		require.Equal(t, sent, b, "the input was changed")
		var assignment kmsg.ConsumerMemberAssignment
		if len(b) > 0 && (assignment.ReadFrom(b) != nil || assignment.Version < 0) {
			require.Error(t, err)
			require.Nil(t, got)
			return
		}
		if errors.Is(err, errNegative) {
			b = assignment.AppendTo(nil)
			got, err = balancer.ParseSyncAssignment(b)
		}
		require.NoError(t, err)

		want := map[string][]int32{}
		for _, entry := range assignment.Topics {
			for _, partition := range entry.Partitions {
				if partition >= 0 {
					want[entry.Topic] = append(want[entry.Topic], partition)
				}
			}
		}
		var claims []fuzzEntry
		for _, topic := range slices.Sorted(maps.Keys(want)) {
			want[topic] = slices.Compact(slices.Sorted(slices.Values(want[topic])))
			claims = append(claims, fuzzEntry{Topic: topic, Partitions: want[topic]})
		}
		unremembered, err := Range().ParseSyncAssignment(b)
		require.NoError(t, err)
		clear(b)
		require.Equal(t, want, got)
		require.Equal(t, want, unremembered)

		// The next join claims just that, whatever becomes of the bytes and the map.
		for _, partitions := range got {
			clear(partitions)
		}
		var join kmsg.ConsumerMemberMetadata
		require.NoError(t, join.ReadFrom(balancer.JoinGroupMetadata(nil, nil, 7)))
		require.Equal(t, fuzzStickyBytes(7, claims...), join.UserData)
	})
}
