package files

import (
	"errors"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// place is a name in an open folder. No symlink lies on its path, and no later
// change to the path moves it.
type place struct {
	folder int
	name   string
	path   string
	// info is nil if the folder has no such name.
	info *Info
}

func (p *place) close() { _ = unix.Close(p.folder) }

const (
	pathOnly    = unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC
	readOnly    = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY
	mostFollows = 40
)

// openDirect opens a path that has no symlink on it, in one system call.
// decided is false if the path must be walked instead.
func openDirect(path string, flags uint64) (fd int, decided bool, err error) {
	fd, err = unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: flags, Resolve: unix.RESOLVE_NO_SYMLINKS})
	return fd, err == nil || errors.Is(err, unix.ENOENT), err
}

// locate finds the place of a path, whose folder must exist. With follow, a
// symlink there gives the place of its target.
func locate(path string, follow bool) (*place, error) {
	if path == "" {
		return nil, unix.ENOENT
	}
	if !filepath.IsAbs(path) {
		current, err := unix.Getwd()
		if err != nil {
			return nil, err
		}
		path = current + "/" + path
	}
	if parent, name := filepath.Split(path); name != "" && name != "." && name != ".." {
		folder, decided, err := openDirect(parent, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC)
		if decided && err != nil {
			return nil, err
		}
		if decided {
			p := &place{folder: folder, name: name, path: filepath.Clean(path)}
			if p.info, err = statAt(folder, name); err == nil && (!follow || !p.info.Is(Link)) {
				return p, nil
			}
			p.close()
		}
	}
	return new(walker).walk(nil, path, follow)
}

// statAt does not follow a symlink. An empty name describes folder itself.
func statAt(folder int, name string) (*Info, error) {
	var st unix.Stat_t
	err := unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH)
	if errors.Is(err, unix.ENOENT) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return infoOf(&st), nil
}

// walker resolves a path one name at a time.
type walker struct{ follows int }

// walk resolves path, from the folder that holds beside if it is relative.
func (w *walker) walk(beside *place, path string, follow bool) (*place, error) {
	at, start, base := unix.AT_FDCWD, "/", "/"
	if !filepath.IsAbs(path) {
		at, start, base = beside.folder, ".", filepath.Dir(beside.path)
	}
	folder, err := unix.Openat(at, start, pathOnly, 0)
	if err != nil {
		return nil, err
	}
	names := splitPath(path)
	if len(names) == 0 {
		names = []string{"."}
	}
	for {
		p := &place{folder: folder, name: names[0], path: filepath.Join(base, names[0])}
		names = names[1:]
		if p, err = w.settle(p, follow || len(names) > 0); err != nil || len(names) == 0 {
			return p, err
		}
		folder, err = p.openSame(pathOnly | unix.O_DIRECTORY)
		base = p.path
		p.close()
		if err != nil {
			return nil, err
		}
	}
}

func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// settle describes p and, with follow, exchanges a symlink for its target. It
// closes p unless it returns it.
func (w *walker) settle(p *place, follow bool) (_ *place, err error) {
	if p.info, err = statAt(p.folder, p.name); err == nil && (!follow || !p.info.Is(Link)) {
		return p, nil
	}
	defer p.close()
	if err != nil {
		return nil, err
	}
	if w.follows++; w.follows > mostFollows {
		return nil, unix.ELOOP
	}
	link, err := p.openSame(pathOnly)
	if err != nil {
		return nil, err
	}
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(link, "", buffer[:])
	_ = unix.Close(link)
	if err != nil {
		return nil, err
	}
	target, err := w.walk(p, string(buffer[:n]), true)
	if err != nil {
		return nil, err
	}
	if err := checkSymlink(p, target); err != nil {
		target.close()
		return nil, err
	}
	return target, nil
}

var errSwapped = errors.New("another process replaced it meanwhile")

// openSame opens the very file that p.info describes.
func (p *place) openSame(flags int) (int, error) {
	if p.info == nil {
		return -1, unix.ENOENT
	}
	fd, err := unix.Openat(p.folder, p.name, flags, 0)
	if err != nil {
		return -1, err
	}
	var st unix.Stat_t
	if err = unix.Fstat(fd, &st); err == nil && (st.Ino != p.info.Inode || int(st.Uid) != p.info.UID) {
		err = errSwapped
	}
	if err != nil {
		_ = unix.Close(fd)
		return -1, err
	}
	return fd, nil
}

// at runs change on the place of a path, and words its failure.
func at(action, path string, follow bool, change func(*place) error) error {
	p, err := locate(path, follow)
	if err == nil {
		defer p.close()
		err = change(p)
	}
	return failed(action, path, err)
}
