package shell

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/words"
)

// enterRoot takes the folder, the folders to bind, "--", and then the arguments of chroot.
const enterRoot = `root=$1; shift
mkdir -p "$root/proc"; mount -t proc proc "$root/proc"
while [ "$1" != -- ]; do mkdir -p "$root$1"; mount --rbind "$1" "$root$1"; shift; done
shift; exec chroot "$@"`

// Confine returns a command that runs a rendered line in a root file system, and takes the user and group
// over from the options. It has namespaces of its own, so that its mounts and its daemons end with it.
func (o *Options) Confine(h *system.Host, root string, binds []string, line Line) (Line, error) {
	if slices.ContainsFunc(append(binds, root), func(path string) bool { return !strings.HasPrefix(path, "/") }) {
		return line, call.BadArgument("", "cmd.run_chroot needs absolute paths")
	}
	if !files.IsDir(h, root) {
		return line, call.BadArgument("root", "%s is not a folder", root)
	}
	inner := "/bin/sh"
	if files.Exists(h, root+"/bin/bash") {
		inner = "/bin/bash"
	}
	argv := slices.Concat(
		[]string{"unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", enterRoot, "sh", root, "/dev", "/sys"}, binds,
		program.Options{"--"}.Value("--userspec", strings.TrimSuffix(o.Runas+":"+o.Group, ":")),
		[]string{root, inner, "-c", cmp.Or(line.Text, words.Join(line.Argv))},
	)
	o.Runas, o.Group, o.Template = "", "", ""
	return Line{Argv: argv}, nil
}
