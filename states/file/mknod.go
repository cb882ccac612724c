package file

import (
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

type mknodArgs struct {
	Name  string `arg:"name" doc:"The special file."`
	Type  string `arg:"ntype" doc:"c for a character device, b for a block device, p for a pipe."`
	Major int    `arg:"major=0" doc:"The device's major number."`
	Minor int    `arg:"minor=0" doc:"The device's minor number."`
	ownerArgs
	Mode *files.Mode `arg:"mode='0600'" doc:"The permissions."`
	_    call.Strays `arg:"**kwargs"`
}

func mknod(c *state.Context, a *mknodArgs) (state.Result, error) {
	kind, title, err := files.NodeKind(a.Type)
	if err != nil {
		return state.Result{}, call.BadArgument("ntype", "%v", err)
	}
	path, err := absolute(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	want, err := a.resolve(c)
	if err != nil {
		return state.Result{}, err
	}
	want.Mode = a.Mode
	device := unix.Mkdev(uint32(a.Major), uint32(a.Minor)) //nolint:gosec // The kernel checks them.
	switch info, err := files.Stat(c.Host, path); {
	case err != nil:
		return state.Result{}, err
	case info == nil:
	case info.Kind != kind:
		return state.Result{}, system.InTheWay("File %s exists and is not a %s. Refusing to continue", path, strings.ToLower(title))
	case kind != files.Pipe && info.Special != device:
		return state.Result{}, system.InTheWay("%s %s exists and has a different major/minor %d/%d. Refusing to continue", title, path, unix.Major(info.Special), unix.Minor(info.Special))
	case want.Unmet(info).IsZero():
		return state.Done("%s %s is in the correct state", title, path), nil
	default:
		return setAttrs(c, path, want, info, "")
	}
	folder, _ := foldersFor(c, path)
	return c.Change(state.Change{
		Comment: title + " " + path + " is set to be created",
		Expect: func(f *system.Forecast) {
			files.ExpectDirs(f, folder, want.Moded(nil).Attrs)
			files.ExpectNode(f, path, kind, want.Attrs)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := files.MakeDirs(w, folder, want.Moded(nil).Attrs); err != nil {
				return state.Result{}, err
			}
			return state.Result{Changes: changed("new", title+" "+path+" created.")}, files.MakeNode(w, path, kind, device, want.Attrs)
		},
	})
}
