package process

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
	"pinch/internal/system/nss"
)

// AsUser does work on files with the rights of a user, or for "" with pinch's own.
// Only the calling thread takes them, so that parallel states keep theirs: a
// goroutine that work starts must call AsUser itself.
func AsUser(h *system.Host, name string, work func() error) (err error) {
	if name == "" {
		return work()
	}
	account, err := nss.Users(h).ByName(h, name)
	if account == nil {
		return cmp.Or(err, system.Missing("User '%s' does not exist", name))
	}
	own := rights{uid: os.Geteuid(), gid: os.Getegid()}
	if own.uid == account.UID {
		return work()
	}
	if own.uid != 0 {
		return fmt.Errorf("only root can act as the user '%s'", name)
	}
	wanted := rights{uid: account.UID, gid: account.GID}
	if wanted.groups, err = nss.GroupIDs(h, account); err != nil {
		return err
	}
	if own.groups, err = os.Getgroups(); err != nil {
		return err
	}
	runtime.LockOSThread()
	defer func() {
		// A thread that cannot be restored stays locked, and so serves no other goroutine.
		if failure := own.assume(); failure != nil {
			err = errors.Join(err, failure)
		} else {
			runtime.UnlockOSThread()
		}
	}()
	if err := wanted.assume(); err != nil {
		return err
	}
	return work()
}

type rights struct {
	uid, gid int
	groups   []int
}

// assume makes raw calls, since Go's wrappers change every thread.
func (r rights) assume() error {
	const keep = ^uintptr(0)
	var parentDeath int32                                                                                     // The kernel forgets this signal when the IDs change.
	if err := unix.Prctl(unix.PR_GET_PDEATHSIG, uintptr(unsafe.Pointer(&parentDeath)), 0, 0, 0); err != nil { //nolint:gosec // Only the kernel gets the address.
		return err
	}
	set := func(call uintptr, id int) error {
		if _, _, failure := unix.RawSyscall(call, keep, uintptr(id), keep); failure != 0 {
			return failure
		}
		return nil
	}
	// Only root may set groups, so the thread becomes root first and the user last.
	if err := cmp.Or(set(unix.SYS_SETRESUID, 0), unix.Setgroups(r.groups), set(unix.SYS_SETRESGID, r.gid), set(unix.SYS_SETRESUID, r.uid)); err != nil {
		return fmt.Errorf("cannot take the rights of user %d: %w", r.uid, err)
	}
	return unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(parentDeath), 0, 0, 0)
}
