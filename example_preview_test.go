package assignor_test

import (
	"fmt"
	"log"

	"github.com/kgo-assignor/assignor"
)

// What would a third member change?
func ExampleBalancer_Preview() {
	balancer := assignor.CooperativeSticky()
	group := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "orders", Partitions: 6}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}},
	}
	report, err := balancer.Preview(group)
	if err != nil {
		log.Fatal(err)
	}
	report, err = balancer.Preview(group.After(report).Join(assignor.ScenarioMember{ID: "C3"}))
	if err != nil {
		log.Fatal(err)
	}
	report.Took = 0 // it varies, and a table leaves out 0
	fmt.Println(report)
	// Output:
	// cooperative-sticky, generation 3: 3 members, 1 topic, 6 partitions, 2 rounds
	// MEMBER  COUNT  PARTITIONS
	// C1      2      orders[0 2]
	// C2      2      orders[1 3]
	// C3      2      orders[4 5]
	// moves:     2 (orders[4] C1 -> C3, orders[5] C2 -> C3)
	// imbalance: 0
}

// This strategy loses the remainder of a division.
func ExampleBalancer_Check() {
	blocks := assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		for _, t := range g.Topics() {
			each := t.Partitions() / int32(len(t.Subscribers()))
			for i, m := range t.Subscribers() {
				for n := range each {
					p.Assign(t, int32(i)*each+n, m)
				}
			}
		}
		return nil
	})
	fmt.Println(assignor.New("blocks", blocks).Check())
	// Output:
	// invalid plan for protocol "blocks": topic "t2" partition 0: neither assigned nor skipped
	// to see it again, pass this to Preview or Check:
	// assignor.Scenario{
	// 	Topics: []assignor.ScenarioTopic{
	// 		{Name: "t2", Partitions: 1},
	// 	},
	// 	Members: []assignor.ScenarioMember{
	// 		{ID: "c2"},
	// 		{ID: "c3"},
	// 	},
	// }
}

func ExampleParseScenario() {
	group, err := assignor.ParseScenario([]byte(`{
		"version": 1,
		"topics": [{"name": "orders", "partitions": 4}],
		"members": [{"id": "C1", "claims": {"orders": [0, 1, 2]}}, {"id": "C2", "profile": {"weight": 3}}]
	}`))
	if err != nil {
		log.Fatal(err)
	}
	printPlan(assignor.Sticky(), group)

	_, err = assignor.ParseScenario([]byte(`{"version": 1, "members": [{"id": "C1", "topics": ["order"]}]}`))
	fmt.Println(err)
	// Output:
	// C1 orders[0]
	// C2 orders[1 2 3]
	// read scenario: members[0].topics[0]: "order" is not in the scenario's topics
}
