// Package saltutil holds the functions that read grains and pillar again.
package saltutil

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	pillar := call.Declare("saltutil.refresh_pillar", "Compiles the pillar again.", refreshPillar)
	return append(syncFunctions(), pillar, pillar.Alias("saltutil.pillar_refresh"),
		call.Declare("saltutil.refresh_grains", "Reads the grains again.", refreshGrains),
		call.Declare("saltutil.refresh_modules", "Returns True. Every module is built in, and looks for its programs on each call.",
			func(*minion.Context, *modulesArgs) (value.Value, error) { return value.True, nil }),
	)
}

type modulesArgs struct {
	_ call.Ignored `arg:"async=True"`
}

type pillarArgs struct {
	_ call.Ignored `arg:"wait=False"`
	_ call.Ignored `arg:"timeout=30"`
	_ call.Ignored `arg:"clean_cache=True"`
}

func refreshPillar(c *minion.Context, _ *pillarArgs) (value.Value, error) {
	c.ReloadPillar()
	_, err := c.Pillar()
	return value.True, err
}

type grainsArgs struct {
	Pillar bool         `arg:"refresh_pillar=True" doc:"Then compile the pillar again."`
	_      call.Ignored `arg:"clean_pillar_cache=False"`
}

func refreshGrains(c *minion.Context, a *grainsArgs) (value.Value, error) {
	if err := c.ReloadGrains(); err != nil || !a.Pillar {
		return value.True, err
	}
	return refreshPillar(c, nil)
}
