package assignor

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// blankSection has so many members and piles, one hub, and no inlet yet.
func blankSection(members, piles int32) (*fineNetwork, *section) {
	task := stickyTask{Group: &Group{balancer: &Balancer{}}, members: make([]member, members), claimants: []int32{}}
	f := &fineNetwork{solver: &solver{stickyTask: task, tally: make([]int32, members)}}
	s := &section{piles: make([]pile, piles), firstNode: members + 1, firstCell: members + piles + 2}
	f.nodes, f.heights, f.memberAt = make([]node, s.firstCell), make([]int32, s.firstCell), make([]int32, s.firstCell)
	f.unit = slices.Repeat([]int32{1}, int(members))
	for v := s.firstNode; v < s.firstCell; v++ {
		f.memberAt[v] = ^(v - s.firstNode)
	}
	for i := range s.piles {
		s.piles[i].node = s.firstNode + int32(i)
	}
	return f, s
}

// drawSection gives it inlets, prices and heights at random.
func drawSection(rng *rand.Rand) (*fineNetwork, *section) {
	const members, piles, mostInlets = 3, 2, 32
	f, s := blankSection(members, piles)
	f.tolerance, f.inlets, f.routes = rng.Int64N(3), make([]inlet, mostInlets), newLists(&slab{}, piles+1, mostInlets)
	for v := range f.nodes {
		f.nodes[v].price, f.heights[v] = rng.Int64N(20), unvisited*rng.Int32N(2)
	}
	for m := range f.unit {
		f.unit[m] = 1 + rng.Int32N(3)
	}
	for range piles + 1 {
		for range rng.IntN(4) {
			f.routes.items = append(f.routes.items, rng.Int32N(members+2)) // some lead to no member
		}
		f.routes.close()
	}
	for i := range s.piles {
		s.piles[i].firstHolding = s.firstInlet
		for range rng.IntN(4) {
			f.holdings, s.firstInlet = append(f.holdings, holding{rng.Int32N(members), 1 + rng.Int32N(2)}), s.firstInlet+1
		}
		s.piles[i].endHolding = s.firstInlet
	}
	for range mostInlets {
		f.countAtRest = append(f.countAtRest, uint8(rng.IntN(4)))
	}
	return f, s
}

// A plan is the best even if too few wake for a stuck search, since it then starts over.
func TestWakingListsTheUnsoundInletsAndThoseAtTheEdge(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 0))
	for trial := range 2000 {
		f, s := drawSection(rng)
		unsound, atEdge := []inlet{}, []inlet{}
		for _, in := range f.listInlets(s) {
			a := arc{tail: in.from, head: in.member, cost: f.unit[in.member], flow: int32(f.countAtRest[in.id]) - 1}
			next, last := a.marginalCosts()
			breaks := !in.keeps() && f.gain(&a)-next > f.tolerance || in.keeps() && last-f.gain(&a) > f.tolerance
			if f.isAtRest(in.id) && breaks {
				unsound = append(unsound, in)
			}
			if f.isAtRest(in.id) && f.heights[in.from] != f.heights[in.member] {
				atEdge = append(atEdge, in)
			}
		}
		require.Equal(t, unsound, f.listUnsound(s), "trial %d", trial)
		require.Equal(t, atEdge, f.listAtEdge(s), "trial %d", trial)
	}
}

func TestWakingReachesEveryNodeAndMemberWithFewInlets(t *testing.T) {
	t.Parallel()
	const members, piles = 20, 30
	f, s := blankSection(members, piles)
	f.sampling, f.movesOf = sampling{least: 2}, make([]int32, members)
	f.reserve(0, members+members*piles)
	var inlets []inlet
	for m := range int32(members) {
		f.addPipe(m, members, unbounded, 0)
	}
	for _, p := range s.piles {
		for m := range int32(members) {
			inlets, f.countAtRest = append(inlets, inlet{from: p.node, member: m, hi: unbounded, id: int32(len(inlets))}), append(f.countAtRest, 1)
		}
	}
	f.wakeAmong(s, inlets, 1)

	ends := map[int32]bool{}
	for _, a := range f.arcs[members:] {
		ends[a.tail], ends[a.head] = true, true
	}
	require.Len(t, ends, members+piles)
	require.LessOrEqual(t, len(f.arcs[members:]), 2*(members+piles))
}

func TestRoomForArcsGrowsInFewStepsThatStartSmall(t *testing.T) {
	t.Parallel()
	f := &fineNetwork{solver: &solver{}, mostArcs: 100_000}
	f.reserve(0, 100)
	var rooms []int
	for len(f.arcs) < f.mostArcs {
		f.makeRoom(1)
		f.addPipe(0, 1, 1, 0)
		rooms = append(rooms, cap(f.arcs))
	}
	require.Equal(t, []int{100, 201, 805, 6441, 100_000}, slices.Compact(rooms))
}
