package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// writeWorkload stores two members that read a topic of three partitions, and
// a topic that nobody reads if unread is set.
func writeWorkload(t *testing.T, protocol string, unread bool) (path string) {
	t.Helper()
	metadata := kmsg.MetadataResponse{Version: metadataVersion}
	partitions := []kmsg.MetadataResponseTopicPartition{{Partition: 0}, {Partition: 1}, {Partition: 2}}
	metadata.Topics = append(metadata.Topics, kmsg.MetadataResponseTopic{Topic: new("read"), Partitions: partitions})
	if unread {
		metadata.Topics = append(metadata.Topics, kmsg.MetadataResponseTopic{Topic: new("unread"), Partitions: partitions})
	}
	subscription := (&kmsg.ConsumerMemberMetadata{Topics: []string{"read"}}).AppendTo(nil)
	join := kmsg.JoinGroupResponse{Version: joinVersion, Members: []kmsg.JoinGroupResponseMember{
		{MemberID: "a", ProtocolMetadata: subscription}, {MemberID: "b", ProtocolMetadata: subscription},
	}}
	path = filepath.Join(t.TempDir(), "tiny")
	require.NoError(t, os.WriteFile(path+".metadata", metadata.AppendTo(nil), 0o600))
	require.NoError(t, os.WriteFile(path+"."+protocol+".join", join.AppendTo(nil), 0o600))
	return path
}

func serveOnce(t *testing.T, name, protocol string, unread bool) (replies string, err error) {
	t.Helper()
	var out bytes.Buffer
	err = serve(name, strings.NewReader(fmt.Sprintf("load %s %s\nrun 0\n", protocol, writeWorkload(t, protocol, unread))), &out)
	return out.String(), err
}

func TestGoPeersLeadARebalance(t *testing.T) {
	for name, spoken := range map[string][]string{saramaName: protocols, kafkaGo: {rangeName, roundRobin}} {
		for _, protocol := range spoken {
			replies, err := serveOnce(t, name, protocol, false)
			require.NoError(t, err, "%s, %s", name, protocol)
			assert.Regexp(t, `^ok\n1 \d+\n$`, replies, "%s, %s", name, protocol)
		}
	}
}

func TestPlanThatLeavesPartitionsOutIsNotTimed(t *testing.T) {
	_, err := serveOnce(t, kafkaGo, rangeName, true)
	assert.EqualError(t, err, "the plan has 3 of 6 partitions")
}

func TestWorkerIsReplacedAfterACap(t *testing.T) {
	const script = `while read -r verb _ path; do
		case $verb in
		load) workload=${path##*/}; echo ok ;;
		*) case $workload in
			slow) exec sleep 60 ;;
			hungry) echo over-memory; exit ;;
			*) echo 4 100 ;;
			esac
		esac
	done`
	c := config{count: 1, timeCap: 3 * time.Second}
	stub := peer{name: "stub", command: []string{"sh", "-c", script}}
	var out bytes.Buffer
	require.NoError(t, c.measurePeer(t.Context(), &out, stub, sticky, "dir", []string{"slow", "hungry", "quick"}))
	assert.Regexp(t, `^BenchmarkPeers/slow/sticky/stub 1 3000000000 ns/op 1 over-time
BenchmarkPeers/hungry/sticky/stub 1 \d+ ns/op 1 over-memory
BenchmarkPeers/quick/sticky/stub 4 25 ns/op
$`, out.String())
}
