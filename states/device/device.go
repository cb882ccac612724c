// Package device holds the pkg and service states of a run under --proxyid.
// Unlike other states they call execution functions by name, since only the
// tree's own Python can reach the device.
package device

import (
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/value"
)

// ask calls a function about one package or service, with those of the offered keywords that it takes.
func ask(c *state.Context, function, name string, offered *value.Dict) (value.Value, error) {
	f, err := c.Functions.Lookup(function)
	if err != nil {
		return nil, err
	}
	keywords := offered.Clone()
	for _, key := range f.Signature().Strays(keywords) {
		keywords.Delete(key)
	}
	result, _, err := c.CallFunction(f, call.Args{Positional: []value.Value{value.String(name)}, Keywords: keywords})
	return result, err
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
