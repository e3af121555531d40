package main

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/kgo-assignor/assignor/examples/sandbox"
)

// No flag takes the password, since other users can read a command line.
const passwordVariable = "WHATIF_PASSWORD"

// connection says how to reach a cluster.
type connection struct {
	brokers string

	tls                                   bool
	caFile, certFile, keyFile, serverName string

	mechanism, user, passwordFile string
}

func (c *connection) define(set *flag.FlagSet) {
	set.BoolVar(&c.tls, "tls", false, "use TLS; each flag that starts with -tls- implies it")
	set.StringVar(&c.caFile, "tls-ca", "", "trust the PEM certificates in this `file` instead of the system's")
	set.StringVar(&c.certFile, "tls-cert", "", "present the PEM client certificate in this `file`")
	set.StringVar(&c.keyFile, "tls-key", "", "the `file` with its key, if that is another")
	set.StringVar(&c.serverName, "tls-server-name", "", "expect this `name` in the brokers' certificates")
	set.StringVar(&c.mechanism, "sasl", "", "log in by this `mechanism`: plain, scram-sha-256 or scram-sha-512")
	set.StringVar(&c.user, "user", "", "the SASL user's `name`")
	set.StringVar(&c.passwordFile, "password-file", "", "read the password from this `file` instead of $"+passwordVariable)
}

func (c connection) client(getenv func(string) string) (*kgo.Client, error) {
	seeds, err := sandbox.ParseBrokers(c.brokers)
	if err != nil {
		return nil, err
	}
	opts := []kgo.Opt{kgo.SeedBrokers(seeds...), kgo.ClientID("whatif")}
	if c.tls || cmp.Or(c.caFile, c.certFile, c.keyFile, c.serverName) != "" {
		config, err := c.tlsConfig()
		if err != nil {
			return nil, err
		}
		opts = append(opts, kgo.DialTLSConfig(config))
	}
	if cmp.Or(c.mechanism, c.user, c.passwordFile) != "" {
		login, err := c.login(getenv)
		if err != nil {
			return nil, err
		}
		opts = append(opts, kgo.SASL(login))
	}
	return kgo.NewClient(opts...)
}

// explain words the outcome of a first request for the operator.
func (c connection) explain(err error) error {
	if err == nil {
		return nil
	}
	// franz-go explains a hang-up, but not one in the middle of a login.
	if _, explained := errors.AsType[*kgo.ErrFirstReadEOF](err); !explained && errors.Is(err, io.EOF) && c.user != "" {
		err = errors.New("the broker hung up; check the password and the mechanism")
	}
	if errors.Is(err, kerr.IllegalSaslState) {
		err = errors.New("that port expects no login; leave out -sasl, or use the SASL port")
	}
	if c.user != "" {
		return fmt.Errorf("cannot connect to %s as user %q: %w", c.brokers, c.user, err)
	}
	return fmt.Errorf("cannot connect to %s: %w", c.brokers, err)
}

func (c connection) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: c.serverName}
	if c.caFile != "" {
		authorities, err := readText(c.caFile)
		if err != nil {
			return nil, fmt.Errorf("-tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("-tls-ca: %s holds no PEM certificate", c.caFile)
		}
	}
	if c.certFile == "" {
		if c.keyFile != "" {
			return nil, errors.New("-tls-key needs -tls-cert")
		}
		return config, nil
	}
	cert, err := readText(c.certFile)
	if err != nil {
		return nil, fmt.Errorf("-tls-cert: %w", err)
	}
	key, err := readText(cmp.Or(c.keyFile, c.certFile))
	if err != nil {
		return nil, fmt.Errorf("-tls-key: %w", err)
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("-tls-cert and -tls-key: %w", err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func (c connection) login(getenv func(string) string) (sasl.Mechanism, error) {
	if c.mechanism == "" || c.user == "" {
		return nil, errors.New("logging in needs both -sasl and -user")
	}
	password := getenv(passwordVariable)
	if c.passwordFile != "" {
		text, err := readText(c.passwordFile)
		if err != nil {
			return nil, fmt.Errorf("-password-file: %w", err)
		}
		if password = strings.TrimRight(string(text), "\r\n"); password == "" {
			return nil, fmt.Errorf("-password-file: %s is empty", c.passwordFile)
		}
	}
	if password == "" {
		return nil, fmt.Errorf("-sasl needs a password, in $%s or -password-file", passwordVariable)
	}
	switch strings.ToLower(c.mechanism) {
	case "plain":
		return plain.Auth{User: c.user, Pass: password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: c.user, Pass: password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: c.user, Pass: password}.AsSha512Mechanism(), nil
	}
	return nil, fmt.Errorf("-sasl %s: want plain, scram-sha-256 or scram-sha-512", c.mechanism)
}

// readText drops the byte order mark that some editors write.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}
