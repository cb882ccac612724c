// Package mount holds the execution functions for mounts, swap areas and fstab.
package mount

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/mounts"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Functions returns the mount module.
func Functions() []*minion.Function {
	return append(append(changing(), caching()...),
		call.Declare("mount.active", "Describes what is mounted at each point.", active),
		call.Declare("mount.fstab", "Describes the entry of each mount point in fstab.", fstab),
		call.Declare("mount.is_mounted", "Tells whether anything is mounted at a point.", isMounted),
		call.Declare("mount.is_fuse_exec", "Tells whether a program is linked with FUSE.", isFuse),
		holding("mount.get_mount_from_path", "Gives the mount point on which a path lies.", func(e *mounts.Entry) string { return e.Point }),
		holding("mount.get_device_from_path", "Gives the device on which a path lies.", func(e *mounts.Entry) string { return e.Device }),
		call.Declare("mount.swaps", "Describes the active swap areas.", func(*minion.Context, *call.NoArgs) (value.Value, error) {
			return mounts.Swaps(), nil
		}),
	)
}

type (
	activeArgs struct {
		Extended bool `arg:"extended=False" doc:"Add the IDs of each mount and its device, and the options of the file system."`
	}
	fstabArgs struct {
		Config string `arg:"config='/etc/fstab'" doc:"The file."`
	}
	pointArgs struct {
		Name string `arg:"name" doc:"The mount point."`
	}
)

func describe(e mounts.Entry) *value.Dict {
	return value.NewDict().Set("device", value.String(e.Device)).Set("fstype", value.String(e.Type)).Set("opts", value.StringList(e.Options...))
}

func active(c *minion.Context, a *activeArgs) (value.Value, error) {
	if a.Extended {
		return mounts.Details(c.Host)
	}
	entries, err := mounts.Active()
	all := value.NewDict()
	for _, e := range entries {
		device := value.String(e.Device)
		all.Set(e.Point, value.NewDict().Set("device", device).Set("alt_device", device).Update(describe(e)))
	}
	return all, err
}

func fstab(c *minion.Context, a *fstabArgs) (value.Value, error) {
	f, err := mounts.OpenFstab(c.Host, a.Config)
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, e := range f.Entries() {
		e.Point, e.Device = mounts.Escape(e.Point), mounts.Escape(e.Device)
		for all.Has(e.Point) { // Every swap area has the point "none".
			e.Point += "_"
		}
		all.Set(e.Point, describe(e).Set("dump", value.String(e.Dump)).Set("pass", value.String(e.Pass)))
	}
	return all, nil
}

func isMounted(c *minion.Context, a *pointArgs) (value.Value, error) {
	e, err := mounts.At(c.Host, a.Name)
	return value.Bool(e != nil), err
}

func holding(name, doc string, pick func(*mounts.Entry) string) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a *struct {
		Path string `arg:"path" doc:"The path."`
	},
	) (value.Value, error) {
		e, err := mounts.Holding(c.Host, a.Path)
		if err != nil {
			return nil, err
		}
		return value.String(pick(e)), nil
	})
}

func isFuse(c *minion.Context, a *struct {
	Program string `arg:"cmd" doc:"The program."`
},
) (value.Value, error) {
	path := process.Which(a.Program)
	if path == "" {
		return value.False, nil
	}
	libraries, err := program.New("ldd", "libc-bin").Query(c.Host, path)
	return value.Bool(strings.Contains(libraries.Stdout, "libfuse")), err
}
