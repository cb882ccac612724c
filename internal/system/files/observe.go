package files

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

// Stat describes what a path leads to. It returns nil if there is nothing.
func Stat(h *system.Host, path string) (*Info, error) { return stat(h, path, true) }

// Lstat is Stat, but describes a symlink itself.
func Lstat(h *system.Host, path string) (*Info, error) { return stat(h, path, false) }

func stat(h *system.Host, path string, follow bool) (*Info, error) {
	disk, fact := foresee(h.Forecast, path, follow)
	if fact != nil {
		return fact.describe(h), nil
	}
	return statDisk(disk, follow)
}

func statDisk(path string, follow bool) (*Info, error) {
	flags := unix.AT_SYMLINK_NOFOLLOW
	if follow {
		flags = 0
	}
	var st unix.Stat_t
	err := unix.Fstatat(unix.AT_FDCWD, path, &st, flags)
	if err == nil {
		return infoOf(&st), nil
	}
	if IsAbsent(err) {
		return nil, nil
	}
	return nil, failed("examine", path, err)
}

// Exists reports whether a path leads to anything. As in Python, what cannot
// be examined does not exist.
func Exists(h *system.Host, path string) bool {
	info, _ := Stat(h, path)
	return info != nil
}

// IsFile reports whether a path leads to a regular file.
func IsFile(h *system.Host, path string) bool {
	info, _ := Stat(h, path)
	return info.Is(Regular)
}

// IsDir reports whether a path leads to a folder.
func IsDir(h *system.Host, path string) bool {
	info, _ := Stat(h, path)
	return info.Is(Folder)
}

// IsLink reports whether a path is a symlink.
func IsLink(h *system.Host, path string) bool {
	info, _ := Lstat(h, path)
	return info.Is(Link)
}

// Readlink returns the target of a symlink, as written.
func Readlink(h *system.Host, path string) (string, error) {
	disk, fact := foresee(h.Forecast, path, false)
	if fact != nil && fact.info.Is(Link) {
		return fact.target, nil
	}
	if fact != nil {
		return "", failed("read the symlink", path, unix.ENOENT)
	}
	target, err := os.Readlink(disk)
	return target, failed("read the symlink", path, errors.Unwrap(err))
}

// Resolve returns a path with every symlink followed, although its last names
// need not exist. It fails as a change to that path would for a planted link.
func Resolve(h *system.Host, path string) (string, error) {
	disk, fact := foresee(h.Forecast, path, true)
	p, err := locate(disk, true)
	if err == nil {
		defer p.close()
		if fact != nil {
			return p.path, nil
		}
		return p.path, p.checkHardLink()
	}
	parent := filepath.Dir(filepath.Clean(disk))
	if !IsAbsent(err) || parent == disk {
		return "", failed("resolve", path, err)
	}
	parent, err = Resolve(h, parent)
	return filepath.Join(parent, filepath.Base(disk)), err
}

// Entry is one name in a folder.
type Entry struct {
	Name, Path string
	// Info does not follow a symlink.
	*Info
}

// ReadDir lists a folder, sorted by name.
func ReadDir(h *system.Host, path string) ([]Entry, error) {
	disk, fact := foresee(h.Forecast, path, true)
	var entries []Entry
	switch {
	case fact != nil && fact.info == nil:
		return nil, failed("list", path, unix.ENOENT)
	case fact == nil || fact.disk != "":
		if fact != nil {
			disk = fact.disk
		}
		var err error
		if entries, err = listDisk(disk); err != nil {
			return nil, failed("list", path, err)
		}
	}
	entries = foreseeEntries(h, path, entries)
	slices.SortFunc(entries, compareEntries)
	prefix := filepath.Clean(path) + "/"
	if prefix == "//" {
		prefix = "/"
	}
	for i := range entries {
		entries[i].Path = prefix + entries[i].Name
	}
	return entries, nil
}

func listDisk(path string) ([]Entry, error) {
	folder, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(folder)
	names, err := readNames(folder)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		info, err := statAt(folder, name)
		if err != nil {
			return nil, err
		}
		if info != nil {
			entries = append(entries, Entry{Name: name, Info: info})
		}
	}
	return entries, nil
}

func readNames(folder int) (names []string, err error) {
	var buffer [16 << 10]byte
	for {
		n, err := unix.Getdents(folder, buffer[:])
		if n <= 0 || err != nil {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}
