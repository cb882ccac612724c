package files

import (
	"cmp"

	"pinch/internal/cores"
	"pinch/internal/system"
)

// Walk visits all that lies under a folder, each folder before its content,
// and follows no symlink below root. visit says whether to enter a folder, and
// the entries of root have depth 1.
func Walk(h *system.Host, root string, visit func(e Entry, depth int) (enter bool)) error {
	entries, err := ReadDir(h, root)
	if err != nil {
		return err
	}
	return walk(h, entries, 1, visit)
}

func walk(h *system.Host, entries []Entry, depth int, visit func(Entry, int) bool) error {
	var ahead map[string]*listing
	for i, e := range entries {
		if !visit(e, depth) || e.Kind != Folder {
			continue
		}
		if ahead[e.Path] == nil {
			ahead = listAhead(h, entries[i:])
		}
		err := cmp.Or(unlessAbsent(ahead[e.Path].err), interrupted(h))
		if err == nil {
			err = walk(h, ahead[e.Path].entries, depth+1, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type listing struct {
	entries []Entry
	err     error
}

// listAhead lists the next few folders among entries, on all cores.
func listAhead(h *system.Host, entries []Entry) map[string]*listing {
	const most = 32
	listings := map[string]*listing{}
	var paths []string
	for i := 0; i < len(entries) && len(paths) < most; i++ {
		if e := entries[i]; e.Kind == Folder {
			paths, listings[e.Path] = append(paths, e.Path), &listing{}
		}
	}
	cores.Each(len(paths), func(i int) {
		l := listings[paths[i]]
		l.entries, l.err = ReadDir(h, paths[i])
	})
	return listings
}
