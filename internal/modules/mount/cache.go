package mount

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/mountcache"
	"pinch/internal/system"
	"pinch/internal/value"
)

type (
	cachedArgs struct {
		Point string `arg:"real_name" doc:"The mount point."`
	}
	cacheArgs struct {
		cachedArgs
		Device    string      `arg:"device" doc:"What is mounted."`
		MakePoint bool        `arg:"mkmnt" doc:"Whether the mount point was to be created."`
		Type      string      `arg:"fstype" doc:"The kind of file system."`
		Options   value.Value `arg:"mount_opts" doc:"The options."`
	}
)

func caching() []*minion.Function {
	store := func(c *minion.Context, point string, entry *value.Dict) (value.Value, error) {
		return c.Answer(func(w system.Writer) error { return mountcache.Write(w, c.Config, point, entry) }, value.True)
	}
	return []*minion.Function{
		call.Declare("mount.read_mount_cache", "Says how `mount.mounted` last mounted a point, or gives {}.", func(c *minion.Context, a *pointArgs) (value.Value, error) {
			return mountcache.Read(c.Config, a.Name)
		}),
		call.Declare("mount.write_mount_cache", "Notes how a point was mounted.", func(c *minion.Context, a *cacheArgs) (value.Value, error) {
			return store(c, a.Point, mountcache.Entry(a.Device, a.Type, a.MakePoint, a.Options))
		}),
		call.Declare("mount.delete_mount_cache", "Forgets how a point was mounted.", func(c *minion.Context, a *cachedArgs) (value.Value, error) {
			return store(c, a.Point, nil)
		}),
	}
}
