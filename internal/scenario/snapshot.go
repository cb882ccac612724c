package scenario

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// snapshot is enough of each file's status to tell whether it was touched.
type snapshot map[string]status

type status struct {
	mode           fs.FileMode
	uid, gid       uint32
	inode          uint64
	size, modified int64
}

// takeSnapshot covers the work folder, less pinch's cache and lock, and on a
// host the places that states manage.
func takeSnapshot() snapshot {
	work := os.Getenv("WORK")
	s := snapshot{}
	s.add(work, filepath.Join(work, "root"))
	if os.Getenv(onHostVariable) != "" {
		for _, top := range []string{"/etc", "/home", "/mnt", "/opt", "/root", "/srv", "/usr/local", "/var/spool", "/var/www", "/var/lib/dpkg/status"} {
			s.add(top, "")
		}
	}
	return s
}

// add stays on one file system, and passes over what it may not read.
func (s snapshot) add(top, except string) {
	var device uint64
	_ = filepath.Walk(top, func(path string, info fs.FileInfo, _ error) error {
		if info == nil {
			return nil
		}
		raw := info.Sys().(*syscall.Stat_t)
		if path == top {
			device = raw.Dev
		}
		if info.IsDir() && (path == except || raw.Dev != device) {
			return filepath.SkipDir
		}
		now := status{mode: info.Mode(), uid: raw.Uid, gid: raw.Gid}
		if !info.IsDir() {
			now.inode, now.size, now.modified = raw.Ino, info.Size(), info.ModTime().UnixNano()
		}
		s[path] = now
		return nil
	})
}

func (s snapshot) differences(later snapshot) []string {
	var paths []string
	for _, side := range []snapshot{s, later} {
		for path := range side {
			if s[path] != later[path] {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
