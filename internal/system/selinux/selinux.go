// Package selinux reads and changes the SELinux policy, through its programs.
package selinux

import (
	"cmp"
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

// fileRule describes the rule for a pattern and a spelled-out type of file, or returns nil.
func fileRule(h *system.Host, pattern, fileType string) (*value.Dict, error) {
	lines, err := ask(h, "semanage", "fcontext", "--list")
	for _, words := range slices.Backward(lines) {
		if last := len(words) - 1; strings.Join(words[:last], " ") == pattern+" "+fileType {
			return value.NewDict().Set("filespec", value.String(pattern)).Set("filetype", value.String(fileType)).Update(describeLabel(words[last])), nil
		}
	}
	return nil, err
}

// Find returns the rule that lists the port or nil, and whether it has the type that is asked for.
func (p Port) Find(h *system.Host) (rule *value.Dict, matches bool, err error) {
	lines, err := ask(h, "semanage", "port", "--list")
	for _, words := range lines {
		if len(words) < 3 || words[1] != p.protocol || rule != nil && words[0] != p.selType {
			continue
		}
		if ports := strings.Join(words[2:], " "); slices.Contains(strings.Split(ports, ", "), p.number) {
			rule = value.NewDict().Set("sel_type", value.String(words[0])).Set("protocol", value.String(p.protocol)).Set("port", value.String(ports))
		}
	}
	return rule, rule != nil && rule.Text("sel_type") == cmp.Or(p.selType, rule.Text("sel_type")), err
}

// Relabellings returns the words of each line in which restorecon says what it would change.
func Relabellings(h *system.Host, path string, recursive bool) ([][]string, error) {
	if !files.Exists(h, path) {
		return nil, system.Missing("%s does not exist", path)
	}
	return ask(h, restorecon("-n", path, recursive)...)
}

// Mislabelled returns, for each file whose label is not the policy's, the parts that differ.
func Mislabelled(h *system.Host, path string, recursive bool) (*value.Dict, error) {
	lines, err := Relabellings(h, path, recursive)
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
