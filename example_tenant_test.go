package assignor_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-assignor/assignor"
)

// byTenant keeps a topic named "acme.orders" on the members whose profile data
// is "acme". While a tenant has no member, nobody reads its topics.
func byTenant(g *assignor.Group, p *assignor.Plan) error {
	for _, t := range g.Topics() {
		tenant, _, _ := strings.Cut(t.Name(), ".")
		own := slices.DeleteFunc(slices.Clone(t.Subscribers()), func(m assignor.Member) bool {
			return string(m.Profile().Data) != tenant
		})
		if len(own) > 0 {
			p.Restrict(t, own...)
			continue
		}
		for partition := range t.Partitions() {
			p.Skip(t, partition)
		}
	}
	return assignor.AssignSticky(g, p)
}

// Keep each tenant's topics on its own members. A live member names its tenant
// through [assignor.WithProfile].
func ExampleStrategy_tenants() {
	balancer := assignor.NewCooperative("by-tenant", assignor.StrategyFunc(byTenant))
	acme, globex := assignor.Profile{Data: []byte("acme")}, assignor.Profile{Data: []byte("globex")}
	group := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "acme.orders", Partitions: 2}, {Name: "globex.orders", Partitions: 4}},
		Members: []assignor.ScenarioMember{{ID: "C1", Profile: acme}, {ID: "C2", Profile: acme}, {ID: "C3", Profile: globex}},
	}
	report := printPlan(balancer, group)
	fmt.Println("C3 leaves:")
	printPlan(balancer, group.After(report).Leave("C3"))
	fmt.Println("check:", balancer.Check(group))
	// Output:
	// C1 acme.orders[0]
	// C2 acme.orders[1]
	// C3 globex.orders[0 1 2 3]
	// C3 leaves:
	// C1 acme.orders[0]
	// C2 acme.orders[1]
	// check: <nil>
}
