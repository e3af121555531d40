package assignor_test

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// simLeadByTopic shows franz-go's sticky balancers one topic at a time, with one
// contested partition at most. They visit both in map order, which no seed
// could replay.
func simLeadByTopic(p wireProtocol, g testGroup, info kgo.BalanceInfo) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	b, whole := p.stock(), make(testPlan, len(g.Members))
	for _, topic := range g.Topics {
		syncs, err := leadRound(b, simOneContest(p, g, topic).joins(b), map[string]int32{topic.Name: topic.Partitions}, info)
		if err != nil {
			return nil, err
		}
		plan, err := decodePlan(syncs)
		if err != nil {
			return nil, err
		}
		for id, held := range plan {
			maps.Copy(held, whole[id])
			whole[id] = held
		}
	}
	syncs := make([]kmsg.SyncGroupRequestGroupAssignment, len(g.Members))
	for i, m := range g.Members {
		syncs[i].MemberID, syncs[i].MemberAssignment = m.ID, wireAssignment(0, whole[m.ID], nil)
	}
	return syncs, nil
}

// simOneContest drops the losing claims on all but a topic's first contested partition.
func simOneContest(p wireProtocol, g testGroup, topic testTopic) testGroup {
	g.Members = slices.Clone(g.Members)
	contested := false
	for partition := range topic.Partitions {
		var claimants []*testMember
		for i, m := range g.Members {
			if slices.Contains(m.Claims[topic.Name], partition) {
				claimants = append(claimants, &g.Members[i])
			}
		}
		if len(claimants) < 2 || !contested {
			contested = contested || len(claimants) >= 2
			continue
		}
		slices.SortStableFunc(claimants, func(a, b *testMember) int { return int(b.Generation - a.Generation) })
		for _, m := range claimants[1:] {
			kept := slices.DeleteFunc(slices.Clone(m.Claims[topic.Name]), func(other int32) bool { return other == partition })
			m.Claims = holdings{topic.Name: kept}
			m.Join = wireJoin(p, 3, *m, nil)
		}
	}
	return g
}
