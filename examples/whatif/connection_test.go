package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"
)

// selfSigned returns, as PEM, a certificate for "broker.test" and its key.
func selfSigned(t *testing.T) (cert, key []byte) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{"broker.test"}, NotAfter: time.Now().Add(time.Hour)}
	cert, err = x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err = x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

// guardedGroup returns the flags that name a group on a broker with opts.
func guardedGroup(t *testing.T, opts ...kfake.Opt) func(...string) []string {
	broker, address := startBroker(t, opts...)
	describeAs(broker, func(*kmsg.DescribeGroupsResponseGroup) {})
	return func(more ...string) []string { return append(more, "-brokers", address, "-group", "billing") }
}

func TestTLS(t *testing.T) {
	t.Parallel()
	w := tool{T: t}
	certPEM, keyPEM := selfSigned(t)
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	require.NoError(t, err)
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(certPEM)
	live := guardedGroup(t, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}))
	cert, key := w.file("\ufeff"+strings.ReplaceAll(string(certPEM), "\n", "\r\n")), w.file(string(keyPEM))

	w.text(live("-tls-ca", cert, "-tls-server-name", "broker.test", "-tls-cert", cert, "-tls-key", key)...)
	w.text(live("-tls-ca", cert, "-tls-server-name", "broker.test", "-tls-cert", w.file(string(certPEM)+string(keyPEM)))...)
	w.refuses("cannot connect", live("-tls-ca", cert, "-tls-server-name", "broker.test")...)
	w.refuses("failed to verify certificate", live("-tls", "-tls-server-name", "broker.test")...)
	w.refuses("not other.test", live("-tls-ca", cert, "-tls-server-name", "other.test")...)
	w.refuses("TLS", live()...)
	w.refuses("holds no PEM certificate", live("-tls-ca", key)...)
	w.refuses("-tls-key needs -tls-cert", live("-tls-key", key)...)
}

func TestSASL(t *testing.T) {
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			const password = "open sesame "
			live := guardedGroup(t, kfake.EnableSASL(), kfake.Superuser(mechanism, "ops", password))
			login := live("-sasl", mechanism, "-user", "ops")
			tool{t, password}.text(login...)
			w := tool{t, "wrong"}
			w.text(append(login, "-password-file", w.file("\ufeff"+password+"\r\n"))...)
			w.refuses(`as user "ops": the broker hung up; check the password`, login...)
			w.refuses("is empty", append(login, "-password-file", w.file("\n"))...)
			w.refuses("both -sasl and -user", live("-user", "ops")...)
			w.refuses("want plain, scram", live("-sasl", "gssapi", "-user", "ops")...)
			tool{T: t}.refuses("needs a password, in $WHATIF_PASSWORD", login...)
			tool{T: t}.refuses("SASL", live()...)
		})
	}
}

func TestNeedsOnlyTheRightToDescribe(t *testing.T) {
	t.Parallel()
	describe := func(kind kmsg.ACLResourceType, name string) kfake.ACL {
		return kfake.ACL{Resource: kind, Name: name, Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: kmsg.ACLOperationDescribe, Allow: true}
	}
	group, topic := describe(kmsg.ACLResourceTypeGroup, "billing"), describe(kmsg.ACLResourceTypeTopic, "orders")
	_, address := startBroker(t, kfake.SeedTopics(2, "orders"), kfake.EnableSASL(), kfake.EnableACLs(),
		kfake.Superuser("PLAIN", "app", "secret"), kfake.User("PLAIN", "both", "secret", group, topic),
		kfake.User("PLAIN", "group", "secret", group), kfake.User("PLAIN", "topic", "secret", topic))
	joinAndWait(t, kgo.SeedBrokers(address), kgo.SASL(plain.Auth{User: "app", Pass: "secret"}.AsMechanism()),
		kgo.ConsumerGroup("billing"), kgo.ConsumeTopics("orders"))

	w := tool{t, "secret"}
	as := func(user string) []string {
		return []string{"-brokers", address, "-group", "billing", "-load", "-sasl", "plain", "-user", user}
	}
	assert.Contains(t, w.text(as("both")...), "1 member, 1 topic, 2 partitions")
	w.refuses("TOPIC_AUTHORIZATION_FAILED", as("group")...)
	w.refuses("GROUP_AUTHORIZATION_FAILED", as("topic")...)
}
