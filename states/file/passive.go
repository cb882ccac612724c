package file

import (
	"strings"

	"pinch/internal/state"
	"pinch/internal/value"
)

// passive marks a state that only reads, unless it has a download or a command.
func passive(f *state.Function) *state.Function {
	f.Passive = func(argument string, v value.Value) bool {
		switch argument {
		case "name", "contents", "user", "group", "mode", "dir_mode", "makedirs", "replace", "context", "defaults":
			return true
		case "template":
			return value.Equal(v, value.String("jinja"))
		case "source":
			url, _ := v.(value.String)
			return strings.HasPrefix(string(url), "salt://")
		}
		return false
	}
	return f
}
