// Package assignor decides which member of a Kafka consumer group reads which
// partition. It plugs into franz-go in one line:
//
//	kgo.Balancers(assignor.Sticky())
package assignor
