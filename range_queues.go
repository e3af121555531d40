package assignor

// rackQueues holds a linked queue for each open rack, none included. Closing
// them all takes one step, so a small batch does not pay for a cluster's racks.
// What is queued in a closed rack is never read.
type rackQueues struct {
	round    int32
	openedIn []int32 // by rack plus one: the round in which it was last opened
	head     []int32 // by rack plus one: an entry, or none
	entries  []queueEntry
}

type queueEntry struct{ item, next int32 }

func newRackQueues(s *slab, racks int) rackQueues {
	return rackQueues{openedIn: s.take(racks + 1), head: s.take(racks + 1)}
}

func (q *rackQueues) closeAll() { q.round, q.entries = q.round+1, q.entries[:0] }

func (q *rackQueues) open(rack int32) { q.openedIn[rack+1], q.head[rack+1] = q.round, none }

func (q *rackQueues) isOpen(rack int32) bool { return q.openedIn[rack+1] == q.round }

func (q *rackQueues) prepend(rack, item int32) {
	q.entries = append(withRoom(q.entries, 1), queueEntry{item, q.head[rack+1]})
	q.head[rack+1] = int32(len(q.entries) - 1)
}

// queuePositions queues the position of each of some partitions in the racks of its replicas.
// It does the work of prepend, but makes room only once: see BenchmarkRangeWithRacks.
func (q *rackQueues) queuePositions(partitions []int32, racks *rackMap) {
	var replicas int32
	for _, p := range partitions {
		replicas += int32(len(racks.replicaRacks(p)))
	}
	entries, heads := withRoom(q.entries[:0], int(replicas))[:replicas], q.head[1:]
	for position := len(partitions) - 1; position >= 0; position-- {
		for _, rack := range racks.replicaRacks(partitions[position]) {
			replicas--
			entries[replicas], heads[rack] = queueEntry{int32(position), heads[rack]}, replicas
		}
	}
	q.entries = entries
}

// first returns the rack's first wanted item, or none, and drops those before it.
func (q *rackQueues) first(rack int32, wanted func(item int32) bool) int32 {
	if !q.isOpen(rack) {
		return none
	}
	for head := &q.head[rack+1]; *head != none; *head = q.entries[*head].next {
		if item := q.entries[*head].item; wanted(item) {
			return item
		}
	}
	return none
}
