package file

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

func restorecon(c *minion.Context, a *struct {
	pathArgs
	Recursive bool `arg:"recursive=False" doc:"All under it too."`
},
) (value.Value, error) {
	return c.Attempt(selinux.Relabel(a.path(c), a.Recursive).Apply)
}

func setContext(c *minion.Context, a *struct {
	pathArgs
	User    string `arg:"user=None" doc:"The SELinux user."`
	Role    string `arg:"role=None" doc:"The SELinux role."`
	Type    string `arg:"type=None" doc:"The SELinux type."`
	Range   string `arg:"range=None" doc:"The SELinux range."`
	Persist bool   `arg:"persist=False" doc:"Add it to the policy, so that a relabelling keeps it."`
},
) (value.Value, error) {
	label, err := selinux.LabelOf(c.Host, a.path(c))
	if err != nil {
		return nil, err
	}
	for i, part := range []string{a.User, a.Role, a.Type, a.Range} {
		label[i] = cmp.Or(part, label[i])
	}
	return c.Answer(func(w system.Writer) error { return label.Set(w, a.path(c), a.Persist) }, value.String(label.String()))
}

type chattrArgs struct {
	Paths      []string `arg:"*files" doc:"The files."`
	Operator   string   `arg:"operator" doc:"add or remove."`
	Attributes string   `arg:"attributes" doc:"The letters of chattr."`
	Options    string   `arg:"flags=None" doc:"R for all under a folder too, and f to go on after a failure. V has no effect."`
	Version    *int     `arg:"version=None" doc:"The generation number to give them."`
}

func chattr(c *minion.Context, a *chattrArgs) (value.Value, error) {
	if a.Operator != "add" && a.Operator != "remove" {
		return nil, call.BadArgument("operator", "the operator must be add or remove")
	}
	if strings.Trim(a.Options, "RVf") != "" {
		return nil, call.BadArgument("flags", "the flags are R, V and f, not '%s'", a.Options)
	}
	paths, err := a.targets(c.Host)
	if err != nil {
		return nil, err
	}
	letters := map[string]string{a.Operator: a.Attributes}
	return c.Answer(func(w system.Writer) error {
		for _, path := range paths {
			err := files.ChangeFlags(w, path, letters["add"], letters["remove"])
			if err == nil && a.Version != nil {
				err = files.SetGeneration(w, path, *a.Version)
			}
			if err != nil && !strings.Contains(a.Options, "f") {
				return err
			}
		}
		return nil
	}, value.True)
}

func (a *chattrArgs) targets(h *system.Host) (paths []string, err error) {
	for _, path := range a.Paths {
		if paths = append(paths, path); err == nil && strings.Contains(a.Options, "R") && files.IsDir(h, path) {
			err = files.Walk(h, path, func(e files.Entry, _ int) bool {
				if e.Kind == files.Regular || e.Kind == files.Folder {
					paths = append(paths, e.Path)
				}
				return true
			})
		}
	}
	return paths, err
}
