// Package kmod loads and unloads kernel modules, now and for the next boot.
package kmod

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// Canonical returns a module's name as the kernel spells it.
func Canonical(name string) string { return strings.ReplaceAll(name, "-", "_") }

// Loaded lists the modules in the kernel.
func Loaded(h *system.Host) (names []string, err error) {
	listed, err := process.Output(process.Query(h, process.Command{Argv: []string{"lsmod"}}))
	for line := range strings.Lines(listed) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "Module" {
			names = append(names, fields[0])
		}
	}
	slices.Sort(names)
	return names, err
}

// BuiltIn reports whether a module is part of the kernel itself.
func BuiltIn(h *system.Host, name string) bool {
	shown, err := process.Query(h, process.Command{Argv: []string{"modprobe", "--show-depends", "--", name}})
	return err == nil && strings.HasPrefix(shown.Stdout, "builtin ")
}

// Switch loads or unloads a module, and returns all that came or went.
func Switch(w system.Writer, name string, load bool) ([]string, error) {
	before, err := Loaded(w.Host())
	if err != nil {
		return nil, err
	}
	argv := []string{"modprobe", "--", name}
	if !load {
		argv[0] = "rmmod"
	}
	if _, err := process.Output(process.Run(w, process.Command{Argv: argv})); err != nil {
		return nil, err
	}
	after, err := Loaded(w.Host())
	if !load {
		before, after = after, before
	}
	return slices.DeleteFunc(after, func(name string) bool { return slices.Contains(before, name) }), err
}

// BootList is the file of modules to load at boot. It is a system.Plan.
type BootList struct{ *files.Draft }

// OpenBootList reads it.
func OpenBootList(h *system.Host) (BootList, error) {
	path := "/etc/modules"
	if files.IsDir(h, "/etc/modules-load.d") {
		path = "/etc/modules-load.d/salt_managed.conf"
	}
	draft, err := files.NewDraft(h, path)
	return BootList{draft}, err
}

func nameOn(line string) string {
	data, _, _ := strings.Cut(line, "#")
	name, _, _ := strings.Cut(strings.TrimSpace(data), " ")
	return Canonical(name)
}

// Names returns what it lists.
func (b BootList) Names() (names []string) {
	for _, line := range b.Lines() {
		if name := nameOn(line); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Add lists a module.
func (b BootList) Add(name string) error {
	if name == "" || strings.ContainsAny(name, " \t\r\n#") {
		return fmt.Errorf("%q is not the name of a kernel module", name)
	}
	if slices.Contains(b.Names(), Canonical(name)) {
		return nil
	}
	if i := slices.Index(b.Lines(), "#"+name); i >= 0 {
		b.Set(i, name)
	} else {
		b.Append(name)
	}
	return nil
}

// Remove takes a module off the list, or only comments it out.
func (b BootList) Remove(name string, comment bool) {
	for i, line := range slices.Backward(b.Lines()) {
		switch {
		case name == "" || nameOn(line) != Canonical(name):
		case comment:
			b.Set(i, "#"+line)
		default:
			b.Delete(i)
		}
	}
}
