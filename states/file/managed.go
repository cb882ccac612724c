package file

import (
	"cmp"
	"errors"
	"fmt"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type managedArgs struct {
	Name   string      `arg:"name" doc:"The file."`
	Source value.Value `arg:"source=None" doc:"Where the content comes from: a salt://, file:// or http(s) URL, or a path. Of a list, the first that exists."`
	source.Args
	KeepSource bool `arg:"keep_source=True" doc:"Keep a download in the cache."`
	contentsArgs
	ownerArgs
	Mode     files.ModeOrKeep `arg:"mode=None" doc:"The permissions, such as '0644', or 'keep' for those of the source."`
	FileMode value.Value      `arg:"file_mode=None" doc:"Has no effect but a warning: use mode."`
	Template call.Optional    `arg:"template=None" doc:"The engine that renders the content, such as jinja."`
	templateArgs
	Makedirs bool        `arg:"makedirs=False" doc:"Create missing folders."`
	DirMode  *files.Mode `arg:"dir_mode=None" doc:"The mode of the folders that makedirs creates."`
	Replace  bool        `arg:"replace=True" doc:"If False, an existing file keeps its content."`
	Create   bool        `arg:"create=True" doc:"If False, a missing file stays missing."`
	writeArgs
	checkArgs
	labelArgs
	IgnoreOrdering   bool         `arg:"ignore_ordering=False" doc:"A change that only moves lines triggers no requisite."`
	IgnoreWhitespace bool         `arg:"ignore_whitespace=False" doc:"A change of the space around lines triggers no requisite."`
	IgnoreComments   []string     `arg:"ignore_comment_characters=None" doc:"A change after one of these marks triggers no requisite."`
	windowsArgs                   //nolint:unused // Binding reads its tags.
	_                call.Ignored `arg:"env=None"`
	Extra            *value.Dict  `arg:"**kwargs" needs:"template" doc:"More variables for the template."`
}

var errTwoSources = errors.New("'source' cannot be used in combination with 'contents', 'contents_pillar', or 'contents_grains'")

func managed(c *state.Context, a *managedArgs) (result state.Result, err error) {
	if a.Name, err = absolute(c, a.Name); err != nil {
		return result, err
	}
	if !a.Create && !files.IsFile(c.Host, a.Name) {
		return state.Done("File %s is not present and is not set for creation", a.Name), nil
	}
	if result, err = a.manage(c); err != nil || result.Status == state.Failed {
		return result, err
	}
	if a.FileMode != nil {
		result.Warnings = []string{"The 'file_mode' argument will be ignored.  Please use 'mode' instead to set file permissions."}
	}
	if a.IgnoreOrdering || a.IgnoreWhitespace || len(a.IgnoreComments) > 0 {
		if result.Changes.Len() == 1 && textedit.Cosmetic(result.Changes.Text("diff"), a.IgnoreComments, a.IgnoreWhitespace) {
			result.Extra = value.NewDict().Set("skip_req", value.True)
		}
	}
	return a.label(c, a.Name, result)
}

func (a *managedArgs) manage(c *state.Context) (state.Result, error) {
	text, hasText, err := a.text(c)
	hasSource := value.Truth(a.Source)
	switch {
	case err != nil:
		return state.Result{}, err
	case hasText && hasSource:
		return state.Fail("%v", errTwoSources), nil
	case hasText && a.Mode.Keep:
		return state.Fail("Mode preservation cannot be used in combination with 'contents', 'contents_pillar', or 'contents_grains'"), nil
	}
	g := &goal{path: a.Name, makedirs: a.Makedirs, dirMode: a.DirMode, writeArgs: a.writeArgs, checkArgs: a.checkArgs}
	if g.owner, err = a.resolve(c); err != nil {
		return state.Result{}, err
	}
	g.owner.Mode = a.Mode.Mode
	if !a.Replace || !hasText && !hasSource {
		if info, err := files.Stat(c.Host, g.path); info != nil || err != nil {
			return keepContent(c, g.path, g.owner, info, err)
		}
	}
	switch {
	case hasSource:
		return a.putSource(c, g)
	case hasText:
		if g.content, err = a.renderText(c, text); err != nil {
			return state.Result{}, err
		}
	default:
		g.origin = fromNothing
	}
	return put(c, g)
}

func (a *managedArgs) putSource(c *state.Context, g *goal) (state.Result, error) {
	spec, err := source.Choose(c.Context, a.Source, a.Spec(g.path))
	if err != nil {
		return state.Result{}, unableToManage(err)
	}
	if a.Template == "" && web.IsURL(spec.URL) {
		info, err := alreadyDownloaded(c, &spec)
		if info != nil || err != nil {
			return keepContent(c, g.path, g.owner, info, unableToManage(err))
		}
	}
	from, err := source.Get(c.Context, spec)
	if err != nil {
		return state.Result{}, unableToManage(err)
	}
	if g.origin, g.content = fromSource, from.Content; a.Mode.Keep {
		g.owner.Mode = from.Mode
	}
	if a.Template != "" {
		extra := &extraVars{given: a.Extra}
		if g.content, err = a.renderSource(c, from, extra); err == nil {
			err = extra.reportStrays(c)
		}
		if err != nil {
			return state.Result{}, err
		}
	}
	result, err := put(c, g)
	if !a.KeepSource && result.Status != state.Pending { // A dry run's later states may read the download.
		from.Discard(c.Context)
	}
	return result, err
}

func unableToManage(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("Unable to manage file: %w", err)
}

// alreadyDownloaded describes the target if it has the source's hash, which
// saves the download. It leaves the hash in spec, so that it is looked up once.
func alreadyDownloaded(c *state.Context, spec *source.Spec) (*files.Info, error) {
	want, err := spec.Digest(c.Context)
	if want == nil {
		return nil, err
	}
	spec.Hash = want.Sum
	info, err := files.Stat(c.Host, spec.Target)
	if !info.Is(files.Regular) {
		return nil, err
	}
	if same, err := want.Matches(files.ContentOf(c.Host, spec.Target, info)); !same {
		return nil, err
	}
	return info, nil
}

func (a *managedArgs) renderSource(c *state.Context, from *source.File, extra *extraVars) (files.Content, error) {
	vars := value.NewDictSized(8+a.Context.Len()).
		Set("name", value.String(a.Name)).Set("source", value.String(from.URL)).
		Set("user", a.user()).Set("group", a.Group).Set("mode", nil).Set("attrs", nil)
	if a.Mode.Mode != nil {
		vars.Set("mode", value.String(a.Mode.Mode.String()))
	}
	if a.Attrs != nil {
		vars.Set("attrs", value.String(*a.Attrs))
	}
	if a.Owner != nil {
		vars.Set("owner", a.Owner)
	}
	vars, err := a.addVars(vars.Update(a.Extra))
	if err != nil {
		return files.Content{}, err
	}
	if a.Template == "py" {
		merged, _ := a.addVars(value.NewDict()) // It has just succeeded.
		vars.Set("context", merged)
	}
	if accumulated := accumulatorsOf(c).of(a.Name); accumulated != nil {
		vars.Set("accumulator", accumulated)
	}
	content, err := from.Render(c.Context, string(a.Template), vars, extra.onRead)
	return content, unableToManage(err)
}

// keepContent manages only the owner and mode of an existing file.
func keepContent(c *state.Context, path string, want owner.Owner, info *files.Info, err error) (state.Result, error) {
	switch {
	case err != nil:
		return state.Result{}, err
	case info.Is(files.Folder):
		return state.Result{}, system.InTheWay("Specified target %s is a directory", path)
	case want.Unmet(info).IsZero():
		return c.Unchanged("File %s exists with proper permissions. No changes made.", "File %s not updated", path), nil
	}
	comment := "File " + path + " not updated"
	if *cmp.Or(want.Mode, &info.Mode) != info.Mode {
		comment = fmt.Sprintf("File %s will be updated with permissions %v from its current state of %v", path, want.Mode, info.Mode)
	}
	return setAttrs(c, path, want, info, comment)
}

func setAttrs(c *state.Context, path string, want owner.Owner, info *files.Info, dryComment string) (state.Result, error) {
	if _, err := files.Resolve(c.Host, path); err != nil {
		return state.Result{}, err
	}
	changes, attrs := want.Describe(value.NewDict(), info), want.Or(files.Attrs{Mode: &info.Mode})
	return c.Change(state.Change{
		Comment: dryComment,
		Changes: changes,
		Expect:  func(f *system.Forecast) { files.ExpectAttrs(f, path, attrs) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Result{Changes: changes}, files.SetAttrs(w, path, attrs)
		},
	})
}
