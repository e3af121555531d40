package assignor

import "slices"

// With racks, most nodes of a network may have only one or two open arcs, and a search
// spends more on a node than on an arc: see window-double-weights and nested-racks-weights.
// So they are folded away while it is solved:
//
//   - A node's only arc must carry all that it has, and is fixed.
//   - Of two, one must be a free pipe. The node joins the pipe's other end, and the other
//     arc takes on the pipe's bounds, since its flow decides the pipe's.
//
// A fold is what it takes to undo that.
type fold struct {
	node            int32
	arc, pipe       int32 // the arc leaves the node; the pipe may be none
	arcWas, pipeWas bounds
}

type bounds struct{ lo, hi int32 }

// A folder knows by node how many open arcs it has, and the exclusive or of their
// numbers. That names its only arc, or one of two given the other.
type folder struct {
	*network
	degree, mixed []int32
	folds         []fold
}

// foldNodes keeps the invariant, and leaves alone the nodes up to the depot. Some flow
// within the arcs' bounds must add up.
func (n *network) foldNodes(scratch *slab) []fold {
	nodes := len(n.nodes)
	numbers := scratch.take(2 * nodes)
	f := folder{network: n, degree: numbers[:nodes], mixed: numbers[nodes:], folds: make([]fold, 0, nodes-int(n.depot))}
	for i := range n.arcs {
		if a := &n.arcs[i]; a.isOpen() {
			f.count(a.tail, int32(i), 1)
			f.count(a.head, int32(i), 1)
		}
	}
	n.isListed = false
	for v := n.depot + 1; int(v) < nodes; v++ {
		f.foldLeaves(v)
	}
	for i := range n.arcs {
		a := &n.arcs[i]
		if !a.isConvex() && a.isOpen() && a.cost == 0 && n.gain(a) == 0 && !f.foldAcross(int32(i), a.head) {
			f.foldAcross(int32(i), a.tail)
		}
	}
	return f.folds
}

func (f *folder) count(v, arc, change int32) {
	f.degree[v] += change
	f.mixed[v] ^= arc
}

// foldLeaves goes on to the node that a leaf fed, which may have become one.
func (f *folder) foldLeaves(v int32) {
	for v > f.depot && f.degree[v] == 1 && f.arcs[f.mixed[v]].tail == v {
		i := f.mixed[v]
		a := &f.arcs[i]
		f.folds = append(f.folds, fold{node: v, arc: i, pipe: none, arcWas: bounds{a.lo, a.hi}})
		f.setFlow(i, a.flow+int32(f.nodes[v].excess))
		a.lo, a.hi = a.flow, a.flow
		f.count(v, i, -1)
		f.count(a.head, i, -1)
		v = a.head
	}
}

// foldAcross joins one end of a pipe to the other, if it can. The pipe is then fixed at
// what it would carry if the node's other arc carried nothing.
func (f *folder) foldAcross(pipe, v int32) bool {
	if v <= f.depot || f.degree[v] != 2 {
		return false
	}
	i := f.mixed[v] ^ pipe
	a, p := &f.arcs[i], &f.arcs[pipe]
	to, excess := p.otherEnd(v), f.nodes[v].excess
	if a.tail != v || a.head == to {
		return false
	}
	supply := a.flow + int32(excess)
	base := p.flow + supply
	lo, hi := base-p.hi, base-p.lo
	if p.head == v {
		base = p.flow - supply
		lo, hi = p.lo-base, p.hi-base
	}
	f.folds = append(f.folds, fold{node: v, arc: i, pipe: pipe, arcWas: bounds{a.lo, a.hi}, pipeWas: bounds{p.lo, p.hi}})
	f.nodes[v].excess, f.nodes[to].excess = 0, f.nodes[to].excess+excess
	p.flow, p.lo, p.hi = base, base, base
	a.tail, a.lo, a.hi = to, max(a.lo, lo), min(a.hi, hi)
	f.setFlow(i, min(max(a.flow, a.lo), a.hi))
	f.mixed[to] ^= pipe ^ i
	return true
}

// unfold gives each node the price of the one that it joined, as nearly as its arc allows.
// Where that differs, the pipe is at the bound that the difference calls for.
func (n *network) unfold(folds []fold) {
	for _, f := range slices.Backward(folds) {
		a := &n.arcs[f.arc]
		gain := n.gain(a)
		a.tail, a.lo, a.hi = f.node, f.arcWas.lo, f.arcWas.hi
		next, last := a.marginalCosts()
		if a.flow < a.hi {
			gain = min(gain, next)
		}
		if a.flow > a.lo {
			gain = max(gain, last)
		}
		n.nodes[f.node].price = n.nodes[a.head].price - gain
		if f.pipe == none {
			continue
		}
		p := &n.arcs[f.pipe]
		if p.lo, p.hi = f.pipeWas.lo, f.pipeWas.hi; p.head == f.node {
			p.flow += a.flow
		} else {
			p.flow -= a.flow
		}
	}
	n.isListed = false
}
