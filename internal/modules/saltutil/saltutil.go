// Package saltutil holds the functions that read modules, grains and pillar again, and that reach other jobs.
package saltutil

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/synced"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	pillar := call.Declare("saltutil.refresh_pillar", "Compiles the pillar again.", refreshPillar)
	return append(syncFunctions(), pillar, pillar.Alias("saltutil.pillar_refresh"),
		call.Declare("saltutil.refresh_grains", "Reads the grains again.", refreshGrains),
		call.Declare("saltutil.refresh_modules", "Loads the tree's own modules again. Those of pinch look for their programs on each call.", refreshModules),
		call.Declare("saltutil.clear_cache", "Removes every file in the cache, backups too.", clearCache),
		call.Declare("saltutil.list_extmods", "Lists the tree's Python files of each kind, as of the last sync.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			return synced.Names(c)
		}),
		call.Declare("saltutil.runner", "Calls a runner, with this host as the control node.", runner),
		call.Declare("saltutil.running", "Describes the state run of another process, if there is one.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			return running(c, &runningArgs{"*"})
		}),
		call.Declare("saltutil.is_running", "Is `saltutil.running`, for the functions that match a glob.", running),
	)
}

type modulesArgs struct {
	_ call.Ignored `arg:"async=True"`
}

func refreshModules(c *minion.Context, _ *modulesArgs) (value.Value, error) {
	c.Extensions.Reload()
	return value.True, nil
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

func clearCache(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	var paths []string
	err := files.Walk(c.Host, c.Config.CacheDir, func(e files.Entry, _ int) bool {
		if e.Kind != files.Folder {
			paths = append(paths, e.Path)
		}
		return true
	})
	if err != nil && !files.IsAbsent(err) {
		return nil, err
	}
	return c.Attempt(func(w system.Writer) error { return files.RemoveEach(w, paths) })
}
