package integration

import (
	"context"
	"net"
	"sync"
)

// A link is one member's network, which a test can pause or sever.
type link struct {
	mu      sync.Mutex
	changed *sync.Cond
	paused  bool
	severed bool
}

func newLink() *link {
	l := &link{}
	l.changed = sync.NewCond(&l.mu)
	return l
}

func (l *link) pause()  { l.set(&l.paused, true) }
func (l *link) resume() { l.set(&l.paused, false) }
func (l *link) sever()  { l.set(&l.severed, true) }

func (l *link) set(flag *bool, value bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*flag = value
	l.changed.Broadcast()
}

func (l *link) isPaused() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.paused
}

// pass blocks while the link is paused, and fails once it is severed.
func (l *link) pass() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.paused && !l.severed {
		l.changed.Wait()
	}
	if l.severed {
		return net.ErrClosed
	}
	return nil
}

func (l *link) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if err := l.pass(); err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return linkedConn{conn, l}, nil
}

type linkedConn struct {
	net.Conn
	link *link
}

func (c linkedConn) Write(b []byte) (int, error) {
	if err := c.link.pass(); err != nil {
		return 0, err
	}
	return c.Conn.Write(b)
}

func (c linkedConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if linkErr := c.link.pass(); linkErr != nil {
		return 0, linkErr
	}
	return n, err
}
