package assignor

import "time"

// A Report describes one rebalance; see [WithObserver] and [Balancer.Preview].
// It prints as a short table, logs as a summary and marshals to JSON in full.
// It shares no memory with the balancer, so it may be kept or changed.
//
// Imbalance, Idle, Locality and Load describe the plan, in which a partition
// that is held back already counts for the member that will get it.
type Report struct {
	Group      string        `json:"group"`
	Generation int32         `json:"generation"` // the one that the rebalance starts
	Protocol   string        `json:"protocol"`
	Took       time.Duration `json:"took_ns"` // the leader's own work
	// Rounds is how many rebalances a preview took to settle; 1 in a live report.
	Rounds int `json:"rounds"`

	Members    []MemberReport `json:"members"`    // in member order, then the unreadable ones
	Topics     []TopicReport  `json:"topics"`     // in name order
	Partitions int            `json:"partitions"` // of all topics

	// MovesKnown is false where members send no claims, as under "range" and
	// "roundrobin" in a live group, and after a failure. Moves is then nil.
	MovesKnown bool `json:"moves_known"`
	// Moves lists the partitions that the plan takes from a member that could
	// have kept them, by topic and partition.
	Moves []Move `json:"moves"`
	// Placed counts the partitions that go to a member without being a move:
	// they are new, their owner left or unsubscribed, or their claims tie.
	Placed int `json:"placed"`
	// HeldBack lists the partitions that nobody gets in this cooperative round,
	// because a member has yet to release them. A preview is settled and has none.
	HeldBack []Move `json:"held_back"`

	// Imbalance is the gap in partitions between the fullest member and the
	// emptiest, each measured from its share by weight, rounded down. It leaves
	// out draining members and those with nothing to read.
	Imbalance int      `json:"imbalance"`
	Idle      []string `json:"idle"` // the members that the plan gives nothing

	Locality *LocalityReport `json:"locality,omitempty"` // nil unless members and replicas have racks
	Load     *LoadReport     `json:"load,omitempty"`     // nil unless loads are known

	Problems []Problem `json:"problems"`
	// Err is why the rebalance failed, and nil if it did not. JSON has its
	// text as a problem of kind [ProblemFailed].
	Err error `json:"-"`
}

// A MemberReport is one member's part of a [Report].
type MemberReport struct {
	ID         string `json:"id"`
	InstanceID string `json:"instance_id,omitempty"`
	Rack       string `json:"rack,omitempty"`
	Weight     int    `json:"weight"`
	Draining   bool   `json:"draining,omitempty"`

	Assigned Assignment `json:"assigned"`           // what the member is sent
	Count    int        `json:"count"`              // how many partitions that is
	Awaiting int        `json:"awaiting,omitempty"` // how many more are held back for it

	Local int     `json:"local,omitempty"` // planned partitions with a replica in its rack
	Load  float64 `json:"load,omitempty"`  // the sum over its planned partitions
}

// A TopicReport is one topic's part of a [Report].
type TopicReport struct {
	Name       string `json:"name"`
	Partitions int32  `json:"partitions"`
	Skipped    int    `json:"skipped,omitempty"` // partitions that the strategy gave to nobody
	Imbalance  int    `json:"imbalance"`         // as in Report, among the topic's subscribers
}

// A Move is a partition that changes hands.
type Move struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	From      string `json:"from"` // empty if it is held back with no one owner
	To        string `json:"to"`   // empty if the strategy skipped it
}

// A LocalityReport counts planned partitions by where their replicas are.
type LocalityReport struct {
	Local   int `json:"local"`   // a replica is in the member's rack
	Remote  int `json:"remote"`  // none is
	Unknown int `json:"unknown"` // the member or the replicas have no known rack
}

// A LoadReport says how evenly a plan spreads load; see [WithLoad].
type LoadReport struct {
	// Peak is the highest load / weight of any member.
	Peak float64 `json:"peak"`
	// Bound is a peak that no plan can beat: the larger of total load / total
	// weight and heaviest partition / largest weight. Co-partitioned parts count
	// as one partition. Skipped partitions do not count, nor do members that
	// hold nothing because they drain or may be given nothing.
	Bound float64 `json:"bound"`
}
