package git

import (
	"cmp"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"pinch/fileserver"
)

// view shows a folder of a snapshot at a mountpoint. It is a fileserver.Tree.
type view struct {
	*snapshot
	// root and mountpoint are clean and relative, or ".".
	root, mountpoint string
}

func (s *snapshot) asRoot(root, mountpoint string) fileserver.Root {
	name := s.revision.Remote + "@" + s.revision.Ref
	// Under a pin, one run may see two commits of a ref.
	if short := s.revision.Commit[:7]; !strings.HasPrefix(s.revision.Ref, short) {
		name += "(" + short + ")"
	}
	if mountpoint != "." {
		name += "[" + root + " at " + mountpoint + "]"
	} else if root != "." {
		name += "/" + root
	}
	return fileserver.Root{FS: fileserver.NewFS(&view{s, root, mountpoint}), Name: name, Revision: s.revision}
}

// find returns the way to a path. For a folder above the mountpoint it returns
// the name of its only child instead.
func (v *view) find(name string, follow bool) (way []treeEntry, child string, err error) {
	if v.mountpoint != "." {
		if name == "." || strings.HasPrefix(v.mountpoint, name+"/") {
			child, _, _ = strings.Cut(strings.TrimPrefix(v.mountpoint, name+"/"), "/")
			return nil, child, nil
		}
		below, ok := strings.CutPrefix(name+"/", v.mountpoint+"/")
		if !ok {
			return nil, "", fs.ErrNotExist
		}
		name = path.Clean(below)
	}
	way, err = v.resolve(v.root+"/"+name, follow)
	return way, "", err
}

func (v *view) Lookup(name string, follow bool) (*fileserver.Node, error) {
	way, child, err := v.find(name, follow)
	if err != nil {
		return nil, err
	}
	if child != "" {
		return &fileserver.Node{Base: path.Base(name), Bits: fs.ModeDir | 0o755}, nil
	}
	entry, place := way[len(way)-1], ""
	if entry.name = path.Base(name); entry.mode.IsDir() {
		place = v.placeOf(way)
	}
	return v.describe(entry, place)
}

func (v *view) Children(folder string) ([]*fileserver.Node, error) {
	way, child, err := v.find(folder, true)
	switch {
	case err != nil:
		return nil, err
	case child != "":
		node, err := v.Lookup(path.Join(folder, child), true)
		return []*fileserver.Node{node}, err
	case !way[len(way)-1].mode.IsDir():
		return nil, syscall.ENOTDIR
	}
	entries, err := v.folder(way[len(way)-1].id)
	nodes, place := make([]*fileserver.Node, len(entries)), v.placeOf(way)
	for i := 0; i < len(entries) && err == nil; i++ {
		nodes[i], err = v.describe(entries[i], place+"/"+entries[i].name)
	}
	return nodes, err
}

func (v *view) Content(name string) (io.ReadCloser, error) {
	way, child, err := v.find(name, true)
	if err != nil || child != "" {
		return nil, cmp.Or(err, error(syscall.EISDIR))
	}
	o, err := v.get(way[len(way)-1].id, plumbing.BlobObject)
	if err != nil {
		return nil, err
	}
	return o.reader()
}
