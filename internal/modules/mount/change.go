package mount

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/mounts"
	"pinch/internal/value"
)

func changing() []*minion.Function {
	return []*minion.Function{
		call.Declare("mount.mount", "Mounts a file system.", mounting(false)),
		call.Declare("mount.remount", "Gives a mounted file system other options, or mounts it.", mounting(true)),
		call.Declare("mount.umount", "Frees a mount point.", func(c *minion.Context, a *unmountArgs) (value.Value, error) {
			if active, err := mounts.At(c.Host, a.Name); active == nil {
				return value.String(a.Name + " does not have anything mounted"), err
			}
			return c.Answer(func(w system.Writer) error { return mounts.Unmount(w, a.User, a.Name, a.Lazy) }, value.True)
		}),
		call.Declare("mount.swapon", "Activates a swap area, and describes it.", swapOn),
		call.Declare("mount.swapoff", "Takes a swap area out of use. Gives None if it was not in use.", swapOff),
		call.Declare("mount.set_fstab", "Adds or changes an entry of fstab. Returns 'new', 'change' or 'present'.", setFstab),
		minion.DeclareEdit("mount.rm_fstab", "Takes an entry out of fstab.",
			func(c *minion.Context, a *removeArgs) (mounts.Fstab, error) {
				return mounts.OpenFstab(c.Host, a.Config)
			},
			func(f mounts.Fstab, a *removeArgs) (value.Value, error) {
				f.Remove(a.Name, a.Device)
				return value.True, nil
			}),
	}
}

type (
	deviceArgs struct {
		pointArgs
		Device string `arg:"device" doc:"What is mounted."`
	}
	mountArgs struct {
		deviceArgs
		Create  bool             `arg:"mkmnt=False" doc:"Create the mount point."`
		Type    string           `arg:"fstype='auto'" doc:"The kind of file system."`
		Options []string         `arg:"opts='defaults'" doc:"The options."`
		User    string           `arg:"user=None" doc:"Who runs mount."`
		_       call.Unsupported `arg:"util='mount'"`
	}
	unmountArgs struct {
		pointArgs
		_    call.Ignored     `arg:"device=None"`
		User string           `arg:"user=None" doc:"Who runs umount."`
		_    call.Unsupported `arg:"util='mount'"`
		Lazy bool             `arg:"lazy=False" doc:"Even while it is in use."`
	}
	swapArgs struct {
		Name string `arg:"name" doc:"The device or file."`
	}
	swapOnArgs struct {
		swapArgs
		Priority *int `arg:"priority=None" doc:"Areas with a higher one fill first."`
	}
	setArgs struct {
		deviceArgs
		Type    string   `arg:"fstype" doc:"The kind of file system."`
		Options []string `arg:"opts='defaults'" doc:"The options."`
		Dump    string   `arg:"dump=0" doc:"The fifth field."`
		Pass    string   `arg:"pass_num=0" doc:"The sixth field."`
		fstabArgs
		Test    bool     `arg:"test=False" doc:"Change nothing."`
		MatchOn []string `arg:"match_on='auto'" doc:"The fields by which an entry is the same one."`
		Keep    bool     `arg:"not_change=False" doc:"Leave an entry that is the same one as it is."`
	}
	removeArgs struct {
		deviceArgs
		fstabArgs
	}
)

func mounting(again bool) func(*minion.Context, *mountArgs) (value.Value, error) {
	return func(c *minion.Context, a *mountArgs) (value.Value, error) {
		e := mounts.Entry{Device: a.Device, Point: a.Name, Type: a.Type, Options: a.Options}
		return system.Write(c.Host, func(w system.Writer) (_ value.Value, err error) {
			if active, _ := mounts.At(c.Host, a.Name); again && active != nil {
				return value.True, mounts.Remount(w, a.User, e)
			}
			if a.Create {
				err = files.MakeDirs(w, a.Name, files.Attrs{})
			}
			if err == nil {
				err = mounts.Mount(w, a.User, e)
			}
			return value.True, err
		})
	}
}

func setFstab(c *minion.Context, a *setArgs) (value.Value, error) {
	f, err := mounts.OpenFstab(c.Host, a.Config)
	if err != nil {
		return nil, err
	}
	options, outcome := strings.Split(strings.Join(a.Options, ","), ","), value.String("new")
	switch replaced, err := f.Set(mounts.Entry{Device: a.Device, Point: a.Name, Type: a.Type, Options: options, Dump: a.Dump, Pass: a.Pass}, a.MatchOn...); {
	case !f.Changed() || replaced && a.Keep:
		return value.String("present"), err
	case replaced:
		outcome = "change"
	}
	if a.Test {
		return outcome, nil
	}
	return c.Carry(f, outcome)
}

func swapOn(c *minion.Context, a *swapOnArgs) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (_ value.Value, err error) {
		isNew := mounts.Swap(w.Host(), a.Name) == nil
		if isNew {
			err = mounts.SwapOn(w, a.Name, a.Priority)
		}
		return value.NewDict().Set("stats", mounts.Swap(w.Host(), a.Name).Clone()).Set("new", value.Bool(isNew)), err
	})
}

func swapOff(c *minion.Context, a *swapArgs) (value.Value, error) {
	if mounts.Swap(c.Host, a.Name) == nil {
		return value.None, nil
	}
	return c.Attempt(func(w system.Writer) error { return mounts.SwapOff(w, a.Name) })
}
