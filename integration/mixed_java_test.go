//go:build kafka

package integration

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// javaPeer runs its members in one JVM, through java/Members.java.
func javaPeer(t *testing.T) peer {
	t.Helper()
	_, out := startJava(t, "Members")
	address, err := out.ReadString('\n')
	require.NoError(t, err)
	return peer{"java", allProtocols, func(m peerMember) func() {
		conn, err := net.DialTimeout("tcp", strings.TrimSpace(address), patience)
		require.NoError(m.t, err)
		require.NoError(m.t, json.NewEncoder(conn).Encode(javaSettings(m)))
		return m.run(func(ctx context.Context) error {
			return errors.Join(followJavaMember(ctx, conn, m.ledger, m.who), conn.Close())
		})
	}}
}

type javaMemberSettings struct {
	Topics []string          `json:"topics"`
	Config map[string]string `json:"config"`
}

func javaSettings(m peerMember) javaMemberSettings {
	return javaMemberSettings{m.topics, map[string]string{
		"bootstrap.servers": strings.Join(m.seeds, ","),
		"client.id":         m.who.name,
		"client.rack":       m.rack,
		"group.id":          m.name,
		"group.protocol":    "classic",
		"partition.assignment.strategy": "org.apache.kafka.clients.consumer." + map[string]string{
			"range":              "RangeAssignor",
			"roundrobin":         "RoundRobinAssignor",
			"sticky":             "StickyAssignor",
			"cooperative-sticky": "CooperativeStickyAssignor",
		}[m.protocol],
		"auto.offset.reset":     "earliest",
		"enable.auto.commit":    "false",
		"heartbeat.interval.ms": fmt.Sprint(m.tick().Milliseconds()),
		"fetch.max.wait.ms":     fmt.Sprint(m.tick().Milliseconds()),
	}}
}

// followJavaMember enters a Java consumer's events in the ledger, and answers
// each, until the consumer has closed.
func followJavaMember(ctx context.Context, conn net.Conn, l *ledger, who *life) error {
	events := json.NewDecoder(bufio.NewReader(conn))
	for {
		var event struct {
			Kind, Error string
			Positions   []struct {
				Topic     string
				Partition int32
				Offset    int64
			}
		}
		if err := errors.Join(conn.SetDeadline(time.Now().Add(patience)), events.Decode(&event)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if event.Kind == "failed" {
			return errors.New(event.Error)
		}
		for _, at := range event.Positions {
			switch p := (partition{at.Topic, at.Partition}); event.Kind {
			case "assigned":
				l.acquire(who, []partition{p})
			case "revoked":
				l.release(who, []partition{p})
			case "read":
				l.read(who, p, at.Offset)
			}
		}
		reply := "stay\n"
		if ctx.Err() != nil {
			reply = "leave\n"
		}
		if _, err := io.WriteString(conn, reply); err != nil {
			return err
		}
	}
}
