package selinux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Command is a change to the policy. It is a system.Plan.
type Command []string

// Expect is the dry run's twin of Apply. A policy module may bring any boolean or type.
func (Command) Expect(f *system.Forecast) { f.ExpectAnything() }

// Apply runs the command.
func (c Command) Apply(w system.Writer) error { return process.Do(w, process.Command{Argv: c}) }

// Switch reads the many spellings of "on" and "off".
func Switch(v value.Value) (string, error) {
	switch strings.ToLower(value.Str(v)) {
	case "1", "on", "yes", "true", "enabled":
		return "on", nil
	case "0", "off", "no", "false", "disabled":
		return "off", nil
	}
	return "", fmt.Errorf("%s is neither on nor off", value.Repr(v))
}

// SetBooleans takes settings such as "name=on".
func SetBooleans(settings []string, persist bool) Command {
	return slices.Concat([]string{"setsebool"}, program.When(persist, "-P"), settings)
}

// Module returns one of the actions install, remove, enable and disable.
func Module(action, name string) Command { return Command{"semodule", "--" + action + "=" + name} }

// SwitchModule takes "on" or "off".
func SwitchModule(name, setting string) Command {
	return Module(map[string]string{"on": "enable", "off": "disable"}[setting], name)
}

// Relabel gives a path the labels that the policy has for it.
func Relabel(path string, recursive bool) Command { return restorecon("-F", path, recursive) }

func restorecon(option, path string, recursive bool) Command {
	return slices.Concat([]string{"restorecon", option, "-v"}, program.When(recursive, "-R"), []string{"--", path})
}

// FileRuleArgs describe a rule for the labels of files. Embed them.
type FileRuleArgs struct {
	Name     string `arg:"name" doc:"A regular expression for paths."`
	FileType string `arg:"filetype='a'" doc:"semanage's letter for the type of file."`
	Type     string `arg:"sel_type=None" doc:"The SELinux type."`
	User     string `arg:"sel_user=None" doc:"The SELinux user."`
	Level    string `arg:"sel_level=None" doc:"The SELinux level."`
}

// Find returns the rule for the pattern or nil, and whether it has the label that is asked for.
func (a *FileRuleArgs) Find(h *system.Host) (rule *value.Dict, matches bool, err error) {
	fileType, err := FileType(cmp.Or(a.FileType, "a"))
	if err == nil {
		rule, err = fileRule(h, a.Name, fileType)
	}
	has := func(key, wanted string) bool { return wanted == "" || rule.Text(key) == wanted }
	return rule, rule != nil && has("sel_type", a.Type) && has("sel_user", a.User) && has("sel_level", a.Level), err
}

// Set adds the rule, or changes the one that exists.
func (a *FileRuleArgs) Set(exists bool) Command {
	options := program.Options{}.Value("--ftype", a.FileType).Value("--type", a.Type).Value("--seuser", a.User).Value("--range", a.Level)
	return semanage("fcontext", addOrModify(exists), a.Name, options)
}

// Delete removes the rule.
func (a *FileRuleArgs) Delete() Command {
	return semanage("fcontext", "--delete", a.Name, program.Options{}.Value("--ftype", a.FileType))
}

// PortArgs name a port and its type. Embed them.
type PortArgs struct {
	Name     string `arg:"name" doc:"The protocol and port, such as 'tcp/8080'."`
	Type     string `arg:"sel_type=None" doc:"The SELinux type."`
	Protocol string `arg:"protocol=None" doc:"tcp or udp, if the name does not say."`
	Port     string `arg:"port=None" doc:"The port or range, if the name does not say."`
}

// Port is a port or a range of them, with the type that is asked for or "".
type Port struct{ protocol, number, selType string }

// Subject reads the port from the name, or else from the other arguments.
func (a *PortArgs) Subject() (Port, error) {
	for _, text := range []string{a.Name, a.Protocol + "/" + a.Port} {
		protocol, number, _ := strings.Cut(text, "/")
		if (protocol == "tcp" || protocol == "udp") && number != "" && strings.Trim(number, "0123456789-") == "" {
			return Port{protocol, number, a.Type}, nil
		}
	}
	return Port{}, fmt.Errorf("%q is not like 'tcp/8080', and protocol and port do not say either", a.Name)
}

// Set adds the port's rule, or changes the one that exists.
func (p Port) Set(exists bool, selRange string) Command {
	return semanage("port", addOrModify(exists), p.number, program.Options{}.Value("--type", p.selType).Value("--range", selRange).Value("--proto", p.protocol))
}

// Delete removes the port's rule.
func (p Port) Delete() Command {
	return semanage("port", "--delete", p.number, program.Options{}.Value("--proto", p.protocol))
}

func addOrModify(exists bool) string {
	if exists {
		return "--modify"
	}
	return "--add"
}

func semanage(kind, action, subject string, options []string) Command {
	return slices.Concat([]string{"semanage", kind, action}, options, []string{"--", subject})
}
