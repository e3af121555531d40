// This is a user's first program. It consumes one record as the only member of
// a group.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/kgo-assignor/assignor"
	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	seed, group, topic := os.Args[1], os.Args[2], os.Args[3]
	client, err := kgo.NewClient(
		kgo.SeedBrokers(seed),
		kgo.ConsumerGroup(group),
		kgo.ConsumeTopics(topic),
		kgo.Balancers(assignor.Sticky(assignor.WithObserver(func(r assignor.Report) {
			fmt.Println("assigned", r.Members[0].Assigned)
		}))),
	)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	fetches := client.PollRecords(ctx, 1)
	if err := fetches.Err(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("consumed", string(fetches.Records()[0].Value))
}
