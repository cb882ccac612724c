// Package havsorm holds the functions for Nix. Salt's own module "nix" drives nix-env.
package havsorm

import (
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render"
	"pinch/render/nixsls"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("havsorm.eval", "Returns the value of a Nix expression. A function gets the arguments that a `#!nix` SLS would.", evaluate),
		call.Declare("havsorm.system_rollback", "Goes back one generation of the NixOS system, and activates it.", systemRollback),
		call.Declare("havsorm.collect_garbage", "Deletes the store paths that no root reaches.", collectGarbage),
	}
}

type evalArgs struct {
	Expression call.Raw `arg:"expr" doc:"The expression. Its relative paths start at the top of the environment."`
}

func evaluate(c *minion.Context, a *evalArgs) (value.Value, error) {
	scope, err := c.Scope()
	if err != nil {
		return nil, err
	}
	template := &render.Template{Source: &diag.Source{Name: nixsls.ExpressionName, Text: string(a.Expression)}}
	document, err := c.Renderer.Nix(c.Renderer.NixRequest(scope, template))
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}
