package files

import (
	"cmp"
	"unsafe"

	"golang.org/x/sys/unix"
)

// chownByName is for a folder in which no other user can plant anything.
func (p *place) chownByName(u *Update) error {
	if u.Lacked != nil {
		if info, err := statAt(p.folder, p.name); info == nil || !u.changes(info) {
			return err
		}
	}
	uid, gid := u.ids()
	return unix.Fchownat(p.folder, p.name, uid, gid, unix.AT_SYMLINK_NOFOLLOW)
}

// chownSoleName gives away a file that has no other name, and else returns
// EMLINK. It counts the names and changes the owner through one descriptor, so
// nothing can be planted in between.
//
// The calls are raw: while all cores make short calls, Go's scheduler takes each
// for a blocked one and moves work between threads, at a tenth of the whole time.
//
//nolint:gosec // Only the kernel gets the addresses.
func (p *place) chownSoleName(u *Update) error {
	var path [unix.NAME_MAX + 1]byte
	if copy(path[:], p.name) == len(path) {
		return unix.ENAMETOOLONG
	}
	fd, _, failure := unix.RawSyscall(unix.SYS_OPENAT, uintptr(p.folder), uintptr(unsafe.Pointer(&path)), pathOnly)
	if failure != 0 {
		return failure
	}
	var st unix.Stat_t
	if _, _, failure = unix.RawSyscall(unix.SYS_FSTAT, fd, uintptr(unsafe.Pointer(&st)), 0); st.Nlink != 1 {
		failure = cmp.Or(failure, unix.EMLINK)
	} else if u.changes(&Info{UID: int(st.Uid), GID: int(st.Gid)}) {
		uid, gid := u.ids()
		noPath := &path[len(p.name)]
		_, _, failure = unix.RawSyscall6(unix.SYS_FCHOWNAT, fd, uintptr(unsafe.Pointer(noPath)), uintptr(uid), uintptr(gid), unix.AT_EMPTY_PATH, 0)
	}
	if _, _, _ = unix.RawSyscall(unix.SYS_CLOSE, fd, 0, 0); failure != 0 {
		return failure
	}
	return nil
}
