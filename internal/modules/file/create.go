package file

import (
	"cmp"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

type attrsArgs struct {
	User  value.Value `arg:"user=None" doc:"The owner."`
	Group value.Value `arg:"group=None" doc:"The group."`
	Mode  *files.Mode `arg:"mode=None" doc:"The permissions."`
}

func (a *attrsArgs) owner(c *minion.Context) (owner.Owner, error) {
	want, err := owner.Resolve(c.Host, a.User, a.Group)
	return want.Moded(a.Mode), err
}

func (a *attrsArgs) makeDirs(c *minion.Context, folder string, result value.Value) (value.Value, error) {
	want, err := a.owner(c)
	if err != nil {
		return nil, err
	}
	return c.Answer(func(w system.Writer) error {
		return files.MakeDirs(w, owner.ExpandHome(c.Host, folder), want.Attrs)
	}, result)

}

func mkdir(c *minion.Context, a *struct {
	Path string `arg:"dir_path" doc:"The folder."`
	attrsArgs
},
) (value.Value, error) {
	return a.makeDirs(c, a.Path, value.True)
}

func makedirs(c *minion.Context, a *struct {
	pathArgs
	attrsArgs
},
) (value.Value, error) {
	folder := filepath.Dir(a.path(c))
	if files.IsDir(c.Host, folder) {
		return value.String("Directory '" + folder + "' already exists"), nil
	}
	return a.makeDirs(c, folder, nil)
}

func makedirsPerms(c *minion.Context, a *struct {
	nodeArgs
	attrsArgs
},
) (value.Value, error) {
	a.Mode = cmp.Or(a.Mode, new(files.Mode(0o755)))
	return a.makeDirs(c, a.Name, nil)
}

type deviceArgs struct {
	nodeArgs
	Major int `arg:"major=0" doc:"The device's major number."`
	Minor int `arg:"minor=0" doc:"The device's minor number."`
	attrsArgs
}

func mknod(c *minion.Context, a *struct {
	deviceArgs
	Type string     `arg:"ntype" doc:"c, b or p."`
	_    call.Order `arg:"name ntype"`
},
) (value.Value, error) {
	return a.create(c, a.Type, 0o600)
}

func mknodDevice(letter string) func(*minion.Context, *deviceArgs) (value.Value, error) {
	return func(c *minion.Context, a *deviceArgs) (value.Value, error) { return a.create(c, letter, 0o660) }
}

func mknodPipe(c *minion.Context, a *struct {
	nodeArgs
	attrsArgs
},
) (value.Value, error) {
	return mknodDevice("p")(c, &deviceArgs{nodeArgs: a.nodeArgs, attrsArgs: a.attrsArgs})
}

func (a *deviceArgs) create(c *minion.Context, letter string, mode files.Mode) (value.Value, error) {
	kind, title, kindErr := files.NodeKind(letter)
	want, err := owner.Resolve(c.Host, a.User, a.Group)
	if err = cmp.Or(kindErr, err); err != nil {
		return nil, err
	}
	result := value.NewDict().Set("name", value.String(a.Name)).Set("changes", value.NewDict().Set("new", value.String(title+" "+a.Name+" created."))).
		Set("comment", value.String("")).Set("result", value.True)
	return c.Answer(func(w system.Writer) error {
		if err := files.MakeDirs(w, filepath.Dir(a.Name), want.Attrs); err != nil {
			return err
		}
		device := unix.Mkdev(uint32(a.Major), uint32(a.Minor))
		return files.MakeNode(w, a.Name, kind, device, want.WithMode(*cmp.Or(a.Mode, &mode)))
	}, result)

}

type linkArgs struct {
	Target string `arg:"src" doc:"What the link leads to."`
	pathArgs
}

func symlink(c *minion.Context, a *struct {
	linkArgs
	Force  bool         `arg:"force=False" doc:"Replace a file or symlink."`
	Atomic bool         `arg:"atomic=False" doc:"Like force. It is always replaced in one step."`
	_      call.Ignored `arg:"follow_symlinks=True"`
},
) (value.Value, error) {
	path, err := absolute(c, a.Path)
	if err != nil {
		return nil, err
	}
	if target, err := files.Readlink(c.Host, path); err == nil && filepath.Clean(target) == filepath.Clean(a.Target) {
		return value.True, nil
	}
	if taken, _ := files.Lstat(c.Host, path); taken != nil && !a.Force && !a.Atomic {
		return nil, fmt.Errorf("%s exists; force=True would replace it", path)
	}
	return c.Answer(func(w system.Writer) error { return files.Symlink(w, a.Target, path, files.Attrs{}) }, value.True)
}

func link(c *minion.Context, a *linkArgs) (value.Value, error) {
	if taken, _ := files.Lstat(c.Host, a.path(c)); taken != nil {
		return nil, fmt.Errorf("%s exists", a.Path)
	}
	return c.Answer(func(w system.Writer) error { return files.HardLink(w, owner.ExpandHome(c.Host, a.Target), a.path(c)) }, value.True)
}
