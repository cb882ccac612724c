package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"pinch/internal/value"
)

// silent is what each of the timers says that may be the first to notice.
const silent = "the host did not answer"

// connection is the one login to a host. Closing it ends whatever waits on it.
type connection struct {
	client   *ssh.Client
	user     string
	timeout  time.Duration
	forwards bool

	life context.Context
	end  context.CancelCauseFunc
	// parts are the jump hosts and the host, in the order in which they were reached.
	parts   []io.Closer
	closing sync.Once
}

func newConnection(r *route) *connection {
	line := &connection{user: r.User, timeout: r.Timeout, forwards: r.options.Word("forwardagent") == "yes" && os.Getenv("SSH_AUTH_SOCK") != ""}
	line.life, line.end = context.WithCancelCause(context.Background())
	return line
}

func (l *connection) own(part io.Closer) { l.parts = append(l.parts, part) }

func (l *connection) close(cause error) {
	l.end(cause)
	l.closing.Do(func() {
		// The outermost goes first, since closing an inner one waits to write to it.
		for part := range slices.Values(l.parts) {
			_ = part.Close() // Nothing is left to say.
		}
	})
}

// broken returns why the connection was closed, or nil.
func (l *connection) broken() error { return context.Cause(l.life) }

// deadline closes the connection unless stop is called in time.
func (l *connection) deadline(what string) (stop func() bool) {
	return time.AfterFunc(l.timeout, func() { l.close(fmt.Errorf("%s within %v", what, l.timeout)) }).Stop
}

// briefly gives a failing host a moment for its last words.
func (l *connection) briefly() (stop func() bool) {
	return time.AfterFunc(time.Second, func() { l.close(errors.New("the host failed")) }).Stop
}

// watch notices a host that is gone while a command says nothing.
func (l *connection) watch() {
	for {
		select {
		case <-l.life.Done():
			return
		case <-time.After(l.timeout / 4):
		}
		stop := l.deadline(silent)
		_, _, err := l.client.SendRequest("keepalive@openssh.com", true, nil)
		if stop(); err != nil {
			l.close(errors.New("the connection was lost"))
		}
	}
}

func (l *connection) forwardAgent() error {
	if !l.forwards {
		return nil
	}
	return agent.ForwardToRemote(l.client, os.Getenv("SSH_AUTH_SOCK"))
}

func (l *connection) newSession() (*ssh.Session, error) {
	defer l.deadline("the host did not open a session")()
	session, err := l.client.NewSession()
	if err == nil && l.forwards {
		_ = agent.RequestAgentForwarding(session) // As with OpenSSH, a host may decline.
	}
	return session, err
}

// capped keeps the start of what is written to it.
type capped struct {
	most int
	// onOver, if set, is called when the first byte is lost.
	onOver func()

	mu   sync.Mutex
	text []byte
	over bool
}

func (c *capped) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := c.most - len(c.text)
	if len(data) > room && !c.over && c.onOver != nil {
		go c.onOver()
	}
	c.text, c.over = append(c.text, data[:min(len(data), room)]...), c.over || len(data) > room
	return len(data), nil
}

func (c *capped) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.text)
}

type commandResult struct {
	code           int
	stdout, stderr string
}

func (r commandResult) value() *value.Dict {
	return value.NewDict().Set("retcode", value.Int(r.code)).Set("stderr", value.String(r.stderr)).Set("stdout", value.String(r.stdout))
}

func (r commandResult) failure() error {
	if r.code == 0 {
		return nil
	}
	return fmt.Errorf("exit code %d: %s", r.code, lastLines(cmp.Or(r.stderr, r.stdout)))
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-10):], "\n")
}

// run gives a command to the login shell.
func (l *connection) run(ctx context.Context, command, input string) (commandResult, error) {
	const mostOutput = 32 << 20
	defer context.AfterFunc(ctx, func() { l.close(context.Cause(ctx)) })()
	session, err := l.newSession()
	if err != nil {
		return commandResult{}, cmp.Or(l.broken(), err)
	}
	defer session.Close()
	hangUp := func() { _ = session.Close() } // The result is lost anyway, and the command may never end.
	stdout, stderr := &capped{most: mostOutput, onOver: hangUp}, &capped{most: mostOutput, onOver: hangUp}
	session.Stdin, session.Stdout, session.Stderr = strings.NewReader(input), stdout, stderr
	err = session.Run(command)
	if stdout.over || stderr.over {
		return commandResult{}, fmt.Errorf("the command printed more than %d MiB", mostOutput>>20)
	}
	result := commandResult{0, stdout.String(), stderr.String()}
	if exit, ok := errors.AsType[*ssh.ExitError](err); ok {
		result.code = exit.ExitStatus()
	} else if err != nil {
		return result, cmp.Or(l.broken(), errors.New("the connection was closed before the command ended"))
	}
	return result, nil
}
