package selinux

import (
	"cmp"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

type (
	fileRuleArgs struct {
		selinux.FileRuleArgs
		_ call.Order `arg:"name sel_type"`
	}
	appliedArgs struct {
		Name      string `arg:"name" doc:"The path."`
		Recursive bool   `arg:"recursive=False" doc:"All under it too."`
	}
	portPresentArgs struct {
		selinux.PortArgs
		Range string `arg:"sel_range=None" doc:"The SELinux range."`
	}
)

func orNone(rule *value.Dict) value.Value {
	if rule == nil {
		return value.None
	}
	return rule
}

func fileRulePresent(c *state.Context, a *fileRuleArgs) (state.Result, error) {
	if a.Type == "" {
		return state.Fail("sel_type is needed"), nil
	}
	rule, matches, err := a.Find(c.Host)
	fileType, _ := selinux.FileType(a.FileType) // Find has checked it.
	if err != nil || matches {
		return state.Done(`SELinux policy for "%s" already present with specified filetype "%s" and sel_type "%s".`, a.Name, fileType, a.Type), err
	}
	added := value.NewDict().Set(a.Name, value.NewDict().Set("filetype", value.String(fileType)).Set("sel_type", value.String(a.Type)))
	return c.Carry(a.Set(rule != nil), state.Result{}, state.Result{Changes: state.OldNew(value.NewDict(), added)})
}

func fileRuleAbsent(c *state.Context, a *selinux.FileRuleArgs) (state.Result, error) {
	rule, matches, err := a.Find(c.Host)
	if err != nil || !matches {
		return state.Done(`SELinux policy for "%s" already absent with specified filetype "%s" and sel_type "%s".`, a.Name, a.FileType, cmp.Or(a.Type, "None")), err
	}
	outcome := state.Result{Changes: state.OldNew(value.NewDict().Set(a.Name, rule), value.NewDict())}
	return c.Carry(a.Delete(), outcome, outcome)
}

func applied(c *state.Context, a *appliedArgs) (state.Result, error) {
	changes, err := selinux.Mislabelled(c.Host, a.Name, a.Recursive)
	if err != nil || changes.Len() == 0 {
		return state.Done(`SElinux policies are already applied for filespec "%s"`, a.Name), err
	}
	return c.Carry(selinux.Relabel(a.Name, a.Recursive), state.Result{}, state.Result{Changes: changes})
}

// ensurePort makes the port have the type, or not have it.
func ensurePort(c *state.Context, a *selinux.PortArgs, present bool, selRange string) (state.Result, error) {
	port, err := a.Subject()
	if err != nil {
		return state.Result{}, err
	}
	rule, has, err := port.Find(c.Host)
	word, command := "present", port.Set(rule != nil, selRange)
	if !present {
		word, command = "absent", port.Delete()
	}
	if err != nil || has == present {
		return state.Done(`SELinux policy for "%s" already %s with specified sel_type "%s", protocol "%s" and port "%s".`,
			a.Name, word, cmp.Or(a.Type, "None"), cmp.Or(a.Protocol, "None"), cmp.Or(a.Port, "None")), err
	}
	return c.Change(state.Change{Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
		if err := command.Apply(w); err != nil {
			return state.Result{}, err
		}
		after, _, err := port.Find(w.Host())
		return state.Result{Changes: state.OldNew(orNone(rule), orNone(after))}, err
	}})
}

func portPresent(c *state.Context, a *portPresentArgs) (state.Result, error) {
	if a.Type == "" {
		return state.Fail("sel_type is needed"), nil
	}
	return ensurePort(c, &a.PortArgs, true, a.Range)
}

func portAbsent(c *state.Context, a *selinux.PortArgs) (state.Result, error) {
	return ensurePort(c, a, false, "")
}
