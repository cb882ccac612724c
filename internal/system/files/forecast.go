package files

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"pinch/internal/system"
)

// fact is what a dry run would have left at a path. It never changes once stored.
type fact struct {
	// info is nil if nothing would be there.
	info *Info
	// masked says that the umask has yet to be taken from info.Mode.
	masked bool
	// disk is where its bytes or entries are today, or "" if they would be new.
	disk    string
	content Content
	target  string
}

func (f *fact) describe(h *system.Host) *Info {
	if f.info == nil {
		return nil
	}
	info := *f.info
	if f.masked {
		info.Mode &^= Mode(h.Umask)
	}
	return &info
}

// node is one name in the overlay. With no fact, the disk has the answer.
type node struct {
	fact     *fact
	children map[string]*node
}

// overlay is the tree of facts that a dry run lays over the disk.
type overlay struct {
	mu   sync.Mutex
	root node
}

func overlayOf(f *system.Forecast) *overlay {
	o, _ := system.Expected[*overlay](f, "")
	return o
}

// sighting is where a path leads in the overlay.
type sighting struct {
	// path has no symlink on it. disk is where that file is today, which
	// differs below a folder that would have been moved.
	path, disk string
	node       *node
	fact       *fact
}

func (s sighting) child(name string) sighting {
	next := sighting{path: filepath.Join(s.path, name), disk: filepath.Join(s.disk, name)}
	if s.node != nil {
		next.node = s.node.children[name]
	}
	switch {
	case next.node != nil && next.node.fact != nil:
		next.fact = next.node.fact
		next.disk = cmp.Or(next.fact.disk, next.path)
	case s.fact != nil && s.fact.disk == "":
		next.fact = &fact{}
	}
	return next
}

func (s sighting) linkTarget() (string, bool) {
	if s.fact != nil {
		return s.fact.target, s.fact.info.Is(Link)
	}
	target, err := os.Readlink(s.disk)
	return target, err == nil
}

func (o *overlay) find(path string, follow bool) sighting {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(path)
	}
	trail := []sighting{{path: "/", disk: "/", node: &o.root}}
	names := splitPath(path)
	for follows := 0; len(names) > 0; {
		name := names[0]
		names = names[1:]
		if name == ".." {
			trail = trail[:max(1, len(trail)-1)]
		}
		if name == ".." || name == "." {
			continue
		}
		next := trail[len(trail)-1].child(name)
		target, isLink := "", false
		if (follow || len(names) > 0) && follows < mostFollows {
			target, isLink = next.linkTarget()
		}
		if !isLink {
			trail = append(trail, next)
			continue
		}
		follows++
		names = append(splitPath(target), names...)
		if filepath.IsAbs(target) {
			trail = trail[:1]
		}
	}
	return trail[len(trail)-1]
}

// foresee returns what the forecast says of a path, or else where to look on disk.
func foresee(f *system.Forecast, path string, follow bool) (disk string, known *fact) {
	o := overlayOf(f)
	if o == nil || path == "" {
		return path, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	s := o.find(path, follow)
	if s.fact == nil && s.disk != path {
		// Where the disk agrees, keep the path as written, so that its links are checked.
		if actual, err := filepath.EvalSymlinks(path); err == nil && actual == s.disk {
			return path, nil
		}
	}
	return s.disk, s.fact
}

// LeadsTo is Resolve, but in a dry run it tells where the file would be, and not where it is today.
// It also follows a planted link, so its answer is only to be compared. A loop leads to itself.
func LeadsTo(h *system.Host, path string) string {
	o := overlayOf(h.Forecast)
	if o == nil {
		if resolved, _ := Resolve(h, path); resolved != "" {
			return resolved
		}
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		return entryOf(h, path)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.find(path, true).path
}

// entryOf is LeadsTo, but for the last name.
func entryOf(h *system.Host, path string) string {
	path = filepath.Clean(path)
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(LeadsTo(h, filepath.Dir(path)), filepath.Base(path))
}

func foreseeEntries(h *system.Host, folder string, entries []Entry) []Entry {
	o := overlayOf(h.Forecast)
	if o == nil {
		return entries
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	parent := o.find(folder, true).node
	if parent == nil {
		return entries
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		child := parent.children[e.Name]
		return child != nil && child.fact != nil
	})
	for name, child := range parent.children {
		if child.fact != nil && child.fact.info != nil {
			entries = append(entries, Entry{Name: name, Info: child.fact.describe(h)})
		}
	}
	return entries
}

func compareEntries(a, b Entry) int { return cmp.Compare(a.Name, b.Name) }

// expect hands revise the node of a path, with its present fact filled in.
func expect(f *system.Forecast, path string, follow bool, revise func(n *node)) {
	o := overlayOf(f)
	if o == nil {
		o = &overlay{}
		system.Expect(f, "", o)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	s := o.find(path, follow)
	n := &o.root
	for _, name := range splitPath(s.path) {
		if n.children == nil {
			n.children = map[string]*node{}
		}
		if n.children[name] == nil {
			n.children[name] = &node{}
		}
		n = n.children[name]
	}
	if n.fact = s.fact; n.fact == nil {
		n.fact = &fact{}
		if n.fact.info, _ = statDisk(s.disk, false); n.fact.info != nil {
			n.fact.disk = s.disk
			n.fact.target, _ = s.linkTarget()
		}
	}
	revise(n)
}

func newFact(kind Kind, mode Mode) *fact {
	now := time.Now()
	return &fact{masked: kind != Link, info: &Info{
		Kind: kind, Mode: mode, UID: os.Geteuid(), GID: os.Getegid(), Links: 1, Accessed: now, Modified: now, Changed: now,
	}}
}

func (f fact) with(attrs Attrs) *fact {
	info := *f.info
	merged := attrs.Or(f.info.Attrs())
	info.UID, info.GID, info.Mode = *merged.UID, *merged.GID, *merged.Mode
	f.info, f.masked = &info, f.masked && attrs.Mode == nil
	return &f
}
