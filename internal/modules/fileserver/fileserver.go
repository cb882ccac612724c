// Package fileserver holds the functions that tell where the files come from.
package fileserver

import (
	"pinch/fileserver"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("fileserver.revisions", "Lists each Git remote of the states and the pillar, with its commit and its signer.", revisions),
	}
}

func revisions(c *minion.Context, a *struct {
	Saltenv string `arg:"saltenv=None" doc:"The environment of the states."`
},
) (value.Value, error) {
	rows := value.NewList()
	add := func(serves, env string, root fileserver.Root) {
		if r := root.Revision; r != nil {
			row := value.NewDict().Set("serves", value.String(serves)).Set("saltenv", value.String(env)).Set("remote", value.String(r.Remote)).
				Set("ref", value.String(r.Ref)).Set("commit", value.String(r.Commit)).Set("signer", value.None)
			if rows.Append(row); r.Signer != "" {
				row.Set("signer", value.String(r.Signer))
			}
		}
	}
	env := source.InEnv(c, a.Saltenv).Saltenv
	roots, err := c.Files.Open(env)
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		add("states", env, root)
	}
	for _, settings := range c.GitPillarEntries() {
		layers, err := c.PillarLayers(settings)
		if err != nil {
			return nil, err
		}
		for _, layer := range layers {
			add("pillar", layer.Env, layer.Root)
		}
	}
	return rows, nil
}
