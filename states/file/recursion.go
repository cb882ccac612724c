package file

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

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

func newTreeChanges() *treeChanges {
	return &treeChanges{byPath: value.NewDict(), last: value.NewDict(), described: map[files.Attrs]*value.Dict{}}
}

func (t *treeChanges) note(path string, want owner.Owner, info *files.Info, follow bool) {
	if unmet := want.Unmet(info); !unmet.IsZero() {
		t.updates = append(t.updates, files.Update{Path: path, Attrs: want.Attrs, Follow: follow})
		t.describe(path, want, unmet)
	}
}

func (t *treeChanges) describe(path string, want owner.Owner, unmet files.Attrs) {
	if t.described[unmet] == nil {
		t.described[unmet] = want.DescribeAttrs(value.NewDict(), unmet)
	}
	t.byPath.Set(path, t.described[unmet])
	if unmet != t.latest {
		t.latest = unmet
		t.last.Update(t.described[unmet])
	}
}

// visitor returns what a walk calls for each entry. It passes on those that the recursion concerns.
func (a *directoryArgs) visitor(h *system.Host, want owner.Owner, note func(string, owner.Owner, *files.Info, bool)) func(files.Entry, int) bool {
	forFolders, forFiles := a.Recurse.only(want), a.Recurse.only(want.Moded(cmp.Or(a.FileMode, want.Mode)))
	return func(e files.Entry, depth int) bool {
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
			note(e.Path, forFolders, info, follow)
		case !target.Is(files.Folder) && !a.Recurse.ignoreFiles:
			note(e.Path, forFiles, info, follow)
		}
		return a.MaxDepth == nil || depth < *a.MaxDepth
	}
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
	t, extras := newTreeChanges(), strangers{}
	if !a.ChildrenOnly {
		t.note(path, want, info, a.FollowSymlinks)
		t.byPath.Clear()
	}
	noteOwn := func() {
		if ownDrift {
			t.byPath.Set(path, a.Recurse.only(want).Describe(value.NewDict(), info))
		}
	}
	survey := sync.OnceValue(func() (err error) {
		extras, err = a.survey(c, t, want)
		noteOwn()
		for _, extra := range extras.all {
			t.byPath.Set(extra, changed("removed", "Removed due to clean"))
		}
		return err
	})
	// Where the folder itself settles that there is a change, each file is examined only once, as it is changed.
	settled := ownDrift && a.Recurse.on && !a.Clean && !a.FollowSymlinks
	if !settled {
		if err := survey(); err != nil {
			return state.Result{}, err
		}
		if t.byPath.Len() == 0 {
			return correct()
		}
	}
	return c.Change(state.Change{
		Preview: func() (state.Result, error) {
			err := survey()
			return state.Result{Status: state.Pending, Comment: listChanges(t.byPath), Changes: t.byPath}, err
		},
		Expect: func(f *system.Forecast) {
			if survey() == nil {
				files.ExpectUpdates(f, t.updates)
				extras.expect(f)
			}
		},
		Apply: func(w system.Writer) (_ state.Result, err error) {
			if settled {
				err = a.sweep(w, t, want)
				noteOwn()
			} else {
				err = files.ApplyUpdates(w, t.updates)
			}
			if err != nil {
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
		err = files.Walk(c.Host, a.Name, a.visitor(c.Host, want, func(path string, want owner.Owner, info *files.Info, follow bool) {
			if t.note(path, want, info, follow); len(t.updates) == manyChanges {
				heap.ExpectGrowth(c.Host.Context, 1)
			}
		}))
	}
	if a.Clean && err == nil {
		return findStrangers(c, a.Name, nil, a.ExcludePat)
	}
	return extras, err
}

// sweep changes the tree with no survey, and notes what each file lacked.
func (a *directoryArgs) sweep(w system.Writer, t *treeChanges, want owner.Owner) error {
	h := w.Host()
	if _, err := files.Resolve(h, a.Name); err != nil {
		return err
	}
	err := files.Skim(w, a.Name, a.visitor(h, want, func(path string, want owner.Owner, _ *files.Info, follow bool) {
		if t.updates = append(t.updates, files.Update{Path: path, Attrs: want.Attrs, Follow: follow, Lacked: new(files.Attrs)}); len(t.updates) == manyChanges {
			heap.ExpectGrowth(h.Context, 1)
		}
	}))
	if err == nil {
		err = files.ApplyUpdates(w, t.updates)
	}
	for _, u := range t.updates {
		if u.Lacked != nil && !u.Lacked.IsZero() {
			t.describe(u.Path, want, *u.Lacked)
		}
	}
	return err
}

// lastMode returns the mode that Salt would set last, or nil. It takes a folder's files, then its folders, and then goes down.
func (t *treeChanges) lastMode(fileMode files.Mode) (mode value.Value) {
	lastParent := ""
	for _, u := range t.updates {
		parent, _ := filepath.Split(u.Path)
		if u.Mode == nil || parent < lastParent || parent == lastParent && *u.Mode == fileMode {
			continue
		}
		if set := t.byPath.Dict(u.Path).Get("mode"); set != nil {
			mode, lastParent = set, parent
		}
	}
	return mode
}

func (a *directoryArgs) report(t *treeChanges, extras strangers) state.Result {
	if a.FileMode != nil {
		if mode := t.lastMode(*a.FileMode); mode != nil {
			t.last.Set("mode", mode)
		}
	}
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
