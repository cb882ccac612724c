package nixsls

import (
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"syscall"

	"pinch/nix/store"
)

// mount shows a tree at a store path that no store holds. As everywhere on the
// fileserver, a symlink is what it leads to.
type mount struct {
	Tree
	root string
}

// newMount gives an environment the same path on every host, wherever its files come from.
func newMount(tree Tree) mount {
	name := "salt-" + strings.Map(func(r rune) rune {
		if store.CheckName("a"+string(r)) != nil {
			return '_'
		}
		return r
	}, tree.Saltenv)
	identity := store.SHA256(strconv.FormatBool(tree.IsPillar) + ":" + tree.Saltenv)
	return mount{tree, store.ContentPath(name, store.Recursive, identity, nil)}
}

func (m mount) holds(file string) bool {
	return m.Files != nil && (file == m.root || strings.HasPrefix(file, m.root+"/"))
}

func (m mount) inside(file string) string { return path.Clean("." + file[len(m.root):]) }

func (m mount) Lstat(file string) (fs.FileMode, error) { return m.Stat(file) }
func (m mount) Readlink(string) (string, error)        { return "", syscall.EINVAL }

func (m mount) Stat(file string) (fs.FileMode, error) {
	found, err := m.Files.Find(m.Saltenv, m.inside(file))
	if err == nil {
		return found.Info.Mode(), nil
	}
	if errors.Is(err, fs.ErrNotExist) && (file == m.root || m.Files.HasDir(m.Saltenv, m.inside(file))) {
		return fs.ModeDir, nil
	}
	return 0, err
}

func (m mount) ReadFile(file string) (string, error) {
	found, err := m.Files.Find(m.Saltenv, m.inside(file))
	if err != nil {
		if m.Files.HasDir(m.Saltenv, m.inside(file)) {
			err = syscall.EISDIR
		}
		return "", err
	}
	content, err := found.ReadAll()
	return string(content), err
}

func (m mount) ReadDir(folder string) ([]store.Entry, error) {
	if mode, err := m.Stat(folder); err != nil {
		return nil, err
	} else if !mode.IsDir() {
		return nil, syscall.ENOTDIR
	}
	below, err := m.Files.List(m.Saltenv, m.inside(folder), false)
	var entries []store.Entry
	for _, entry := range below {
		if path.Dir(entry.Path) == m.inside(folder) && (entry.IsFile() || entry.IsDir()) {
			entries = append(entries, store.Entry{Name: path.Base(entry.Path), Type: entry.Info.Mode().Type()})
		}
	}
	return entries, err
}
