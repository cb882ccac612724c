package file

import (
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/textedit"
)

type uncommentArgs struct {
	Name string `arg:"name" doc:"The file."`
	textedit.Comment
	Backup      call.Optional `arg:"backup='.bak'" doc:"The suffix of a copy of the old file, or False."`
	ShowChanges bool          `arg:"show_changes=True" doc:"Report the diff."`
	_           call.Strays   `arg:"**kwargs"`
}

type commentArgs struct {
	uncommentArgs
	IgnoreMissing bool `arg:"ignore_missing=False" doc:"Do not fail if no line matches."`
}

func comment(c *state.Context, a *commentArgs) (state.Result, error) {
	d, err := openEditable(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	switch commented, active, err := a.Find(d.text, true); {
	case err != nil:
		return state.Result{}, err
	case active:
		return a.toggle(c, d, true)
	case commented:
		return state.Done("Pattern already commented"), nil
	case a.IgnoreMissing:
		return state.Done("Pattern not found and ignore_missing set to True"), nil
	}
	return state.Result{}, system.Missing("%s: Pattern not found", a.Bare())
}

func uncomment(c *state.Context, a *uncommentArgs) (state.Result, error) {
	d, err := openEditable(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	switch commented, active, err := a.Find(d.text, false); {
	case err != nil:
		return state.Result{}, err
	case commented:
		return a.toggle(c, d, false)
	case active:
		return state.Done("Pattern already uncommented"), nil
	}
	return state.Result{}, system.Missing("%s: Pattern not found", a.Regex)
}

func (a *uncommentArgs) toggle(c *state.Context, d document, commenting bool) (state.Result, error) {
	text, _, err := a.Apply(d.text, commenting)
	if err != nil {
		return state.Result{}, err
	}
	commented, active, err := a.Find(text, commenting)
	var done state.Result
	switch {
	case commenting && commented:
		done = state.Done("Commented lines successfully")
	case commenting:
		done = state.Fail("Expected commented lines not found")
	case active:
		done = state.Done("Uncommented lines successfully")
	default:
		done = state.Fail("Expected uncommented lines not found")
	}
	if err != nil || text == d.text {
		return done, err
	}
	if done.Changes = changed("diff", hiddenDiff); a.ShowChanges {
		done.Changes = changed("diff", textedit.Diff(d.text, text))
	}
	return d.save(c, text, a.Backup, state.Done("File %s is set to be updated", d.path).With(changed(d.path, "updated")), done)
}
