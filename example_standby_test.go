package assignor_test

import (
	"fmt"

	"github.com/kgo-assignor/assignor"
)

// activeFirst gives a standby member part of a topic only if no active member reads it.
func activeFirst(g *assignor.Group, p *assignor.Plan) error {
	for _, t := range g.Topics() {
		var active []assignor.Member
		for _, m := range t.Subscribers() {
			if string(m.Profile().Data) != "standby" {
				active = append(active, m)
			}
		}
		if len(active) > 0 {
			p.Restrict(t, active...)
		}
	}
	return assignor.AssignSticky(g, p)
}

// Let standby members hold nothing while an active one lives. A live member
// says that it stands by through [assignor.WithProfile].
func ExampleStrategy_standby() {
	balancer := assignor.NewCooperative("active-first", assignor.StrategyFunc(activeFirst))
	standby := assignor.Profile{Data: []byte("standby")}
	group := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "orders", Partitions: 4}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2", Profile: standby}, {ID: "C3", Profile: standby}},
	}
	report := printPlan(balancer, group)
	fmt.Println("C1 leaves:")
	printPlan(balancer, group.After(report).Leave("C1"))
	fmt.Println("check:", balancer.Check(group))
	// Output:
	// C1 orders[0 1 2 3]
	// C2 none
	// C3 none
	// C1 leaves:
	// C2 orders[0 2]
	// C3 orders[1 3]
	// check: <nil>
}
