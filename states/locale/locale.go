// Package locale holds the states for locales.
package locale

import (
	"pinch/internal/state"
	"pinch/internal/system/locale"
	"pinch/internal/value"
)

// Functions returns the locale states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("locale.present", "Generates a locale.", present),
		state.Declare("locale.system", "Sets the system's locale.", setSystem),
	}
}

type nameArgs struct {
	Name string `arg:"name" doc:"The locale, such as 'en_US.UTF-8'."`
}

func (a *nameArgs) changes() *value.Dict { return value.NewDict().Set("locale", value.String(a.Name)) }

func present(c *state.Context, a *nameArgs) (state.Result, error) {
	if available, err := locale.Available(c.Host, a.Name); err != nil || available {
		return state.Done("Locale %s is already present", a.Name), err
	}
	plan, err := locale.Generate(c.Host, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	return c.Carry(plan, state.Done("Locale %s needs to be generated", a.Name), state.Done("Generated locale %s", a.Name).With(a.changes()))
}

func setSystem(c *state.Context, a *nameArgs) (state.Result, error) {
	f, err := locale.OpenDefault(c.Host)
	if err == nil {
		err = f.SetName(a.Name)
	}
	if err != nil || !f.Changed() {
		return state.Done("System locale %s already set", a.Name), err
	}
	return c.Carry(f, state.Done("System locale %s needs to be set", a.Name), state.Done("Set system locale %s", a.Name).With(a.changes()))
}
