package assignor_test

import (
	"fmt"

	"github.com/kgo-assignor/assignor"
)

// pinControl keeps the whole control topic on one member: the one that has it,
// or else the first. AssignSticky counts those partitions when it deals the rest.
func pinControl(g *assignor.Group, p *assignor.Plan) error {
	if t, ok := g.Topic("control"); ok {
		owner, ok := t.Owner(0)
		if !ok {
			owner = t.Subscribers()[0]
		}
		for partition := range t.Partitions() {
			p.Assign(t, partition, owner)
		}
	}
	return assignor.AssignSticky(g, p)
}

// Pin a control topic to one member.
func ExampleStrategy_pinControlTopic() {
	balancer := assignor.NewCooperative("pin-control", assignor.StrategyFunc(pinControl))
	group := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "control", Partitions: 2}, {Name: "orders", Partitions: 4}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}, {ID: "C3"}},
	}
	printPlan(balancer, group)
	fmt.Println("check:", balancer.Check(group))
	// Output:
	// C1 control[0 1]
	// C2 orders[0 2]
	// C3 orders[1 3]
	// check: <nil>
}
