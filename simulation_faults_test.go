package assignor_test

import (
	"maps"
	"slices"
)

// A simFault strikes between two rebalances. It returns false if it does not
// apply to the client that it drew.
type simFault struct {
	name   string
	odds   int
	strike func(w *simWorld, c *simClient) bool
}

var simFaults = []simFault{
	{"member starts", 6, func(w *simWorld, _ *simClient) bool {
		return len(w.clients) < simMaxClients && w.start(w.oneIn(4)) != nil
	}},
	{"member stops", 2, func(w *simWorld, c *simClient) bool {
		w.stop(c)
		return true
	}},
	{"restart with other options", 2, func(w *simWorld, c *simClient) bool {
		w.stop(c)
		w.start(c.stock).reads = c.reads
		return true
	}},
	{"pause", 6, func(w *simWorld, c *simClient) bool {
		if c.paused {
			return false
		}
		c.paused = true
		if w.oneIn(2) {
			w.expel(c)
		}
		return true
	}},
	{"return from a pause", 14, (*simWorld).resume},
	{"leader changes", 3, func(w *simWorld, _ *simClient) bool {
		w.elect(pickOne(w.rng, w.clients))
		w.rebalancing = true
		return true
	}},
	{"generation starts again", 1, func(w *simWorld, _ *simClient) bool {
		for _, c := range w.clients {
			w.expel(c)
		}
		w.generation, w.leader = 0, nil
		return true
	}},
	{"topic deleted", 1, func(w *simWorld, _ *simClient) bool { return w.resize(func(int32) int32 { return 0 }) }},
	{"topic recreated smaller", 1, func(w *simWorld, _ *simClient) bool {
		return w.resize(func(count int32) int32 { return (count + 1) / 2 })
	}},
	{"topic grows", 3, func(w *simWorld, _ *simClient) bool {
		return w.resize(func(count int32) int32 { return min(count+1+w.rng.Int32N(4), simMaxPartitions) })
	}},
	{"metadata refreshed", 4, (*simWorld).refresh},
	{"subscription changes", 2, func(w *simWorld, c *simClient) bool {
		c.reads, c.wantsJoin = w.newSubscription(), true
		if !c.clings {
			held := maps.Clone(c.held)
			maps.DeleteFunc(held, func(topic string, _ []int32) bool { return !slices.Contains(c.reads, topic) })
			w.hold(c, held)
		}
		return true
	}},
	{"profile changes", 4, func(w *simWorld, c *simClient) bool {
		if c.profile.Weight == 0 && !c.profile.Draining {
			return false // it may have no WithProfile
		}
		c.profile, c.wantsJoin = w.newProfile(), true
		return true
	}},
}

var simFaultsByOdds = func() (faults []simFault) {
	for _, fault := range simFaults {
		faults = append(faults, slices.Repeat([]simFault{fault}, fault.odds)...)
	}
	return faults
}()

func (w *simWorld) strike() {
	if len(w.clients) == 0 {
		w.start(false)
	}
	fault, c := pickOne(w.rng, simFaultsByOdds), pickOne(w.rng, w.clients)
	if fault.strike(w, c) {
		w.record(fault.name, c)
	}
}

func (w *simWorld) resume(c *simClient) bool {
	if !c.paused {
		return false
	}
	c.paused, c.wantsJoin = false, true
	return true
}

// resize changes one topic, of which about half of the clients hear at once.
func (w *simWorld) resize(to func(count int32) int32) bool {
	t := w.rng.IntN(len(w.topics))
	topic := w.topics[t]
	count := to(topic.Partitions)
	if count == topic.Partitions {
		return false
	}
	w.topics = slices.Clone(w.topics)
	w.topics[t] = w.newTopic(topic.Name, count)
	for _, c := range w.clients {
		if w.oneIn(2) {
			w.refresh(c)
		}
	}
	return true
}

// refresh brings c's metadata up to date; a leader then rejoins.
func (w *simWorld) refresh(c *simClient) bool {
	if !w.isStale(c) {
		return false
	}
	c.metadata = w.topics
	c.wantsJoin = c.wantsJoin || c == w.leader
	return true
}

// Every change makes a new slice of topics.
func (w *simWorld) isStale(c *simClient) bool { return &c.metadata[0] != &w.topics[0] }

// A simFate is what befalls one member between its join and its sync.
type simFate string

const (
	simSynced        simFate = "synced"
	simCrashed       simFate = "crash between join and sync"
	simJoinReplyLost simFate = "join reply lost"
	simSyncReplyLost simFate = "sync reply lost"
	simSyncOvertaken simFate = "sync overtaken by the next rebalance"
)

var simBadFates = []simFate{simCrashed, simJoinReplyLost, simSyncReplyLost, simSyncOvertaken, simSyncOvertaken}

func (w *simWorld) drawFate() simFate {
	if w.faulty && w.oneIn(8) {
		return pickOne(w.rng, simBadFates)
	}
	return simSynced
}

func (f simFate) stopsLeader() bool { return f == simCrashed || f == simJoinReplyLost }

// meetFate follows kgo, which takes the new generation from the join reply:
// a member that never syncs claims its old partitions under that one.
func (w *simWorld) meetFate(c *simClient, fate simFate, planned bool) error {
	if fate != simSynced {
		w.record(string(fate), c)
	}
	if fate != simJoinReplyLost {
		c.generation = w.generation
	}
	switch {
	case fate == simCrashed:
		w.stop(c)
	case fate == simJoinReplyLost: // it sends the same request again
	case fate == simSyncReplyLost:
		w.hold(c, nil) // any error but a rebalance in progress loses all partitions
	case fate == simSyncOvertaken, !planned:
		w.rebalancing = true
	default:
		return w.sync(c)
	}
	return nil
}
