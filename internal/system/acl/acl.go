// Package acl reads and sets POSIX access control lists, with getfacl and setfacl.
package acl

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Rule is the place of one entry in the lists of a path.
type Rule struct {
	path, tag          string
	recurse, isDefault bool
}

// Find checks a type such as "user" or "d:group", and a name, which may be "".
func Find(h *system.Host, path, kind, name string, recurse bool) (r Rule, err error) {
	full, isDefault := readKind(kind)
	if full == "" {
		return r, fmt.Errorf("%q is not a type of ACL entry", kind)
	}
	id, err := qualifier(h, full, name)
	if err != nil {
		return r, err
	}
	if r = (Rule{tag: full + ":" + id + ":", recurse: recurse, isDefault: isDefault}); isDefault {
		r.tag = "default:" + r.tag
	}
	if r.path, err = files.Resolve(h, path); err == nil && !files.Exists(h, r.path) {
		err = system.Missing("%s does not exist", path)
	}
	return r, err
}

// readKind spells out a type, and gives "" for an unknown one.
func readKind(kind string) (full string, isDefault bool) {
	prefix, rest, _ := strings.Cut(kind, ":")
	if isDefault = prefix == "d" || prefix == "default"; isDefault {
		kind = rest
	}
	for _, full := range []string{"user", "group", "mask", "other"} {
		if kind == full || kind == full[:1] {
			return full, isDefault
		}
	}
	return "", isDefault
}

// IsStranger reports whether no user, or no group, has the name of an entry.
func IsStranger(h *system.Host, kind, name string) bool {
	full, _ := readKind(kind)
	_, err := qualifier(h, full, name)
	_, missing := errors.AsType[*system.MissingError](err)
	return missing && full != ""
}

// qualifier returns the ID of a name, so that no name is ever read as more than one.
func qualifier(h *system.Host, kind, name string) (string, error) {
	if strings.Trim(name, "0123456789") == "" {
		return name, nil
	}
	find := owner.GID
	if kind == "user" {
		find = owner.UID
	}
	id, err := find(h, value.String(name))
	if err != nil {
		return "", err
	}
	if id == nil {
		return "", system.Missing("the %s %s does not exist", kind, name)
	}
	return fmt.Sprint(*id), nil
}

func (r Rule) command(program string, args ...string) process.Command {
	if r.recurse {
		args = append(args, "--recursive", "--physical")
	}
	return process.Command{Argv: slices.Concat([]string{program}, args, []string{"--", r.path})}
}

// Permissions returns what the entry grants on the path, and then on all under it. It is "" where there is none.
func (r Rule) Permissions(h *system.Host) (granted []string, err error) {
	if _, err := os.Lstat(r.path); err != nil { // Only a dry run's forecast holds it.
		return []string{""}, nil //nolint:nilerr // What does not exist yet has no entry.
	}
	listed, err := process.Output(process.Query(h, r.command("getfacl", "--absolute-names", "--numeric", "--no-effective")))
	for block := range strings.SplitSeq(strings.TrimSpace(listed), "\n\n") {
		if r.isDefault && len(granted) > 0 && !files.IsDir(h, pathOf(block)) {
			continue
		}
		_, rest, _ := strings.Cut(block, "\n"+r.tag)
		granted = append(granted, rest[:min(len(rest), 3)])
	}
	return granted, err
}

// pathOf reads the heading of one of getfacl's blocks.
func pathOf(block string) string {
	heading, _, _ := strings.Cut(block, "\n")
	return strings.NewReplacer(`\040`, " ", `\\`, `\`, `\012`, "\n").Replace(strings.TrimPrefix(heading, "# file: "))
}

// Grants reports whether an entry such as "r-x" is what perms asks for. An X leaves the x open.
func Grants(entry, perms string) bool {
	if len(perms) == 1 && perms[0] >= '0' && perms[0] <= '7' {
		perms = []string{"", "x", "w", "wx", "r", "rx", "rw", "rwx"}[perms[0]-'0']
	}
	for _, letter := range "rwx" {
		open := letter == 'x' && strings.Contains(perms, "X")
		if !open && strings.ContainsRune(entry, letter) != strings.ContainsRune(perms, letter) {
			return false
		}
	}
	return entry != ""
}

func (r Rule) run(w system.Writer, args ...string) error {
	return process.Do(w, r.command("setfacl", args...))
}

// Set makes the entry grant perms.
func (r Rule) Set(w system.Writer, perms string) error {
	if strings.Trim(perms, "rwxX-01234567") != "" {
		return fmt.Errorf("%q is not a set of permissions", perms)
	}
	if perms == "" {
		perms = "-"
	}
	return r.run(w, "--modify", r.tag+perms)
}

// Remove removes the entry.
func (r Rule) Remove(w system.Writer) error { return r.run(w, "--remove", r.tag) }

// Wipe removes all entries of the path's lists.
func (r Rule) Wipe(w system.Writer) error { return r.run(w, "--remove-all") }
