//go:build containers

package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/kafka"
)

const defaultImage = "confluentinc/confluent-local:7.5.0"

func init() { startRealBroker = startContainer }

func startContainer() ([]string, func() error, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	if err := checkDocker(ctx); err != nil {
		return nil, nil, fmt.Errorf("no Docker engine answers; install Docker and start it, or set DOCKER_HOST: %w", err)
	}
	image := cmp.Or(os.Getenv("ASSIGNOR_KAFKA_IMAGE"), defaultImage)
	container, err := kafka.Run(ctx, image,
		kafka.WithClusterID("YXNzaWdub3ItdGVzdGluZw"),
		testcontainers.WithEnv(map[string]string{
			"KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS": "100",
			"KAFKA_AUTO_CREATE_TOPICS_ENABLE":    "false",
		}))
	stop := func() error { return testcontainers.TerminateContainer(container, testcontainers.StopTimeout(0)) }
	var seeds []string
	if err == nil {
		seeds, err = container.Brokers(ctx)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("start a container of %s: %w", image, err), stop())
	}
	return seeds, stop, nil
}

func checkDocker(ctx context.Context) (err error) {
	// testcontainers panics when it finds no engine.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return err
	}
	return provider.Health(ctx) // closes the provider
}
