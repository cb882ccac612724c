package state

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pinch/converge"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/value"
	"pinch/internal/words"
)

type checkArgs struct {
	Mods shell.CommaList `arg:"mods=None" doc:"SLS names or globs, with commas between. With none, those of the top file."`
	All  bool            `arg:"all=False" doc:"Check every other SLS of the environment too, each on its own."`
	settings
}

// findings gathers what a check has to say, each thing once.
type findings struct {
	c *minion.Context

	mu                         sync.Mutex
	errors, warnings, commands value.List
	seen                       map[string]bool
	read                       map[[2]string]bool
	states                     map[string]bool
}

func (m module) check(c *minion.Context, a *checkArgs) (value.Value, error) {
	f := &findings{c: c, seen: map[string]bool{}, read: map[[2]string]bool{}, states: map[string]bool{}}
	a.Test = value.True
	run, err := a.enter(f.listening())
	if broken, ok := errors.AsType[*minion.PillarError](err); ok {
		err = broken.Err
	}
	if f.add(&f.errors, err); err == nil {
		m.checkTree(run, a, f)
	}
	if f.errors.Len() > 0 || f.warnings.Len() > 0 && value.Truth(c.Opts.Get("strict")) {
		c.SetRetcode(CompileFailure)
	}
	return c.Secrets.Dict(value.NewDict().Set("errors", &f.errors).Set("warnings", &f.warnings).Set("commands", &f.commands).
		Set("sls", value.Int(len(f.read))).Set("states", value.Int(len(f.states)))), nil
}

// listening returns a context whose warnings and commands come here.
func (f *findings) listening() *minion.Context {
	c := *f.c
	c.Minion, c.Host = new(*c.Minion), new(*c.Host)
	c.Log = c.Log.Diverted(func(warning error) { f.add(&f.warnings, warning) })
	c.Host.Log, c.Host.OnCommand = c.Log, func(argv []string) {
		if len(argv) == 3 && argv[1] == "-c" {
			f.addOnce(&f.commands, argv[2], value.String(argv[2]))
		} else {
			f.addOnce(&f.commands, words.Join(argv), value.String(words.Join(argv)))
		}
	}
	return &c
}

func (f *findings) addOnce(list *value.List, key string, item value.Value) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.seen[key] {
		f.seen[key] = true
		list.Append(item)
	}
}

func (f *findings) add(list *value.List, faults ...error) {
	for _, fault := range diag.Split(errors.Join(faults...)) {
		entry := value.NewDict().Set("file", value.None).Set("line", value.None).Set("column", value.None).
			Set("message", value.String(fault.Error())).Set("hint", value.None)
		if placed, ok := errors.AsType[*diag.Error](fault); ok {
			if pos := placed.Pos.Written(); pos.Source != nil {
				fault = placed // What wraps it tells of a run.
				entry.Set("message", value.String(placed.Err.Error()))
				line, column := pos.LineColumn()
				entry.Set("file", value.String(pos.Source.Name)).Set("line", value.Int(line)).Set("column", value.Int(column))
			}
			if placed.Hint != "" {
				entry.Set("hint", value.String(placed.Hint))
			}
		}
		f.addOnce(list, value.Repr(entry), entry.Set("text", value.String(fault.Error())))
	}
}

func (m module) checkTree(c *minion.Context, a *checkArgs, f *findings) {
	checkTogether := func(refs ...converge.Ref) converge.Checked {
		checked := converge.Check(c, m.states, refs, disabledRequisites(c), f.states)
		f.add(&f.errors, checked.Faults...)
		for _, ref := range checked.Read {
			f.read[[2]string{ref.Env, ref.SLS}] = true
		}
		return checked
	}
	refs, err := wanted(c, a.Mods)
	if len(refs) == 0 && err == nil && !a.All {
		err = diag.Errorf(diag.Pos{}, "%s", whyNoTopMatch(c)).WithHint("name an SLS, or check them all with --all")
	}
	f.add(&f.errors, err)
	f.add(&f.errors, checkTogether(refs...).Dangling...)
	if !value.Truth(c.Opts.Get("strict")) { // Else they are errors already.
		_, missing := c.Extensions.MissingGrains()
		f.add(&f.warnings, missing...)
	}
	if !a.All {
		return
	}
	f.add(&f.warnings, c.Extensions.Unloadable(c)...)
	names, err := c.Files.SLSNames(c.Saltenv, ".")
	if len(names) == 0 && err == nil {
		err = fmt.Errorf("there is no SLS in saltenv '%s'; are its roots right?", c.Saltenv)
	}
	f.add(&f.errors, err)
	// A part that only works within its parent is judged there.
	alone := map[string][]error{}
	for _, name := range names {
		if !f.read[[2]string{c.Saltenv, name}] && name+".sls" != strings.TrimPrefix(c.Opts.Text("state_top"), "salt://") {
			checked := checkTogether(converge.Ref{Env: c.Saltenv, SLS: name})
			for _, part := range checked.Read {
				delete(alone, part.SLS)
			}
			alone[name] = checked.Dangling
		}
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return alone[name] == nil }) {
		f.add(&f.errors, alone[name]...)
	}
}
