package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"pinch/internal/sshclient"
)

func silence(timeout time.Duration) error {
	return unreachableError{fmt.Errorf("the server sent nothing for %v", timeout)}
}

// streamTransport runs git-upload-pack over ssh, or at a Git daemon.
type streamTransport struct {
	ctx    context.Context
	at     *address
	access *access
}

// stream is one such run. It hangs up when the server is silent for too long.
type stream struct {
	in      io.Writer
	out     io.Reader
	hangUp  io.Closer
	timeout time.Duration
	silent  atomic.Bool
	// complaint waits for the end of the run, and returns its standard error.
	complaint func() string
	forget    func() bool
}

func (s *stream) watch() *time.Timer {
	return time.AfterFunc(s.timeout, func() {
		s.silent.Store(true)
		_ = s.hangUp.Close()
	})
}

func (s *stream) Read(p []byte) (int, error) {
	defer s.watch().Stop()
	n, err := s.out.Read(p)
	if err != nil && s.silent.Load() {
		err = silence(s.timeout)
	}
	return n, err
}

func (s *stream) Close() error {
	s.forget()
	return s.hangUp.Close()
}

func (t *streamTransport) connect() (*stream, error) {
	s := &stream{timeout: t.access.timeout, complaint: func() string { return "" }}
	start := t.startOverSSH
	if t.at.scheme == "git" {
		start = t.startAtDaemon
	}
	if err := start(s); err != nil {
		if s.hangUp != nil {
			_ = s.hangUp.Close()
		}
		return nil, err
	}
	s.forget = context.AfterFunc(t.ctx, func() { _ = s.hangUp.Close() })
	return s, nil
}

func (t *streamTransport) startAtDaemon(s *stream) error {
	dialer := net.Dialer{Timeout: s.timeout}
	connection, err := dialer.DialContext(t.ctx, "tcp", net.JoinHostPort(t.at.host, strconv.Itoa(cmp.Or(t.at.port, 9418))))
	if err != nil {
		return unreachableError{err}
	}
	s.in, s.out, s.hangUp = connection, connection, connection
	host := strings.TrimSuffix(net.JoinHostPort(t.at.host, strconv.Itoa(t.at.port)), ":0")
	return pktline.NewEncoder(connection).Encodef("git-upload-pack %s\x00host=%s\x00", t.at.path, host)
}

func (t *streamTransport) startOverSSH(s *stream) error {
	login := sshclient.Config{
		User: t.at.user, Host: t.at.host, Port: t.at.port, Password: t.at.password, Timeout: s.timeout,
		Identities: t.access.identities, IdentitiesOnly: true, Passphrase: t.access.passphrase, KnownHosts: t.access.knownHosts,
	}
	client, err := sshclient.Dial(t.ctx, login)
	if _, ok := errors.AsType[*sshclient.UnreachableError](err); ok {
		return unreachableError{err}
	} else if err != nil {
		return err
	}
	s.hangUp = client
	defer s.watch().Stop()
	session, err := client.NewSession()
	if err != nil {
		return unreachableError{err}
	}
	// A pipe fails only once the session has started.
	s.in, _ = session.StdinPipe()
	s.out, _ = session.StdoutPipe()
	stderr, _ := session.StderrPipe()
	s.complaint = func() string {
		defer s.watch().Stop()
		text, _ := io.ReadAll(io.LimitReader(stderr, 1000))
		return strings.Join(strings.Fields(string(text)), " ")
	}
	if strings.HasPrefix(t.at.path, "-") {
		return errors.New("the path would read as an option")
	}
	return session.Start("git-upload-pack " + sshclient.Quote(t.at.path))
}

// explain prefers what the server said to what became of the protocol.
func (s *stream) explain(err error) error {
	if err == nil {
		return nil
	}
	if s.silent.Load() {
		return silence(s.timeout)
	}
	if complaint := s.complaint(); complaint != "" {
		return fmt.Errorf("the server says: %s", complaint)
	}
	return err
}

func (t *streamTransport) greet(read func(io.Reader) error) error {
	s, err := t.connect()
	if err != nil {
		return err
	}
	defer s.Close()
	if err := read(s); err != nil {
		return s.explain(err)
	}
	_, _ = s.in.Write(pktline.FlushPkt) // This only spares the server a complaint in its log.
	return nil
}

func (t *streamTransport) ask(request []byte) (io.ReadCloser, error) {
	s, err := t.connect()
	if err != nil {
		return nil, err
	}
	if _, err = readOffer(s); err == nil {
		watchdog := s.watch()
		_, err = s.in.Write(request)
		watchdog.Stop()
	}
	if err != nil {
		defer s.Close()
		return nil, s.explain(err)
	}
	return s, nil
}
