package pkg

import (
	"slices"

	"pinch/internal/state"
	"pinch/internal/value"
)

// aggregating lets state_aggregate hand a function the packages of later states.
func aggregating(function *state.Function) *state.Function {
	function.Absorb = func(whole, first, later *value.Dict) bool {
		if first.Has("sources") || !value.Equal(options(first), options(later)) {
			return false
		}
		whole.Set("pkgs", value.NewList(slices.Concat(listed(whole), listed(later))...)).Delete("version")
		return true
	}
	return function
}

// options returns the arguments that do not say which packages.
func options(arguments *value.Dict) *value.Dict {
	rest := arguments.Clone()
	for _, name := range []string{"name", "pkgs", "version"} {
		rest.Delete(name)
	}
	return rest
}

// listed returns a state's packages as the items of "pkgs".
func listed(arguments *value.Dict) []value.Value {
	switch pkgs, name, version := arguments.Get("pkgs"), arguments.Get("name"), arguments.Get("version"); {
	case !value.IsNone(pkgs):
		return value.Items(pkgs)
	case value.IsNone(version):
		return []value.Value{name}
	default:
		return []value.Value{value.NewDict().Put(name, version)}
	}
}
