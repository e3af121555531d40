package assignor

import "math"

// A loadItem is an open partition of a lane, with all of its parts.
type loadItem struct {
	load  int64
	part  int32
	pool  int32
	owner int32
	run   int32 // its band and pool together; see sortItems
}

const (
	loadUnits = 1 << 30 // what the heaviest partition weighs

	octaveBits           = 7 // loads are sorted to one part in 128
	fewestBands          = 4
	mostBands            = 16
	candidatesPerItemMax = 32 // what a sweep may spend on building heaps
)

// newLoadPasses splits the open partitions into those with a load and those
// without. Each starts on its claimant, if that may keep it.
func newLoadPasses(task *stickyTask) (busy, quiet *loadPass) {
	members := len(task.members)
	task.scratch.reserve(3*len(task.loads) + members + (mostBands+4)*int(task.candidates.count()) + 32<<octaveBits)
	flags, held, passes := make([]bool, 3*members), make([]int64, 2*members), new([2]loadPass)
	shared := &loadMembers{
		perWeight: make([]float64, members), count: task.scratch.take(members),
		takesPart: flags[:members], isNew: flags[members : 2*members], isHungry: flags[2*members:],
	}
	busy, quiet = &passes[0], &passes[1]
	*busy = loadPass{stickyTask: *task, loadMembers: shared, held: held[:members]}
	*quiet = loadPass{stickyTask: *task, loadMembers: shared, held: held[members:]}
	shared.receivers.init(busy)

	loads := task.laneLoads()
	heaviest := busy.holdPins(loads)
	items := task.sortItems(loads, heaviest)
	firstQuiet := len(items)
	for ; firstQuiet > 0 && items[firstQuiet-1].load == 0; firstQuiet-- {
		items[firstQuiet-1].load = 1
	}
	busy.items, quiet.items = items[:firstQuiet], items[firstQuiet:]

	// The plan is the pass's to write from here on, so it can carry the keepers.
	task.keepClaims()
	busy.start(heaviest)
	quiet.start(1)
	for m := range task.members {
		shared.perWeight[m], shared.isNew[m] = 1/float64(task.members[m].weight), shared.count[m] == 0
	}
	return busy, quiet
}

// laneLoads returns, by partition of a lane, the load of all of its parts in
// loadUnits. It is 0 for one that is skipped.
func (task *stickyTask) laneLoads() []int64 {
	task.copyToJoinedTopics() // so that every part shows its lane's skips
	ownerOf, heaviest := task.plan.ownerOf, math.SmallestNonzeroFloat64
	for part, load := range task.loads {
		if load > heaviest && ownerOf[part] != skippedPart {
			heaviest = load
		}
	}
	loads := make([]int64, len(task.loads))
	for part, load := range task.loads {
		if ownerOf[part] != skippedPart {
			loads[part] = int64(load / heaviest * loadUnits)
		}
	}
	sets := &task.plan.joinedSets
	for set := range sets.count() {
		topics := sets.at(set)
		joined := loads[task.firstPart[topics[0]]:]
		for _, t := range topics[1:] {
			for i, load := range loads[task.firstPart[t]:task.firstPart[t+1]] {
				joined[i] += load
			}
		}
	}
	return loads
}

// holdPins counts what is pinned, finds who takes part, and returns the heaviest load.
func (p *loadPass) holdPins(loads []int64) (heaviest int64) {
	isOpen := p.scratch.take(int(p.candidates.count()))
	for _, t := range p.lanes {
		for i, m := range p.plan.ownersOf(t) {
			load := loads[int(p.firstPart[t])+i]
			heaviest = max(heaviest, load)
			if m >= 0 {
				p.held[m] += load
				p.count[m]++
				p.takesPart[m] = true
			} else if m == noMember {
				isOpen[p.poolOf[t]] = 1
			}
		}
	}
	for pool, open := range isOpen {
		for _, m := range p.candidates.at(int32(pool)) {
			p.takesPart[m] = p.takesPart[m] || open == 1
		}
	}
	return heaviest
}

// sortItems orders the open partitions for the sweeps, by two counting sorts.
// Packing wants the heaviest first, and uneven subscriptions want the pools with
// the fewest candidates first. So items come in bands, each half as heavy as the
// last; within a band by pool; and within that run by load. Those with no load
// are the last band.
func (task *stickyTask) sortItems(loads []int64, heaviest int64) []loadItem {
	pools := task.poolsByCandidates()
	rankOf := task.scratch.take(len(pools))
	for rank, pool := range pools {
		rankOf[pool] = int32(rank)
	}
	bands := int32(min(max(candidatesPerItemMax*int64(len(loads))/int64(len(task.candidates.items)+1), fewestBands), mostBands))

	// A float's leading bits are its logarithm, near enough.
	magnitude := func(load int64) int32 { return int32(math.Float32bits(float32(load+1)) >> (23 - octaveBits)) }
	top := magnitude(heaviest)
	byLoad := newListFiller(task.scratch, int(top-magnitude(0))+1)
	byRun := newListFiller(task.scratch, int(bands+1)*len(pools))
	runOf := task.scratch.takeFilled(len(loads), none)
	for _, t := range task.lanes {
		pool := task.poolOf[t]
		if len(task.candidates.at(pool)) == 0 {
			continue
		}
		for part := task.firstPart[t]; part < task.firstPart[t+1]; part++ {
			if task.plan.ownerOf[part] != noMember {
				continue
			}
			lightness, band := top-magnitude(loads[part]), bands
			if loads[part] > 0 {
				band = min(lightness>>octaveBits, bands-1)
			}
			runOf[part] = band*int32(len(pools)) + rankOf[pool]
			byLoad.expect(lightness, 1)
			byRun.expect(runOf[part], 1)
		}
	}
	byLoad.ready(task.scratch)
	for part, run := range runOf {
		if run != none {
			byLoad.add(top-magnitude(loads[part]), int32(part))
		}
	}
	byRun.ready(task.scratch)
	for _, part := range byLoad.items {
		byRun.add(runOf[part], part)
	}
	items := make([]loadItem, 0, len(byRun.items))
	for run := range byRun.count() {
		pool := pools[int(run)%len(pools)]
		for _, part := range byRun.at(run) {
			items = append(items, loadItem{load: loads[part], part: part, pool: pool, owner: noMember, run: run})
		}
	}
	return items
}

// keepClaims gives every open partition to its claimant, if that is a candidate.
func (task *stickyTask) keepClaims() {
	if task.claimants == nil {
		return
	}
	task.plan.isBlank = false
	for _, t := range task.lanes {
		candidates, owners := task.candidates.at(task.poolOf[t]), task.plan.ownersOf(t)
		isForAll := len(candidates) == len(task.members)
		for i, m := range task.claimants[task.firstPart[t]:task.firstPart[t+1]] {
			if m >= 0 && owners[i] == noMember && (isForAll || isAmongSorted(candidates, m)) {
				owners[i] = m
			}
		}
	}
}

// start puts the items on their keepers, and works out the share and the bound.
func (p *loadPass) start(heaviest int64) {
	var total, weight, largestWeight int64
	for m, takesPart := range p.takesPart {
		if takesPart {
			total += p.held[m]
			weight += int64(p.members[m].weight)
			largestWeight = max(largestWeight, int64(p.members[m].weight))
		}
	}
	for i := range p.items {
		item := &p.items[i]
		total += item.load
		if keeper := p.plan.ownerOf[item.part]; keeper != noMember {
			p.move(item, keeper)
		}
	}
	p.share = float64(total) / float64(max(weight, 1))
	p.bound = max(p.share, float64(heaviest)/float64(max(largestWeight, 1)))
}

// recount is for the quiet pass, after the other has moved something. It charges
// 1 to each member that holds other partitions too, so that idle members come first.
func (p *loadPass) recount() {
	if len(p.items) == 0 {
		return
	}
	clear(p.held)
	for i := range p.items {
		if m := p.items[i].owner; m != noMember {
			p.held[m]++
		}
	}
	for m, count := range p.count {
		p.held[m] = min(p.held[m]+1, int64(count))
	}
}
