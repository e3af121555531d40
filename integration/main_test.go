package integration

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"go.uber.org/goleak"
)

// startRealBroker is set by the file of a build tag. Without one, each test
// gets a kfake of its own.
var startRealBroker func() (seeds []string, stop func() error, err error)

// realSeeds are the addresses of the broker that all tests share, if any.
var realSeeds []string

func TestMain(m *testing.M) {
	if err := runSuite(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runSuite(m *testing.M) (err error) {
	if startRealBroker != nil {
		seeds, stop, startErr := startRealBroker()
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
		realSeeds = seeds
	}
	before := goleak.IgnoreCurrent()
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	return goleak.Find(before)
}
