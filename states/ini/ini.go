// Package ini holds the states for INI files.
package ini

import (
	"cmp"
	"fmt"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system/ini"
	"pinch/internal/value"
)

// Functions returns the ini states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("ini.options_present", "Sets options in an INI file, which it creates if need be.", optionsPresent),
		state.Declare("ini.options_absent", "Removes options from an INI file.", optionsAbsent),
		state.Declare("ini.sections_present", "Adds empty sections to an INI file that lacks them.", sectionsPresent),
		state.Declare("ini.sections_absent", "Removes sections from an INI file.", sectionsAbsent),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"The file."`
	}
	presentArgs struct {
		nameArgs
		Sections *value.Dict `arg:"sections=None" doc:"Options, and a dict of options for each section."`
		ini.Format
		Strict   bool `arg:"strict=False" doc:"Remove all other options and sections."`
		NoSpaces bool `arg:"no_spaces=False" doc:"Write no spaces around the separator."`
	}
	absentArgs struct {
		nameArgs
		Sections *value.Dict `arg:"sections=None" doc:"A list of keys for each section. A name with no list is an option that precedes all sections."`
		ini.Format
	}
	sectionsArgs struct {
		nameArgs
		Sections value.Value `arg:"sections=None" doc:"The names of the sections."`
		ini.Format
	}
)

// edit is a file, what has changed in it, and a dry run's account of each key.
type edit struct {
	*ini.File
	changes *value.Dict
	account strings.Builder
}

func (e *edit) note(format string, args ...any) { fmt.Fprintf(&e.account, format+".\n", args...) }

func run(c *state.Context, path string, format ini.Format, change func(*edit) error) (state.Result, error) {
	f, err := ini.Open(c.Host, path, format)
	if err != nil {
		return state.Result{}, err
	}
	e := &edit{File: f, changes: value.NewDict()}
	if err := change(e); err != nil {
		return state.Result{}, err
	}
	account := cmp.Or(e.account.String(), "No changes detected.")
	if !f.Changed() {
		return c.Unchanged("No anomaly detected%.0s", "%s", account), nil
	}
	return c.Carry(f, state.Result{Comment: account}, state.Done("Changes take effect").With(e.changes))
}

func optionsPresent(c *state.Context, a *presentArgs) (state.Result, error) {
	return run(c, a.Name, a.Format, func(e *edit) error {
		if a.Sections.Len() == 0 {
			return nil
		}
		e.NoSpaces = a.NoSpaces
		before := e.Data()
		updated, err := e.Update(a.Sections)
		if err != nil {
			return err
		}
		e.changes = updated
		e.noteOptions(before, a.Sections, "")
		if a.Strict {
			e.removeOthers(before, a.Sections)
		}
		for name, body := range a.Sections.All() {
			if wanted, ok := body.(*value.Dict); ok {
				section := value.Str(name)
				if a.Strict {
					e.removeOtherOptions(section, wanted)
				}
				e.noteOptions(before.Dict(section), wanted, " in section "+section)
			}
		}
		return nil
	})
}

func (e *edit) noteOptions(before, wanted *value.Dict, where string) {
	for key, v := range wanted.All() {
		if _, isSection := v.(*value.Dict); isSection {
			continue
		}
		verdict := "Changed"
		if old := before.Get(value.Str(key)); old != nil && ini.SameValue(value.Str(old), value.Str(v)) {
			verdict = "Unchanged"
		}
		e.note("%s key %s%s", verdict, value.Str(key), where)
	}
}

// unwanted returns the entries of have that wanted lacks, whose keys may be numbers.
func unwanted(have, wanted *value.Dict) *value.Dict {
	rest := have.Clone()
	for key := range wanted.All() {
		rest.Delete(value.Str(key))
	}
	return rest
}

func (e *edit) removeOthers(before, wanted *value.Dict) {
	for key, old := range unwanted(before, wanted).All() {
		name := value.Str(key)
		if _, isSection := old.(*value.Dict); isSection {
			e.RemoveSection(name)
			e.note("Removed section %s", name)
		} else {
			e.RemoveOption("", name)
			e.note("Removed key %s", name)
		}
		e.changes.Set(name, ini.BeforeAfter(old, nil))
	}
}

func (e *edit) removeOtherOptions(section string, wanted *value.Dict) {
	removed := value.NewDict()
	for key, old := range unwanted(e.Data().Dict(section), wanted).All() {
		e.RemoveOption(section, value.Str(key))
		e.note("Deleted key %s in section %s", value.Str(key), section)
		removed.Put(key, ini.BeforeAfter(old, nil))
	}
	if removed.Len() > 0 {
		e.changes.Set(section, removed.Update(e.changes.Dict(section)))
	}
}

func optionsAbsent(c *state.Context, a *absentArgs) (state.Result, error) {
	return run(c, a.Name, a.Format, func(e *edit) error {
		for name, keys := range a.Sections.All() {
			section := value.Str(name)
			if e.Option("", section) != nil {
				e.changes.Set(section, e.RemoveOption("", section))
				e.note("Deleted key %s", section)
			} else if !value.IsNone(keys) {
				e.removeOptions(section, names(keys))
			}
		}
		return nil
	})
}

func (e *edit) removeOptions(section string, keys []string) {
	for _, key := range keys {
		old := e.RemoveOption(section, key)
		if old == nil {
			e.note("Key %s in section %s does not exist", key, section)
			continue
		}
		e.note("Deleted key %s in section %s", key, section)
		e.changes.Set(section, e.changes.Dict(section).Clone().Set(key, old))
	}
}

// names reads a list, one name, or the keys of a dict.
func names(v value.Value) []string {
	if dict, ok := v.(*value.Dict); ok {
		v = value.NewList(dict.Keys()...)
	}
	if !value.Truth(v) {
		return nil
	}
	return value.Strings(v)
}

func sectionsPresent(c *state.Context, a *sectionsArgs) (state.Result, error) {
	return run(c, a.Name, a.Format, func(e *edit) (err error) {
		wanted, before := value.NewDict(), e.Data()
		for _, section := range names(a.Sections) {
			if wanted.Set(section, value.NewDict()); before.Has(section) {
				e.note("Section unchanged %s", section)
			} else {
				e.note("Created new section %s", section)
			}
		}
		e.changes, err = e.Update(wanted)
		return err
	})
}

func sectionsAbsent(c *state.Context, a *sectionsArgs) (state.Result, error) {
	return run(c, a.Name, a.Format, func(e *edit) error {
		for _, section := range names(a.Sections) {
			if old := e.RemoveSection(section); old != nil {
				e.changes.Set(section, old)
				e.note("Deleted section %s", section)
			} else {
				e.note("Section %s does not exist", section)
			}
		}
		return nil
	})
}
