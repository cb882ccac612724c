package watch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"

	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/event"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/output"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render"
)

// react renders a reaction's files, and makes their calls in order.
func react(c *minion.Context, name string, e event.Event) error {
	templates, err := templatesOf(c, name)
	if err != nil {
		return err
	}
	var faults []error
	for _, t := range templates {
		t.Vars = value.NewDict().Set("tag", value.String(e.Tag)).Set("data", e.Data.DeepCopy())
		started := time.Now()
		document, err := c.RenderData("", t)
		if err != nil {
			return err
		}
		c.Log.Debugf("Rendered %s in %.3f ms", t.Source.Name, time.Since(started).Seconds()*1000)
		blocks, ok := document.Value.(*value.Dict)
		if !ok && value.Truth(document.Value) {
			return diag.Errorf(t.Source.At(0), "the file renders to a %s, not to a dictionary", document.Value.TypeName())
		}
		for id, block := range blocks.All() {
			faults = append(faults, diag.At(document.Locate(value.Str(id)), carryOut(c, block)))
		}
	}
	return errors.Join(faults...)
}

// templatesOf reads a salt:// URL, or a path or a glob on disk.
func templatesOf(c *minion.Context, name string) (templates []*render.Template, err error) {
	if served, env, ok := fileserver.ParseURL(name, c.Saltenv); ok {
		file, err := c.Files.Find(env, served)
		if err != nil {
			return nil, err
		}
		c.Saltenv = env
		source, err := c.Renderer.Load(file)
		return []*render.Template{{Source: source, Path: file.Path}}, err
	}
	paths := []string{name}
	if glob.IsPattern(name) {
		if paths, _ = filepath.Glob(name); paths == nil {
			return nil, fs.ErrNotExist
		}
	}
	for _, path := range paths {
		source, err := diag.ReadFile(path)
		if err != nil {
			return nil, err
		}
		templates = append(templates, &render.Template{Source: source})
	}
	return templates, nil
}

// carryOut reads "local.cmd.run: [arguments]", the same with "local: [cmd.run, arguments]", or the name alone.
func carryOut(c *minion.Context, block value.Value) (faults error) {
	calls, ok := block.(*value.Dict)
	if !ok {
		calls = value.NewDict().Set(value.Str(block), value.None)
	}
	for key, written := range calls.All() {
		given := call.Mixed(written)
		kind, function, _ := strings.Cut(value.Str(key), ".")
		if function == "" && len(given.Positional) > 0 {
			function, given.Positional = value.Str(given.Positional[0]), given.Positional[1:]
		}
		if len(given.Positional) > 0 {
			return fmt.Errorf("stray item '%s'; arguments go under 'args'", value.Str(given.Positional[0]))
		}
		faults = errors.Join(faults, dispatch(c, kind, function, given.Keywords))
	}
	return faults
}

type reactionArgs struct {
	Target   value.Value   `arg:"tgt=None"`
	Kind     string        `arg:"tgt_type=None"`
	OldKind  string        `arg:"expr_form=None"`
	Mixed    value.Value   `arg:"args=None"`
	Args     []value.Value `arg:"arg=None"`
	Keywords *value.Dict   `arg:"kwarg=None"`
	Rest     *value.Dict   `arg:"**kwargs"`
}

func dispatch(c *minion.Context, kind, function string, settings *value.Dict) error {
	a, err := call.Bind[reactionArgs](kind+"."+function, call.Args{Keywords: settings})
	if err != nil {
		return err
	}
	args := call.Mixed(a.Mixed)
	args.Positional, args.Keywords = append(a.Args, args.Positional...), args.Keywords.Update(a.Keywords)
	switch kind {
	case "runner":
		args.Keywords.Update(a.Rest)
		return perform(c, function, args)
	case "caller", "local", "cmd":
	default:
		return fmt.Errorf("a reaction starts with caller, local or runner, not with '%s'", kind)
	}
	for stray := range a.Rest.Iterate() {
		c.Log.Warnf("%s.%s ignores '%s'; the function's arguments go under 'args'", kind, function, value.Str(stray))
	}
	if kind == "caller" {
		return perform(c, function, args)
	}
	return aim(c, cmp.Or(a.Kind, a.OldKind, "glob"), a.Target, function, args)
}

// aim runs a function here if the target matches this host, and on the other hosts of the roster that it matches.
func aim(c *minion.Context, kind string, wanted value.Value, function string, args call.Args) error {
	if value.IsNone(wanted) {
		return errors.New("a local reaction needs 'tgt'")
	}
	self, err := c.Target()
	if err != nil {
		return err
	}
	here, err := self.MatchValue(kind, wanted)
	if here {
		err = perform(c, function, args)
	}
	onlyHere := strings.Join(value.Strings(wanted), ",") == self.ID || !files.Exists(c.Host, path.Join(c.Config.Dir, "roster"))
	if onlyHere || !here && err != nil {
		return err
	}
	return errors.Join(err, perform(c, "state.single", call.Args{Keywords: value.NewDict().
		Set("fun", value.String("salt.function")).Set("name", value.String(function)).Set("concurrent", value.True).
		Set("tgt", wanted).Set("tgt_type", value.String(kind)).Set("arg", value.NewList(args.Positional...)).Set("kwarg", args.Keywords).
		Set("expect_minions", value.Bool(!here)).Set("exclude_minions", value.StringList(self.ID)),
	}))
}

// perform calls a function. Its result goes to the log, or if it failed into the error.
func perform(c *minion.Context, function string, args call.Args) error {
	found, err := c.Functions.Lookup(function)
	if err != nil {
		return err
	}
	// A job is like a call from the command line: cmd.run gets a shell, for one.
	job, retcode := *c, 0
	job.Retcode, job.Direct = &retcode, true
	result, err := found.Call(&job, args)
	if err != nil || retcode == 0 && !c.Log.Enabled(diag.LevelInfo) {
		return err
	}
	shown, _ := output.Format("highstate", function, value.OrNone(result), output.Options{Opts: value.NewDict()}) // That format cannot fail.
	if retcode != 0 {
		return errors.New(strings.TrimSpace(string(shown)))
	}
	c.Log.Infof("%s", strings.TrimSpace(string(shown)))
	return nil
}
