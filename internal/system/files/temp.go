package files

import (
	"crypto/rand"
	"errors"

	"golang.org/x/sys/unix"
)

// tempName is hidden and ends in "~", so cron, apt, sudo and logrotate skip it.
func tempName(name, unique string) string {
	const longest = 200
	return "." + name[:min(len(name), longest)] + ".pinch" + unique + "~"
}

// createTemp makes a locked file in a folder, under the name that named gives
// for "". That is always the same, so the next run finds what a killed one left
// without listing the folder; the lock tells a leftover from the work of a live process.
func createTemp(folder int, named func(unique string) string, mode Mode) (temp descriptor, name string, info *Info, err error) {
	const flags = unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL | unix.O_CLOEXEC
	name = named("")
	for range 8 {
		var fd int
		if fd, err = unix.Openat(folder, name, flags, uint32(mode)); errors.Is(err, unix.EEXIST) {
			if !clearLeftover(folder, name) {
				name = named("-" + rand.Text())
			}
			continue
		}
		if err != nil {
			return -1, "", nil, err
		}
		taken := errors.Is(unix.Flock(fd, unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
		if info, _ = statAt(fd, ""); !taken && info != nil && info.Links > 0 {
			return descriptor(fd), name, info, nil
		}
		_ = unix.Close(fd)
	}
	return -1, "", nil, errSwapped
}

func clearLeftover(folder int, name string) bool {
	fd, err := unix.Openat(folder, name, readOnly, 0)
	if errors.Is(err, unix.ELOOP) {
		return unix.Unlinkat(folder, name, 0) == nil
	}
	if err != nil {
		return errors.Is(err, unix.ENOENT)
	}
	defer unix.Close(fd)
	if unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) != nil {
		return false
	}
	locked, _ := statAt(fd, "")
	named, _ := statAt(folder, name)
	return locked.SameFile(named) && unix.Unlinkat(folder, name, 0) == nil
}
