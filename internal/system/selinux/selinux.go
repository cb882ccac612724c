// Package selinux reads and changes the SELinux policy, through its programs.
package selinux

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// ask returns the words of each line that a program prints.
func ask(h *system.Host, argv ...string) (lines [][]string, err error) {
	if process.Which(argv[0]) == "" {
		return nil, system.Missing("the program %s is not installed", argv[0])
	}
	said, err := process.Output(process.Query(h, process.Command{Argv: argv}))
	for line := range strings.Lines(said) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, words)
		}
	}
	return lines, err
}

// Command is a change to the policy. It is a system.Plan.
type Command []string

// Expect is the dry run's twin of Apply. A policy module may bring any boolean or type.
func (Command) Expect(f *system.Forecast) { f.ExpectAnything() }

// Apply runs the command.
func (c Command) Apply(w system.Writer) error {
	_, err := process.Output(process.Run(w, process.Command{Argv: c}))
	return err
}

// Mode returns Enforcing, Permissive or Disabled.
func Mode(h *system.Host) (string, error) {
	lines, err := ask(h, "getenforce")
	return strings.Join(slices.Concat(lines...), " "), err
}

// BootMode returns the configuration file with a mode set in it, and the mode that it had.
func BootMode(h *system.Host, mode string) (draft *files.Draft, before string, err error) {
	if draft, err = files.NewDraft(h, "/etc/selinux/config"); err != nil {
		return nil, "", err
	}
	for i, line := range draft.Lines() {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "SELINUX="); ok && text != "" {
			if !strings.EqualFold(text, mode) {
				draft.Set(i, "SELINUX="+strings.ToLower(mode))
			}
			return draft, strings.ToUpper(text[:1]) + text[1:], nil
		}
	}
	return nil, "", system.Missing("%s sets no mode", draft.Path)
}

// Booleans describes each boolean by State, Default and Description.
func Booleans(h *system.Host) (*value.Dict, error) {
	lines, err := ask(h, "semanage", "boolean", "--list")
	all := value.NewDict()
	for _, words := range lines {
		states, description, closed := strings.Cut(strings.Join(words[1:], " "), ")")
		if now, boot, ok := strings.Cut(strings.NewReplacer("(", "", " ", "").Replace(states), ","); ok && closed {
			all.Set(words[0], value.NewDict().Set("State", value.String(now)).Set("Default", value.String(boot)).
				Set("Description", value.String(strings.TrimSpace(description))))
		}
	}
	return all, err
}

// Modules describes each policy module by Enabled and Version.
func Modules(h *system.Host) (*value.Dict, error) {
	lines, err := ask(h, "semodule", "--list-modules=full")
	all := value.NewDict()
	for _, words := range lines {
		if len(words) >= 3 {
			all.Set(words[1], value.NewDict().Set("Enabled", value.Bool(len(words) == 3)).Set("Version", value.None))
		}
	}
	return all, err
}

// FileType spells out semanage's letter for a type of file.
func FileType(letter string) (string, error) {
	name, ok := map[string]string{
		"a": "all files", "f": "regular file", "d": "directory", "c": "character device",
		"b": "block device", "s": "socket", "l": "symbolic link", "p": "named pipe",
	}[letter]
	if !ok {
		return "", fmt.Errorf("%q is not a type of file: use one letter of afdcbslp", letter)
	}
	return name, nil
}

func describeLabel(label string) *value.Dict {
	parts, d := strings.SplitN(label, ":", 4), value.NewDict()
	for i, part := range parts {
		d.Set([]string{"sel_user", "sel_role", "sel_type", "sel_level"}[i], value.String(part))
	}
	return d
}

// FileRule describes the rule for a pattern and a spelled-out type of file, or returns nil.
func FileRule(h *system.Host, pattern, fileType string) (*value.Dict, error) {
	lines, err := ask(h, "semanage", "fcontext", "--list")
	for _, words := range slices.Backward(lines) {
		if last := len(words) - 1; strings.Join(words[:last], " ") == pattern+" "+fileType {
			return value.NewDict().Set("filespec", value.String(pattern)).Set("filetype", value.String(fileType)).Update(describeLabel(words[last])), nil
		}
	}
	return nil, err
}

// PortRule describes the rule that lists a port or a range, or returns nil. It prefers one of this type.
func PortRule(h *system.Host, protocol, port, selType string) (rule *value.Dict, err error) {
	lines, err := ask(h, "semanage", "port", "--list")
	for _, words := range lines {
		if len(words) < 3 || words[1] != protocol || rule != nil && words[0] != selType {
			continue
		}
		if ports := strings.Join(words[2:], " "); slices.Contains(strings.Split(ports, ", "), port) {
			rule = value.NewDict().Set("sel_type", value.String(words[0])).Set("protocol", value.String(protocol)).Set("port", value.String(ports))
		}
	}
	return rule, err
}

// Mislabelled returns, for each file whose label is not the policy's, the parts that differ.
func Mislabelled(h *system.Host, path string, recursive bool) (*value.Dict, error) {
	if !files.Exists(h, path) {
		return nil, system.Missing("%s does not exist", path)
	}
	lines, err := ask(h, Relabel(path, recursive, "-n")...)
	all := value.NewDict()
	for _, words := range lines { // Would relabel PATH from OLD to NEW
		n := len(words)
		if n < 7 {
			continue
		}
		before, after := describeLabel(words[n-3]), describeLabel(words[n-1])
		for _, key := range before.Keys() {
			if value.Equal(before.Lookup(key), value.OrNone(after.Lookup(key))) {
				before.Remove(key)
				after.Remove(key)
			}
		}
		all.Set(strings.Join(words[2:n-4], " "), value.NewDict().Set("old", before).Set("new", after))
	}
	return all, err
}

// Relabel returns the call of restorecon with one more option.
func Relabel(path string, recursive bool, option string) Command {
	if recursive {
		return Command{"restorecon", option, "-v", "-R", "--", path}
	}
	return Command{"restorecon", option, "-v", "--", path}
}
