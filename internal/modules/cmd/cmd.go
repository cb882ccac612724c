// Package cmd holds the functions that run commands.
package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// view is the part of a result that a function returns.
type view func(shell.Result) value.Value

func all(r shell.Result) value.Value     { return r.Value() }
func stdout(r shell.Result) value.Value  { return value.String(r.Stdout) }
func stderr(r shell.Result) value.Value  { return value.String(r.Stderr) }
func retcode(r shell.Result) value.Value { return value.Int(r.Retcode) }

// Functions returns the module.
func Functions() []*minion.Function {
	merged := func(o *shell.Options) { o.RedirectStderr = cmp.Or(o.RedirectStderr, new(true)) }
	plain := func(*shell.Options) {}
	return []*minion.Function{
		call.Declare("cmd.run", "Runs a command, and returns both its output streams as one.", view(stdout).run(merged)),
		call.Declare("cmd.shell", "Is `cmd.run`, always through a shell.", view(stdout).run(func(o *shell.Options) {
			merged(o)
			o.PythonShell = cmp.Or(o.PythonShell, new(true))
		})),
		call.Declare("cmd.run_stdout", "Runs a command, and returns its standard output.", view(stdout).run(plain)),
		call.Declare("cmd.run_stderr", "Runs a command, and returns its standard error.", view(stderr).run(plain)),
		call.Declare("cmd.run_all", "Runs a command, and returns its pid, retcode, stdout and stderr.", view(all).run(plain)),
		call.Declare("cmd.retcode", "Runs a command, and returns its exit code.", view(retcode).run(plain)),
		call.Declare("cmd.run_bg", "Starts a command, and returns its pid.", view(func(r shell.Result) value.Value {
			return value.NewDict().Set("pid", value.Int(r.PID))
		}).run(func(o *shell.Options) { o.Background = true })),
		call.Declare("cmd.script", "Gets a script and runs it. Returns what `cmd.run_all` does.", view(all).script),
		call.Declare("cmd.script_retcode", "Gets a script, renders it and runs it. Returns its exit code, or 1 if it is missing.", scriptRetcode),
		call.Declare("cmd.exec_code", "Runs a text with an interpreter, and returns its standard output.", view(stdout).code),
		call.Declare("cmd.exec_code_all", "Runs a text with an interpreter. Returns what `cmd.run_all` does.", view(all).code),
		call.Declare("cmd.powershell", "Runs PowerShell, and returns its result as data.", powershell),
		call.Declare("cmd.powershell_all", "Runs PowerShell. Returns what `cmd.run_all` does, with the data as `result` in place of `stdout`.", powershellAll),
		call.Declare("cmd.which", "Returns the path of a program, or None.", which),
		call.Declare("cmd.which_bin", "Returns the path of the first of some programs that exists, or None.", whichBin),
		call.Declare("cmd.has_exec", "Reports whether a program exists.", hasExec),
		call.Declare("cmd.shells", "Lists the shells in /etc/shells.", shells),
		call.Declare("cmd.shell_info", "Tells whether a shell is installed, and its version.", shellInfo),
		call.Declare("cmd.tty", "Writes a text to a terminal.", tty),
		call.Declare("cmd.run_chroot", "Runs a command with a folder as its root, with `unshare` and `chroot`. Returns what `cmd.run_all` does.", runChroot),
	}
}

type runArgs struct {
	Command shell.Line `arg:"cmd" doc:"The command: text, or a list of words."`
	shell.Options
	RaiseErr bool        `arg:"raise_err=False" doc:"Fail if the command does."`
	_        call.Strays `arg:"**kwargs"`
}

func (v view) run(adjust func(*shell.Options)) func(*minion.Context, *runArgs) (value.Value, error) {
	return func(c *minion.Context, a *runArgs) (value.Value, error) {
		adjust(&a.Options)
		a.PythonShell = cmp.Or(a.PythonShell, new(c.Direct || !value.Truth(c.Opts.Get("cmd_safe"))))
		if err := a.Render(c, &a.Command); err != nil {
			return nil, err
		}
		result, err := system.Write(c.Host, func(w system.Writer) (shell.Result, error) { return a.Run(w, a.Command) })
		if err == nil && a.RaiseErr && result.Retcode != 0 {
			err = fmt.Errorf("the command exited with status %d: %s", result.Retcode, result.Stdout)
		}
		return v.report(c, &a.Options, result, err)
	}
}

func (v view) report(c *minion.Context, o *shell.Options, result shell.Result, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	if result.Retcode != 0 && !o.IgnoreRetcode && o.OutputLoglevel != "quiet" {
		c.Log.Errorf("%s", strings.TrimSpace(fmt.Sprintf("A command failed with return code %d\n%s", result.Retcode, result.Stderr)))
	}
	c.SetRetcode(result.Retcode)
	return v(result), nil
}

func (v view) runScript(c *minion.Context, o *shell.Options, script shell.Script) (value.Value, error) {
	result, err := system.Write(c.Host, func(w system.Writer) (shell.Result, error) { return o.RunScript(w, script) })
	return v.report(c, o, result, err)
}

type scriptArgs struct {
	Source string     `arg:"source" doc:"The script's URL or path."`
	Args   shell.Line `arg:"args=None" doc:"Its arguments: text, or a list of words."`
	shell.Options
	Vars *value.Dict `arg:"**kwargs" doc:"Variables for the template."`
}

func (v view) script(c *minion.Context, a *scriptArgs) (value.Value, error) {
	script, err := a.LoadScript(c, a.Source, a.Vars.Update(a.Vars.Dict("context")), nil)
	if _, missing := errors.AsType[*source.NotFoundError](err); missing {
		c.Log.Errorf("%v", err)
		answer := v(shell.Result{Retcode: 1})
		if details, ok := answer.(*value.Dict); ok {
			details.Set("cache_error", value.True)
		}
		return answer, nil
	}
	if err != nil {
		return nil, err
	}
	script.Args = a.Args
	return v.runScript(c, &a.Options, script)
}

type scriptRetcodeArgs struct {
	scriptArgs `default:"template='jinja'"`
}

func scriptRetcode(c *minion.Context, a *scriptRetcodeArgs) (value.Value, error) {
	return view(retcode).script(c, &a.scriptArgs)
}

type codeArgs struct {
	Interpreter string   `arg:"lang" doc:"The interpreter, such as python3."`
	Code        call.Raw `arg:"code" doc:"The program's text."`
	shell.Options
	Args shell.Line `arg:"args=None" doc:"Its arguments."`
}

func (v view) code(c *minion.Context, a *codeArgs) (value.Value, error) {
	return v.runScript(c, &a.Options, shell.Script{Content: files.Text(string(a.Code)), Interpreter: a.Interpreter, Args: a.Args})
}
