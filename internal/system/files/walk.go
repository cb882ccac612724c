package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/cores"
	"pinch/internal/system"
)

// Walk visits all that lies under a folder, each folder before its content,
// and follows no symlink below root. visit says whether to enter a folder, and
// the entries of root have depth 1.
func Walk(h *system.Host, root string, visit func(e Entry, depth int) (enter bool)) error {
	return lister(ReadDir).walkFrom(h, root, visit)
}

// Skim is Walk for a change that examines each file itself. Of an entry's Info only the Kind is set.
func Skim(w system.Writer, root string, visit func(e Entry, depth int) (enter bool)) error {
	return lister(readKinds).walkFrom(w.Host(), root, visit)
}

type lister func(h *system.Host, folder string) ([]Entry, error)

func (list lister) walkFrom(h *system.Host, root string, visit func(Entry, int) bool) error {
	entries, err := list(h, root)
	if err != nil {
		return err
	}
	return list.walk(h, entries, 1, visit)
}

func (list lister) walk(h *system.Host, entries []Entry, depth int, visit func(Entry, int) bool) error {
	var ahead map[string]*listing
	for i, e := range entries {
		if !visit(e, depth) || e.Kind != Folder {
			continue
		}
		if ahead[e.Path] == nil {
			ahead = list.ahead(h, entries[i:])
		}
		err := cmp.Or(unlessAbsent(ahead[e.Path].err), interrupted(h))
		if err == nil {
			err = list.walk(h, ahead[e.Path].entries, depth+1, visit)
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

// ahead lists the next few folders among entries, on all cores.
func (list lister) ahead(h *system.Host, entries []Entry) map[string]*listing {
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
		l.entries, l.err = list(h, paths[i])
	})
	return listings
}

// readKinds takes each kind from the folder itself, and so examines no file.
func readKinds(_ *system.Host, folder string) ([]Entry, error) {
	found, err := os.ReadDir(folder)
	kinds := map[fs.FileMode]*Info{
		0: {Kind: Regular}, fs.ModeDir: {Kind: Folder}, fs.ModeSymlink: {Kind: Link}, fs.ModeNamedPipe: {Kind: Pipe},
		fs.ModeSocket: {Kind: Socket}, fs.ModeDevice: {Kind: BlockDevice}, fs.ModeDevice | fs.ModeCharDevice: {Kind: CharDevice},
	}
	entries, prefix := make([]Entry, len(found)), strings.TrimSuffix(filepath.Clean(folder), "/")+"/"
	for i, e := range found {
		entries[i] = Entry{Name: e.Name(), Path: prefix + e.Name(), Info: kinds[e.Type()]}
	}
	return entries, failed("list", folder, errors.Unwrap(err))
}
