// Package integration holds the tests that need a broker or another client.
//
// The broker is kfake unless a build tag picks another: "kafka" for the cluster
// that scripts/with-kafka.sh runs, "containers" for one from testcontainers.
package integration
