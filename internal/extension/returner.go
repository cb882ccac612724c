package extension

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Returner implements minion.Extensions.
func (t *Tree) Returner(c *minion.Context, name string) (func(job *value.Dict) error, error) {
	if !strings.Contains(name, ".") {
		name += ".returner"
	}
	return func(job *value.Dict) error {
		_, err := t.Call(c, Returners, name, call.Args{Positional: []value.Value{value.DeepCopy(job)}})
		return err
	}, t.Resolve(c, Returners, name)
}
