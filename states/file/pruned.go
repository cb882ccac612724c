package file

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

type prunedArgs struct {
	Name         string      `arg:"name" doc:"The folder."`
	Recurse      bool        `arg:"recurse=False" doc:"Remove the empty folders inside first."`
	IgnoreErrors bool        `arg:"ignore_errors=False" doc:"Recurse, and do not fail for a folder that is not empty."`
	OlderThan    int         `arg:"older_than=None" doc:"Only folders last modified more than this many days ago."`
	_            call.Strays `arg:"**kwargs"`
}

func pruned(c *state.Context, a *prunedArgs) (state.Result, error) {
	path, err := absolute(c, a.Name)
	if err != nil || !files.IsDir(c.Host, path) {
		return state.Done("Directory %s is not present", path), err
	}
	recursive := a.Recurse || a.IgnoreErrors
	empty, left, err := files.EmptyFolders(c.Host, path, recursive, a.OlderThan)
	var done state.Result
	switch {
	case len(left) > 0 && !a.IgnoreErrors:
		done = state.Failure(c.Host, system.InTheWay("Failed to remove directory %s: %s is not empty", path, left[0]))
	case len(empty) > 0 && recursive:
		done = state.Done("Recursively removed empty directories under %s", path)
	}
	if err != nil || len(empty) == 0 {
		return done, err
	}
	if done.Changes = value.NewDict().Set("deleted", value.StringList(slices.Sorted(slices.Values(empty))...)); !recursive {
		done = state.Done("Removed directory %s", path).With(changed("deleted", path))
	}
	return c.Change(state.Change{
		Comment: "Directory " + path + " is set for removal",
		Changes: changed("deleted", path),
		Expect:  strangers{top: empty}.expect,
		Apply:   func(w system.Writer) (state.Result, error) { return done, files.RemoveEach(w, empty) },
	})
}
