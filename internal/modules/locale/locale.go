// Package locale holds the execution functions for locales.
package locale

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/locale"
	"pinch/internal/value"
)

// Functions returns the locale module.
func Functions() []*minion.Function {
	return []*minion.Function{
		minion.DeclareEdit("locale.get_locale", "Gives the system's locale.", open, func(f locale.Default, _ *call.NoArgs) (value.Value, error) {
			return value.String(f.Name()), nil
		}),
		minion.DeclareEdit("locale.set_locale", "Sets the system's locale.", open, func(f locale.Default, a *nameArgs) (value.Value, error) {
			return value.True, f.SetName(a.Name)
		}),
		call.Declare("locale.list_avail", "Lists the locales that are generated.", list),
		call.Declare("locale.avail", "Tells whether a locale is generated.", available),
		call.Declare("locale.gen_locale", "Generates a locale.", generate),
	}
}

type nameArgs struct {
	Name string `arg:"locale" doc:"The locale, such as 'en_US.UTF-8'."`
}

func open[A any](c *minion.Context, _ *A) (locale.Default, error) { return locale.OpenDefault(c.Host) }

func list(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	names, err := locale.List(c.Host)
	return value.StringList(names...), err
}

func available(c *minion.Context, a *nameArgs) (value.Value, error) {
	found, err := locale.Available(c.Host, a.Name)
	return value.Bool(found), err
}

func generate(c *minion.Context, a *nameArgs) (value.Value, error) {
	return c.Attempt(func(w system.Writer) error {
		plan, err := locale.Generate(w.Host(), a.Name)
		if err != nil {
			return err
		}
		return plan.Apply(w)
	})
}
