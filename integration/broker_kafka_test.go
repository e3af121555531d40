//go:build kafka

package integration

import (
	"errors"
	"os"
	"strings"
)

func init() { startRealBroker = brokerFromEnvironment }

func brokerFromEnvironment() ([]string, func() error, error) {
	brokers := os.Getenv("ASSIGNOR_BROKERS")
	if brokers == "" {
		return nil, nil, errors.New("ASSIGNOR_BROKERS is not set: run make test-kafka, or go test under scripts/with-kafka.sh")
	}
	return strings.Split(brokers, ","), func() error { return nil }, nil
}
