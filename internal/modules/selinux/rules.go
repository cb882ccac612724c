package selinux

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

func ruleFunctions() []*minion.Function {
	return []*minion.Function{
		call.Declare("selinux.filetype_id_to_string", "Spells out semanage's letter for a type of file.", func(_ *minion.Context, a *letterArgs) (value.Value, error) {
			name, err := selinux.FileType(a.Letter)
			return value.String(name), err
		}),
		call.Declare("selinux.fcontext_get_policy", "Describes a rule for the labels of files, or gives None.", getFileRule),
		call.Declare("selinux.fcontext_add_policy", "Adds or changes a rule for the labels of files.", func(c *minion.Context, a *selinux.FileRuleArgs) (value.Value, error) {
			rule, _, err := a.Find(c.Host)
			return run(c, a.Set(rule != nil), err)
		}),
		call.Declare("selinux.fcontext_delete_policy", "Removes a rule for the labels of files.", func(c *minion.Context, a *selinux.FileRuleArgs) (value.Value, error) {
			return run(c, a.Delete(), nil)
		}),
		call.Declare("selinux.fcontext_policy_is_applied", "Gives '' if the labels are the policy's, and else what restorecon would change.", isApplied),
		call.Declare("selinux.fcontext_apply_policy", "Gives files the labels that the policy has for them.", applyPolicy),
		call.Declare("selinux.port_get_policy", "Describes the rule of a port, or gives None.", getPortRule),
		call.Declare("selinux.port_add_policy", "Gives a port a type.", setPortRule(false)),
		call.Declare("selinux.port_modify_policy", "Gives a port another type.", setPortRule(true)),
		call.Declare("selinux.port_delete_policy", "Removes the rule of a port.", func(c *minion.Context, a *deletePortArgs) (value.Value, error) {
			port, err := a.Subject()
			return run(c, port.Delete(), err)
		}),
	}
}

type (
	letterArgs struct {
		Letter string `arg:"filetype='a'" doc:"One of afdcbslp."`
	}
	pathArgs struct {
		Name      string `arg:"name" doc:"The path."`
		Recursive bool   `arg:"recursive=False" doc:"All under it too."`
	}
	setPortArgs struct {
		selinux.PortArgs
		Range string `arg:"sel_range=None" doc:"The SELinux range."`
	}
	deletePortArgs struct {
		selinux.PortArgs
		_ call.Order `arg:"name protocol port"`
	}
)

// run answers as cmd.run_all does, unless the command could not be put together.
func run(c *minion.Context, command selinux.Command, err error) (*value.Dict, error) {
	if err != nil {
		return nil, err
	}
	return c.RunStep(func(w system.Writer) (process.Result, error) { return process.Run(w, process.Command{Argv: command}) })
}

func getFileRule(c *minion.Context, a *selinux.FileRuleArgs) (value.Value, error) {
	rule, matches, err := a.Find(c.Host)
	if !matches {
		return value.None, err
	}
	return rule, nil
}

func isApplied(c *minion.Context, a *pathArgs) (value.Value, error) {
	wrong, err := selinux.Relabellings(c.Host, a.Name, a.Recursive)
	lines := make([]string, len(wrong))
	for i, words := range wrong {
		lines[i] = strings.Join(words, " ")
	}
	return value.String(strings.Join(lines, "\n")), err
}

func applyPolicy(c *minion.Context, a *pathArgs) (value.Value, error) {
	changes, err := selinux.Mislabelled(c.Host, a.Name, a.Recursive)
	ran, err := run(c, selinux.Relabel(a.Name, a.Recursive), err)
	if err != nil {
		return nil, err
	}
	return ran.Set("changes", changes), nil
}

func getPortRule(c *minion.Context, a *selinux.PortArgs) (value.Value, error) {
	port, err := a.Subject()
	if err != nil {
		return nil, err
	}
	rule, matches, err := port.Find(c.Host)
	if !matches {
		return value.None, err
	}
	return rule, nil
}

func setPortRule(exists bool) func(*minion.Context, *setPortArgs) (value.Value, error) {
	return func(c *minion.Context, a *setPortArgs) (value.Value, error) {
		port, err := a.Subject()
		return run(c, port.Set(exists, a.Range), err)
	}
}
