package files

import (
	"path/filepath"

	"pinch/internal/system"
)

// ExpectFile is the dry run's twin of Write. It also expects the file's folders.
func ExpectFile(f *system.Forecast, path string, content Content, attrs Attrs) {
	ExpectDirs(f, filepath.Dir(path), Attrs{})
	expect(f, path, true, func(n *node) {
		if !n.fact.info.Is(Regular) {
			*n = node{fact: newFact(Regular, 0o666)}
		}
		n.fact = n.fact.with(attrs)
		n.fact.disk, n.fact.content, n.fact.info.Size = "", content, content.size
	})
}

// ExpectDirs is the dry run's twin of MakeDirs.
func ExpectDirs(f *system.Forecast, path string, attrs Attrs) {
	path = filepath.Clean(path)
	if IsDir(&system.Host{Forecast: f}, path) || path == filepath.Dir(path) {
		return
	}
	ExpectDirs(f, filepath.Dir(path), attrs)
	expect(f, path, true, func(n *node) { *n = node{fact: newFact(Folder, 0o777).with(attrs)} })
}

// ExpectSymlink is the dry run's twin of Symlink. It also expects the link's folders.
func ExpectSymlink(f *system.Forecast, target, path string, attrs Attrs) {
	ExpectDirs(f, filepath.Dir(path), Attrs{})
	expect(f, path, false, func(n *node) {
		*n = node{fact: newFact(Link, 0o777).with(Attrs{UID: attrs.UID, GID: attrs.GID})}
		n.fact.target = target
	})
}

// ExpectNode is the dry run's twin of MakeNode.
func ExpectNode(f *system.Forecast, path string, kind Kind, attrs Attrs) {
	expect(f, path, false, func(n *node) { *n = node{fact: newFact(kind, 0o666).with(attrs)} })
}

// ExpectGone is the dry run's twin of Remove and RemoveAll.
func ExpectGone(f *system.Forecast, path string) {
	expect(f, path, false, func(n *node) { *n = node{fact: &fact{}} })
}

// ExpectAttrs is the dry run's twin of SetAttrs.
func ExpectAttrs(f *system.Forecast, path string, attrs Attrs) { expectAttrs(f, path, true, attrs) }

// ExpectUpdates is the dry run's twin of ApplyUpdates.
func ExpectUpdates(f *system.Forecast, updates []Update) {
	for _, u := range updates {
		expectAttrs(f, u.Path, u.Follow, u.Attrs)
	}
}

func expectAttrs(f *system.Forecast, path string, follow bool, attrs Attrs) {
	expect(f, path, follow, func(n *node) {
		if n.fact.info != nil {
			n.fact = n.fact.with(attrs)
		}
	})
}

// ExpectCopy is the dry run's twin of HardLink and CopyTree.
func ExpectCopy(f *system.Forecast, from, to string) {
	var original, copied *node
	expect(f, from, false, func(n *node) { original, copied = n, n.clone() })
	ExpectDirs(f, filepath.Dir(to), Attrs{})
	expect(f, to, false, func(n *node) {
		if name := filepath.Base(to); original.children[name] == n { // A copy inside its original does not hold its predecessor.
			copied.children[name] = &node{fact: &fact{}}
		}
		*n = *copied
	})
}

// ExpectRename is the dry run's twin of Rename.
func ExpectRename(f *system.Forecast, from, to string) {
	ExpectCopy(f, from, to)
	ExpectGone(f, from)
}

func (n *node) clone() *node {
	copied := &node{fact: n.fact, children: make(map[string]*node, len(n.children))}
	for name, child := range n.children {
		copied.children[name] = child.clone()
	}
	return copied
}
