package converge

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"pinch/internal/system"
)

// BusyError says that another run holds the lock.
type BusyError struct{ PID string }

func (e *BusyError) Error() string {
	return fmt.Sprintf("Another state run is in progress as PID %s; add queue=True to wait for it", e.PID)
}

// lockDepth counts this process's runs, so that a nested one inherits the lock.
type lockDepth struct{ atomic.Int32 }

const lockPoll = 50 * time.Millisecond

// Lock keeps other runs with the same root_dir and user out until release is
// called. It is a flock, so it dies with the process. With wait it queues, and
// else it fails with a BusyError. Releasing it leaves nothing on disk.
func Lock(h *system.Host, rootDir string, wait bool) (release func(), err error) {
	depth := system.Shared(h, func() *lockDepth { return &lockDepth{} })
	if depth.Add(1) > 1 {
		return func() { depth.Add(-1) }, nil
	}
	for {
		unlock, err := tryLock(rootDir)
		if _, busy := errors.AsType[*BusyError](err); busy && wait {
			if err = h.Sleep(lockPoll); err == nil {
				continue
			}
		}
		if err != nil {
			depth.Add(-1)
			return nil, err
		}
		return func() { unlock(); depth.Add(-1) }, nil
	}
}

// lockPaths are in order of preference. TMPDIR is the last resort, since it can differ between two runs of one user.
func lockPaths(rootDir string) []string {
	ours, name := "pinch-"+strconv.Itoa(os.Geteuid()), fmt.Sprintf("%.8x.lock", sha256.Sum256([]byte(rootDir)))
	return []string{filepath.Join(rootDir, "run", ours+".lock"), filepath.Join("/tmp", ours, name), filepath.Join(os.TempDir(), ours, name)}
}

// Running reports whether a run is under way. It does not try the lock, which could make a starting run fail.
func Running(rootDir string) bool { return holder(rootDir) != 0 }

// OtherRun returns the ID of another process whose run is under way, or 0.
func OtherRun(rootDir string) int {
	if pid := holder(rootDir); pid != os.Getpid() {
		return pid
	}
	return 0
}

func holder(rootDir string) int {
	for _, path := range lockPaths(rootDir) {
		written, _ := os.ReadFile(path)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(written))); err == nil && syscall.Kill(pid, 0) == nil {
			return pid
		}
	}
	return 0
}

func tryLock(rootDir string) (unlock func(), err error) {
	paths := lockPaths(rootDir)
	unlock, err = lockFile(paths[0], 0o755)
	if _, busy := errors.AsType[*BusyError](err); err == nil || busy {
		return unlock, err
	}
	for _, path := range paths[1:] {
		unlock, other := lockFile(path, 0o700)
		if _, busy := errors.AsType[*BusyError](other); other == nil || busy {
			return unlock, other
		}
	}
	return nil, fmt.Errorf("cannot take the lock of the run (concurrent=True does without): %w", err)
}

func lockFile(path string, folderMode fs.FileMode) (unlock func(), err error) {
	var created []string
	// The holder before us removes the file and the folders, so any step may find them gone.
	for range 100 {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
		if errors.Is(err, fs.ErrNotExist) {
			if created, err = makeFolders(filepath.Dir(path), folderMode); err == nil || errors.Is(err, fs.ErrNotExist) {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		current, err := claim(file, folderMode == 0o700)
		if current {
			return func() {
				for _, leftover := range append([]string{path}, created...) {
					_ = os.Remove(leftover) // A folder that has gained other files stays.
				}
				_ = file.Close()
			}, nil
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s keeps vanishing", path)
}

// claim locks an open file, and reports whether it still has its name.
func claim(file *os.File, privateFolder bool) (current bool, err error) {
	opened, err := file.Stat()
	if err != nil {
		return false, err
	}
	folder, _ := os.Lstat(filepath.Dir(file.Name()))
	if !isOurs(opened) || opened.Sys().(*syscall.Stat_t).Nlink > 1 || privateFolder && folder != nil && !isOurs(folder) {
		return false, fmt.Errorf("%s belongs to another user", file.Name())
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		holder, _ := os.ReadFile(file.Name()) // The PID only adds to the message.
		return false, &BusyError{strings.TrimSpace(string(holder))}
	} else if err != nil {
		return false, err
	}
	if named, err := os.Lstat(file.Name()); err != nil || !os.SameFile(opened, named) {
		return false, nil //nolint:nilerr // The caller tries again.
	}
	_, _ = fmt.Fprintf(file, "%-10d\n", os.Getpid()) // A full disk must not stop the run that may free it.
	return true, nil
}

func isOurs(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

// makeFolders returns the folders that it made, the deepest first.
func makeFolders(folder string, mode fs.FileMode) (created []string, err error) {
	for missing := folder; ; missing = filepath.Dir(missing) {
		if _, err := os.Lstat(missing); !errors.Is(err, fs.ErrNotExist) {
			return created, os.MkdirAll(folder, mode)
		}
		created = append(created, missing)
	}
}
