package file

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/textedit"
)

// selectionArgs decide which files file.recurse manages.
type selectionArgs struct {
	Name         string              `arg:"name" doc:"The folder."`
	Source       []string            `arg:"source" doc:"A salt:// folder. Of a list, the first that exists."`
	Merge        bool                `arg:"merge=False" doc:"Use every source that exists. For each path the first wins."`
	IncludePat   textedit.PathFilter `arg:"include_pat=None" doc:"Copy only these paths: globs, or regular expressions after 'E@'."`
	ExcludePat   textedit.PathFilter `arg:"exclude_pat=None" doc:"Paths to neither copy nor clean."`
	Maxdepth     *int                `arg:"maxdepth=None" doc:"How many levels of folders to go down."`
	IncludeEmpty bool                `arg:"include_empty=False" doc:"Create empty folders too."`
	KeepSymlinks bool                `arg:"keep_symlinks=False" doc:"Copy a symlink as it is written, instead of what it leads to."`
}

// plan is what file.recurse manages.
type plan struct {
	files, links []planned
	folders      map[string]bool
}

type planned struct {
	path string
	*fileserver.Entry
}

func (p *plan) paths() []string {
	all := slices.Collect(maps.Keys(p.folders))
	for _, item := range slices.Concat(p.files, p.links) {
		all = append(all, item.path)
	}
	return all
}

// planRecurse plans from the arguments of another state.
func planRecurse(c *state.Context, a *struct {
	selectionArgs
	_ call.Strays `arg:"**kwargs"`
},
) (*plan, error) {
	return a.plan(c)
}

func (a *selectionArgs) plan(c *state.Context) (p *plan, err error) {
	if a.Name, err = absolute(c, a.Name); err != nil {
		return nil, err
	}
	// taken says of each path that an earlier source gave whether it is a file or a link.
	var taken map[string]bool
	for _, url := range a.Source {
		folder, env, ok := fileserver.ParseURL(url, c.Saltenv)
		if !ok {
			return nil, fmt.Errorf("Recurse failed: Invalid source '%s' (must be a salt:// URI)", url)
		}
		if p != nil && !a.Merge || !c.Files.HasDir(env, folder) {
			continue
		}
		entries, err := c.Files.List(env, folder, !a.KeepSymlinks)
		if err != nil {
			return nil, err
		}
		if p == nil {
			p = &plan{folders: map[string]bool{}}
		} else {
			taken = p.taken()
		}
		a.addEntries(p, path.Clean("/" + folder)[1:], entries, taken)
	}
	if p == nil {
		return nil, errors.New("Recurse failed: none of the specified sources were found")
	}
	return p, cmp.Or(a.IncludePat.Err, a.ExcludePat.Err)
}

func (p *plan) taken() map[string]bool {
	taken := keepers{}
	for _, kept := range p.paths() {
		taken.add(kept, !p.folders[kept])
	}
	return taken
}

// occupied reports whether an earlier source has a file at or above a path, or
// has a folder where this is none.
func occupied(taken map[string]bool, target string, isFolder bool) bool {
	if isFile, known := taken[target]; known {
		return isFile || !isFolder
	}
	return len(taken) > 0 && target != "/" && occupied(taken, path.Dir(target), true)
}

func (a *selectionArgs) addEntries(p *plan, folder string, entries []*fileserver.Entry, taken map[string]bool) {
	root := strings.TrimSuffix(path.Clean(a.Name), "/") + "/"
	for _, e := range entries {
		relative := strings.TrimPrefix(e.Path[len(folder):], "/")
		item, isLink := planned{root + relative, e}, a.KeepSymlinks && e.Target != ""
		switch {
		case !a.selects(relative) || occupied(taken, item.path, e.IsDir() && !isLink):
		case isLink:
			p.links = append(p.links, item)
		case e.IsFile():
			p.files = append(p.files, item)
			p.folders[path.Dir(item.path)] = true
		case e.IsDir() && a.IncludeEmpty:
			p.folders[item.path] = true
		}
	}
}

func (a *selectionArgs) selects(relative string) bool {
	return (a.Maxdepth == nil || strings.Count(relative, "/") <= *a.Maxdepth) && textedit.Selects(relative, &a.IncludePat, &a.ExcludePat)
}
