package files

import (
	"cmp"
	"unsafe"

	"golang.org/x/sys/unix"
)

// chownSoleName gives away a file that has no other name, and else returns
// EMLINK. It counts the names and changes the owner through one descriptor, so
// nothing can be planted in between.
//
// The calls are raw: while all cores make short calls, Go's scheduler takes each
// for a blocked one and moves work between threads, at a tenth of the whole time.
//
//nolint:gosec // Only the kernel gets the addresses.
func chownSoleName(folder int, name string, uid, gid int) error {
	var path [unix.NAME_MAX + 1]byte
	if copy(path[:], name) == len(path) {
		return unix.ENAMETOOLONG
	}
	fd, _, failure := unix.RawSyscall(unix.SYS_OPENAT, uintptr(folder), uintptr(unsafe.Pointer(&path)), pathOnly)
	if failure != 0 {
		return failure
	}
	var st unix.Stat_t
	if _, _, failure = unix.RawSyscall(unix.SYS_FSTAT, fd, uintptr(unsafe.Pointer(&st)), 0); st.Nlink != 1 {
		failure = cmp.Or(failure, unix.EMLINK)
	} else {
		noPath := &path[len(name)]
		_, _, failure = unix.RawSyscall6(unix.SYS_FCHOWNAT, fd, uintptr(unsafe.Pointer(noPath)), uintptr(uid), uintptr(gid), unix.AT_EMPTY_PATH, 0)
	}
	if _, _, _ = unix.RawSyscall(unix.SYS_CLOSE, fd, 0, 0); failure != 0 {
		return failure
	}
	return nil
}
