// Package log lets a template write to pinch's log.
package log

import (
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
)

type args struct {
	Message value.Value `arg:"message" doc:"What to log."`
}

// Functions returns the module.
func Functions() []*minion.Function {
	at := func(name string, level diag.Level) *minion.Function {
		return call.Declare("log."+name, "Logs a message at the level "+level.String()+".", func(c *minion.Context, a *args) (value.Value, error) {
			if c.Log.Enabled(level) {
				c.Log.Logf(level, "%s", value.Str(a.Message))
			}
			return value.True, nil
		})
	}
	return []*minion.Function{
		at("debug", diag.LevelDebug), at("info", diag.LevelInfo), at("warning", diag.LevelWarning),
		at("error", diag.LevelError), at("exception", diag.LevelError), at("critical", diag.LevelCritical),
	}
}
