// Package cmd holds the states that run commands and scripts.
package cmd

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"pinch/internal/call"
	"pinch/internal/shell"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*state.Function {
	wait := state.DeclareWatched("cmd.wait", "Runs a command only when a watched state changes.", idle[runArgs], run)
	return []*state.Function{
		state.PassiveWith(state.DeclareWatched("cmd.run", "Runs a command through a shell. Use `onlyif`, `unless`, `creates` or `onchanges` to say when.", run, run), "cwd"),
		state.Verified(state.DeclareWatched("cmd.script", "Gets a script and runs it.", script, script), verifyScript),
		wait, wait.Alias("cmd.watch"),
		state.DeclareWatched("cmd.wait_script", "Runs a script only when a watched state changes.", idle[scriptArgs], script),
	}
}

func idle[A any](*state.Context, *A) (state.Result, error) { return state.Result{}, nil }

// common is what commands and scripts share.
type common struct {
	shell.Options
	Stateful      stateful `arg:"stateful=False" doc:"The output says what changed: JSON, or a last line of name=value pairs. With '- test_name: COMMAND', that command serves a dry run."`
	IgnoreTimeout bool     `arg:"ignore_timeout=False" doc:"Count a time-out as success."`
}

func (a *common) checkFolder(h *system.Host) error {
	if a.Cwd != "" && !files.IsDir(h, a.Cwd) {
		return system.Missing("Desired working directory \"%s\" is not available", a.Cwd)
	}
	return nil
}

func (a *common) result(ended shell.Result, comment string) state.Result {
	if ended.TimedOut && a.IgnoreTimeout {
		ended.Retcode = 0
	}
	result := state.Result{Comment: comment, Changes: ended.Value()}
	if ended.Retcode != 0 {
		result.Status = state.Failed
	}
	if a.Stateful.on {
		return reinterpret(result, ended)
	}
	return result
}

type runArgs struct {
	Name string `arg:"name" doc:"The command."`
	common
	Root string      `arg:"root=None" doc:"Run it in the root file system in this folder."`
	_    call.Strays `arg:"**kwargs"`
}

// confined returns the options and the line with which a command runs in the state's root.
func (a *runArgs) confined(h *system.Host, line shell.Line) (_ *shell.Options, _ shell.Line, err error) {
	options := a.Options
	if a.Root != "" {
		line, err = options.Confine(h, a.Root, nil, line)
	}
	return &options, line, err
}

func run(c *state.Context, a *runArgs) (state.Result, error) {
	a.PythonShell = new(true)
	line := shell.Line{Text: a.Name}
	if err := a.Render(c.Context, &line); err != nil {
		return state.Result{}, err
	}
	change := state.Change{
		Comment: `Command "` + a.Name + `" would have been executed`,
		Changes: value.NewDict().Set("cmd", value.String(a.Name)),
		Apply: func(w system.Writer) (state.Result, error) {
			if err := a.checkFolder(w.Host()); err != nil {
				return state.Result{}, err
			}
			options, line, err := a.confined(w.Host(), line)
			if err != nil {
				return state.Result{}, err
			}
			ended, err := options.Run(w, line)
			return a.result(ended, `Command "`+a.Name+`" run`), err
		},
	}
	return c.Change(a.withTestName(change, func(name string) (shell.Result, error) {
		options, line, err := a.confined(c.Host, shell.Line{Text: name})
		if err != nil {
			return shell.Result{}, err
		}
		return options.Query(c.Host, line)
	}))
}

type scriptArgs struct {
	Name   string `arg:"name" doc:"The script's URL, or with source any name. Words after the first are its arguments."`
	Source string `arg:"source=None" doc:"The script's URL or path."`
	common
	Args     shell.Line  `arg:"args=None" doc:"Its arguments: text, or a list of words."`
	Defaults *value.Dict `arg:"defaults=None" doc:"Variables for the template."`
	Context  *value.Dict `arg:"context=None" doc:"Variables that win over defaults."`
	Vars     *value.Dict `arg:"**kwargs" doc:"More variables for the template." needs:"template"`
}

// load gets the script that a name stands for.
func (a *scriptArgs) load(c *state.Context, name string) (shell.Script, error) {
	url, args, _ := strings.Cut(name, " ")
	unread := a.Vars.Clone()
	vars := a.Vars.Clone().Update(a.Defaults).Update(a.Context)
	script, err := a.LoadScript(c.Context, cmp.Or(a.Source, url), vars, func(name string) { unread.Delete(name) })
	if script.Args = a.Args; a.Args.Text == "" && a.Args.Argv == nil {
		script.Args.Text = args
	}
	if err == nil && a.Template != "" {
		for name := range unread.Iterate() {
			err = cmp.Or(err, c.Stray(value.Str(name)))
		}
	}
	return script, err
}

func verifyScript(c *state.Context, a *scriptArgs) (err error) {
	if strings.HasPrefix(cmp.Or(a.Source, a.Name), "salt://") {
		_, err = a.load(c, a.Name)
	}
	return err
}

func script(c *state.Context, a *scriptArgs) (state.Result, error) {
	change := state.Change{
		Comment: "Command '" + a.Name + "' would have been executed",
		Apply: func(w system.Writer) (state.Result, error) {
			if err := a.checkFolder(w.Host()); err != nil {
				return state.Result{}, err
			}
			script, err := a.load(c, a.Name)
			if errors.Is(err, fs.ErrNotExist) {
				return state.Fail("Unable to cache script %s from saltenv '%s'", cmp.Or(a.Source, a.Name), c.Saltenv).
					With(shell.Result{Retcode: 1}.Value().Set("cache_error", value.True)), nil
			}
			if err != nil {
				return state.Result{}, err
			}
			ended, err := a.RunScript(w, script)
			return a.result(ended, "Command '"+a.Name+"' run"), err
		},
	}
	return c.Change(a.withTestName(change, func(name string) (shell.Result, error) {
		script, err := a.load(c, name)
		if err != nil {
			return shell.Result{}, err
		}
		return a.QueryScript(c.Host, script)
	}))
}
