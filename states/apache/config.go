package apache

import (
	"strings"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/apache"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the apache state.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("apache.configfile", "Writes a file of Apache's settings from data.", configured)}
}

func configured(c *state.Context, a *apache.Config) (state.Result, error) {
	want, err := a.Render()
	if err != nil {
		return state.Result{}, err
	}
	have, err := files.ReadFile(c.Host, a.Name)
	if err != nil && !files.IsAbsent(err) || strings.TrimSpace(string(have)) == strings.TrimSpace(want) && err == nil {
		return state.Done("Configuration is up to date."), err
	}
	changes := state.OldNew(value.String(have), value.String(want))
	return c.Act(func(w system.Writer) error { return files.Write(w, a.Name, files.Text(want+"\n"), files.Attrs{}) },
		state.Done("Configuration will update.").With(changes), state.Done("Successfully created configuration.").With(changes))
}
