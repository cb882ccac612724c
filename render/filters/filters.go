// Package filters holds the filters, tests, global functions and tags that Salt
// adds to Jinja.
package filters

import (
	"maps"
	"slices"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/jinja"
)

// Host is what these need of a render's jinja.Host.
type Host interface {
	// Salt reaches the execution functions. It may be nil.
	Salt() call.Caller
	Log() *diag.Log
	// Parsed returns a copy of what parse gives for a text.
	Parsed(format, text string, parse func() (value.Value, error)) (value.Value, error)
}

func host(s *jinja.State) Host { return s.Host.(Host) }

// Library returns Jinja's own library with Salt's additions.
func Library() *jinja.Library {
	l := jinja.NewLibrary()
	l.Filters.Add(slices.Concat(serializerFilters(), loadFilters(), dataFilters(), listFilters(l.Filters), combiningFilters(),
		dictFilters(), textFilters(), hashingFilters(), networkFilters(), machineFilters())...)
	l.Tests.Add(jinja.Predicate("list", "The value is a list.", jinja.Is[*value.List]))
	l.AddGlobals(globals(l)...)
	addRegexFilters(l)
	addTags(l.Tags)
	return l
}

// Reference lists the declarations of all that a template can use, sorted by name.
func Reference() (filters, tests, globals []call.Declaration) {
	l := Library()
	describe := func(table jinja.Table) (all []call.Declaration) {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			all = append(all, table[name].Declaration)
		}
		return all
	}
	for _, name := range slices.Sorted(maps.Keys(l.Globals)) {
		globals = append(globals, l.Globals[name].Declaration())
	}
	return describe(l.Filters), describe(l.Tests), globals
}
