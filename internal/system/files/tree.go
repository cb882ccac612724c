package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// Remove removes a file, a symlink or an empty folder, if there is one.
func Remove(_ system.Writer, path string) error {
	return unlessAbsent(at("remove", path, false, (*place).unlink))
}

// RemoveAll removes a path and all under it. It follows no symlink there.
func RemoveAll(w system.Writer, path string) error {
	return unlessAbsent(at("remove", path, false, func(p *place) error {
		if p.path == "/" || p.name == "." || p.name == ".." {
			return unix.EINVAL
		}
		return p.removeAll(func(*place) error { return interrupted(w.Host()) })
	}))
}

func unlessAbsent(err error) error {
	if IsAbsent(err) {
		return nil
	}
	return err
}

func (p *place) unlink() error {
	if p.info.Is(Folder) {
		return unix.Unlinkat(p.folder, p.name, unix.AT_REMOVEDIR)
	}
	return unix.Unlinkat(p.folder, p.name, 0)
}

// removeAll calls enter before it empties a folder.
func (p *place) removeAll(enter func(folder *place) error) error {
	if !p.info.Is(Folder) {
		return unlessAbsent(p.unlink())
	}
	if err := enter(p); err != nil {
		return err
	}
	folder, err := p.openSame(readOnly | unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer unix.Close(folder)
	names, err := readNames(folder)
	if err != nil {
		return err
	}
	for _, name := range names {
		child := &place{folder: folder, name: name}
		if child.info, err = statAt(folder, name); err == nil {
			err = child.removeAll(enter)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return p.unlink()
}

// Within reports whether path is folder or lies under it. Both must be clean.
func Within(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}

// CopyTree copies a file, a symlink as it is written, or a folder with all
// under it. Each copy keeps its time, and gets the attrs for its original.
func CopyTree(w system.Writer, from, to string, attrs func(*Info) Attrs) error {
	if Within(filepath.Clean(from), filepath.Clean(to)) {
		return fmt.Errorf("cannot copy %s into itself", from)
	}
	info, err := Lstat(w.Host(), from)
	if info == nil {
		return errors.Join(err, failed("copy", from, unix.ENOENT))
	}
	return copyEntry(w, Entry{Path: from, Info: info}, to, attrs)
}

func copyEntry(w system.Writer, from Entry, to string, attrs func(*Info) Attrs) error {
	h := w.Host()
	switch from.Kind {
	case Regular:
		return WriteWith(w, to, ContentOf(h, from.Path, from.Info), Options{Attrs: attrs(from.Info), Fresh: true, Modified: from.Modified})
	case Link:
		target, err := Readlink(h, from.Path)
		if err != nil {
			return err
		}
		return Symlink(w, target, to, attrs(from.Info))
	case Folder:
		entries, err := ReadDir(h, from.Path)
		if err != nil {
			return err
		}
		if err := MakeDirs(w, to, Attrs{}.WithMode(0o700)); err != nil {
			return err
		}
		for _, e := range entries {
			if err := copyEntry(w, e, filepath.Join(to, e.Name), attrs); err != nil {
				return err
			}
		}
		return errors.Join(SetTimes(w, to, from.Accessed, from.Modified), SetAttrs(w, to, attrs(from.Info).Or(Attrs{Mode: &from.Mode})))
	default:
		return MakeNode(w, to, from.Kind, from.Special, attrs(from.Info))
	}
}

// Backup copies a regular file, with its owner, mode and time, over whatever is at to.
func Backup(w system.Writer, path, to string) error {
	info, err := Stat(w.Host(), path)
	if info == nil {
		return err
	}
	attrs := info.Attrs()
	if os.Geteuid() != 0 && info.UID != os.Geteuid() { // Only root can give a file away.
		attrs = Attrs{Mode: attrs.Mode}
	}
	return WriteWith(w, to, ContentOf(w.Host(), path, info), Options{Attrs: attrs, Fresh: true, Modified: info.Modified})
}
