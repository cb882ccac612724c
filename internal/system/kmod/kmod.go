// Package kmod loads and unloads kernel modules, now and for the next boot.
package kmod

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Canonical returns a module's name as the kernel spells it.
func Canonical(name string) string { return strings.ReplaceAll(name, "-", "_") }

// Module is one that is in the kernel.
type Module struct {
	Name, Size, Uses string
	// Users are the modules that need it.
	Users []string
}

// List describes the modules in the kernel.
func List(h *system.Host) (all []Module, err error) {
	listed, err := program.New("lsmod", "kmod").Output(h)
	for line := range strings.Lines(listed) {
		if fields := append(strings.Fields(line), ""); len(fields) > 3 && fields[0] != "Module" {
			all = append(all, Module{fields[0], fields[1], fields[2], strings.FieldsFunc(fields[3], func(r rune) bool { return r == ',' })})
		}
	}
	return all, err
}

// Loaded names the modules in the kernel.
func Loaded(h *system.Host) (names []string, err error) {
	all, err := List(h)
	for _, module := range all {
		names = append(names, module.Name)
	}
	slices.Sort(names)
	return names, err
}

// Available names the modules that the running kernel has built in, or can load.
func Available(h *system.Host) (names []string, err error) {
	folder := "/lib/modules/" + value.Str(h.Grain("kernelrelease"))
	for _, index := range []string{"modules.builtin", "modules.dep"} {
		text, _, err := files.ReadText(h, filepath.Join(folder, index))
		if err != nil {
			return nil, err
		}
		for _, line := range program.Lines(text) {
			path, _, _ := strings.Cut(line, ":")
			name, _, _ := strings.Cut(filepath.Base(path), ".ko")
			names = append(names, Canonical(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// builtIn reports whether a module is part of the kernel itself.
func builtIn(h *system.Host, name string) bool {
	shown, err := process.Query(h, process.Command{Argv: []string{"modprobe", "--show-depends", "--", name}})
	return err == nil && strings.HasPrefix(shown.Stdout, "builtin ")
}

// toggle loads or unloads a module, and returns all that came or went.
func toggle(w system.Writer, name string, load bool) ([]string, error) {
	before, err := Loaded(w.Host())
	if err != nil {
		return nil, err
	}
	argv := []string{"modprobe", "--", name}
	if !load {
		argv[0] = "rmmod"
	}
	if err := process.Do(w, process.Command{Argv: argv}); err != nil {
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

// add lists a module.
func (b BootList) add(name string) error {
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

// remove takes a module off the list, or only comments it out.
func (b BootList) remove(name string, comment bool) {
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
