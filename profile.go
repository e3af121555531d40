package assignor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// A Profile is what a member tells the leader about itself; see [WithProfile].
type Profile struct {
	// Weight is the member's share relative to the others, up to 10,000.
	// 0 means 1.
	Weight int
	// Draining makes the member take only what no other member can.
	Draining bool
	// Data is for a custom strategy, up to 32,000 bytes.
	Data []byte
}

const (
	maxWeight = 10_000
	// Under "sticky" a profile travels as a string of at most 32,767 bytes.
	// The rest is room for later fields.
	maxProfileData = 32_000
)

// A profile's bytes are the magic, u8 version, u16 weight, u8 flags, u16
// length and the data. A later version may only add flags and append fields,
// so that every leader can read what it knows of every member's profile.
const (
	// No topic name, count or generation starts with this first byte.
	profileMagic      = "\xa5ASG"
	profileVersion    = 1
	profileHeaderSize = len(profileMagic) + 6
)

type profileFlags uint8

const (
	flagDraining profileFlags = 1 << iota
	// These two let the leader report what a member had to correct.
	flagWeightClamped
	flagDataDropped
)

var (
	errProfileDamaged = errors.New("profile is cut short or has version 0")
	errWeightRange    = fmt.Errorf("weight is outside 0 to %d, so the nearest valid one is used", maxWeight)
	errDataSize       = fmt.Errorf("data is over %d bytes, so none is sent", maxProfileData)
	errWeightAndData  = fmt.Errorf("%w; %w", errWeightRange, errDataSize)
)

// encodeProfile returns valid bytes for any profile, and an error that says
// what it had to correct.
func encodeProfile(p Profile) ([]byte, error) {
	var flags profileFlags
	if p.Draining {
		flags |= flagDraining
	}
	if p.Weight < 0 || p.Weight > maxWeight {
		flags |= flagWeightClamped
	}
	if len(p.Data) > maxProfileData {
		flags |= flagDataDropped
		p.Data = nil
	}
	b := make([]byte, 0, profileHeaderSize+len(p.Data))
	b = append(b, profileMagic...)
	b = append(b, profileVersion)
	b = binary.BigEndian.AppendUint16(b, uint16(min(max(p.Weight, 1), maxWeight)))
	b = append(b, byte(flags))
	b = binary.BigEndian.AppendUint16(b, uint16(len(p.Data)))
	return append(b, p.Data...), flags.corrections()
}

func (f profileFlags) corrections() error {
	switch f & (flagWeightClamped | flagDataDropped) {
	case flagWeightClamped:
		return errWeightRange
	case flagDataDropped:
		return errDataSize
	case flagWeightClamped | flagDataDropped:
		return errWeightAndData
	}
	return nil
}

func isProfile(b []byte) bool { return bytes.HasPrefix(b, []byte(profileMagic)) }

// decodeProfile reads bytes that start with the magic. The profile is usable
// whatever the error: errProfileDamaged comes with the default one.
func decodeProfile(b []byte) (Profile, error) {
	if len(b) < profileHeaderSize {
		return Profile{Weight: 1}, errProfileDamaged
	}
	header, rest := b[len(profileMagic):profileHeaderSize], b[profileHeaderSize:]
	weight := int(binary.BigEndian.Uint16(header[1:]))
	flags := profileFlags(header[3])
	size := int(binary.BigEndian.Uint16(header[4:]))
	if header[0] == 0 || size > len(rest) {
		return Profile{Weight: 1}, errProfileDamaged
	}
	if weight > maxWeight {
		flags |= flagWeightClamped
	}
	p := Profile{Weight: min(max(weight, 1), maxWeight), Draining: flags&flagDraining != 0}
	if size > 0 {
		p.Data = rest[:size:size]
	}
	return p, flags.corrections()
}
