//go:build kafka

package integration

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"
)

// These are the limits of other clients that docs/migrating.md lists. All come
// from kafka-go, which reads only version 0 of a subscription, and labels its own
// as version 1.

// kgo.Rack makes franz-go send version 3, whatever the balancer wrote.
func testKafkaGoCannotLeadARack(t *testing.T) {
	g := newMixedGroup(t, "range")
	leader, awaitFailure := g.failingPeerMember("peer")
	g.addPeerAs(kafkaGoPeer, leader)
	step := g.addOurs("ours", kgo.Rack("rack-1"))
	assert.ErrorContains(t, awaitFailure(), "unable to read metadata for member")
	assert.Equal(t, "ours", step.leader, "the group recovers under our leader")
	g.assertEven()
	g.finish()
}

func testLibrdkafkaCannotLeadKafkaGo(t *testing.T) {
	g := newMixedGroup(t, "range")
	g.addPeer(librdkafkaPeer, "librdkafka")
	g.addPeer(kafkaGoPeer, "kafka-go")
	assert.Equal(t, map[string]int{"librdkafka": mixedPartitions}, g.owners.counts())
	g.remove("kafka-go")
	g.finish()
}

func testJavaCannotLeadKafkaGo(t *testing.T, java peer) {
	g := newMixedGroup(t, "range")
	leader, awaitFailure := g.failingPeerMember("java")
	g.addPeerAs(java, leader)
	g.ledger.cutOff(leader.who) // it cannot commit after the error
	kafkaGoPeer.start(g.peerMember("kafka-go"))
	assert.ErrorContains(t, awaitFailure(), "Malformed consumer protocol subscription")
}

// failingPeerMember also returns a wait for the member's first error.
func (g *mixedGroup) failingPeerMember(name string) (m peerMember, awaitFailure func() error) {
	ctx, fail := context.WithCancelCause(context.Background())
	m = g.peerMember(name)
	m.failed = fail
	return m, func() error {
		g.await(name+" to fail", func(context.Context) error {
			if ctx.Err() == nil {
				return errors.New("it has not")
			}
			return nil
		})
		return context.Cause(ctx)
	}
}
