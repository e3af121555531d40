// Package assignor decides which member of a Kafka consumer group reads which
// partition. It plugs into franz-go in one line:
//
//	kgo.Balancers(assignor.Sticky())
//
// [Range], [RoundRobin], [Sticky] and [CooperativeSticky] keep Kafka's protocol
// names, so they can share a group with other clients. The sticky ones are
// exactly optimal on balance, then moves, then the spread of each topic. Options
// add racks, weights, co-partitioned topics and measured load.
//
// For rules of your own, give a [Strategy] to [New] or [NewCooperative]. The
// library validates every plan, and never gives a partition two owners.
//
// [WithObserver] gets a [Report] of each rebalance. With no broker,
// [Balancer.Preview] shows what one would do, and [Balancer.Check] tests a strategy.
//
// A client with any of these balancers uses the classic group protocol, not
// that of KIP-848, in which the broker assigns.
package assignor
