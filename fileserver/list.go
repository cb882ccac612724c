package fileserver

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Entry is a file, a folder or a symlink in a listing. Info is nil for a
// symlink that leads nowhere.
type Entry struct {
	File
	// Target is where a symlink points, as written, and "" for anything else.
	Target string
}

// IsFile reports whether the entry is, or leads to, a regular file.
func (e *Entry) IsFile() bool { return e.Info != nil && e.Info.Mode().IsRegular() }

// IsDir reports whether the entry is, or leads to, a folder.
func (e *Entry) IsDir() bool { return e.Info != nil && e.Info.IsDir() }

// HasDir reports whether any root has a folder at a path.
func (s *Server) HasDir(env, name string) bool {
	clean, err := cleanPath(name)
	return err == nil && slices.ContainsFunc(s.Roots(env), func(root Root) bool {
		info, err := fs.Stat(root.FS, clean)
		return err == nil && info.IsDir()
	})
}

// List returns all that lies under a folder in any root, sorted by path. It
// walks that folder only. With followLinks it also enters symlinks to folders.
func (s *Server) List(env, folder string, followLinks bool) ([]*Entry, error) {
	clean, err := cleanPath(folder)
	if err != nil {
		return nil, err
	}
	roots, err := s.Open(env)
	if err != nil {
		return nil, err
	}
	l := lister{server: s, env: env, followLinks: followLinks}
	for _, l.root = range roots {
		info, err := fs.Stat(l.root.FS, clean)
		if err == nil && info.IsDir() && !s.Escapes(l.root, clean) {
			err = l.walk(clean, []fs.FileInfo{info})
		}
		if err != nil && !IsAbsent(err) {
			return nil, fmt.Errorf("in %s: %w", l.root.Name, err)
		}
	}
	slices.SortStableFunc(l.entries, func(a, b *Entry) int { return strings.Compare(a.Path, b.Path) })
	l.entries = slices.DeleteFunc(l.entries, func(e *Entry) bool { return s.Ignores(e.Path) })
	return slices.CompactFunc(l.entries, func(a, b *Entry) bool { return a.Path == b.Path }), nil
}

type lister struct {
	server      *Server
	env         string
	root        Root
	followLinks bool
	entries     []*Entry
}

// mostLinkedFolders ends a loop of symlinks in a root that has no inodes to compare.
const mostLinkedFolders = 64

func (l *lister) walk(folder string, above []fs.FileInfo) error {
	children, err := fs.ReadDir(l.root.FS, folder)
	if err != nil {
		return err
	}
	for _, child := range children {
		e := &Entry{File: File{Env: l.env, Path: path.Join(folder, child.Name()), Root: l.root}}
		isLink := child.Type() == fs.ModeSymlink
		if isLink {
			if e.Info, _ = fs.Stat(l.root.FS, e.Path); e.IsFile() && l.server.Escapes(l.root, e.Path) {
				e.Root = Root{FS: withheld{}, Name: l.root.Name}
			}
			e.Target, err = fs.ReadLink(l.root.FS, e.Path)
		} else {
			e.Info, err = child.Info()
		}
		if err != nil {
			return err
		}
		if !isLink || !l.root.OnDisk || !l.server.HideLinks {
			l.entries = append(l.entries, e)
		}
		if !e.IsDir() || isLink && (!l.followLinks || l.root.OnDisk && l.server.Confine || loops(e.Info, above)) {
			continue
		}
		if err := l.walk(e.Path, append(above, e.Info)); err != nil {
			return err
		}
	}
	return nil
}

// withheld stands for the root of a file that is listed, and not served.
type withheld struct{}

func (withheld) Open(name string) (fs.File, error) {
	return nil, fmt.Errorf("salt://%s leads out of its root, and fileserver_followsymlinks is False", name)
}

func loops(folder fs.FileInfo, above []fs.FileInfo) bool {
	return len(above) > mostLinkedFolders || slices.ContainsFunc(above, func(info fs.FileInfo) bool { return Same(info, folder) })
}

// Same reports whether two paths lead to one file on disk, or to one folder of a Tree.
func Same(a, b fs.FileInfo) bool {
	if node, ok := a.(*Node); ok {
		other, ok := b.(*Node)
		return ok && node.Place != "" && node.Place == other.Place
	}
	return os.SameFile(a, b)
}
