package minion

import (
	"cmp"

	"pinch/fileserver"
	"pinch/internal/value"
)

// GitPillar returns the remotes of one 'git' entry of ext_pillar: those of the
// environment only, unless that is "". The branch __env__ stands for current.
type GitPillar func(settings value.Value, only, current string) ([]fileserver.Layer, error)

// PillarLayers returns the remotes of such an entry that this call's pillar reads.
func (c *Context) PillarLayers(settings value.Value) ([]fileserver.Layer, error) {
	only := c.Opts.Text("pillarenv")
	return c.GitPillar(settings, only, cmp.Or(only, c.Opts.Text("saltenv"), "base"))
}

// GitPillarEntries returns the settings of each 'git' entry of ext_pillar.
func (c *Context) GitPillarEntries() (entries []value.Value) {
	for _, item := range value.Items(c.Opts.Get("ext_pillar")) {
		if sources, _ := item.(*value.Dict); sources.Has("git") {
			entries = append(entries, sources.Get("git"))
		}
	}
	return entries
}

// PillarFolder returns a folder that an external pillar names: the one on disk, or a bundle's copy.
func (c *Context) PillarFolder(path string) (fileserver.Root, error) {
	if c.CarriedFolder != nil {
		return c.CarriedFolder(path)
	}
	return fileserver.Dir(path), nil
}
