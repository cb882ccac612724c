package file

import (
	"cmp"
	"errors"
	"fmt"

	"pinch/internal/call"
	"pinch/internal/heap"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

// manyChanges is where a walk is worth preparing the heap for.
const manyChanges = 500

// recursion is the "recurse" argument of file.directory.
type recursion struct {
	on, user, group, mode, ignoreFiles, ignoreDirs, silent bool
}

func (r *recursion) Unpack(v value.Value) error {
	if !value.Truth(v) {
		return nil
	}
	if _, isList := value.AsSlice(v); !isList {
		return call.Expected("a list such as [user, group, mode]", v)
	}
	flags := map[string]*bool{
		"user": &r.user, "group": &r.group, "mode": &r.mode,
		"ignore_files": &r.ignoreFiles, "ignore_dirs": &r.ignoreDirs, "silent": &r.silent,
	}
	for _, word := range value.Strings(v) {
		if flags[word] == nil {
			return fmt.Errorf("'%s' is none of user, group, mode, ignore_files, ignore_dirs and silent", word)
		}
		r.on, *flags[word] = true, true
	}
	if r.ignoreFiles && r.ignoreDirs {
		return errors.New("ignore_files and ignore_dirs exclude each other")
	}
	return nil
}

// only returns the part of want that the recursion names.
func (r recursion) only(want owner.Owner) owner.Owner {
	if r.on && !r.user {
		want.UID = nil
	}
	if r.on && !r.group {
		want.GID = nil
	}
	if r.on && !r.mode {
		want.Mode = nil
	}
	return want
}

// treeChanges gathers the changes of owner and mode in a tree.
type treeChanges struct {
	updates []files.Update
	// byPath has the changes of each path, and last the latest value of each key.
	byPath, last *value.Dict
	// described saves making a dict for each of many files that change alike.
	described map[files.Attrs]*value.Dict
	latest    files.Attrs
}

func (t *treeChanges) note(path string, want owner.Owner, info *files.Info, follow bool) {
	unmet := want.Unmet(info)
	if unmet.IsZero() {
		return
	}
	t.updates = append(t.updates, files.Update{Path: path, Attrs: want.Attrs, Follow: follow})
	if t.described[unmet] == nil {
		t.described[unmet] = want.Describe(value.NewDict(), info)
	}
	t.byPath.Set(path, t.described[unmet])
	if unmet != t.latest {
		t.latest = unmet
		t.last.Update(t.described[unmet])
	}
}

func (a *directoryArgs) noteInside(h *system.Host, t *treeChanges, want owner.Owner) error {
	forFolders, forFiles := a.Recurse.only(want), a.Recurse.only(want.Moded(cmp.Or(a.FileMode, want.Mode)))
	return files.Walk(h, a.Name, func(e files.Entry, depth int) bool {
		if t.byPath.Len() == manyChanges {
			heap.ExpectGrowth(h.Context, 1)
		}
		if a.MaxDepth != nil && depth > *a.MaxDepth {
			return false
		}
		info, target := e.Info, e.Info
		if e.Kind == files.Link {
			if target, _ = files.Stat(h, e.Path); a.FollowSymlinks {
				info = target
			}
		}
		switch follow := a.FollowSymlinks && e.Kind == files.Link; {
		case info == nil:
		case target.Is(files.Folder) && !a.Recurse.ignoreDirs:
			t.note(e.Path, forFolders, info, follow)
		case !target.Is(files.Folder) && !a.Recurse.ignoreFiles:
			t.note(e.Path, forFiles, info, follow)
		}
		return a.MaxDepth == nil || depth < *a.MaxDepth
	})
}

// update enforces owners and modes on an existing folder, and cleans it.
func (a *directoryArgs) update(c *state.Context, want owner.Owner, info *files.Info) (state.Result, error) {
	path := a.Name
	correct := func() (state.Result, error) { return state.Done("The directory %s is in the correct state", path), nil }
	// As in Salt, under recurse only what it names starts a change; the change then enforces all.
	ownDrift := !a.ChildrenOnly && !a.Recurse.only(want).Unmet(info).IsZero()
	if !ownDrift && !a.Recurse.on && !a.Clean {
		return correct()
	}
	t := &treeChanges{byPath: value.NewDict(), last: value.NewDict(), described: map[files.Attrs]*value.Dict{}}
	if !a.ChildrenOnly {
		t.note(path, want, info, a.FollowSymlinks)
		t.byPath.Clear()
	}
	extras, err := a.survey(c, t, want)
	if err != nil {
		return state.Result{}, err
	}
	if ownDrift {
		t.byPath.Set(path, a.Recurse.only(want).Describe(value.NewDict(), info))
	}
	for _, extra := range extras.all {
		t.byPath.Set(extra, changed("removed", "Removed due to clean"))
	}
	if t.byPath.Len() == 0 {
		return correct()
	}
	return c.Change(state.Change{
		Preview: func() (state.Result, error) {
			return state.Result{Status: state.Pending, Comment: listChanges(t.byPath), Changes: t.byPath}, nil
		},
		Expect: func(f *system.Forecast) {
			files.ExpectUpdates(f, t.updates)
			extras.expect(f)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := files.ApplyUpdates(w, t.updates); err != nil {
				return state.Result{}, err
			}
			return a.report(t, extras), extras.remove(w)
		},
	})
}

func (a *directoryArgs) survey(c *state.Context, t *treeChanges, want owner.Owner) (extras strangers, err error) {
	if !a.Recurse.on && !a.Clean {
		return extras, nil
	}
	if _, err := files.Resolve(c.Host, a.Name); err != nil {
		return extras, err
	}
	if a.Recurse.on {
		if err := a.noteInside(c.Host, t, want); err != nil {
			return extras, err
		}
	}
	if a.Clean {
		return findStrangers(c, a.Name, nil, a.ExcludePat)
	}
	return extras, nil
}

func (a *directoryArgs) report(t *treeChanges, extras strangers) state.Result {
	done := state.Done("Directory %s updated", a.Name).With(t.byPath)
	if a.ChildrenOnly {
		done.Comment = "Directory " + a.Name + "/* updated"
	}
	if a.Recurse.silent {
		done.Changes = changed("recursion", "Changes silenced")
	}
	done.Changes.Update(t.last)
	if len(extras.top) > 0 {
		done.Comment = "Files cleaned from directory " + a.Name
		done.Changes.Set("removed", value.StringList(extras.top...))
	}
	return done
}
