// Package state holds the functions that compile and apply states.
package state

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"pinch/converge"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/value"
)

// What a run exits with under --retcode-passthrough.
const (
	CompileFailure = 1
	StateFailure   = 2
	PillarFailure  = 5
)

type module struct{ states *converge.Registry }

// Functions returns the module, which runs these states.
func Functions(states *converge.Registry) func() []*minion.Function {
	return func() []*minion.Function {
		m := module{states}
		return slices.Concat(m.running(), m.showing(), m.orchestrating(), upkeep())
	}
}

// ReportsARun reports whether a function's result is that of a run.
func ReportsARun(function string) bool {
	name, ok := strings.CutPrefix(function, "state.")
	return ok && slices.Contains([]string{
		"apply", "highstate", "sls", "sls_id", "single", "top", "template", "template_str", "test", "startup",
	}, name)
}

// settings are the arguments of every function here. None takes others: a
// misspelled "test" must not turn a dry run into a real one.
type settings struct {
	Test       value.Value  `arg:"test=None" doc:"Predict the changes and make none."`
	Queue      value.Value  `arg:"queue=None" doc:"Wait for another run to end, instead of failing."`
	Concurrent bool         `arg:"concurrent=False" doc:"Run beside another run."`
	Saltenv    string       `arg:"saltenv=None" doc:"The environment."`
	Pillarenv  value.Value  `arg:"pillarenv=None" doc:"The one pillar environment to read."`
	Pillar     *value.Dict  `arg:"pillar=None" doc:"Data to merge over the pillar."`
	PillarEnc  string       `arg:"pillar_enc=None" doc:"The renderer, gpg or age, that decrypts the values of pillar."`
	Config     string       `arg:"localconfig=None" doc:"A file of options that win over the configuration, for this call."`
	Mock       bool         `arg:"mock=False" doc:"Call no state function, and report each as a success."`
	_          call.Ignored `arg:"cache=None"`
	_          call.Ignored `arg:"force=False"`
	_          call.Ignored `arg:"sync_mods=None"`
	_          call.Ignored `arg:"state_events=None"`
	_          call.Ignored `arg:"env=None"`
}

// enter returns the context in which the tree renders and runs.
func (s *settings) enter(c *minion.Context) (*minion.Context, error) {
	if word, isText := s.Test.(value.String); isText && !strings.EqualFold(string(word), "true") {
		// Salt makes a dry run of it, and a build then passes with nothing applied.
		return nil, call.BadArgument("test", "test must be True or False, not '%s'", word)
	}
	if s.Config != "" {
		var err error
		if c, err = c.WithConfig(s.Config); err != nil {
			return nil, err
		}
	}
	run := *c
	run.Mocked = c.Mocked || s.Mock
	run.Opts, run.Direct = c.Opts.Clone(), false
	if s.Saltenv != "" {
		if value.Truth(c.Opts.Get("lock_saltenv")) && s.Saltenv != c.Opts.Text("saltenv") {
			return nil, call.BadArgument("saltenv", "lock_saltenv is set, so saltenv cannot be changed")
		}
		run.Opts.Set("saltenv", value.String(s.Saltenv))
	}
	run.Saltenv = cmp.Or(run.Opts.Text("saltenv"), "base")
	// A tree that cannot be fetched or trusted ends the run before the pillar renders.
	if _, err := c.Files.Open(run.Saltenv); err != nil {
		return nil, err
	}
	override, err := c.Decrypt(s.Pillar, s.PillarEnc)
	if err != nil {
		return nil, err
	}
	within := run.WithPillarOf(s.Saltenv, s.Pillarenv, override)
	pillar, err := within.Pillar()
	if err != nil {
		return nil, err
	}
	within.Opts.Set("pillar", pillar)
	if err := c.Extensions.Use(within, within.Saltenv); err != nil {
		return nil, err
	}
	configured := value.Truth(c.Opts.Get("test")) || cmp.Or(c.Grains.Get("test"), pillar.Get("test")) == value.Value(value.True)
	if s.Test != value.Value(value.False) && (!value.IsNone(s.Test) || configured) {
		return converge.DryRun(within), nil
	}
	within.Opts.Set("test", value.Bool(within.Host.Forecast != nil))
	return within, nil
}

// within runs work in the tree's context. A fault in the tree or the pillar
// becomes the list of messages that Salt returns.
func (s *settings) within(c *minion.Context, work func(*minion.Context) (value.Value, error)) (value.Value, error) {
	run, err := s.enter(c)
	var result value.Value
	if err == nil {
		if result, err = work(run); err == nil {
			return result, nil
		}
	}
	if _, ok := err.(*call.ArgumentError); ok { //nolint:errorlint // A wrapped one is a fault in a template.
		return nil, err
	}
	c.SetRetcode(CompileFailure)
	messages := value.NewList()
	if broken, ok := errors.AsType[*minion.PillarError](err); ok {
		c.SetRetcode(PillarFailure)
		messages.Append(value.String("Pillar failed to render with the following messages:"))
		err = broken.Err
	}
	for _, fault := range diag.Split(err) {
		messages.Append(value.String(c.Secrets.Text(fault.Error())))
	}
	return messages, nil
}

// locked is within, for work that applies states.
func (s *settings) locked(c *minion.Context, work func(*minion.Context) (value.Value, error)) (value.Value, error) {
	if !s.Concurrent {
		wait := value.Truth(s.Queue) || value.IsNone(s.Queue) && value.Truth(c.Opts.Get("state_queue"))
		release, err := converge.Lock(c.Host, c.Config.LockRoot(), wait)
		if err != nil {
			c.SetRetcode(CompileFailure)
			return value.StringList(err.Error()), nil
		}
		defer release()
	}
	return s.within(c, work)
}

func otherRun(c *minion.Context, a *struct {
	Concurrent bool `arg:"concurrent=False" doc:"Report none."`
},
) (value.Value, error) {
	if pid := converge.OtherRun(c.Config.LockRoot()); pid != 0 && !a.Concurrent {
		return value.StringList(`The function "state.apply" is running as PID ` + strconv.Itoa(pid)), nil
	}
	return value.NewList(), nil
}

func disabledRequisites(c *minion.Context) []string {
	return value.Strings(c.Opts.Get("disabled_requisites"))
}

// wanted returns the named SLS files, or with none those of the top files.
func wanted(c *minion.Context, mods shell.CommaList) ([]converge.Ref, error) {
	if len(mods) == 0 {
		return converge.Top(c)
	}
	c.Opts.Set("saltenv", value.String(c.Saltenv))
	refs := make([]converge.Ref, len(mods))
	for i, sls := range mods {
		refs[i] = converge.Ref{Env: c.Saltenv, SLS: sls}
	}
	return refs, nil
}

func compile(c *minion.Context, mods shell.CommaList) (*converge.High, error) {
	refs, err := wanted(c, mods)
	if err != nil {
		return nil, err
	}
	return converge.Compile(c, refs)
}

func (m module) plan(c *minion.Context, high *converge.High) (*converge.Plan, error) {
	return high.Plan(m.states, disabledRequisites(c))
}
