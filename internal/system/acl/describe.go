package acl

import (
	"errors"
	"os"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func getfacl() program.Program { return program.New("getfacl", "acl") }

// Version returns the version of the programs.
func Version(h *system.Host) (string, error) {
	said, err := getfacl().Output(h, "--version")
	return strings.TrimSpace(strings.TrimPrefix(said, "getfacl")), err
}

// Describe returns the lists of some paths, as acl.getfacl gives them. It leaves out a path that is not there.
func Describe(h *system.Host, paths []string, recurse bool) (*value.Dict, error) {
	if len(paths) == 0 {
		return nil, errors.New("name at least one path")
	}
	client := getfacl().With(program.When(recurse, "--recursive")...).With("--absolute-names", "--no-effective", "--")
	client.Dir = ""
	all := value.NewDict()
	if paths = slices.DeleteFunc(paths, func(path string) bool { _, err := os.Stat(path); return files.IsAbsent(err) }); len(paths) == 0 {
		return all, nil
	}
	listed, err := client.Output(h, paths...)
	for block := range strings.SplitSeq(strings.TrimSpace(listed), "\n\n") {
		all.Set(pathOf(block), describeBlock(block))
	}
	return all, err
}

func describeBlock(block string) *value.Dict {
	comment := value.NewDict()
	lists := value.NewDict().Set("comment", comment).Set("user", value.NewList()).Set("group", value.NewList())
	for _, line := range program.Lines(block) {
		if heading, ok := strings.CutPrefix(line, "# "); ok {
			name, text, _ := strings.Cut(heading, ": ")
			comment.Set(name, value.String(text))
			continue
		}
		into := lists
		line, isDefault := strings.CutPrefix(line, "default:")
		if isDefault {
			if !lists.Has("defaults") {
				lists.Set("defaults", value.NewDict())
			}
			into = lists.Dict("defaults")
		}
		kind, rest, _ := strings.Cut(line, ":")
		name, perms, _ := strings.Cut(rest, ":")
		if name == "" {
			name = comment.Text(map[string]string{"user": "owner", "group": "group"}[kind])
		}
		entry := value.NewDict().Set(name, describePerms(perms))
		into.Set(kind, value.NewList(append(value.Items(into.Get(kind)), entry)...))
	}
	for i, name := range []string{"suid", "sgid", "sticky"} {
		if flags := comment.Text("flags"); i < len(flags) && flags[i] != '-' {
			lists.Set(name, value.True)
		}
	}
	return lists
}

func describePerms(perms string) *value.Dict {
	allowed, octal := value.NewDict(), 0
	for i, right := range []string{"read", "write", "execute"} {
		granted := strings.Contains(perms, "rwx"[i:i+1])
		if allowed.Set(right, value.Bool(granted)); granted {
			octal |= 4 >> i
		}
	}
	return value.NewDict().Set("octal", value.Int(octal)).Set("permissions", allowed)
}
