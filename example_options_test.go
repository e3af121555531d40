package assignor_test

import (
	"fmt"
	"log"
	"log/slog"
	"os"
	"sync/atomic"

	"github.com/kgo-assignor/assignor"
)

func ExampleWithMemberOrder() {
	group := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "t", Partitions: 3}},
		Members: []assignor.ScenarioMember{{ID: "pod-1"}, {ID: "pod-2"}, {ID: "pod-10"}},
	}
	fmt.Println("before:")
	printPlan(assignor.Range(), group)
	fmt.Println("after:")
	printPlan(assignor.Range(assignor.WithMemberOrder(assignor.NaturalOrder)), group)
	// Output:
	// before:
	// pod-1 t[0]
	// pod-10 t[1]
	// pod-2 t[2]
	// after:
	// pod-1 t[0]
	// pod-2 t[1]
	// pod-10 t[2]
}

// The counts are even, but one member reads all of the busy topic.
func ExampleWithEvenTopics() {
	group := assignor.Scenario{
		Topics: []assignor.ScenarioTopic{{Name: "busy", Partitions: 4}, {Name: "quiet", Partitions: 4}},
		Members: []assignor.ScenarioMember{
			{ID: "C1", Claims: assignor.Assignment{"busy": {0, 1, 2, 3}}},
			{ID: "C2", Claims: assignor.Assignment{"quiet": {0, 1, 2, 3}}},
		},
	}
	fmt.Println("before:")
	printPlan(assignor.CooperativeSticky(), group)
	fmt.Println("after:")
	printPlan(assignor.CooperativeSticky(assignor.WithEvenTopics()), group)
	// Output:
	// before:
	// C1 busy[0 1 2 3]
	// C2 quiet[0 1 2 3]
	// after:
	// C1 busy[0 1] quiet[2 3]
	// C2 busy[2 3] quiet[0 1]
}

// A live member's rack is the one that its client was given with kgo.Rack.
func ExampleWithRacks() {
	group := assignor.Scenario{
		Topics: []assignor.ScenarioTopic{
			{Name: "t", Partitions: 4, Racks: [][]string{{"west"}, {"east"}, {"north", "west"}, {"north", "east"}}},
		},
		Members: []assignor.ScenarioMember{{ID: "C1", Rack: "east"}, {ID: "C2", Rack: "west"}},
	}
	fmt.Println("before:")
	fmt.Println("remote:", printPlan(assignor.CooperativeSticky(), group).Locality.Remote)
	fmt.Println("after:")
	fmt.Println("remote:", printPlan(assignor.CooperativeSticky(assignor.WithRacks()), group).Locality.Remote)
	// Output:
	// before:
	// C1 t[0 2]
	// C2 t[1 3]
	// remote: 4
	// after:
	// C1 t[1 3]
	// C2 t[0 2]
	// remote: 0
}

// A live member sends what its callback returns. A scenario stands for many
// members, so it lists each one's profile.
func ExampleWithProfile() {
	var draining atomic.Bool // set it, then call the client's ForceRebalance
	balancer := assignor.CooperativeSticky(assignor.WithProfile(func() assignor.Profile {
		return assignor.Profile{Weight: 2, Draining: draining.Load()}
	}))
	group := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "t", Partitions: 12}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}, {ID: "C3"}},
	}
	for _, profile := range []assignor.Profile{{Weight: 1}, {Weight: 2}, {Weight: 2, Draining: true}} {
		group.Members[0].Profile = profile
		report, err := balancer.Preview(group)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("C1 has weight %d, draining %t: %d, %d and %d partitions\n", profile.Weight, profile.Draining,
			report.Members[0].Count, report.Members[1].Count, report.Members[2].Count)
		group = group.After(report)
	}
	// Output:
	// C1 has weight 1, draining false: 4, 4 and 4 partitions
	// C1 has weight 2, draining false: 6, 3 and 3 partitions
	// C1 has weight 2, draining true: 0, 6 and 6 partitions
}

// A join needs partition n of both topics on one member.
func ExampleWithCopartitioning() {
	group := assignor.Scenario{
		Topics:  []assignor.ScenarioTopic{{Name: "orders", Partitions: 3}, {Name: "payments", Partitions: 3}},
		Members: []assignor.ScenarioMember{{ID: "C1"}, {ID: "C2"}},
	}
	fmt.Println("before:")
	printPlan(assignor.CooperativeSticky(), group)
	fmt.Println("after:")
	printPlan(assignor.CooperativeSticky(assignor.WithCopartitioning("orders", "payments")), group)
	// Output:
	// before:
	// C1 orders[0 2] payments[1]
	// C2 orders[1] payments[0 2]
	// after:
	// C1 orders[0 2] payments[0 2]
	// C2 orders[1] payments[1]
}

// Partition 0 is as busy as the other five together.
func ExampleWithLoad() {
	// The group waits for this callback, so it returns what was measured earlier.
	lag := func() (map[string][]float64, error) {
		return map[string][]float64{"t": {500, 100, 100, 100, 100, 100}}, nil
	}
	group := assignor.Scenario{
		Topics: []assignor.ScenarioTopic{{Name: "t", Partitions: 6}},
		Members: []assignor.ScenarioMember{
			{ID: "C1", Claims: assignor.Assignment{"t": {0, 1, 2}}},
			{ID: "C2", Claims: assignor.Assignment{"t": {3, 4, 5}}},
		},
	}
	fmt.Println("before:")
	printPlan(assignor.CooperativeSticky(), group)
	fmt.Println("after:")
	fmt.Println("peak:", printPlan(assignor.CooperativeSticky(assignor.WithLoad(lag)), group).Load.Peak)
	// Output:
	// before:
	// C1 t[0 1 2]
	// C2 t[3 4 5]
	// after:
	// C1 t[0]
	// C2 t[1 2 3 4 5]
	// peak: 500
}

// The observer hears of each round that this member leads.
func ExampleWithObserver() {
	balancer := assignor.CooperativeSticky(assignor.WithObserver(func(r assignor.Report) {
		r.Took = 0 // it varies, and a table leaves out 0
		fmt.Println(r)
	}))

	// In a program kgo calls the balancer. Here the test harness does, as C2 joins.
	if _, err := runRound(balancer, testGroup{
		Topics: []testTopic{{Name: "orders", Partitions: 4}},
		Members: []testMember{
			{ID: "C1", Topics: []string{"orders"}, Generation: 7, Claims: holdings{"orders": {0, 1, 2, 3}}},
			{ID: "C2", Topics: []string{"orders"}},
		},
	}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// group group, cooperative-sticky, generation 8: 2 members, 1 topic, 4 partitions
	// MEMBER  COUNT  PARTITIONS
	// C1      2      orders[0 1]
	// C2      0+2    none
	// moves:     2 (orders[2] C1 -> C2, orders[3] C1 -> C2)
	// held back: 2 (orders[2] C1 -> C2, orders[3] C1 -> C2)
	// imbalance: 0
}

// Only problems are logged.
func ExampleWithLogger() {
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	}))
	for _, weight := range []int{2, -2} {
		fmt.Println("joining with weight", weight)
		balancer := assignor.Sticky(assignor.WithLogger(logger), assignor.WithProfile(func() assignor.Profile {
			return assignor.Profile{Weight: weight}
		}))
		balancer.JoinGroupMetadata([]string{"orders"}, nil, -1) // as kgo does
	}
	// Output:
	// joining with weight 2
	// joining with weight -2
	// level=WARN msg="assignor: profile" detail="weight is outside 0 to 10000, so the nearest valid one is used" protocol=sticky
}
