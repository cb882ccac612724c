package shell

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/process"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/internal/words"
)

// Result is how a command ended, with the success options applied.
type Result struct {
	PID, Retcode   int
	Stdout, Stderr string
	TimedOut       bool

	background bool
}

// Value returns the result as cmd.run_all does.
func (r Result) Value() *value.Dict {
	var retcode value.Value = value.Int(r.Retcode)
	if r.background {
		retcode = value.None
	}
	return value.NewDict().Set("pid", value.Int(r.PID)).Set("retcode", retcode).
		Set("stdout", value.String(r.Stdout)).Set("stderr", value.String(r.Stderr))
}

// Line is a command: text, or a list of words.
type Line struct {
	Text string
	Argv []string
}

// Unpack reads the argument.
func (l *Line) Unpack(v value.Value) error {
	if _, isList := value.AsSlice(v); isList {
		return call.Unpack(&l.Argv, v)
	}
	// On the command line, YAML has made a bool of the programs true and false.
	if truth, isBool := v.(value.Bool); isBool {
		v = value.String(strconv.FormatBool(bool(truth)))
	}
	return call.Unpack(&l.Text, v)
}

// Run runs a command. The error is for one that did not start, or was interrupted.
func (o *Options) Run(w system.Writer, line Line) (Result, error) {
	defer w.Changed()
	return o.Query(w.Host(), line)
}

// Query is Run for a command that the tree promises only observes.
func (o *Options) Query(h *system.Host, line Line) (Result, error) {
	command, err := o.command(h, line)
	if err != nil {
		return Result{}, err
	}
	shown := cmp.Or(line.Text, words.Join(line.Argv))
	if quiet := o.OutputLoglevel == "quiet"; !quiet {
		h.Log.Infof("Executing command '%s' in directory '%s'", shown, command.Dir)
		level := diag.LevelInfo
		if o.UseVT {
			level = diag.LevelWarning
		}
		if h.Log.Enabled(level) && !o.HideOutput {
			command.OnLine = func(line string) { h.Log.Logf(level, "> %s", line) }
		}
	}
	ended, err := process.Query(h, command)
	if err != nil {
		return Result{}, err
	}
	return o.result(ended, shown)
}

// Test runs the command of a guard through the shell, with options by name.
func Test(h *system.Host, command string, options *value.Dict) (succeeded bool, err error) {
	o, err := call.Bind[Options]("the command", call.Args{Keywords: options})
	if err != nil {
		return false, err
	}
	o.PythonShell = new(true)
	defer h.Doubt()
	result, err := o.Query(h, Line{Text: command})
	return err == nil && result.Retcode == 0, err
}

func (o *Options) shell(h *system.Host) (string, error) {
	name := o.Shell
	if name == "" {
		name = value.Str(cmp.Or(h.Grain("shell"), value.Value(value.String("/bin/sh"))))
	}
	path := process.Which(name)
	if path == "" {
		return "", system.Missing("The shell %s is not available", name)
	}
	return path, nil
}

func (o *Options) command(h *system.Host, line Line) (process.Command, error) {
	c := process.Command{
		Argv: line.Argv, Dir: o.Cwd, User: cmp.Or(o.Runas, h.Runas), Group: o.Group, CleanEnv: o.CleanEnv, KeepLocale: !o.ResetLocale,
		MergeStderr: o.RedirectStderr != nil && *o.RedirectStderr, Background: o.Background,
		Timeout: time.Duration(o.Timeout * float64(time.Second)),
	}
	if err := textedit.CheckEncoding(o.OutputEncoding); err != nil {
		return c, call.BadArgument("output_encoding", "%v", err)
	}
	shell, err := o.shell(h)
	switch {
	case err != nil || line.Argv != nil:
	case o.PythonShell != nil && *o.PythonShell:
		c.Argv = []string{shell, "-c", line.Text}
	default:
		c.Argv, err = words.Split(line.Text)
	}
	if err != nil {
		return c, err
	}
	if o.Umask != nil {
		c.Umask = new(o.Umask.Mode())
	}
	if o.Stdin != nil && o.RawNewlines {
		c.Stdin = strings.NewReader(*o.Stdin)
	} else if o.Stdin != nil {
		c.Stdin = strings.NewReader(strings.ReplaceAll(*o.Stdin, `\n`, "\n"))
	}
	return c, o.addSetting(h, &c, shell)
}

// addSetting gives the command its folder and its environment.
func (o *Options) addSetting(h *system.Host, c *process.Command, shell string) error {
	home := os.Getenv("HOME")
	if c.User != "" {
		user, err := accounts.UserByName(h, c.User)
		if err != nil || user == nil {
			return cmp.Or(err, system.Missing("User '%s' is not available", c.User))
		}
		home, c.Env = user.Home, loginEnvironment(h, c.User, shell)
	}
	if c.Dir == "" {
		if info, err := os.Stat(home); err != nil || !info.IsDir() {
			home = "/"
		}
		c.Dir = home
	} else if !filepath.IsAbs(c.Dir) {
		return call.BadArgument("cwd", "cwd must be an absolute path, and '%s' is not", c.Dir)
	}
	c.Env = append(c.Env, o.Env...)
	if o.PrependPath != "" {
		path := os.Getenv("PATH")
		for _, setting := range c.Env {
			if own, ok := strings.CutPrefix(setting, "PATH="); ok {
				path = own
			}
		}
		c.Env = append(c.Env, "PATH="+o.PrependPath+":"+path)
	}
	return nil
}

// loginEnvironment returns what a user's profile sets, so that tools installed
// in a home folder are on the path. Only root can ask; without su it is empty.
func loginEnvironment(h *system.Host, user, shell string) []string {
	if os.Geteuid() != 0 {
		return nil
	}
	const mark = "<pinch-environment>"
	argv := []string{"su", "-s", shell, "-l", "-c", "printf '" + mark + "'; env -0", "--", user}
	asked, _ := process.Query(h, process.Command{Argv: argv, Timeout: 30 * time.Second})
	_, listing, _ := strings.Cut(asked.Stdout, mark)
	return slices.DeleteFunc(strings.Split(listing, "\x00"), func(setting string) bool {
		return !strings.Contains(setting, "=") || strings.HasPrefix(setting, "LC_") || strings.HasPrefix(setting, "PWD=")
	})
}

func (o *Options) result(ended process.Result, shown string) (Result, error) {
	r := Result{PID: ended.PID, Retcode: ended.Code, TimedOut: ended.TimedOut, background: o.Background}
	if ended.TimedOut {
		r.Retcode, r.Stdout = 1, fmt.Sprintf("%s : Timed out after %v seconds", shown, o.Timeout)
		return r, nil
	}
	for from, to := range map[*string]*string{&ended.Stdout: &r.Stdout, &ended.Stderr: &r.Stderr} {
		var err error
		if *to, err = o.decode(*from); err != nil {
			return r, err
		}
	}
	within := func(output string) func(string) bool {
		return func(text string) bool { return strings.Contains(output, text) }
	}
	if slices.Contains(o.SuccessRetcodes, strconv.Itoa(r.Retcode)) ||
		slices.ContainsFunc(o.SuccessStdout, within(r.Stdout)) || slices.ContainsFunc(o.SuccessStderr, within(r.Stderr)) {
		r.Retcode = 0
	}
	if o.HideOutput {
		r.Stdout, r.Stderr = "", ""
	}
	return r, nil
}

func (o *Options) decode(output string) (string, error) {
	output, err := textedit.DecodeLoosely(output, o.OutputEncoding)
	if err != nil {
		return "", call.BadArgument("output_encoding", "%v", err)
	}
	if o.Rstrip {
		output = strings.TrimRight(output, " \t\r\n\v\f")
	}
	return output, nil
}
