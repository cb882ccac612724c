package file

import (
	"cmp"
	"path/filepath"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/textedit"
)

// strangers are the paths that "clean" removes.
type strangers struct {
	// all has every path, and top only those whose folder stays.
	all, top []string
}

func (s strangers) expect(f *system.Forecast) {
	for _, path := range s.top {
		files.ExpectGone(f, path)
	}
}

func (s strangers) remove(w system.Writer) error {
	for _, path := range s.top {
		if err := files.RemoveAll(w, path); err != nil {
			return err
		}
	}
	return nil
}

// keepers are the paths that "clean" spares. One that maps to true is spared with all under it.
type keepers map[string]bool

func (k keepers) add(path string, whole bool) {
	path = filepath.Clean(path)
	k[path] = k[path] || whole
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if _, known := k[path]; known {
			return
		}
		k[path] = false
	}
}

// addRequired spares what the file states that this one requires manage under root.
func (k keepers) addRequired(c *state.Context, root string) error {
	for _, need := range c.Chunk.Needs {
		if need.Kind != "require" || need.Chunk.Module != "file" {
			continue
		}
		path := filepath.Clean(owner.ExpandHome(c.Host, need.Chunk.Name))
		if !files.Within(root, path) {
			continue
		}
		if k.add(path, need.Chunk.Function != "recurse"); need.Chunk.Function != "recurse" {
			continue
		}
		theirs := *c.Context
		theirs.Saltenv = need.Chunk.Env
		p, err := call.Declare("file.recurse", "", planRecurse).Call(&state.Context{Context: &theirs}, call.Args{Keywords: need.Chunk.Args})
		if err != nil {
			return err
		}
		for _, kept := range p.paths() {
			k.add(kept, false)
		}
	}
	return nil
}

// findStrangers lists what lies under root and is neither in keep, nor
// managed by a required state, nor excluded.
func findStrangers(c *state.Context, root string, keep []string, exclude textedit.PathFilter) (found strangers, err error) {
	root = filepath.Clean(root)
	spared := keepers{}
	for _, path := range keep {
		spared.add(path, false)
	}
	if err := spared.addRequired(c, root); err != nil || spared[root] {
		return found, err
	}
	var candidates []string
	err = files.Walk(c.Host, root, func(e files.Entry, _ int) bool {
		if whole, kept := spared[e.Path]; kept {
			return !whole
		}
		if exclude.Matches(strings.TrimPrefix(e.Path[len(root):], "/")) {
			// This spares the folders above it too, which the walk has already passed.
			spared.add(e.Path, false)
		} else {
			candidates = append(candidates, e.Path)
		}
		return true
	})
	for _, path := range candidates {
		if _, kept := spared[path]; kept {
			continue
		}
		found.all = append(found.all, path)
		if n := len(found.top); n == 0 || !files.Within(found.top[n-1], path) {
			found.top = append(found.top, path)
		}
	}
	return found, cmp.Or(err, exclude.Err)
}
