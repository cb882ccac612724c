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
		if old, fault := entrust(path, intended); fault == nil && old != nil {
			defer func() { err = errors.Join(err, old.passOn()) }()
		}
	}
	return run()
}

type entrusted struct {
	path   string
	info   *Info
	xattrs map[string][]byte
	// meanwhile is the mode that the program sees.
	meanwhile, intended Mode
	// shared is open if the mask was narrowed for other names of the file too.
	shared *descriptor
}

// entrust returns nil for a file that has nothing to lose.
func entrust(path string, intended Mode) (old *entrusted, err error) {
	err = at("read", path, false, func(p *place) error {
		if err := p.checkHardLink(); err != nil || !p.info.Is(Regular) {
			return err
		}
		fd, err := p.openSame(readOnly)
		if err != nil {
			return err
		}
		e := &entrusted{path: path, info: p.info, meanwhile: p.info.Mode, intended: intended}
		if e.xattrs, err = readXattrs(fd); len(e.xattrs) > 0 {
			old = e
		}
		narrow := p.info.Mode &^ (0o070 &^ groupRights(e.xattrs[aclXattr]))
		if err == nil && narrow != p.info.Mode && unix.Fchmod(fd, uint32(narrow)) == nil {
			if e.meanwhile = narrow; p.info.Links > 1 {
				e.shared = new(descriptor(fd))
				return nil
			}
		}
		return errors.Join(err, unix.Close(fd))
	})
	return old, err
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
	if e.shared != nil {
		err = failed("restore the mode of", e.path, errors.Join(unix.Fchmod(int(*e.shared), uint32(e.info.Mode)), e.shared.Close()))
	}
	return errors.Join(err, unlessAbsent(at("restore the attributes of", e.path, false, func(p *place) error {
		if err := p.checkHardLink(); err != nil || !p.info.Is(Regular) {
			return err
		}
		fd, err := p.openSame(readOnly)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return e.setXattrs(fd, p.info.Mode)
	})))
}

// setXattrs also widens the mask again of a file that was left alone.
func (e *entrusted) setXattrs(fd int, mode Mode) error {
	has, err := readXattrs(fd)
	for name, data := range e.xattrs {
		if err != nil || strings.HasPrefix(name, "security.") || string(has[name]) == string(data) {
			continue // The label is the program's to keep, and the rest of those vouch for the old bytes.
		}
		err = setOwnXattr(fd, name, data)
		given := mode & 0o777
		if err == nil && name == aclXattr && (given != e.meanwhile&0o777 || given == e.intended) { // The ACL has undone a change of mode.
			err = unix.Fchmod(fd, uint32(mode))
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
