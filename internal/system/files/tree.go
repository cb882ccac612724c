package files

import (
	"fmt"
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
