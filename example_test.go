package assignor_test

import (
	"fmt"
	"log"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-assignor/assignor"
)

// printPlan previews a rebalance, and prints who ends up with what.
func printPlan(b *assignor.Balancer, s assignor.Scenario) assignor.Report {
	report, err := b.Preview(s)
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range report.Members {
		fmt.Println(m.ID, m.Assigned)
	}
	return report
}

// A balancer is one option of a franz-go client.
func Example() {
	client, err := kgo.NewClient(
		kgo.SeedBrokers("localhost:9092"),
		kgo.ConsumerGroup("billing"),
		kgo.ConsumeTopics("orders"),
		kgo.Balancers(assignor.CooperativeSticky()),
	)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
}

// Each topic is cut into ranges, and the first members get the extras.
func ExampleRange() {
	printPlan(assignor.Range(), assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "t1", Partitions: 3}, {Name: "t2", Partitions: 3}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}},
	})
	// Output:
	// C1 t1[0 1] t2[0 1]
	// C2 t1[2] t2[2]
}

// With more members than partitions, the last ones idle.
func ExampleRange_surplusMembers() {
	report := printPlan(assignor.Range(), assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "t", Partitions: 3}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}, {ID: "C3"}, {ID: "C4"}},
	})
	fmt.Println("idle:", report.Idle)
	// Output:
	// C1 t[0]
	// C2 t[1]
	// C3 t[2]
	// C4 none
	// idle: [C4]
}

// The partitions of all topics are dealt like cards.
func ExampleRoundRobin() {
	printPlan(assignor.RoundRobin(), assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "t1", Partitions: 3}, {Name: "t2", Partitions: 3}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}},
	})
	// Output:
	// C1 t1[0 2] t2[1]
	// C2 t1[1] t2[0 2]
}

// Where subscriptions differ, Sticky finds the most even plan there is.
func ExampleSticky_unequalSubscriptions() {
	group := assignor.Scenario{
		Topics: []assignor.ScenarioTopic{{Name: "t1", Partitions: 1}, {Name: "t2", Partitions: 2}, {Name: "t3", Partitions: 3}},
		Members: []assignor.ScenarioMember{
			{ID: "C1", Topics: []string{"t1"}},
			{ID: "C2", Topics: []string{"t1", "t2"}},
			{ID: "C3", Topics: []string{"t1", "t2", "t3"}},
		},
	}
	fmt.Println("RoundRobin:")
	printPlan(assignor.RoundRobin(), group)
	fmt.Println("Sticky:")
	printPlan(assignor.Sticky(), group)
	// Output:
	// RoundRobin:
	// C1 t1[0]
	// C2 t2[0]
	// C3 t2[1] t3[0 1 2]
	// Sticky:
	// C1 t1[0]
	// C2 t2[0 1]
	// C3 t3[0 1 2]
}

// When a member leaves, the others keep what they have and share what it had.
func ExampleSticky() {
	group := assignor.Scenario{
		Topics: []assignor.ScenarioTopic{
			{Name: "t1", Partitions: 2}, {Name: "t2", Partitions: 2}, {Name: "t3", Partitions: 2}, {Name: "t4", Partitions: 2},
		},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}, {ID: "C3"}},
	}
	report := printPlan(assignor.Sticky(), group)
	fmt.Println("C2 leaves:")
	printPlan(assignor.Sticky(), group.After(report).Leave("C2"))
	// Output:
	// C1 t1[0] t2[1] t4[0]
	// C2 t1[1] t3[0] t4[1]
	// C3 t2[0] t3[1]
	// C2 leaves:
	// C1 t1[0] t2[1] t3[0] t4[0]
	// C3 t1[1] t2[0] t3[1] t4[1]
}

// What a leaver had is handed out at once. What a newcomer gets takes a second
// round, after its owners have let go.
func ExampleCooperativeSticky() {
	group := assignor.Scenario{
		Topics: []assignor.ScenarioTopic{{Name: "t", Partitions: 6}},
		Members: []assignor.ScenarioMember{
			{ID: "C1", Claims: assignor.Assignment{"t": {0, 1}}},
			{ID: "C2", Claims: assignor.Assignment{"t": {2, 3}}},
			{ID: "C3", Claims: assignor.Assignment{"t": {4, 5}}},
		},
	}
	group = group.Leave("C2")
	report := printPlan(assignor.CooperativeSticky(), group)
	fmt.Println("rounds:", report.Rounds, "moves:", len(report.Moves))

	report = printPlan(assignor.CooperativeSticky(), group.After(report).Join(assignor.ScenarioMember{ID: "C4"}))
	fmt.Println("rounds:", report.Rounds, "moves:", len(report.Moves))
	// Output:
	// C1 t[0 1 2]
	// C3 t[3 4 5]
	// rounds: 1 moves: 0
	// C1 t[0 1]
	// C3 t[3 4]
	// C4 t[2 5]
	// rounds: 2 moves: 2
}

// Partition n of every topic goes to the topic's n-th subscriber, wrapping round.
func ExampleNew() {
	modulo := assignor.StrategyFunc(func(g *assignor.Group, p *assignor.Plan) error {
		for _, t := range g.Topics() {
			members := t.Subscribers()
			for partition := range t.Partitions() {
				p.Assign(t, partition, members[int(partition)%len(members)])
			}
		}
		return nil
	})
	printPlan(assignor.New("modulo", modulo), assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "t1", Partitions: 3}, {Name: "t2", Partitions: 3}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}},
	})
	// Output:
	// C1 t1[0 2] t2[0 2]
	// C2 t1[1] t2[1]
}

// Any strategy can hand over cooperatively. This is Range's plan, reached
// without stopping the partitions that stay where they are.
func ExampleNewCooperative() {
	balancer := assignor.NewCooperative("cooperative-range", assignor.StrategyFunc(assignor.AssignRange))
	report := printPlan(balancer, assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "t", Partitions: 4}},
		Members: []assignor.ScenarioMember{{ID: "C1", Claims: assignor.Assignment{"t": {0, 1, 2, 3}}}, {ID: "C2"}},
	})
	fmt.Println(report.Rounds, "rounds:", report.Moves)
	// Output:
	// C1 t[0 1]
	// C2 t[2 3]
	// 2 rounds: [t[2] C1 -> C2 t[3] C1 -> C2]
}
