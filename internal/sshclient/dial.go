// Package sshclient logs in to SSH servers with OpenSSH's keys, agent and
// known_hosts files. Dial does not read ~/.ssh/config.
package sshclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// Config says where to log in, and how.
type Config struct {
	// User is this process's unless set, and Port is 22.
	User, Host string
	Port       int
	// Identities are files of private keys. IdentitiesOnly keeps the agent's other keys back.
	Identities     []string
	IdentitiesOnly bool
	// Passphrase unlocks the keys, and Password is tried after them.
	Passphrase, Password string
	// KnownHosts are OpenSSH's usual two files unless set.
	KnownHosts []string
	// OnUnknownHost, if set, may accept a host that those files do not list, by returning nil.
	OnUnknownHost func(*UnknownHostError) error
	// AnyHostKey checks no host key at all. HostKeyAlias is the name to check it under.
	AnyHostKey   bool
	HostKeyAlias string
	// Connect, if set, takes the place of a TCP connection, as through a jump host.
	Connect func(ctx context.Context, address string) (net.Conn, error)
	// Timeout bounds connecting and logging in. It is 20 seconds unless set.
	Timeout time.Duration
}

// UnreachableError says that no SSH server answered. Any other failure is a refusal.
type UnreachableError struct{ Err error }

func (e *UnreachableError) Error() string { return e.Err.Error() }
func (e *UnreachableError) Unwrap() error { return e.Err }

// ErrDenied says that the server knows none of the keys or passwords.
var ErrDenied = errors.New("it accepts none of the keys or passwords offered")

// Dial logs in. The context ends the attempt, but not the connection that it returns.
func Dial(ctx context.Context, c Config) (*ssh.Client, error) {
	var keyring Keyring
	defer keyring.Close()
	address := net.JoinHostPort(c.Host, strconv.Itoa(cmp.Or(c.Port, 22)))
	settings, err := c.settings(&keyring, address)
	if err != nil {
		return nil, err
	}
	timeout := cmp.Or(c.Timeout, 20*time.Second)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%s did not answer within %v: %w", address, timeout, os.ErrDeadlineExceeded))
	defer cancel()
	if c.Connect == nil {
		c.Connect = func(ctx context.Context, address string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", address)
		}
	}
	connection, err := c.Connect(ctx, address)
	if err != nil {
		if deadline, _ := ctx.Deadline(); time.Until(deadline) <= 0 {
			<-ctx.Done() // The socket's timer may be a moment ahead of the one that has the cause.
		}
		return nil, &UnreachableError{cmp.Or(context.Cause(ctx), err)}
	}
	var answered atomic.Bool
	check := settings.HostKeyCallback
	settings.HostKeyCallback = func(address string, remote net.Addr, key ssh.PublicKey) error {
		answered.Store(true)
		return check(address, remote, key)
	}
	stillOpen := context.AfterFunc(ctx, func() { _ = connection.Close() })
	session, channels, requests, err := ssh.NewClientConn(connection, address, settings)
	switch {
	case !stillOpen():
		return nil, &UnreachableError{context.Cause(ctx)}
	case err == nil:
		return ssh.NewClient(session, channels, requests), nil
	case !answered.Load():
		return nil, &UnreachableError{err}
	case strings.Contains(err.Error(), "unable to authenticate"), strings.Contains(err.Error(), "Too many authentication failures"):
		return nil, fmt.Errorf("%s refused the login as '%s': %w", address, settings.User, ErrDenied)
	}
	return nil, cmp.Or(errors.Unwrap(err), err)
}

func (c *Config) settings(keyring *Keyring, address string) (*ssh.ClientConfig, error) {
	known, err := readKnownHosts(c.KnownHosts)
	if err != nil {
		return nil, err
	}
	signers, err := keyring.offered(c)
	if err != nil {
		return nil, err
	}
	if c.HostKeyAlias != "" {
		address = net.JoinHostPort(c.HostKeyAlias, "22")
	}
	settings := &ssh.ClientConfig{User: c.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(signers...)}, HostKeyAlgorithms: known.algorithms(address)}
	settings.HostKeyCallback = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if c.AnyHostKey {
			return nil
		}
		err := known.check(address, &net.TCPAddr{}, key)
		if unknown, ok := errors.AsType[*UnknownHostError](err); ok && c.OnUnknownHost != nil {
			return c.OnUnknownHost(unknown)
		}
		return err
	}
	if c.Password != "" {
		settings.Auth = append(settings.Auth, ssh.Password(c.Password), ssh.KeyboardInteractive(c.answer))
	}
	if c.User == "" {
		self, err := user.Current()
		if err != nil {
			return nil, err
		}
		settings.User = self.Username
	}
	return settings, nil
}

// answer gives the password to a server that asks for it through PAM.
func (c *Config) answer(_, _ string, questions []string, _ []bool) ([]string, error) {
	return slices.Repeat([]string{c.Password}, len(questions)), nil
}

// Quote makes one word of text for the remote shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
