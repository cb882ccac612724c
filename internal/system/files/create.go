package files

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// MakeDirs creates a folder and its missing parents, and gives each one that
// it creates attrs.
func MakeDirs(w system.Writer, path string, attrs Attrs) error {
	path = filepath.Clean(path)
	create := func(p *place) error { return p.makeFolder(w.Host(), attrs) }
	err := at("create the folder", path, true, create)
	if parent := filepath.Dir(path); errors.Is(err, unix.ENOENT) && parent != path {
		if err = MakeDirs(w, parent, attrs); err == nil {
			err = at("create the folder", path, true, create)
		}
	}
	return err
}

func (p *place) makeFolder(h *system.Host, attrs Attrs) (err error) {
	if p.info == nil {
		err = p.makeWhole(h, attrs, 0o777, func(name string, mode uint32) error { return unix.Mkdirat(p.folder, name, mode) })
	}
	if errors.Is(err, unix.EEXIST) { // A parallel state was quicker.
		p.info, err = statAt(p.folder, p.name)
	}
	if err == nil && !p.info.Is(Folder) {
		return unix.ENOTDIR
	}
	return err
}

// maker creates something under a name in a place's folder.
type maker func(name string, mode uint32) error

// makeWhole creates something that has attrs as soon as it has its name.
func (p *place) makeWhole(h *system.Host, attrs Attrs, widest Mode, create maker) error {
	if !isBornWith(h, attrs) && p.stage(h, attrs, widest, create) {
		return nil
	}
	return p.make(h, attrs, widest, create)
}

// isBornWith reports whether creating something gives it attrs in that one step.
func isBornWith(h *system.Host, attrs Attrs) bool {
	return h.InheritsUmask() && (attrs.Mode == nil || *attrs.Mode&(Mode(h.Umask)|0o7000) == 0) && isOurs(attrs)
}

func isOurs(attrs Attrs) bool {
	return (attrs.UID == nil || *attrs.UID == os.Geteuid()) && (attrs.GID == nil || *attrs.GID == os.Getegid())
}

// staging keeps parallel states from taking each other's folder for a leftover.
type staging struct{ sync.Mutex }

// stage makes a folder or a node under another name until it has attrs. No later run would
// mend a parent that a killed one left without them. It reports whether that worked.
func (p *place) stage(h *system.Host, attrs Attrs, widest Mode, create maker) bool {
	if labelsByName() {
		return false
	}
	lock := system.Shared(h, func() *staging { return &staging{} })
	lock.Lock()
	defer lock.Unlock()
	staged := &place{folder: p.folder, name: tempName(p.name, "-folder"), path: p.path}
	_ = unix.Unlinkat(p.folder, staged.name, unix.AT_REMOVEDIR)
	_ = unix.Unlinkat(p.folder, staged.name, 0)
	if staged.make(h, attrs, widest, create) != nil {
		return false
	}
	if unix.Renameat2(p.folder, staged.name, p.folder, p.name, unix.RENAME_NOREPLACE) != nil {
		_ = staged.unlink()
		return false
	}
	p.info = staged.info
	return true
}

// labelsByName reports whether SELinux is on, which labels a folder such as .ssh by the name that it is created under.
var labelsByName = sync.OnceValue(func() bool { return unix.Access("/sys/fs/selinux/enforce", unix.F_OK) == nil })

// make creates something at p that stays private until it has its owner and
// mode, and removes it again if it cannot have them.
func (p *place) make(h *system.Host, attrs Attrs, widest Mode, create maker) (err error) {
	initial := widest
	if attrs.Mode != nil && isBornWith(h, attrs) {
		initial = *attrs.Mode
	} else if attrs.Mode != nil || !h.InheritsUmask() {
		initial &= 0o700
	}
	if err = create(p.name, uint32(initial)); err != nil {
		return err
	}
	if p.info, err = statAt(p.folder, p.name); err != nil || p.info == nil {
		return errors.Join(err, errSwapped)
	}
	if attrs.Mode == nil && initial != widest {
		attrs = attrs.WithMode(widest&^Mode(h.Umask) | p.info.Mode&unix.S_ISGID)
	}
	if err := p.setAttrs(attrs); err != nil {
		_ = p.unlink()
		return err
	}
	flushLater(h, p, 0)
	return nil
}

// MakeNode creates a pipe or a device file.
func MakeNode(w system.Writer, path string, kind Kind, device uint64, attrs Attrs) error {
	return at("create", path, false, func(p *place) error {
		return p.makeWhole(w.Host(), attrs, 0o666, func(name string, mode uint32) error {
			return unix.Mknodat(p.folder, name, uint32(kind)|mode, int(device))
		})
	})
}

// Symlink makes path a symlink to target, owned as attrs says. It replaces
// anything but a folder, in one step.
func Symlink(w system.Writer, target, path string, attrs Attrs) error {
	return at("create the symlink", path, false, func(p *place) error {
		return p.swapIn(w.Host(), isOurs(attrs), func(name string) error {
			if err := unix.Symlinkat(target, p.folder, name); err != nil || !attrs.changesOwner() {
				return err
			}
			link := &place{folder: p.folder, name: name, path: p.path}
			var err error
			if link.info, err = statAt(p.folder, name); err == nil && !link.info.Is(Link) {
				return errSwapped
			}
			if err = errors.Join(err, link.setAttrs(attrs)); err != nil {
				_ = link.unlink()
			}
			return err
		})
	})
}

// HardLink makes path another name of target. It replaces anything but a
// folder, in one step.
func HardLink(w system.Writer, target, path string) error {
	return at("link to", target, false, func(from *place) error {
		return at("create the hard link", path, false, func(p *place) error {
			if p.info.SameFile(from.info) {
				return nil
			}
			return p.swapIn(w.Host(), true, func(name string) error { return unix.Linkat(from.folder, from.name, p.folder, name, 0) })
		})
	})
}

// swapIn has create make p, under another name first if p exists or that takes more than one step.
func (p *place) swapIn(h *system.Host, oneStep bool, create func(name string) error) error {
	flushLater(h, p, 0)
	if p.info == nil && oneStep {
		return create(p.name)
	}
	name := tempName(p.name, "-link")
	_ = unix.Unlinkat(p.folder, name, 0)
	if err := create(name); err != nil {
		return err
	}
	err := unix.Renameat(p.folder, name, p.folder, p.name)
	if err != nil {
		_ = unix.Unlinkat(p.folder, name, 0)
	}
	return err
}

// NodeKind reads mknod's letter for a kind of special file, and also names the kind.
func NodeKind(letter string) (kind Kind, title string, err error) {
	switch letter {
	case "c":
		return CharDevice, "Character device", nil
	case "b":
		return BlockDevice, "Block device", nil
	case "p":
		return Pipe, "Fifo pipe", nil
	}
	return 0, "", errors.New("the node type must be 'c' (character), 'b' (block) or 'p' (pipe)")
}
