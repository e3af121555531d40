package assignor

import (
	"fmt"
	"math"
)

// The limits keep every index within an int32 and every summed cost within an
// int64, and they refuse a damaged count before memory is spent on it.
const (
	maxMembers    = 250_000
	maxTopics     = 1_000_000
	maxPartitions = 100_000_000
	maxJoinBytes  = 1 << 30       // of all members together
	maxSyncBytes  = math.MaxInt32 // the most that one Kafka request can carry
)

var errTooManyTopics = overLimit("topics", maxTopics)

func overLimit(what string, limit int64) error {
	return fmt.Errorf("%w: more than %d %s", ErrLimit, limit, what)
}
