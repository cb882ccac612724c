package nixsls

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"pinch/internal/diag"
	"pinch/nix/store"
)

// files is the disk, with the tree of the current render mounted on it.
type files struct {
	disk  disk
	mount mount
	// seen has what a warm evaluator read, and how that looked. It is nil for any other.
	seen map[reading]string
}

type reading struct {
	path string
	what aspect
	// root is that of the mount which served it, or "" for the disk.
	root string
}

type aspect uint8

const (
	ownMode aspect = iota
	targetMode
	linkTarget
	content
	listing
)

func newFiles(disk disk, warm bool) *files {
	if warm {
		return &files{disk: disk, seen: map[reading]string{}}
	}
	return &files{disk: disk}
}

// from returns the file system that has a path. It notes how the path looks
// before it is read, so that a change in between is seen the next time.
func (f *files) from(path string, what aspect) store.Files {
	r := reading{path: path, what: what}
	if f.mount.holds(path) {
		r.root = f.mount.root
	}
	if _, known := f.seen[r]; !known && f.seen != nil {
		f.seen[r] = f.look(r)
	}
	return f.holder(r)
}

func (f *files) holder(r reading) store.Files {
	if r.root == "" {
		return f.disk
	}
	return f.mount
}

func (f *files) Lstat(path string) (fs.FileMode, error) { return f.from(path, ownMode).Lstat(path) }
func (f *files) Stat(path string) (fs.FileMode, error)  { return f.from(path, targetMode).Stat(path) }
func (f *files) Readlink(path string) (string, error)   { return f.from(path, linkTarget).Readlink(path) }
func (f *files) ReadFile(path string) (string, error)   { return f.from(path, content).ReadFile(path) }
func (f *files) ReadDir(path string) ([]store.Entry, error) {
	return f.from(path, listing).ReadDir(path)
}

// look returns a text that changes when what was read does.
func (f *files) look(r reading) string {
	switch holder := f.holder(r); {
	case r.what == ownMode:
		return fmt.Sprint(holder.Lstat(r.path))
	case r.what == targetMode:
		return fmt.Sprint(holder.Stat(r.path))
	case r.what == linkTarget:
		return fmt.Sprint(holder.Readlink(r.path))
	case r.what == listing:
		return fmt.Sprint(holder.ReadDir(r.path))
	case r.root != "":
		text, err := holder.ReadFile(r.path)
		return fmt.Sprint(store.SHA256(text).Base16(), err)
	}
	info, err := os.Stat(r.path)
	if err != nil {
		return err.Error()
	}
	// Every file in a Nix store has the same time, so a new one shows only in its inode.
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size(), info.Sys().(*syscall.Stat_t).Ino)
}

// unchanged checks the disk and the mounted tree. Another tree has its turn when it is mounted.
func (f *files) unchanged() bool {
	for r, looked := range f.seen {
		if (r.root == "" || r.root == f.mount.root) && f.look(r) != looked {
			return false
		}
	}
	return true
}

// decode reads an imported file as it reads an SLS, and names it as its author knows it.
func (f *files) decode(path, text string) *diag.Source {
	if m := f.mount; m.holds(path) {
		if found, err := m.Files.Find(m.Saltenv, m.inside(path)); err == nil {
			path = found.Name()
		}
	}
	source, err := diag.Decode(path, []byte(text))
	if err != nil { // Nix takes any bytes in a string or a comment.
		source = &diag.Source{Name: path, Text: text}
	}
	return withUnixLineEnds(source)
}
