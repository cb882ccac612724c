package file

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/cores"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

type recurseArgs struct {
	selectionArgs
	ownerArgs
	DirMode  *files.Mode      `arg:"dir_mode=None" doc:"The permissions of folders."`
	FileMode files.ModeOrKeep `arg:"file_mode=None" doc:"The permissions of files, or 'keep' for those of the sources."`
	SymMode  *files.Mode      `arg:"sym_mode=None" doc:"The permissions of folders made only for a symlink."`
	Mode     value.Value      `arg:"mode=None" doc:"An error: use file_mode and dir_mode."`
	Template call.Optional    `arg:"template=None" doc:"The engine that renders each file, such as jinja."`
	templateArgs
	Replace       bool `arg:"replace=True" doc:"If False, existing files keep their content."`
	Clean         bool `arg:"clean=False" doc:"Remove what is not in the source, unless a required file state manages it."`
	ForceSymlinks bool `arg:"force_symlinks=False" doc:"Replace a file that is in a symlink's way."`
	writeArgs
	labelArgs
	windowsArgs              //nolint:unused // Binding reads its tags.
	_           call.Ignored `arg:"keep_source=True"`
	_           call.Ignored `arg:"makedirs=True"`
	_           call.Ignored `arg:"env=None"`
	Extra       *value.Dict  `arg:"**kwargs" needs:"template" doc:"More variables for the templates."`
}

// copier carries out one file.recurse.
type copier struct {
	*recurseArgs
	c     *state.Context
	owner owner.Owner
	extra extraVars

	result   state.Result
	comments []string
}

func recurse(c *state.Context, a *recurseArgs) (state.Result, error) {
	if a.Mode != nil {
		return state.Fail("'mode' is not allowed in 'file.recurse'. Please use 'file_mode' and 'dir_mode'."), nil
	}
	want, err := a.resolve(c)
	if err != nil {
		return state.Result{}, err
	}
	p, err := a.plan(c)
	if err != nil {
		return state.Result{}, err
	}
	r := &copier{recurseArgs: a, c: c, owner: want, extra: extraVars{given: a.Extra}, result: state.Result{Changes: value.NewDict()}}
	if err := r.makeRoot(p); err != nil {
		return state.Result{}, err
	}
	for _, path := range slices.Sorted(maps.Keys(p.folders)) {
		r.record(path)(r.folder(path))
	}
	for _, item := range r.unsettled(p.files) {
		if err := context.Cause(c.Host.Context); err != nil {
			return state.Fail("%v", err).With(r.result.Changes), nil
		}
		r.record(item.path)(r.file(item))
	}
	for _, item := range p.links {
		r.record(item.path)(symlink(c, &symlinkArgs{
			Name: item.path, Target: item.Target, ownerArgs: a.ownerArgs, Makedirs: true, Force: a.ForceSymlinks, Mode: a.SymMode,
		}))
	}
	if a.Clean {
		r.clean(p)
	}
	if a.Template != "" && a.Replace && r.result.Status != state.Failed {
		r.record(a.Name)(state.Result{}, r.extra.reportStrays(c))
	}
	r.result.Comment = cmp.Or(strings.TrimSpace(strings.Join(r.comments, "\n")), "Recursively updated "+a.Name)
	if !r.result.Changed() && r.result.Status == state.Succeeded {
		r.result.Comment = "The directory " + a.Name + " is in the correct state"
	}
	return r.result, nil
}

// record returns the function that adds the outcome for one path to the result.
func (r *copier) record(path string) func(state.Result, error) {
	return func(step state.Result, err error) {
		if err != nil {
			step = state.Failure(r.c.Host, err)
		}
		r.result.Status = max(r.result.Status, step.Status)
		if step.Status != state.Succeeded && step.Comment != "" {
			r.comments = append(r.comments, "\n#### "+path+" ####\n"+step.Comment)
		}
		if step.Changed() {
			r.result.Changes.Set(path, step.Changes)
		}
	}
}

// makeRoot creates the top folder, which Salt reports in a dry run only.
func (r *copier) makeRoot(p *plan) error {
	root := filepath.Clean(r.Name)
	if info, err := files.Lstat(r.c.Host, root); info != nil || err != nil {
		if err == nil && !files.IsDir(r.c.Host, root) {
			err = system.InTheWay("The path %s exists and is not a directory", r.Name)
		}
		return err
	}
	made, err := (&directoryArgs{Name: root, Makedirs: true}).ensure(r.c, r.owner.Moded(r.DirMode))
	if made.Status == state.Failed || made.Status == state.Pending && p.folders[root] {
		r.record(root)(made, nil)
	}
	return err
}

func (r *copier) folder(path string) (state.Result, error) {
	want, isFolder := r.owner.Moded(r.DirMode), files.IsDir(r.c.Host, path)
	if isFolder && files.WouldSeemPlanted(r.c.Host, path, want.Attrs) {
		want.User, want.UID = nil, nil
	}
	return (&directoryArgs{Name: path, Makedirs: true, AllowSymlink: true, Force: r.Clean && !isFolder}).ensure(r.c, want)
}

func (r *copier) ownerOf(from *source.File) owner.Owner {
	if r.FileMode.Keep {
		return r.owner.Moded(from.Mode)
	}
	return r.owner.Moded(r.FileMode.Mode)
}

// unsettled compares plain files on all cores, and returns those that may need work.
func (r *copier) unsettled(items []planned) (rest []planned) {
	if r.Template != "" || !r.FollowSymlinks || r.labelArgs != (labelArgs{}) {
		return items
	}
	settled := make([]bool, len(items))
	cores.Each(len(items), func(i int) {
		from := source.Served("", &items[i].File)
		info, same, _ := files.Compare(r.c.Host, items[i].path, from.Content)
		settled[i] = same && r.ownerOf(from).Unmet(info).IsZero()
	})
	for i, item := range items {
		if !settled[i] {
			rest = append(rest, item)
		}
	}
	return rest
}

func (r *copier) file(item planned) (state.Result, error) {
	c, from := r.c, item.source()
	g := &goal{path: item.path, content: from.Content, owner: r.ownerOf(from), origin: fromSource, makedirs: true, writeArgs: r.writeArgs}
	if !r.Replace {
		if info, err := files.Stat(c.Host, g.path); info != nil || err != nil {
			return keepContent(c, g.path, g.owner, info, err)
		}
	}
	var err error
	if r.Template != "" {
		if g.content, err = r.render(c, item, &r.extra); err != nil {
			return state.Result{}, err
		}
	}
	if r.Clean && files.IsDir(c.Host, g.path) {
		if _, err := removePath(c, g.path, "", "", nil); err != nil {
			return state.Result{}, err
		}
	}
	result, err := put(c, g)
	if err != nil || result.Status == state.Failed {
		return result, err
	}
	return r.label(c, g.path, result)
}

func (item planned) source() *source.File {
	return source.Served("salt://"+item.Path+"?saltenv="+item.Env, &item.File)
}

func (a *recurseArgs) render(c *state.Context, item planned, extra *extraVars) (files.Content, error) {
	asManaged := &managedArgs{
		Name: item.path, ownerArgs: a.ownerArgs, Mode: a.FileMode, Template: a.Template, templateArgs: a.templateArgs, Extra: a.Extra,
	}
	return asManaged.renderSource(c, item.source(), extra)
}

func (r *copier) clean(p *plan) {
	extras, err := findStrangers(r.c, r.Name, p.paths(), r.ExcludePat)
	if err != nil || len(extras.top) == 0 {
		r.record("removed")(state.Result{}, err)
		return
	}
	r.record("removed")(r.c.Change(state.Change{
		Comment: strings.Join(extras.all, "\n"),
		Expect:  extras.expect,
		Apply: func(w system.Writer) (state.Result, error) {
			r.result.Changes.Set("removed", value.StringList(extras.top...))
			return state.Result{}, extras.remove(w)
		},
	}))
}
