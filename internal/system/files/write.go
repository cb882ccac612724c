package files

import (
	"errors"
	"io"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// Write makes the file that a path leads to hold content: wholly, or on
// failure not at all. An old file passes on its extended attributes, and the
// owner and mode that attrs leaves open. The folder must exist.
func Write(w system.Writer, path string, content Content, attrs Attrs) error {
	return WriteWith(w, path, content, Options{Attrs: attrs})
}

// Options are the rarer choices of a write.
type Options struct {
	Attrs
	// Fresh replaces whatever has the name, a symlink too, and takes nothing from it.
	Fresh bool
	// Modified, if set, is the file's time of modification.
	Modified time.Time
	// original, if set, passes on its extended attributes. With ownACL, the folder's default ACL adds nothing.
	original *place
	ownACL   bool
	// lastly, if set, runs just before the old file changes, and may run again before a second try.
	lastly func() error
}

func (o Options) prepare() error {
	if o.lastly == nil {
		return nil
	}
	return o.lastly()
}

// WriteWith is Write with more choices.
func WriteWith(w system.Writer, path string, content Content, o Options) error {
	return at("write", path, !o.Fresh, func(p *place) error {
		if p.info.Is(Folder) || p.info != nil && p.info.Kind != Regular && !o.Fresh {
			return needRegular(p.info)
		}
		inherits := p.info != nil && !o.Fresh
		if inherits {
			if err := p.checkHardLink(); err != nil {
				return err
			}
		}
		err := replace(w.Host(), p, content, o, inherits)
		if inherits && errors.Is(err, errCannotReplace) {
			return overwrite(w.Host(), p, content, o)
		}
		return err
	})
}

// errCannotReplace marks a failure that writing in place may avoid.
var errCannotReplace = errors.New("the file cannot be replaced")

type replaceError struct{ error }

func (e replaceError) Unwrap() []error { return []error{e.error, errCannotReplace} }

// markIf marks err as errCannotReplace if it is one of causes.
func markIf(err error, causes ...error) error {
	for _, cause := range causes {
		if errors.Is(err, cause) {
			return replaceError{err}
		}
	}
	return err
}

func replace(h *system.Host, p *place, content Content, o Options, inherits bool) (err error) {
	attrs, initial := o.Attrs, Mode(0o600)
	switch {
	case inherits:
		attrs = attrs.Or(p.info.Attrs())
	case attrs.Mode == nil && h.InheritsUmask():
		initial = 0o666 // The kernel applies the umask, or the folder's default ACL.
	case attrs.Mode == nil:
		attrs = attrs.WithMode(0o666 &^ Mode(h.Umask))
	}
	temp, name, info, err := createTemp(p.folder, func(unique string) string { return tempName(p.name, unique) }, initial)
	if err != nil {
		// /proc answers ENOENT.
		return markIf(err, unix.EACCES, unix.EPERM, unix.EROFS, unix.ENOENT)
	}
	defer func() {
		if err != nil {
			_ = unix.Unlinkat(p.folder, name, 0)
		}
		_ = temp.Close()
	}()
	if err := content.copyTo(h, temp); err != nil {
		return err
	}
	if unmet := attrs.Unmet(info); unmet.changesOwner() {
		uid, gid := unmet.ids()
		if err := unix.Fchown(int(temp), uid, gid); err != nil {
			return markIf(err, unix.EPERM, unix.EINVAL)
		}
	}
	if inherits || o.ownACL {
		_ = unix.Fremovexattr(int(temp), aclXattr) // It may have inherited one that the old file lacks.
	}
	if inherits {
		err = passXattrs(p, int(temp), false)
	} else if o.original != nil {
		err = carryXattrs(o.original, int(temp), attrs.UID != nil && o.original.info != nil && *attrs.UID == o.original.info.UID)
	}
	if err != nil {
		return err
	}
	if err := finish(p, temp, name, attrs.Mode, o.Modified); err != nil {
		return err
	}
	unflushed := info.Inode
	if holdsOldData(h, p) {
		unflushed, err = 0, unix.Fsync(int(temp))
	}
	if err == nil {
		err = o.prepare()
	}
	if err != nil {
		return err
	}
	if err := unix.Renameat(p.folder, name, p.folder, p.name); err != nil {
		return markIf(err, unix.EBUSY, unix.EXDEV)
	}
	flushLater(h, p, unflushed)
	return nil
}

func finish(p *place, temp descriptor, name string, mode *Mode, modified time.Time) error {
	if mode != nil {
		if err := unix.Fchmod(int(temp), uint32(*mode)); err != nil {
			return err
		}
	}
	if !modified.IsZero() {
		if err := setTimes(p.folder, name, modified, modified); err != nil {
			return err
		}
	}
	// A network file system reports a failed write only when a descriptor closes.
	twin, err := unix.FcntlInt(uintptr(temp), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	return unix.Close(twin)
}

// overwrite writes in place, for a file that cannot be replaced, such as a bind
// mount. It never shortens the file before the new bytes are in, so that the
// old ones still have their room if they must be put back.
func overwrite(h *system.Host, p *place, content Content, o Options) error {
	fd, err := p.openSame(readOnly | unix.O_RDWR)
	if err != nil {
		return err
	}
	file := descriptor(fd)
	defer file.Close()
	old, err := readAll(file, p.info.Size)
	if err == nil {
		err = o.prepare()
	}
	if err != nil {
		return err
	}
	if err := p.setAttrs(o.Attrs); err != nil {
		return err
	}
	if err = writeFromStart(h, file, content); err != nil {
		return errors.Join(err, writeFromStart(h, file, Text(string(old))))
	}
	return nil
}

func writeFromStart(h *system.Host, file descriptor, content Content) error {
	if _, err := unix.Seek(int(file), 0, io.SeekStart); err != nil {
		return err
	}
	if err := content.copyTo(h, file); err != nil {
		return err
	}
	end, err := unix.Seek(int(file), 0, io.SeekCurrent)
	if err == nil {
		err = unix.Ftruncate(int(file), end)
	}
	if err == nil {
		err = unix.Fsync(int(file))
	}
	if errors.Is(err, unix.EINVAL) { // Files under /proc and /sys take neither.
		return nil
	}
	return err
}
