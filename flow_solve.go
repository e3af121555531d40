package assignor

import "slices"

// maximise moves all of the excess that can move among some nodes, at any cost.
func (n *network) maximise(scope []int32, mayMirror bool) {
	n.ignoresCosts = true
	n.drain(scope, mayMirror, nil)
	n.ignoresCosts = false
}

// drainAll lists the steps only if there is something to search for.
func (n *network) drainAll(goOn func(moved int64) bool) {
	n.excess, n.deficit = 0, 0
	// A smaller tolerance may leave a token at too dear an option, with no excess to show for it.
	if n.isListed && n.hasTokens() || slices.ContainsFunc(n.nodes, func(v node) bool { return v.excess != 0 }) {
		n.listSteps(n.seeksTokens)
		n.layTokens()
		n.drain(n.everyNode, true, goOn)
		n.putTokensOnArcs()
	}
}

// drainWithin says whether so many phases are enough to solve the network.
func (n *network) drainWithin(phases int) bool {
	n.drainAll(func(int64) bool {
		phases--
		return phases > 0
	})
	return n.excess == 0
}

// minimiseLinear solves a network whose arcs are linear and whose prices are 0.
func (n *network) minimiseLinear() {
	for i := range n.arcs {
		if a := &n.arcs[i]; a.cost < 0 {
			n.setFlow(int32(i), a.hi)
		} else if a.cost > 0 {
			n.setFlow(int32(i), a.lo)
		}
	}
	n.drainAll(nil)
}

// minimiseConvex solves a network that meets the invariant.
//
// An exact phase may move a single unit over each convex arc. So while progress
// is slow the tolerance widens, from the given one up, and then it shrinks back
// to 0 in rounds. Once the work is over budget no new round starts, which ends the
// search with a flow that is nearly the cheapest.
func (n *network) minimiseConvex(leastTolerance, budget int64) {
	const (
		factor       = 4
		slowProgress = 16 // phases still needed, at this phase's pace
		maxTolerance = 1 << 58
		// A round that soon has little left leaves that to the next: see random-racks-even-topics.
		fewPhases, littleLeft = 10, 32
	)
	for isFirstRound := true; ; isFirstRound = false {
		var atStart, phases int64
		n.drainAll(func(moved int64) bool {
			if n.excess > slowProgress*moved && (isFirstRound || n.work > budget) {
				n.tolerance = min(max(factor*n.tolerance, leastTolerance), maxTolerance)
			}
			atStart, phases = max(atStart, n.excess+moved), phases+1
			isLastRound := n.tolerance == 0 || n.work > budget
			return isLastRound || phases > fewPhases || littleLeft*n.excess > atStart
		})
		if n.tolerance == 0 || n.work > budget {
			return
		}
		n.tighten(min(n.tolerance, n.worstError()) / factor)
	}
}

// worstError returns the least tolerance under which the invariant holds.
func (n *network) worstError() (worst int64) {
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isConvex() {
			gain := n.gain(a)
			if a.flow < a.hi {
				worst = max(worst, gain-a.unitCost(a.flow+1))
			}
			if a.flow > a.lo {
				worst = max(worst, a.unitCost(a.flow)-gain)
			}
		} else if n.hasTokens() && a.flow < a.hi {
			worst = max(worst, n.gain(a)-int64(a.cost))
		}
	}
	return worst
}

// tighten restores the invariant under a smaller tolerance, which makes new excess.
func (n *network) tighten(tolerance int64) {
	n.tolerance = tolerance
	n.work += 2 * int64(len(n.arcs))
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isConvex() {
			gain := n.gain(a)
			n.setFlow(int32(i), min(max(a.flow, a.flowAt(gain-tolerance-1)), a.flowAt(gain+tolerance)))
		}
	}
}
