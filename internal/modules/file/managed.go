package file

import (
	"cmp"
	"os"
	"path/filepath"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

// managedFunctions are the parts of file.managed with which a tree's Python builds states of its own.
func managedFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("file.get_managed", "Fetches and renders a source. Gives its path, its hash, and a complaint or ''.", getManaged),
		call.Declare("file.check_file_meta", "Gives the changes that would make a file as it is said.", checkMeta),
		call.Declare("file.check_managed_changes", "Gives the changes that file.managed would make.", checkChanges),
		call.Declare("file.check_managed", "Gives True or None, and a comment on what file.managed would change.", checkManaged),
		call.Declare("file.check_perms", "Gives a file an owner and a mode, and adds that to a state's result.", checkPerms),
		call.Declare("file.manage_file", "Gives a file its content, owner and mode, and adds that to a state's result.", manageFile),
	}
}

type (
	flagsArgs struct {
		Flags *string `arg:"attrs=None" doc:"The attributes that the file has, in the letters of chattr."`
	}
	// wishArgs say what a file should be.
	wishArgs struct {
		nodeArgs
		attrsArgs
		Source   value.Value `arg:"source=None" doc:"Where the content comes from."`
		Contents *string     `arg:"contents=None" doc:"The content itself."`
		Saltenv  string      `arg:"saltenv=None" doc:"The environment."`
		flagsArgs
		_ call.Strays `arg:"**kwargs"`
	}
	// sourcedArgs fetch and render the source.
	sourcedArgs struct {
		wishArgs
		source.Args
		Template call.Optional `arg:"template=None" doc:"The engine that renders the source."`
		Context  *value.Dict   `arg:"context=None" doc:"Variables for the template."`
		Defaults *value.Dict   `arg:"defaults=None" doc:"Variables that context overrides."`
	}
	// fetchedArgs take what file.get_managed gave.
	fetchedArgs struct {
		wishArgs
		Fetched string      `arg:"sfn=None" doc:"The path of the content, in place of the source."`
		Sum     *value.Dict `arg:"source_sum=None" doc:"The hash of the source, as hsum."`
	}
)

// content is nil if none is managed.
func (a *wishArgs) content(c *minion.Context, spec source.Spec) (*source.File, error) {
	if a.Contents != nil {
		return &source.File{Content: files.Text(*a.Contents)}, nil
	}
	if !value.Truth(a.Source) {
		return nil, nil
	}
	c = source.InEnv(c, a.Saltenv)
	spec, err := source.Choose(c, a.Source, spec)
	if err != nil {
		return nil, err
	}
	return source.Get(c, spec)
}

func (a *sourcedArgs) rendered(c *minion.Context) (*source.File, error) {
	from, err := a.content(c, a.Spec(a.Name))
	if from == nil || a.Template == "" || a.Contents != nil {
		return from, err
	}
	vars := value.NewDict().Set("name", value.String(a.Name)).Set("source", value.String(from.URL)).Set("user", a.User).Set("group", a.Group)
	content, err := from.Render(source.InEnv(c, a.Saltenv), string(a.Template), vars.Update(a.Defaults).Update(a.Context), nil)
	return &source.File{Content: content}, err
}

func (a *fetchedArgs) fetched(c *minion.Context) (*source.File, error) {
	if a.Fetched != "" {
		a.Source = value.String(a.Fetched)
	}
	return a.content(c, source.Spec{Hash: a.Sum.Text("hsum")})
}

// changes compares the file with the wish. from may be nil.
func (a *wishArgs) changes(c *minion.Context, from *source.File) (*value.Dict, error) {
	info, err := files.Stat(c.Host, a.Name)
	if info == nil {
		return value.NewDict().Set("newfile", value.String(a.Name)), err
	}
	changes := value.NewDict()
	if from != nil {
		diff, err := source.Diff(files.ContentOf(c.Host, a.Name, info), from.Content, "", "")
		if err != nil {
			return nil, err
		} else if diff != "" {
			changes.Set("diff", value.String(diff))
		}
	}
	flags, unreadable := files.PlanFlags(c.Host, a.Name, a.Flags)
	if flags != nil {
		changes.Set("attrs", value.String(flags.New))
	}
	want, err := a.owner(c)
	return want.Describe(changes, info), cmp.Or(err, unreadable)
}

// flagging comes after all other changes, which an attribute such as "i" would stop.
func (a flagsArgs) flagging(path string, changes *value.Dict) system.Action {
	return func(w system.Writer) error {
		flags, err := files.PlanFlags(w.Host(), path, a.Flags)
		if flags == nil {
			return err
		}
		changes.Set("attrs", value.NewDict().Set("old", value.String(flags.Old)).Set("new", value.String(flags.New)))
		return flags.Apply(w)
	}
}

func getManaged(c *minion.Context, a *struct {
	sourcedArgs
	_ call.Order `arg:"name template source source_hash source_hash_name user group mode attrs saltenv context defaults skip_verify verify_ssl use_etag"`
},
) (value.Value, error) {
	from, err := a.rendered(c)
	var path, sum string
	if from != nil && err == nil {
		if sum, err = from.Content.Hash("sha256"); err == nil {
			path, err = pathOf(c, from, sum)
		}
	}
	switch {
	case err != nil:
		return value.Tuple{value.String(""), value.NewDict(), value.String(err.Error())}, nil //nolint:nilerr // Callers read the complaint.
	case from == nil:
		return value.Tuple{value.String(""), value.NewDict(), value.String("")}, nil
	}
	return value.Tuple{value.String(path), describeDigest(&source.Digest{Algorithm: "sha256", Sum: sum}), value.String("")}, nil
}

// pathOf keeps rendered text on disk only until pinch ends, since it may hold secrets.
func pathOf(c *minion.Context, from *source.File, sum string) (string, error) {
	if web.IsURL(from.URL) {
		return from.Path(c)
	} else if from.URL != "" { // Callers remove the file when they are done, so it must not be the source itself.
		return "", nil
	}
	path := source.InCache(c, "rendered", sum)
	c.Host.AtExit(func() error {
		_, err := c.Answer(func(w system.Writer) error { return files.Remove(w, path) }, nil)
		return err
	})
	return path, source.Store(c, path, from.Content)
}

func checkMeta(c *minion.Context, a *struct {
	fetchedArgs
	_ call.Order `arg:"name sfn source source_sum user group mode attrs saltenv contents"`
},
) (value.Value, error) {
	from, err := a.fetched(c)
	if err != nil {
		return nil, err
	}
	return a.changes(c, from)
}

type checkArgs struct {
	sourcedArgs
	_ call.Order `arg:"name source source_hash source_hash_name user group mode attrs template context defaults saltenv contents skip_verify"`
}

func checkChanges(c *minion.Context, a *checkArgs) (value.Value, error) {
	from, err := a.rendered(c)
	if err != nil {
		return nil, err
	}
	return a.changes(c, from)
}

func checkManaged(c *minion.Context, a *checkArgs) (value.Value, error) {
	found, err := checkChanges(c, a)
	changes, _ := found.(*value.Dict)
	if changes.Len() == 0 {
		return value.Tuple{value.True, value.String("The file " + a.Name + " is in the correct state")}, err
	}
	comment := "The following values are set to be changed:\n"
	for key, change := range changes.All() {
		comment += value.Str(key) + ": " + value.Str(change) + "\n"
	}
	return value.Tuple{value.None, value.String(comment)}, err
}

// resultArgs carry the result of the calling state.
type resultArgs struct {
	Result *value.Dict `arg:"ret" doc:"The result so far, or None."`
}

func (a resultArgs) with(name string, changes *value.Dict) *value.Dict {
	result := value.NewDict().Set("name", value.String(name)).Set("changes", nil).Set("comment", value.String("")).Set("result", value.True).Update(a.Result)
	return result.Set("changes", a.Result.Dict("changes").Clone().Update(changes))
}

func checkPerms(c *minion.Context, a *struct {
	nodeArgs
	resultArgs
	attrsArgs
	flagsArgs
	Follow bool `arg:"follow_symlinks=False" doc:"Change the target of a symlink."`
},
) (value.Value, error) {
	examine := files.Lstat
	if a.Follow {
		examine = files.Stat
	}
	info, err := examine(c.Host, a.Name)
	want, bad := a.owner(c)
	if info == nil || bad != nil {
		return nil, cmp.Or(err, bad, system.Missing("%s does not exist", a.Name))
	}
	changes, have := want.Describe(value.NewDict(), info), owner.Of(c.Host, info)
	perms := value.NewDict().Set("luser", have.User).Set("lgroup", have.Group).Set("lmode", value.String(info.Mode.String()))
	for key, wanted := range changes.All() {
		perms.Set("c"+value.Str(key), wanted)
	}
	if flags, err := files.PlanFlags(c.Host, a.Name, a.Flags); err != nil {
		return nil, err
	} else if flags != nil {
		changes.Set("attrs", value.String(flags.New))
	}
	result := a.with(a.Name, changes)
	if c.Host.Forecast != nil && changes.Len() > 0 {
		return value.Tuple{result.Set("result", value.None), perms}, nil
	}
	update := []files.Update{{Path: a.Name, Attrs: want.Unmet(info), Follow: a.Follow}}
	own := func(w system.Writer) error { return files.ApplyUpdates(w, update) }
	return c.Answer(system.InTurn(own, a.flagging(a.Name, result.Dict("changes"))), value.Tuple{result, perms})
}

func manageFile(c *minion.Context, a *struct {
	fetchedArgs
	resultArgs
	Backup      string       `arg:"backup=''" doc:"'minion' keeps a copy of the old file in the cache."`
	Makedirs    bool         `arg:"makedirs=False" doc:"Create missing folders."`
	_           call.Ignored `arg:"template=None"`
	ShowChanges bool         `arg:"show_changes=True" doc:"Report the diff."`
	DirMode     *files.Mode  `arg:"dir_mode=None" doc:"The mode of the folders that makedirs creates."`
	_           call.Order   `arg:"name sfn ret source source_sum user group mode attrs saltenv backup makedirs template show_changes contents dir_mode"`
},
) (value.Value, error) {
	from, err := a.fetched(c)
	changes, bad := a.changes(c, from)
	want, unknown := a.owner(c)
	if err = cmp.Or(err, bad, unknown); err != nil {
		return a.with(a.Name, nil).Set("result", value.False).Set("comment", value.String(err.Error())), nil //nolint:nilerr // It is the state's failure.
	}
	if changes.Len() == 0 {
		return a.with(a.Name, nil).Set("comment", value.String("File "+a.Name+" is in the correct state")), nil
	}
	isNew, rewrites := changes.Delete("newfile") != nil, changes.Has("diff")
	if isNew {
		want.Describe(changes.Set("diff", value.String("New file")), &files.Info{Kind: files.Regular, Mode: 0o600, UID: os.Geteuid(), GID: os.Getegid()})
	} else if rewrites && !a.ShowChanges {
		changes.Set("diff", value.String("<show_changes=False>"))
	}
	var steps []system.Action
	if isNew && a.Makedirs {
		steps = append(steps, func(w system.Writer) error {
			return files.MakeDirs(w, filepath.Dir(a.Name), want.Moded(files.FolderMode(a.DirMode, a.Mode)).Attrs)
		})
	} else if rewrites && (a.Backup == "minion" || a.Backup == "both") {
		steps = append(steps, func(w system.Writer) error { return source.Backup(c, w, a.Name) })
	}
	steps = append(steps, func(w system.Writer) error {
		if isNew || rewrites {
			return files.Write(w, a.Name, cmp.Or(from, &source.File{}).Content, want.Attrs)
		}
		return files.SetAttrs(w, a.Name, want.Attrs)
	})
	result := a.with(a.Name, changes).Set("comment", value.String("File "+a.Name+" updated"))
	return c.Answer(system.InTurn(append(steps, a.flagging(a.Name, result.Dict("changes")))...), result)
}
