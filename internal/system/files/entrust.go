package files

import (
	"encoding/binary"
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// Entrust runs a program that renames new files over some of these paths, and passes on to each new file the old one's
// ACL and other extended attributes. The program copies only the mode, in which an ACL's mask stands for the
// group's rights, so meanwhile the mask is no wider than those. Each path has the mode that the program is to give it, or 0.
func Entrust(_ system.Writer, paths map[string]Mode, run func() error) (err error) {
	for path, intended := range paths {
		// What cannot be opened, the program creates, or fails at.
		if old := (&entrusted{path: path, intended: intended, shared: -1}); ifRegular("read", path, old.narrow) == nil && len(old.xattrs) > 0 {
			defer func() { err = errors.Join(err, old.passOn()) }()
		}
	}
	return run()
}

type entrusted struct {
	path   string
	xattrs map[string][]byte
	// meanwhile is the mode that the program sees.
	before, meanwhile, intended Mode
	// shared is a descriptor if the mask was narrowed for other names of the file too, or -1.
	shared int
}

// ifRegular opens what has the name for use, unless it is a link, absent or no regular file.
func ifRegular(action, path string, use func(fd int, info *Info) error) error {
	return unlessAbsent(at(action, path, false, func(p *place) error {
		if err := p.checkHardLink(); err != nil || !p.info.Is(Regular) {
			return err
		}
		fd, err := p.openSame(readOnly)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return use(fd, p.info)
	}))
}

func (e *entrusted) narrow(fd int, info *Info) (err error) {
	e.before, e.meanwhile = info.Mode, info.Mode
	e.xattrs, err = readXattrs(fd)
	narrowed := info.Mode &^ (0o070 &^ groupRights(e.xattrs[aclXattr]))
	if err == nil && narrowed != info.Mode && unix.Fchmod(fd, uint32(narrowed)) == nil {
		if e.meanwhile = narrowed; info.Links > 1 {
			e.shared, _ = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		}
	}
	return err
}

// groupRights returns what an ACL gives the file's group, as bits of a mode. With no ACL, the mode alone says.
func groupRights(acl []byte) Mode {
	for i := aclHeader; i+aclEntry <= len(acl); i += aclEntry {
		if binary.LittleEndian.Uint16(acl[i:]) == aclGroupTag {
			return Mode(binary.LittleEndian.Uint16(acl[i+2:])) << 3
		}
	}
	return 0o070
}

func (e *entrusted) passOn() (err error) {
	if e.shared >= 0 {
		err = failed("restore the mode of", e.path, errors.Join(unix.Fchmod(e.shared, uint32(e.before)), unix.Close(e.shared)))
	}
	return errors.Join(err, ifRegular("restore the attributes of", e.path, e.setXattrs))
}

// setXattrs also widens the mask again of a file that was left alone.
func (e *entrusted) setXattrs(fd int, info *Info) error {
	has, err := readXattrs(fd)
	for name, data := range e.xattrs {
		if err != nil || strings.HasPrefix(name, "security.") || string(has[name]) == string(data) {
			continue // The label is the program's to keep, and the rest of those vouch for the old bytes.
		}
		err = setOwnXattr(fd, name, data)
		given := info.Mode & 0o777
		if err == nil && name == aclXattr && (given != e.meanwhile&0o777 || given == e.intended) { // The ACL has undone a change of mode.
			err = unix.Fchmod(fd, uint32(info.Mode))
		}
	}
	return err
}

// setOwnXattr makes a read-only file writable for the moment, which only root does not need.
func setOwnXattr(fd int, name string, data []byte) error {
	err := unix.Fsetxattr(fd, name, data, 0)
	info, _ := statAt(fd, "")
	if !errors.Is(err, unix.EACCES) || info == nil || unix.Fchmod(fd, uint32(info.Mode|0o200)) != nil {
		return err
	}
	return errors.Join(unix.Fsetxattr(fd, name, data, 0), unix.Fchmod(fd, uint32(info.Mode)))
}
