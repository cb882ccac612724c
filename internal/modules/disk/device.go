package disk

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/blockdev"
	"pinch/internal/system/mounts"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type (
	deviceArgs struct {
		Device string `arg:"device" doc:"The device."`
	}
	formatArgs struct {
		deviceArgs
		blockdev.Format
	}
	pathArgs struct {
		Path string `arg:"path" doc:"The path."`
	}
	dumpArgs struct {
		deviceArgs
		Names []string `arg:"args=None" doc:"Only these, such as getra."`
	}
	tuneArgs struct {
		deviceArgs
		blockdev.Tuning
	}
	tagArgs struct {
		Device string `arg:"device=None" doc:"Only this device."`
		Token  string `arg:"token=None" doc:"Only those with a tag, such as LABEL=data."`
	}
)

func devices() []*minion.Function {
	return []*minion.Function{
		call.Declare("disk.blkid", "Returns the tags of each device, such as TYPE and UUID.", func(c *minion.Context, a *tagArgs) (value.Value, error) {
			return blockdev.Tags(c.Host, program.Options{}.Value("--match-token", a.Token).Switch("--", true).Switch(a.Device, a.Device != "")...)
		}),
		call.Declare("disk.fstype", "Returns the kind of a device's file system or partition table, or ''.", func(c *minion.Context, a *deviceArgs) (value.Value, error) {
			kind, err := blockdev.Content(c.Host, a.Device)
			return value.String(kind), err
		}),
		call.Declare("disk.format", "Puts a file system on a device.", format),
		call.Declare("disk.get_fstype_from_path", "Returns the kind of the file system on which a path lies.", func(c *minion.Context, a *pathArgs) (value.Value, error) {
			entry, err := mounts.Holding(c.Host, a.Path)
			if err != nil {
				return nil, err
			}
			return value.String(entry.Type), nil
		}),
		minion.DeclareAction("disk.wipe", "Erases the signatures of all that is on a device.", func(_ *minion.Context, a *deviceArgs) system.Action {
			return blockdev.Wipe(a.Device)
		}),
		minion.DeclareAction("disk.resize2fs", "Makes an ext file system fill its device.", func(_ *minion.Context, a *deviceArgs) system.Action {
			return blockdev.Grow(a.Device)
		}),
		call.Declare("disk.dump", "Returns the kernel's figures for a device.", func(c *minion.Context, a *dumpArgs) (value.Value, error) {
			return blockdev.Dump(c.Host, a.Device, a.Names...)
		}),
		call.Declare("disk.tune", "Sets how the kernel treats a device, and returns those figures.", tune),
	}
}

func format(c *minion.Context, a *formatArgs) (value.Value, error) {
	have, err := blockdev.Content(c.Host, a.Device)
	if err != nil {
		return nil, err
	}
	action, err := a.Over(a.Device, have)
	if err != nil {
		return nil, err
	}
	return c.Attempt(action)
}

func tune(c *minion.Context, a *tuneArgs) (value.Value, error) {
	var figures []string
	for _, s := range a.Settings() {
		figures = append(figures, s.Figure)
	}
	if _, err := c.Answer(blockdev.Tune(a.Device, a.Settings()), nil); err != nil {
		return nil, err
	}
	return blockdev.Dump(c.Host, a.Device, figures...)
}
