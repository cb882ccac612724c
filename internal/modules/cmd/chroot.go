package cmd

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
	"pinch/internal/words"
)

type chrootArgs struct {
	Root string `arg:"root" doc:"The folder."`
	runArgs
	Binds []string `arg:"binds=None" doc:"Folders of this host that show at the same place inside."`
}

// enterRoot takes the folder, the folders to bind, "--", and then the arguments of chroot.
const enterRoot = `root=$1; shift
mkdir -p "$root/proc"; mount -t proc proc "$root/proc"
while [ "$1" != -- ]; do mkdir -p "$root$1"; mount --rbind "$1" "$root$1"; shift; done
shift; exec chroot "$@"`

// runChroot gives the command namespaces of its own, so that its mounts and its daemons end with it.
func runChroot(c *minion.Context, a *chrootArgs) (value.Value, error) {
	if i := slices.IndexFunc(append(a.Binds, a.Root), func(path string) bool { return !strings.HasPrefix(path, "/") }); i >= 0 {
		return nil, call.BadArgument("", "cmd.run_chroot needs absolute paths")
	}
	if !files.IsDir(c.Host, a.Root) {
		return nil, call.BadArgument("root", "%s is not a folder", a.Root)
	}
	if err := a.Render(c, &a.Command); err != nil {
		return nil, err
	}
	inner := "/bin/sh"
	if files.Exists(c.Host, a.Root+"/bin/bash") {
		inner = "/bin/bash"
	}
	argv := slices.Concat(
		[]string{"unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", enterRoot, "sh", a.Root, "/dev", "/sys"}, a.Binds,
		program.Options{"--"}.Value("--userspec", strings.TrimSuffix(a.Runas+":"+a.Group, ":")),
		[]string{a.Root, inner, "-c", cmp.Or(a.Command.Text, words.Join(a.Command.Argv))},
	)
	a.Command, a.Runas, a.Group, a.Template = shell.Line{Argv: argv}, "", "", ""
	return view(all).run(func(*shell.Options) {})(c, &a.runArgs)
}
