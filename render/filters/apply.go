package filters

import (
	"slices"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Apply runs a hashing or date filter outside a template, for the execution
// functions that do the same work under other names.
func Apply(name string, input value.Value, arguments ...value.Value) (value.Value, error) {
	for _, filter := range slices.Concat(hashingFilters(), machineFilters()) {
		if filter.Name == name {
			return filter.Apply(nil, input, call.Args{Positional: arguments})
		}
	}
	return nil, &call.NotFoundError{Kind: "Filter", Name: name}
}
