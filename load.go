package assignor

import "math"

// A member's level is its load / weight, and the peak is the highest level.
const (
	// The peak is left alone up to loadTrigger times the bound, and is then brought
	// down to loadGoal. The goal is a hair under 1.05 because loads are rounded.
	loadTrigger = 1.10
	loadGoal    = 1.04999

	// Where the goal is out of reach, owners lose partitions only if the peak falls
	// by this factor. Loads that jitter by 2% cannot fake that much.
	worthRevoking = 1.05
	// The search for the lowest peak ends once it is known to this factor.
	peakPrecision = 1.01

	// These are fractions of a member's share.
	starvedBelow = 0.5  // a newcomer with less counts as idle
	fedAt        = 0.9  // an idle member takes partitions until it has this much
	giverKeeps   = 0.85 // a giver stays above this where it can
)

// A loadPass balances load in place of counts. That is bin packing, so it is a
// heuristic: sweeps (load_sweep.go) do the bulk, and chains (load_chain.go) the
// few moves that need a search. Loads are integers, and floats are never added,
// so that every platform gives the same plan.
type loadPass struct {
	stickyTask
	items []loadItem
	held  []int64 // by member: the sum of its items' loads and its pinned ones

	share, bound float64 // levels: total load / total weight, and the peak's bound
	mayRevoke    bool    // whether an item may leave the member that claims it

	*loadMembers
	chains chainSearch
	saved  []int32 // by item: the owners before an attempt
}

// loadMembers is what the passes over busy and over quiet partitions share. Its
// slices are by member.
type loadMembers struct {
	perWeight []float64 // 1 / weight
	count     []int32   // partitions held, of either kind
	takesPart []bool    // it is a candidate for something, or holds a pin
	isNew     []bool    // it came with nothing that it could keep
	isHungry  []bool    // it is being fed

	receivers receivers
}

// placeByLoad places the open partitions if the balancer measures load, and says
// whether it did.
func (task *stickyTask) placeByLoad() bool {
	if task.balancer.load == nil {
		return false
	}
	isCompleting := task.balancer.lastHandover.isCompleting(task.Group)
	if task.loads == nil {
		if isCompleting { // counts must not undo what loads began
			task.keepClaims()
		}
		return false
	}
	// Partitions with no load would all land on the lowest member, so they get a
	// pass of their own, in which each counts as 1.
	busy, quiet := newLoadPasses(task)
	if busy.placeOpen() {
		busy.lowerPeak(peakPrecision)
	}
	quiet.recount()
	quiet.placeOpen()

	busy.mayRevoke, quiet.mayRevoke = !isCompleting, !isCompleting
	if fed := feedIdleMembers(busy, quiet); !isCompleting && (fed || busy.peak() > loadTrigger*busy.bound) {
		busy.lowerPeak(worthRevoking)
		feedIdleMembers(busy, quiet) // a light member may have given up its only partition
	}
	busy.writePlan()
	quiet.writePlan()
	return true
}

// feedIdleMembers says whether anything moved.
func feedIdleMembers(busy, quiet *loadPass) bool {
	fed := busy.feedToShare()
	quiet.recount()
	fed = quiet.feedToShare() || fed
	clear(busy.isNew)
	fed = quiet.feedOneEach(math.Inf(1)) || fed
	return busy.feedOneEach(max(loadGoal*busy.bound, busy.peak())) || fed
}

func (p *loadPass) level(m int32, extra int64) float64 {
	return float64(p.held[m]+extra) * p.perWeight[m]
}

func (p *loadPass) peak() (peak float64) {
	for m := range p.held {
		peak = max(peak, p.level(int32(m), 0))
	}
	return peak
}

func (p *loadPass) mayMove(item *loadItem) bool {
	return p.mayRevoke || p.claimants == nil || p.claimants[item.part] != item.owner
}

func (p *loadPass) move(item *loadItem, to int32) {
	if from := item.owner; from != noMember {
		p.held[from] -= item.load
		p.count[from]--
	}
	item.owner = to
	p.held[to] += item.load
	p.count[to]++
}

// markHungry picks the members to feed, and says whether there are any.
func (p *loadPass) markHungry(isHungry func(m int32) bool) (found bool) {
	for m := range int32(len(p.held)) {
		p.isHungry[m] = p.takesPart[m] && isHungry(m)
		found = found || p.isHungry[m]
	}
	return found && len(p.items) > 0
}

// feedToShare brings idle members up to about their share, and says whether
// anything moved. Each sweep asks more of the givers than the one before.
func (p *loadPass) feedToShare() (moved bool) {
	starved := starvedBelow * p.share
	if !p.mayRevoke { // what was held back for a newcomer must reach it
		starved = fedAt * p.share
	}
	if !p.markHungry(func(m int32) bool { return p.count[m] == 0 || p.isNew[m] && p.level(m, 0) < starved }) {
		return false
	}
	full, keep := loadGoal*p.share, giverKeeps*p.share
	for _, rule := range [...]sweepRule{
		{giverAbove: full, giverKeeps: keep, ceiling: full},
		{giverKeeps: keep, ceiling: full},
		{staysBelowGiver: true, ceiling: math.Inf(1)},
	} {
		rule.feedsUpTo = fedAt * p.share
		moved = p.sweep(rule) || moved
		if !p.markHungry(func(m int32) bool { return p.isHungry[m] && p.level(m, 0) < rule.feedsUpTo }) {
			break
		}
	}
	return moved
}

// feedOneEach gives a partition to each member that is still idle, if one fits.
func (p *loadPass) feedOneEach(ceiling float64) bool {
	return p.markHungry(func(m int32) bool { return p.count[m] == 0 }) &&
		p.sweep(sweepRule{feedsUpTo: math.SmallestNonzeroFloat64, ceiling: ceiling})
}

// lowerPeak brings the peak down to the goal. Failing that, it bisects for the
// lowest peak in reach, provided that is lower by the factor leastGain.
func (p *loadPass) lowerPeak(leastGain float64) {
	tooLow, peak := loadGoal*p.bound, p.peak()
	if peak <= tooLow || p.fitUnder(tooLow) || peak/leastGain <= tooLow || !p.fitUnder(peak/leastGain) {
		return
	}
	for peak = p.peak(); peak > tooLow*peakPrecision; peak = p.peak() {
		if ceiling := math.Sqrt(tooLow * peak); !p.fitUnder(ceiling) {
			tooLow = ceiling
		}
	}
}

// fitUnder gets every member's level down to the ceiling, or changes nothing.
func (p *loadPass) fitUnder(ceiling float64) bool {
	if p.saved == nil {
		p.saved = p.scratch.take(len(p.items))
	}
	for i := range p.items {
		p.saved[i] = p.items[i].owner
	}
	for _, keep := range [...]float64{giverKeeps * p.share, 0} {
		if p.sweep(sweepRule{giverAbove: ceiling, giverKeeps: keep, ceiling: ceiling}); p.peak() <= ceiling {
			return true
		}
	}
	if p.chains.fitUnder(p, ceiling) {
		return true
	}
	for i, m := range p.saved {
		if p.items[i].owner != m {
			p.move(&p.items[i], m)
		}
	}
	return false
}

func (p *loadPass) writePlan() {
	for i := range p.items {
		p.plan.ownerOf[p.items[i].part] = p.items[i].owner
	}
}
