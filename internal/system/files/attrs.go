package files

import (
	"errors"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

const setAttrsAction = "set the owner or mode of"

// SetAttrs gives what a path leads to an owner and a mode.
func SetAttrs(_ system.Writer, path string, attrs Attrs) error {
	return at(setAttrsAction, path, true, func(p *place) error { return p.setAttrs(attrs) })
}

func (p *place) setAttrs(attrs Attrs) error {
	if p.info == nil {
		return unix.ENOENT
	}
	if attrs.Unmet(p.info).IsZero() {
		return nil
	}
	fd, err := p.openSame(pathOnly)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return p.setAttrsOf(fd, attrs)
}

// setAttrsOf changes the file that fd holds and p.info describes.
func (p *place) setAttrsOf(fd int, attrs Attrs) error {
	unmet := attrs.Unmet(p.info)
	if err := p.checkHardLink(); err != nil {
		return err
	}
	if unmet.changesOwner() {
		// The new owner or group must not hold the old rights, even for an instant.
		if unmet.Mode != nil {
			if err := p.chmod(fd, p.info.Mode&*unmet.Mode); err != nil {
				return err
			}
		}
		uid, gid := unmet.ids()
		if err := unix.Fchownat(fd, "", uid, gid, unix.AT_EMPTY_PATH); err != nil {
			return err
		}
		if attrs.UID != nil {
			p.info.UID = *attrs.UID
		}
	}
	// A change of owner clears setuid and setgid, so a mode that has them is set again.
	if attrs.Mode != nil && p.info.Kind != Link && (unmet.Mode != nil || *attrs.Mode&0o6000 != 0) {
		return p.chmod(fd, *attrs.Mode)
	}
	return nil
}

// chmod changes the file that the O_PATH descriptor fd holds, which fchmod refuses.
func (p *place) chmod(fd int, mode Mode) error {
	err := unix.Chmod("/proc/self/fd/"+strconv.Itoa(fd), uint32(mode))
	if !errors.Is(err, unix.ENOENT) {
		return err
	}
	if p.info.Kind != Regular && p.info.Kind != Folder {
		return unix.Fchmodat(fd, "", uint32(mode), unix.AT_EMPTY_PATH)
	}
	if fd, err = p.openSame(readOnly); err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Fchmod(fd, uint32(mode))
}

// SetTimes sets when a file was last read and modified. A zero time is now.
func SetTimes(_ system.Writer, path string, accessed, modified time.Time) error {
	return at("set the times of", path, true, func(p *place) error {
		if err := p.checkHardLink(); err != nil {
			return err
		}
		return setTimes(p.folder, p.name, accessed, modified)
	})
}

func setTimes(folder int, name string, accessed, modified time.Time) error {
	times := []unix.Timespec{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
	for i, t := range []time.Time{accessed, modified} {
		if t.IsZero() {
			continue
		}
		var err error
		if times[i], err = unix.TimeToTimespec(t); err != nil {
			return err
		}
	}
	return unix.UtimesNanoAt(folder, name, times, unix.AT_SYMLINK_NOFOLLOW)
}
