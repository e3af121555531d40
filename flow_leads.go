package assignor

// A lead is a way to a node that the search has not reached, from one that it has.
type lead struct {
	node, via int32
	cost      int64
	lowBits   int64 // see roundingBits
}

// The search follows leads a batch at a time, in short loops that hardly branch on what
// they read. The processor then seldom guesses wrong, and its waits for memory overlap:
// see small-random-racks and window-piled.
//
// The batches live on the stack, since they outweigh a tiny network: see BenchmarkDrawn.
type leadBatches struct {
	gathered, sifted [leadBatch]step
	leads            [leadBatch]lead
	freed, neared    [leadBatch]int32
}

// leadBatch is a power of two, so that an index within it needs no check.
const leadBatch = 128

func inBatch(i int) int { return i & (leadBatch - 1) }

// follow takes the first so many leads.
func (b *leadBatches) follow(n *network, count int) {
	freed, neared := b.weigh(n, count)
	for _, v := range b.freed[:freed] {
		n.reachByLead(v)
	}
	n.approach(b.neared[:neared])
}

// weigh leaves each node with its shortest lead. It lists those that got one of length 0,
// and those that only came nearer.
func (b *leadBatches) weigh(n *network, count int) (freed, neared int) {
	for i := range min(count, leadBatch) {
		l := &b.leads[i]
		v, via := l.node, l.via
		b.freed[inBatch(freed)], b.neared[inBatch(neared)] = v, v
		node := &n.nodes[v]
		length := (l.cost + node.price - n.nodes[via].price - n.distance + l.lowBits) &^ l.lowBits
		nearness, best, bestVia := farthest-n.distance-max(length, 0), node.nearness, node.via
		isNearer := oneIf(nearness > best)
		if nearness > best {
			best, bestVia = nearness, via
		}
		node.nearness, node.via = best, bestVia
		isFreed := isNearer & oneIf(length <= 0)
		freed, neared = freed+isFreed, neared+isNearer-isFreed
	}
	return freed, neared
}

func (n *network) reachByLead(v int32) { n.reach(v, n.heights[n.nodes[v].via]+1) }
