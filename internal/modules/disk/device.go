package disk

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/blockdev"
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
