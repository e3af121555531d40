// Package kraft runs Apache Kafka on loopback, as child processes, for tests.
package kraft

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	clusterID    = "YXNzaWdub3ItdGVzdGluZw"
	startTimeout = 5 * time.Minute
	stopTimeout  = time.Minute
)

// A Cluster is a set of brokers, each in a rack of its own: rack-1, rack-2 and
// so on. The first is also the controller.
type Cluster struct {
	classpath string
	dir       string
	brokers   []*broker
}

type broker struct {
	address string
	config  string
	log     string
	process *os.Process
	exited  chan struct{}
}

// Start starts size brokers from the jars on classpath, and returns once they
// can coordinate groups.
func Start(ctx context.Context, classpath string, size int) (*Cluster, error) {
	if size < 1 {
		return nil, fmt.Errorf("start Kafka: %d brokers are too few", size)
	}
	dir, err := os.MkdirTemp("", "assignor-kafka-")
	if err != nil {
		return nil, fmt.Errorf("start Kafka: %w", err)
	}
	c := &Cluster{classpath: classpath, dir: dir}
	if err = c.format(ctx, size); err == nil {
		err = c.launch(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start Kafka: %w", err), c.Close())
	}
	return c, nil
}

// Addresses returns each broker's host:port.
func (c *Cluster) Addresses() []string {
	addresses := make([]string, len(c.brokers))
	for i, b := range c.brokers {
		addresses[i] = b.address
	}
	return addresses
}

// Restart shuts every broker down cleanly, and starts it again on its data.
func (c *Cluster) Restart(ctx context.Context) error {
	c.stop(syscall.SIGTERM)
	if err := c.launch(ctx); err != nil {
		return fmt.Errorf("restart Kafka: %w", err)
	}
	return nil
}

// Close kills the brokers and deletes their data.
func (c *Cluster) Close() error {
	c.stop(os.Kill)
	return os.RemoveAll(c.dir)
}

func (c *Cluster) format(ctx context.Context, size int) error {
	addresses, err := freeAddresses(size + 1)
	if err != nil {
		return err
	}
	controller := addresses[size]
	for i, address := range addresses[:size] {
		base := filepath.Join(c.dir, strconv.Itoa(i+1))
		b := &broker{address: address, config: base + ".properties", log: base + ".log"}
		if err := os.WriteFile(b.config, []byte(settings(i+1, address, controller, base)), 0o600); err != nil {
			return err
		}
		output, err := c.java(ctx, "kafka.tools.StorageTool", "format", "-t", clusterID, "-c", b.config).CombinedOutput()
		if err != nil {
			return fmt.Errorf("format storage: %w\n%s", err, output)
		}
		c.brokers = append(c.brokers, b)
	}
	return nil
}

func settings(id int, address, controller, data string) string {
	roles, listeners := "broker", "PLAINTEXT://"+address
	if id == 1 {
		roles, listeners = roles+",controller", listeners+",CONTROLLER://"+controller
	}
	return fmt.Sprintf(`node.id=%[1]d
broker.rack=rack-%[1]d
process.roles=%s
listeners=%s
controller.quorum.voters=1@%s
controller.listener.names=CONTROLLER
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
log.dirs=%s
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=3
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=100
broker.session.timeout.ms=30000
replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector
log.cleaner.enable=false
log.index.size.max.bytes=65536
`, id, roles, listeners, controller, filepath.ToSlash(data))
}

// freeAddresses holds all its ports open at once, so that they differ.
func freeAddresses(n int) ([]string, error) {
	addresses := make([]string, n)
	for i := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		addresses[i] = listener.Addr().String()
	}
	return addresses, nil
}

// java favours a quick start and a small footprint over throughput.
func (c *Cluster) java(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "java", append([]string{
		"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", c.classpath,
	}, args...)...)
}

func (c *Cluster) launch(ctx context.Context) error {
	for _, b := range c.brokers {
		log, err := os.Create(b.log)
		if err != nil {
			return err
		}
		cmd := c.java(context.WithoutCancel(ctx), "kafka.Kafka", b.config)
		cmd.Stdout, cmd.Stderr = log, log
		if err := cmd.Start(); err != nil {
			return errors.Join(err, log.Close())
		}
		b.process, b.exited = cmd.Process, make(chan struct{})
		go func() {
			// The log says more than the exit status does.
			_, _ = cmd.Wait(), log.Close()
			close(b.exited)
		}()
	}
	return c.awaitReady(ctx)
}

func (c *Cluster) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := c.probe(ctx)
		if err == nil {
			return nil
		}
		for _, b := range c.brokers {
			select {
			case <-b.exited:
				log, _ := os.ReadFile(b.log)
				return fmt.Errorf("broker %s exited:\n%s", b.address, strings.TrimSpace(string(log)))
			default:
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w; last answer: %w", ctx.Err(), err)
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// probe asks for a group's offsets, which makes Kafka create and load its
// offsets topic now rather than during the first test.
func (c *Cluster) probe(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Addresses()...), kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	admin := kadm.NewClient(client)
	brokers, err := admin.ListBrokers(ctx)
	if err != nil {
		return err
	}
	if len(brokers) < len(c.brokers) {
		return fmt.Errorf("%d of %d brokers are up", len(brokers), len(c.brokers))
	}
	_, err = admin.FetchOffsets(ctx, "readiness-probe")
	return err
}

// stop goes backwards, since a clean shutdown needs the controller.
func (c *Cluster) stop(signal os.Signal) {
	for i := len(c.brokers) - 1; i >= 0; i-- {
		b := c.brokers[i]
		if b.process == nil {
			continue
		}
		_ = b.process.Signal(signal) // fails only if it has exited already
		select {
		case <-b.exited:
		case <-time.After(stopTimeout):
			_ = b.process.Kill()
			<-b.exited
		}
	}
}
