package selinux

import (
	"cmp"
	"fmt"
	"strings"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/selinux"
	"pinch/internal/value"
)

type (
	fileRuleArgs struct {
		Name     string `arg:"name" doc:"A regular expression for paths."`
		Type     string `arg:"sel_type=None" doc:"The SELinux type."`
		FileType string `arg:"filetype='a'" doc:"semanage's letter for the type of file."`
		User     string `arg:"sel_user=None" doc:"The SELinux user."`
		Level    string `arg:"sel_level=None" doc:"The SELinux level."`
	}
	appliedArgs struct {
		Name      string `arg:"name" doc:"The path."`
		Recursive bool   `arg:"recursive=False" doc:"All under it too."`
	}
	portArgs struct {
		Name     string `arg:"name" doc:"The protocol and port, such as 'tcp/8080'."`
		Type     string `arg:"sel_type=None" doc:"The SELinux type."`
		Protocol string `arg:"protocol=None" doc:"tcp or udp, if the name does not say."`
		Port     string `arg:"port=None" doc:"The port or range, if the name does not say."`
	}
	portPresentArgs struct {
		portArgs
		Range string `arg:"sel_range=None" doc:"The SELinux range."`
	}
)

func orNone(rule *value.Dict) value.Value {
	if rule == nil {
		return value.None
	}
	return rule
}

// find returns the rule for the pattern, and whether it has the label that is asked for.
func (a *fileRuleArgs) find(h *system.Host) (rule *value.Dict, fileType string, matches bool, err error) {
	if fileType, err = selinux.FileType(a.FileType); err == nil {
		rule, err = selinux.FileRule(h, a.Name, fileType)
	}
	has := func(key, wanted string) bool { return wanted == "" || rule.Text(key) == wanted }
	return rule, fileType, rule != nil && has("sel_type", a.Type) && has("sel_user", a.User) && has("sel_level", a.Level), err
}

func fileRulePresent(c *state.Context, a *fileRuleArgs) (state.Result, error) {
	if a.Type == "" {
		return state.Fail("sel_type is needed"), nil
	}
	rule, fileType, matches, err := a.find(c.Host)
	if err != nil || matches {
		return state.Done(`SELinux policy for "%s" already present with specified filetype "%s" and sel_type "%s".`, a.Name, fileType, a.Type), err
	}
	action := "--add"
	if rule != nil {
		action = "--modify"
	}
	added := value.NewDict().Set(a.Name, value.NewDict().Set("filetype", value.String(fileType)).Set("sel_type", value.String(a.Type)))
	command := semanage("fcontext", action, a.Name, "--ftype="+a.FileType, "--type="+a.Type, "--seuser="+a.User, "--range="+a.Level)
	return c.Carry(command, state.Result{}, state.Result{Changes: state.OldNew(value.NewDict(), added)})
}

func fileRuleAbsent(c *state.Context, a *fileRuleArgs) (state.Result, error) {
	rule, _, matches, err := a.find(c.Host)
	if err != nil || !matches {
		return state.Done(`SELinux policy for "%s" already absent with specified filetype "%s" and sel_type "%s".`, a.Name, a.FileType, cmp.Or(a.Type, "None")), err
	}
	outcome := state.Result{Changes: state.OldNew(value.NewDict().Set(a.Name, rule), value.NewDict())}
	return c.Carry(semanage("fcontext", "--delete", a.Name, "--ftype="+a.FileType), outcome, outcome)
}

func applied(c *state.Context, a *appliedArgs) (state.Result, error) {
	changes, err := selinux.Mislabelled(c.Host, a.Name, a.Recursive)
	if err != nil || changes.Len() == 0 {
		return state.Done(`SElinux policies are already applied for filespec "%s"`, a.Name), err
	}
	return c.Carry(selinux.Relabel(a.Name, a.Recursive, "-F"), state.Result{}, state.Result{Changes: changes})
}

func (a *portArgs) subject() (protocol, port string, err error) {
	for _, text := range []string{a.Name, a.Protocol + "/" + a.Port} {
		protocol, port, _ = strings.Cut(text, "/")
		if (protocol == "tcp" || protocol == "udp") && port != "" && strings.Trim(port, "0123456789-") == "" {
			return protocol, port, nil
		}
	}
	return "", "", fmt.Errorf("%q is not like 'tcp/8080', and protocol and port do not say either", a.Name)
}

// ensure makes the port have the type, or not have it.
func (a *portArgs) ensure(c *state.Context, present bool, options ...string) (state.Result, error) {
	protocol, port, err := a.subject()
	if err != nil {
		return state.Result{}, err
	}
	rule, err := selinux.PortRule(c.Host, protocol, port, a.Type)
	word, action := "present", "--add"
	if !present {
		word, action = "absent", "--delete"
	} else if rule != nil {
		action = "--modify"
	}
	if has := rule != nil && (a.Type == "" || rule.Text("sel_type") == a.Type); err != nil || has == present {
		return state.Done(`SELinux policy for "%s" already %s with specified sel_type "%s", protocol "%s" and port "%s".`,
			a.Name, word, cmp.Or(a.Type, "None"), cmp.Or(a.Protocol, "None"), cmp.Or(a.Port, "None")), err
	}
	return c.Change(state.Change{Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
		if err := semanage("port", action, port, append(options, "--proto="+protocol)...).Apply(w); err != nil {
			return state.Result{}, err
		}
		after, err := selinux.PortRule(w.Host(), protocol, port, a.Type)
		return state.Result{Changes: state.OldNew(orNone(rule), orNone(after))}, err
	}})
}

func portPresent(c *state.Context, a *portPresentArgs) (state.Result, error) {
	if a.Type == "" {
		return state.Fail("sel_type is needed"), nil
	}
	return a.ensure(c, true, "--type="+a.Type, "--range="+a.Range)
}

func portAbsent(c *state.Context, a *portArgs) (state.Result, error) { return a.ensure(c, false) }
