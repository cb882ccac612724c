// Package environ changes pinch's own environment, which its child processes inherit.
package environ

import (
	"fmt"
	"os"
	"strings"

	"pinch/internal/system"
	"pinch/internal/value"
)

// All returns every variable.
func All() *value.Dict {
	variables := value.NewDict()
	for _, setting := range os.Environ() {
		name, text, _ := strings.Cut(setting, "=")
		variables.Set(name, value.String(text))
	}
	return variables
}

// Settings reads variables that are text or False, and returns them as text,
// or None for one to remove. With clearAll, all others count as False.
func Settings(variables *value.Dict, falseUnsets, clearAll bool) (*value.Dict, error) {
	settings := value.NewDict()
	if clearAll {
		for name := range All().Iterate() {
			settings.Put(name, value.False)
		}
	}
	for name, v := range settings.Update(variables).All() {
		switch _, isText := v.(value.String); {
		case isText:
		case v != value.Value(value.False):
			return nil, fmt.Errorf("the value of %s must be text or False, not %s", value.Str(name), v.TypeName())
		case falseUnsets:
			settings.Put(name, value.None)
		default:
			settings.Put(name, value.String(""))
		}
	}
	return settings, nil
}

// Set applies what Settings returned.
func Set(_ system.Writer, settings *value.Dict) (err error) {
	for name, v := range settings.All() {
		if value.IsNone(v) {
			err = os.Unsetenv(value.Str(name))
		} else {
			err = os.Setenv(value.Str(name), value.Str(v))
		}
		if err != nil {
			return fmt.Errorf("cannot set the variable %q: %w", value.Str(name), err)
		}
	}
	return nil
}
