package fileserver

import (
	"io"
	"io/fs"
	"path"
	"syscall"
	"time"
)

// Tree is what a root that is not on disk must be able to do. Paths are
// clean and relative. What is absent is an fs.ErrNotExist.
type Tree interface {
	// Lookup describes a path. With follow it describes what a symlink there leads to.
	Lookup(name string, follow bool) (*Node, error)
	// Children describes what a folder holds, sorted by name. It follows no symlink among them.
	Children(folder string) ([]*Node, error)
	// Content opens the regular file that a path is or leads to.
	Content(name string) (io.ReadCloser, error)
}

// Node describes a file, a folder or a symlink of a Tree. It is an fs.FileInfo.
type Node struct {
	Base   string
	Bits   fs.FileMode
	Length int64
	// Target is where a symlink points.
	Target string
	// Place is the same for two paths that lead to one folder, so that a walk
	// can tell a loop. A tree with no loops may leave it empty.
	Place string
}

// Name returns the last part of the path.
func (n *Node) Name() string { return n.Base }

// Size returns the length of a regular file.
func (n *Node) Size() int64 { return n.Length }

// Mode returns the kind and the permissions.
func (n *Node) Mode() fs.FileMode { return n.Bits }

// ModTime returns no time, since no tree keeps one.
func (n *Node) ModTime() time.Time { return time.Time{} }

// IsDir reports whether it is a folder.
func (n *Node) IsDir() bool { return n.Bits.IsDir() }

// Sys returns nil.
func (n *Node) Sys() any { return nil }

// NewFS returns a tree as the FS of a Root.
func NewFS(tree Tree) fs.FS { return treeFS{tree} }

type treeFS struct{ tree Tree }

func (t treeFS) lookup(op, name string, follow bool) (*Node, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	node, err := t.tree.Lookup(name, follow)
	if err != nil {
		return nil, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return node, nil
}

func asInfo(node *Node, err error) (fs.FileInfo, error) {
	if err != nil {
		return nil, err
	}
	return node, nil
}

func (t treeFS) Stat(name string) (fs.FileInfo, error) { return asInfo(t.lookup("stat", name, true)) }
func (t treeFS) Lstat(name string) (fs.FileInfo, error) {
	return asInfo(t.lookup("lstat", name, false))
}

func (t treeFS) ReadLink(name string) (string, error) {
	node, err := t.lookup("readlink", name, false)
	if err != nil {
		return "", err
	}
	if node.Bits.Type() != fs.ModeSymlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return node.Target, nil
}

func (t treeFS) ReadDir(name string) ([]fs.DirEntry, error) {
	nodes, err := t.tree.Children(name)
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	entries := make([]fs.DirEntry, len(nodes))
	for i, node := range nodes {
		entries[i] = fs.FileInfoToDirEntry(node)
	}
	return entries, nil
}

// Open opens regular files only. Folders are read with ReadDir.
func (t treeFS) Open(name string) (fs.File, error) {
	node, err := t.lookup("open", name, true)
	if err != nil {
		return nil, err
	}
	if node.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.EISDIR}
	}
	content, err := t.tree.Content(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return openNode{content, node}, nil
}

type openNode struct {
	io.ReadCloser
	node *Node
}

func (f openNode) Stat() (fs.FileInfo, error) { return f.node, nil }

// subFS is a folder of an FS. fs.Sub would open a folder to describe it, which a Tree cannot do.
type subFS struct {
	whole  fs.FS
	folder string
}

func (s subFS) at(name string) string { return path.Join(s.folder, path.Clean("/"+name)) }

func (s subFS) Open(name string) (fs.File, error)          { return s.whole.Open(s.at(name)) }
func (s subFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(s.whole, s.at(name)) }
func (s subFS) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(s.whole, s.at(name)) }
func (s subFS) ReadLink(name string) (string, error)       { return fs.ReadLink(s.whole, s.at(name)) }
func (s subFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(s.whole, s.at(name)) }
