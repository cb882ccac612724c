package files

import (
	"errors"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// mostSingleFlushes is where flushing whole file systems becomes cheaper than
// flushing each file.
const mostSingleFlushes = 64

// unflushed is what the process wrote and has not yet forced to disk. A new
// file destroys nothing if the power fails, so it can wait for the end.
type unflushed struct {
	mu      sync.Mutex
	files   []string
	folders map[string]bool
}

// flushLater notes that the folder of p changed, and whether p itself is unflushed.
func flushLater(h *system.Host, p *place, itself bool) {
	u := system.Shared(h, func() *unflushed { return &unflushed{} })
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.folders == nil {
		u.folders = map[string]bool{}
		h.AtExit(u.flush)
	}
	u.folders[filepath.Dir(p.path)] = true
	if itself && len(u.files) <= mostSingleFlushes {
		u.files = append(u.files, p.path)
	}
}

func (u *unflushed) flush() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	paths, force := u.files, unix.Fsync
	if len(u.files)+len(u.folders) > mostSingleFlushes {
		paths, force = nil, syncEachDeviceOnce()
	}
	for folder := range u.folders {
		paths = append(paths, folder)
	}
	u.files, u.folders = nil, nil
	var failures []error
	for _, path := range paths {
		fd, err := unix.Open(path, readOnly, 0)
		if err != nil {
			continue // A later state removed it, or closed it to this user.
		}
		if err := force(fd); !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOTSUP) {
			failures = append(failures, failed("flush", path, err))
		}
		_ = unix.Close(fd)
	}
	return errors.Join(failures...)
}

func syncEachDeviceOnce() func(fd int) error {
	done := map[uint64]bool{}
	return func(fd int) error {
		info, err := statAt(fd, "")
		if info == nil || done[info.Device] {
			return err
		}
		done[info.Device] = true
		return unix.Syncfs(fd)
	}
}
