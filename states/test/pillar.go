package test

import (
	"fmt"

	"pinch/internal/call"
	"pinch/internal/nested"
	"pinch/internal/state"
	"pinch/internal/value"
)

type pillarArgs struct {
	named
	Present    []string `arg:"present=None" doc:"Paths that must have a value."`
	Boolean    []string `arg:"boolean=None" doc:"Paths that must hold True or False."`
	Integer    []string `arg:"integer=None" doc:"Paths that must hold a whole number."`
	Text       []string `arg:"string=None" doc:"Paths that must hold text."`
	Listing    []string `arg:"listing=None" doc:"Paths that must hold a list."`
	Dictionary []string `arg:"dictionary=None" doc:"Paths that must hold a dictionary."`
	Verbose    bool     `arg:"verbose=False" doc:"Also list the paths that pass."`
}

func checkPillar(c *state.Context, a *pillarArgs) (state.Result, error) {
	pillar, err := c.Pillar()
	var failures, passes string
	checked := 0
	for _, check := range []struct {
		paths       []string
		kind, shown string
	}{
		{a.Present, "", "None"}, {a.Boolean, "bool", "<class 'bool'>"}, {a.Integer, "int", "<class 'int'>"},
		{a.Text, "str", "(<class 'str'>,)"}, {a.Listing, "list", "<class 'list'>"}, {a.Dictionary, "dict", "<class 'dict'>"},
	} {
		for _, path := range check.paths {
			checked++
			switch found := nested.Get(pillar, path, ""); {
			case value.IsNone(found):
				failures += fmt.Sprintf("Pillar key \"%s\" is missing.\n", path)
			case check.kind != "" && check.kind != found.TypeName() && (check.kind != "int" || found.TypeName() != "bool"):
				failures += fmt.Sprintf("Pillar key \"%s\" is not %s.\n", path, check.shown)
			default:
				passes += fmt.Sprintf("- %s (%s)\n", path, check.shown)
			}
		}
	}
	if checked == 0 {
		return state.Result{}, call.BadArgument("", "test.check_pillar needs a key to check")
	}
	result := state.Result{Comment: failures}
	if failures != "" {
		result.Status = state.Failed
	}
	if a.Verbose && passes != "" {
		result.Comment += "Those keys passed the check:\n" + passes
	}
	return result, err
}
