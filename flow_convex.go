package assignor

import "math"

const (
	toleranceFactor = 4
	noBudget        = math.MaxInt64
)

// minimiseConvex solves a network that meets the invariant.
//
// An exact phase may move a single unit over each convex arc. So while progress
// is slow the tolerance widens, from the given one up, and then it shrinks back
// to 0 in rounds. No round starts if some excess has no way to a deficit.
//
// Once the work is over budget, the first round below the given tolerance is the last. It
// leaves out every empty arc that is too dear, and so finds a flow that is nearly the cheapest.
func (n *network) minimiseConvex(leastTolerance, budget int64) {
	isDone := func() bool { return n.tolerance <= n.lastTolerance(leastTolerance, budget) || n.excess > 0 }
	for mayWiden, mayShelve := true, true; ; {
		if n.runRound(mayWiden, leastTolerance, budget); isDone() && n.hasShelved {
			if n.unshelve(); n.work > budget {
				return
			}
			mayShelve = false // or the same arcs could keep the rounds from ending
		}
		if isDone() {
			return
		}
		// A tolerance that went unused may yet be too narrow: see scattered-racks-weights.
		worst := min(n.tolerance, n.worstError())
		mayWiden = mayWiden && worst == 0
		switch {
		case worst == 0: // the flow is the cheapest
		case n.work > budget && worst <= leastTolerance:
			n.shelveBeyond(0)
		case mayShelve:
			n.shelveFarArcs(max(worst, leastTolerance/2)) // under a narrower margin the rounds often start again
		}
		n.tighten(worst / toleranceFactor)
	}
}

// lastTolerance is above 0 only under weights, whose near ties it merges: see nested-racks-near-ties.
func (n *network) lastTolerance(leastTolerance, budget int64) int64 {
	if n.work <= budget {
		return 0
	}
	return leastTolerance / toleranceFactor
}

func (n *network) runRound(mayWiden bool, leastTolerance, budget int64) {
	const (
		slowProgress = 16 // phases still needed, at this phase's pace
		slowInARow   = 2  // one slow phase is often chance: see window-100-racks-weights
		longRound    = 7  // phases; in a shorter one rounding up adds more errors than it saves: see few-members-weights
	)
	phases, slowPhases := 0, 0
	n.drainAll(func(moved int64) bool {
		phases++
		n.roundsUp = phases >= longRound
		n.tolerance = max(n.tolerance, n.lastTolerance(leastTolerance, budget))
		if slowPhases++; n.excess <= slowProgress*moved {
			slowPhases = 0
		} else if slowPhases >= slowInARow && mayWiden {
			n.tolerance, slowPhases = min(max(toleranceFactor*n.tolerance, leastTolerance), n.widestTolerance(leastTolerance, budget)), 0
		}
		return true
	})
	n.roundsUp = false
}

// widestTolerance is what the budget left could narrow again, and rises only slowly once
// that is spent. Each widening costs a round, and a slow search need not gain from it: see window-fresh.
func (n *network) widestTolerance(leastTolerance, budget int64) int64 {
	const maxTolerance, passesPerStep = 1 << 58, 16
	passesLeft := (budget - n.work) / int64(len(n.arcs))
	steps := max(passesLeft/passesPerStep, n.work/budget, toleranceFactor)
	return max(n.tolerance, min(steps, maxTolerance/leastTolerance)*leastTolerance)
}

// worstError returns the least tolerance under which the invariant holds.
func (n *network) worstError() (worst int64) {
	for i := range n.arcs {
		a := &n.arcs[i]
		if !a.isOpen() {
			continue
		}
		gain := n.gain(a)
		next, last := a.marginalCosts()
		if a.flow < a.hi {
			worst = max(worst, gain-next)
		}
		if a.flow > a.lo {
			worst = max(worst, last-gain)
		}
	}
	return worst
}

// tighten restores the invariant under a smaller tolerance, which makes new excess.
func (n *network) tighten(tolerance int64) {
	n.tolerance = tolerance
	n.work += 2 * int64(len(n.arcs))
	for i := range n.arcs {
		a := &n.arcs[i]
		if !a.isOpen() {
			continue
		}
		gain := n.gain(a)
		switch next, last := a.marginalCosts(); {
		case a.isConvex() && gain-next > tolerance:
			n.setFlow(int32(i), a.flowAt(gain-tolerance-1))
		case a.flow == a.lo || last-gain <= tolerance:
		case a.isConvex():
			n.setFlow(int32(i), a.flowAt(gain+tolerance))
		default:
			n.setFlow(int32(i), a.lo)
		}
	}
}
