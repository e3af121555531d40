//go:build kafka

package main

import (
	"testing"

	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

func TestLiveGroupOnKafka(t *testing.T) { testLiveGroup(t, sandboxtest.Kafka(t)) }

func TestLoginToAnOpenPortOnKafka(t *testing.T) {
	tool{t, "secret"}.refuses("that port expects no login", "-brokers", sandboxtest.Kafka(t), "-sasl", "plain", "-user", "ops")
}

func TestGroupsThatCannotBeReadOnKafka(t *testing.T) {
	testGroupsThatCannotBeRead(t, sandboxtest.Kafka(t))
}
