package assignor

import "slices"

// The solver takes the aims one at a time. Each is a min-cost flow from
// partitions to members, and leaves bounds that admit just its best plans for
// the next. docs/algorithm.md has the whole picture, and the oracle tests check it.
//
// Balance, locality and moves do not care which topic a partition is of, so they
// are solved on a coarse network of stocks. Only what they leave undecided goes
// into the fine network, which tells topics apart for the sake of spread.
type solver struct {
	*stickyTask
	inventory
	unit []int32 // by member: the cost of its first partition
}

// In both networks node m is member m, arc m leads from it to the sink, and the
// sink is the next node.
func (s *solver) sink() int32 { return int32(len(s.members)) }

func (task *stickyTask) solve() {
	if task.isFreshAndEven() {
		var next int32
		for _, t := range task.lanes {
			next = dealTopicInTurn(task.plan.ownersOf(t), task.candidates.at(task.poolOf[t]), next)
		}
		return
	}
	task.solveByFlow()
}

func (task *stickyTask) solveByFlow() {
	s := &solver{stickyTask: task, unit: task.unitCosts()}
	if s.takeInventory(); len(s.items) == 0 {
		return
	}
	coarse := s.newCoarseNetwork()
	coarse.balance()
	coarse.minimiseLinear(s.scratch) // locality, and moves unless spread outranks them
	coarse.narrow()
	coarse.fixAcyclicArcs()
	coarse.settleKeepers()

	fine := newFineNetwork(coarse)
	fine.spread()
	if s.balancer.evenTopics && s.claimants != nil {
		fine.minimiseMoves()
	}
	fine.deal()
}

// isFreshAndEven says whether RoundRobin's plan is among the best, as it is when
// nothing sets one member apart from another. That tie is promised to it.
func (task *stickyTask) isFreshAndEven() bool {
	if !task.plan.isBlank || task.candidates.count() != 1 || task.rackSetOf != nil {
		return false
	}
	members := task.candidates.at(0)
	return !slices.ContainsFunc(task.claimants, func(m int32) bool { return m >= 0 }) &&
		!slices.ContainsFunc(members, func(m int32) bool { return task.members[m].weight != task.members[members[0]].weight })
}

// weightScale is divisible by every weight up to 16, and by many beyond.
const weightScale = 720_720_000

// unitCosts returns 1/weight for each member, in the smallest whole numbers.
func (task *stickyTask) unitCosts() []int32 {
	unit := task.scratch.take(len(task.members))
	var divisor int32
	for m := range unit {
		unit[m] = weightScale / task.members[m].weight
		for rest := unit[m]; rest != 0 && rest != divisor; {
			divisor, rest = rest, divisor%rest
		}
	}
	for m := range unit {
		unit[m] /= divisor
	}
	return unit
}
