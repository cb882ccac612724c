package file

import (
	"path/filepath"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

type pathArgs struct {
	Name string      `arg:"name" doc:"The path."`
	_    call.Strays `arg:"**kwargs"`
}

func absent(c *state.Context, a *pathArgs) (state.Result, error) {
	name, err := absolute(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	if filepath.Clean(name) == "/" {
		return state.Fail(`Refusing to make "/" absent`), nil
	}
	// A slash at the end must not turn a symlink into the folder that it leads to.
	path := strings.TrimRight(name, "/")
	info, err := files.Lstat(c.Host, path)
	if info == nil || path != name && !files.IsDir(c.Host, path) {
		return state.Done("File %s is not present", name), err
	}
	kind := "File"
	if info.Is(files.Folder) {
		kind = "Directory"
	}
	return removePath(c, path, kind+" "+name+" is set for removal", "Removed "+strings.ToLower(kind)+" "+name, changed("removed", name))
}

func removePath(c *state.Context, path, dryComment, comment string, changes *value.Dict) (state.Result, error) {
	if _, err := files.Resolve(c.Host, filepath.Dir(path)); err != nil {
		return state.Result{}, err
	}
	return c.Change(state.Change{
		Comment: dryComment,
		Changes: changes,
		Expect:  func(f *system.Forecast) { files.ExpectGone(f, path) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Result{Comment: comment, Changes: changes}, files.RemoveAll(w, path)
		},
	})
}

func exists(c *state.Context, a *pathArgs) (state.Result, error) {
	name := owner.ExpandHome(c.Host, a.Name)
	if !files.Exists(c.Host, name) {
		return state.Result{}, system.Missing("Specified path %s does not exist", name)
	}
	return state.Done("Path %s exists", name), nil
}

func missing(c *state.Context, a *pathArgs) (state.Result, error) {
	name := owner.ExpandHome(c.Host, a.Name)
	if files.Exists(c.Host, name) {
		return state.Result{}, system.InTheWay("Specified path %s exists", name)
	}
	return state.Done("Path %s is missing", name), nil
}
