package git

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"pinch/fileserver"
)

// snapshot is the files of one verified commit. It reads only the folders on
// the way to a file.
type snapshot struct {
	repository *repository
	held       held
	top        objectID
	revision   *fileserver.Revision

	mu      sync.Mutex
	store   *store
	folders map[objectID][]treeEntry
	// broken is why a repair failed. It is tried once.
	broken error
}

func (s *snapshot) get(id objectID, kind plumbing.ObjectType) (*object, error) {
	s.mu.Lock()
	from := s.store
	s.mu.Unlock()
	o, err := from.get(id)
	if errors.Is(err, errDamaged) {
		if from, err = s.repaired(from, err); err == nil {
			o, err = from.get(id)
		}
	}
	if err == nil && o.kind != kind {
		return nil, errMalformedTree
	}
	return o, err
}

func (s *snapshot) repaired(damaged *store, damage error) (*store, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store == damaged && s.broken == nil {
		if fresh, err := s.repository.repair(s.held, damage); err != nil {
			// Callers must not take the origin's absence for the file's.
			s.broken = errors.New(err.Error())
			s.repository.broken.CompareAndSwap(nil, &s.broken)
		} else {
			s.store = fresh
		}
	}
	return s.store, s.broken
}

func (s *snapshot) read(id objectID, kind plumbing.ObjectType) ([]byte, error) {
	o, err := s.get(id, kind)
	if err != nil {
		return nil, err
	}
	return o.bytes()
}

func (s *snapshot) folder(id objectID) ([]treeEntry, error) {
	s.mu.Lock()
	entries, known := s.folders[id]
	s.mu.Unlock()
	if known {
		return entries, nil
	}
	data, err := s.read(id, plumbing.TreeObject)
	if err != nil {
		return nil, err
	}
	if entries, err = parseTree(data); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.folders == nil {
		s.folders = map[objectID][]treeEntry{}
	}
	s.folders[id] = entries
	return entries, nil
}

const mostLinks = 40

// resolve returns the entries that lead from the top to a path, the top's
// first. A symlink that leaves the repository leads nowhere.
func (s *snapshot) resolve(name string, follow bool) ([]treeEntry, error) {
	way := append(make([]treeEntry, 0, 8), treeEntry{".", fs.ModeDir | 0o755, s.top})
	for links := 0; name != ""; {
		step, rest, more := strings.Cut(name, "/")
		here := way[len(way)-1]
		switch name = rest; {
		case !here.mode.IsDir():
			return nil, syscall.ENOTDIR
		case step == "" || step == ".":
			continue
		case step == ".." && len(way) == 1:
			return nil, fs.ErrNotExist
		case step == "..":
			way = way[:len(way)-1]
			continue
		}
		entries, err := s.folder(here.id)
		if err != nil {
			return nil, err
		}
		i, found := slices.BinarySearchFunc(entries, step, func(e treeEntry, name string) int { return strings.Compare(e.name, name) })
		if !found {
			return nil, fs.ErrNotExist
		}
		if entries[i].mode.Type() != fs.ModeSymlink || !follow && !more {
			way = append(way, entries[i])
			continue
		}
		target, err := s.read(entries[i].id, plumbing.BlobObject)
		if err != nil {
			return nil, err
		}
		if links++; links > mostLinks || len(target) == 0 || target[0] == '/' {
			return nil, fs.ErrNotExist
		}
		if name = string(target); more {
			name += "/" + rest
		}
	}
	return way, nil
}

func (s *snapshot) describe(entry treeEntry, place string) (*fileserver.Node, error) {
	node := &fileserver.Node{Base: entry.name, Bits: entry.mode}
	switch entry.mode.Type() {
	case fs.ModeDir:
		// A folder is known by its path in any commit, but the tops of two branches are not one.
		if node.Place = place; entry.id == s.top {
			node.Place = fmt.Sprint(s.top)
		}
	case fs.ModeSymlink:
		target, err := s.read(entry.id, plumbing.BlobObject)
		node.Target = string(target)
		return node, err
	default:
		s.mu.Lock()
		_, content, err := s.store.locate(entry.id)
		s.mu.Unlock()
		if err == nil {
			node.Length = content.Size()
		} else if o, err := s.get(entry.id, plumbing.BlobObject); err == nil {
			node.Length = o.size
		} else {
			return nil, err
		}
	}
	return node, nil
}

// placeOf names a folder alike in every ref of the repository.
func (s *snapshot) placeOf(way []treeEntry) string {
	var place strings.Builder
	place.WriteString(s.revision.Remote)
	for _, entry := range way {
		place.WriteString("/" + entry.name)
	}
	return place.String()
}
