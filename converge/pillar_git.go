package converge

import (
	"pinch/fileserver"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// gitPillar compiles each remote of one entry from its own top file. The
// other remotes of its environment lie under it.
func gitPillar(c *minion.Context, merger nested.Merger, settings value.Value) (*value.Dict, error) {
	layers, err := c.PillarLayers(settings)
	if err != nil {
		return nil, err
	}
	merged := value.NewDict()
	for i, layer := range layers {
		if layer.Mounted {
			continue
		}
		roots := []fileserver.Root{layer.Root}
		for j, other := range layers {
			if j != i && other.Env == layer.Env && c.Opts.Get("git_pillar_includes") != value.Value(value.False) {
				roots = append(roots, other.Root)
			}
		}
		within, own := *c, value.NewDict()
		within.Saltenv = layer.Env
		if err := mergeTree(&within, fileserver.Of(layer.Env, roots...), merger, own); err != nil {
			return nil, err
		}
		merger.Into(merged, own)
	}
	// A template may have taken a damaged file for an absent one.
	_, err = c.PillarLayers(settings)
	return merged, err
}
