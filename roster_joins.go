package assignor

import "github.com/twmb/franz-go/pkg/kmsg"

// A joinReader checks each member's bytes, and notes where their parts are. It
// leaves all that relates one member to another to the roster.
type joinReader struct {
	format wireFormat
	joins  []kmsg.JoinGroupResponseMember
	order  []int32 // of the joins

	// By place in that order:
	members   []member // whose class is for now a hash of their topics
	topicsEnd []int32  // where their topics end, or one of the marks below
}

const (
	unreadableJoin = 0
	// sameTopics is for the topics of the readable member before.
	sameTopics = -1
)

func (r joinReader) run(first, end int) {
	var lastTopics []byte
	for n := first; n < end; n++ {
		if (n-first)%prefetchBatch == 0 && end-first > prefetchBatch {
			prefetchJoins(r.joins, r.order[n:min(n+prefetchBatch, end)])
		}
		m := &r.members[n]
		m.join = &r.joins[r.order[n]]
		whole := m.join.ProtocolMetadata
		switch topicsEnd, areKnown, err := m.read(r.format, whole, lastTopics); {
		case err != nil:
		case areKnown:
			m.weight, r.topicsEnd[n] = 1, sameTopics
		case int32At(whole, versionSize) <= maxTopics:
			lastTopics = whole[versionSize:topicsEnd]
			m.weight, m.class, r.topicsEnd[n] = 1, hashTopics(lastTopics), int32(topicsEnd)
		}
	}
}

// failure says why run found a member unreadable.
func (r joinReader) failure(m *member) error {
	if _, _, err := m.read(r.format, m.join.ProtocolMetadata, nil); err != nil {
		return err
	}
	return errTooManyTopics
}
