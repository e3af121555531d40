package assignor

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

// The rules that a plan can break. Each is the Err of a [PlanError].
var (
	// ErrForgotten is a partition that was neither assigned nor skipped.
	ErrForgotten = errors.New("neither assigned nor skipped")
	// ErrAssignedTwice is a partition that was assigned or skipped before.
	ErrAssignedTwice = errors.New("assigned twice")
	// ErrOutOfRange is a partition that its topic does not have.
	ErrOutOfRange = errors.New("no such partition")
	// ErrNotSubscribed is a partition given to a member that does not read its topic.
	ErrNotSubscribed = errors.New("member does not subscribe to the topic")
	// ErrInvalidHandle is a zero Member or Topic, or one from another rebalance.
	ErrInvalidHandle = errors.New("member or topic is a zero value or from another rebalance")
	// ErrSplitSet is a partition of co-partitioned topics whose parts were sent different ways.
	ErrSplitSet = errors.New("co-partitioned with a partition that goes elsewhere")
)

// ErrLimit is wrapped by the error that refuses a group with too many members,
// topics, partitions or bytes.
var ErrLimit = errors.New("group is over a limit")

// A PlanError is the first rule that a strategy's plan broke. It fails the
// rebalance, and nothing of that plan is sent.
type PlanError struct {
	Protocol  string
	Topic     string // empty if the Topic was a zero value
	Partition int32  // -1 if the fault concerns a whole topic
	Member    string // empty if no member is involved
	Err       error  // the rule, such as ErrForgotten
}

// Error names the protocol, topic, partition, member and rule.
func (e *PlanError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "invalid plan for protocol %q: topic %q", e.Protocol, e.Topic)
	if e.Partition != noPartition || errors.Is(e.Err, ErrOutOfRange) {
		fmt.Fprintf(&text, " partition %d", e.Partition)
	}
	if e.Member != "" {
		fmt.Fprintf(&text, ", member %q", e.Member)
	}
	fmt.Fprintf(&text, ": %v", e.Err)
	return text.String()
}

// Unwrap returns the rule that was broken.
func (e *PlanError) Unwrap() error { return e.Err }

const noPartition = -1

// A PanicError is a panic caught in a strategy or another callback.
type PanicError struct {
	Callback string // which one, such as "strategy" or "member order"
	Value    string // what it panicked with
	Stack    []byte
}

// Error gives the panic's value and its stack.
func (e *PanicError) Error() string {
	return fmt.Sprintf("%s panicked: %s\n%s", e.Callback, e.Value, e.Stack)
}

// guard runs a user's code. kgo recovers nothing, so a panic that escaped
// would end the process.
func guard(callback string, run func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{Callback: callback, Value: fmt.Sprint(value), Stack: debug.Stack()}
		}
	}()
	return run()
}
