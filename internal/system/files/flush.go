package files

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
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
	mu sync.Mutex
	// files has the inode of each new file.
	files   map[string]uint64
	folders map[string]bool
}

// flushLater notes that the folder of p changed and, unless newInode is 0, that p is unflushed too.
func flushLater(h *system.Host, p *place, newInode uint64) {
	u := unflushedOf(h)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.folders == nil {
		u.files, u.folders = map[string]uint64{}, map[string]bool{}
		h.AtExit(u.flush)
	}
	u.folders[filepath.Dir(p.path)] = true
	if newInode != 0 {
		u.files[p.path] = newInode
	}
}

// holdsOldData reports whether replacing p would destroy bytes that are safely on disk.
func holdsOldData(h *system.Host, p *place) bool {
	if p.info == nil {
		return false
	}
	u := unflushedOf(h)
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.files[p.path] != p.info.Inode
}

func unflushedOf(h *system.Host) *unflushed {
	return system.Shared(h, func() *unflushed { return &unflushed{} })
}

func (u *unflushed) flush() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	paths, force := slices.Collect(maps.Keys(u.files)), unix.Fsync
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
