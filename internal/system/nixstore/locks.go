package nixstore

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

func openLock(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
}

func tryLock(file *os.File, how int) (bool, error) {
	switch err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("cannot lock %s: %w", file.Name(), err)
	}
	return true, nil
}

const (
	lockPause = 20 * time.Millisecond
	// quietTries is how often a lock is tried before the user hears of the wait.
	quietTries = 100
)

// waitUntil polls, because an interrupt could not end a blocking flock.
func waitUntil(h *system.Host, lock string, ready func() (bool, error)) error {
	for try := 1; ; try++ {
		if ok, err := ready(); ok || err != nil {
			return err
		}
		if try == quietTries {
			h.Log.Warnf("waiting for another process to release %s", lock)
		}
		if err := h.Sleep(lockPause); err != nil {
			return err
		}
	}
}

func waitForLock(h *system.Host, file *os.File, how int) error {
	return waitUntil(h, file.Name(), func() (bool, error) { return tryLock(file, how) })
}

// retiredMark is written to a lock file that was removed, for those who had it open.
const retiredMark = "d"

// claim locks the file that open gives, and opens it anew while that one is retired.
func claim(h *system.Host, open func() (*os.File, error)) (*os.File, error) {
	for {
		file, err := open()
		if err != nil {
			return nil, err
		}
		var info unix.Stat_t
		if err = waitForLock(h, file, unix.LOCK_EX); err == nil {
			err = unix.Fstat(int(file.Fd()), &info)
		}
		if err == nil && info.Size == 0 && info.Nlink > 0 {
			return file, nil
		}
		if err == nil && info.Nlink > 0 {
			err = fmt.Errorf("%s is not empty, so it is no lock file", file.Name())
		}
		if file.Close(); err != nil {
			return nil, err
		}
	}
}

// lockPath takes the lock by which Nix guards a store path or a profile.
func lockPath(h *system.Host, path string) (*os.File, error) {
	return claim(h, func() (*os.File, error) { return openLock(path + ".lock") })
}

// retire removes a lock file and releases it. If it stays, it does no harm.
func retire(lock *os.File) {
	if os.Remove(lock.Name()) == nil {
		_, _ = lock.WriteString(retiredMark)
	}
	lock.Close()
}

// protect keeps every collector from these paths, valid or not, until Close.
func (s *Store) protect(w system.Writer, paths ...string) (err error) {
	if err := s.prepare(w); err != nil {
		return err
	}
	if s.tempRoots == nil {
		// Nix reads the digits at the start of the name as a process ID.
		s.tempRoots, err = claim(w.Host(), func() (*os.File, error) {
			return os.CreateTemp(s.state("temproots"), fmt.Sprintf("%d-*", os.Getpid()))
		})
		if err != nil {
			return err
		}
	}
	if _, err := s.tempRoots.WriteString(strings.Join(paths, "\x00") + "\x00"); err != nil {
		return err
	}
	// A later collector reads that file. One that runs now must be told.
	lock, err := openLock(s.state("gc.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	return waitUntil(w.Host(), lock.Name(), func() (bool, error) {
		idle, err := tryLock(lock, unix.LOCK_SH)
		return idle || err == nil && s.tellCollector(paths) == nil, err
	})
}

const collectorSocket = "gc-socket/socket"

// viaShortName lets use reach a socket whose path is too long for an address.
func viaShortName(path string, use func(name string) error) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	if len(path) >= len(unix.RawSockaddrUnix{}.Path) {
		path = fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path))
	}
	return use(path)
}

func (s *Store) tellCollector(paths []string) error {
	return viaShortName(s.state(collectorSocket), func(name string) error {
		collector, err := net.Dial("unix", name)
		if err != nil {
			return err
		}
		defer collector.Close()
		for _, path := range paths {
			// It answers once it is not deleting the path. After the deadline it is asked again.
			if err := collector.SetDeadline(time.Now().Add(5 * time.Second)); err != nil {
				return err
			}
			if _, err := io.WriteString(collector, path+"\n"); err != nil {
				return err
			}
			if _, err := io.ReadFull(collector, make([]byte, 1)); err != nil {
				return err
			}
		}
		return nil
	})
}
