package file

import (
	"cmp"

	"pinch/internal/minion"
	"pinch/internal/system"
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
