package event

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"pinch/internal/value"
)

const (
	followRequest = `{"follow": true}`
	// followerBacklog is how many events a slow follower may be behind before it misses some.
	followerBacklog = 1000
)

// Bus is the listening end.
type Bus struct {
	folder   *os.File
	listener net.Listener
	take     func(Event) error

	mu        sync.Mutex
	followers map[chan []byte]bool
}

// Listen opens the socket in a folder, which it makes private. Each event goes to take, which must not wait.
func Listen(path string, take func(Event) error) (*Bus, error) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.MkdirAll(path, 0o700)); err != nil {
		return nil, fmt.Errorf("cannot make sock_dir: %w", err)
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	b := &Bus{folder: folder, take: take, followers: map[chan []byte]bool{}}
	if err := b.open(); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	go b.accept()
	return b, nil
}

func (b *Bus) open() (err error) {
	if syscall.Flock(int(b.folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return fmt.Errorf("another 'pinch watch' is using %s", b.folder.Name())
	}
	address := socketIn(b.folder)
	_ = os.Remove(address) // One that a killed process left. Listen says if it is still there.
	if b.listener, err = net.Listen("unix", address); err != nil {
		return err
	}
	return os.Chmod(address, 0o600)
}

// Close removes the socket.
func (b *Bus) Close() error { return errors.Join(b.listener.Close(), b.folder.Close()) }

func (b *Bus) accept() {
	for {
		switch connection, err := b.listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // Out of descriptors, most likely.
			time.Sleep(100 * time.Millisecond)
		default:
			go b.serve(connection.(*net.UnixConn))
		}
	}
}

// isOwner holds even where sock_dir is a folder that others may enter.
func isOwner(connection *net.UnixConn) (is bool) {
	if raw, err := connection.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // If that fails, the answer stays no.
			peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
			is = err == nil && (peer.Uid == 0 || int(peer.Uid) == os.Geteuid())
		})
	}
	return is
}

func (b *Bus) serve(connection *net.UnixConn) {
	defer connection.Close()
	if !isOwner(connection) {
		return
	}
	for heard := lines(connection); heard.Scan(); {
		if heard.Text() == followRequest {
			b.feed(connection)
			return
		}
		e, err := parse(heard.Text())
		if err == nil {
			err = b.Fire(e)
		}
		answer := "ok"
		if err != nil {
			answer = err.Error()
		}
		if _, err := fmt.Fprintln(connection, answer); err != nil {
			return
		}
	}
}

func (b *Bus) feed(connection net.Conn) {
	backlog := make(chan []byte, followerBacklog)
	b.mu.Lock()
	b.followers[backlog] = true
	b.mu.Unlock()
	go func() {
		_, _ = io.Copy(io.Discard, connection) // It ends when the follower goes.
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.followers, backlog)
		close(backlog)
	}()
	for line := range backlog {
		if _, err := connection.Write(line); err != nil {
			return
		}
	}
}

// Fire stamps an event, and hands it on.
func (b *Bus) Fire(e Event) error {
	e.Data.Set("_stamp", value.String(time.Now().UTC().Format("2006-01-02T15:04:05.000000")))
	b.mu.Lock()
	for backlog := range b.followers {
		if line, err := e.line(); err == nil && len(backlog) < cap(backlog) {
			backlog <- line
		}
	}
	b.mu.Unlock()
	return b.take(e)
}
