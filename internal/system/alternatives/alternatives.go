// Package alternatives drives update-alternatives, which chooses among the
// programs that can stand behind one name.
package alternatives

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// Group is the alternatives of one name. One that does not exist has no Paths.
type Group struct {
	Name string
	// Link is the generic path, and Current what it leads to.
	Link, Current string
	Paths         []string
	Auto          bool
}

func command(args ...string) process.Command {
	program := cmp.Or(process.Which("update-alternatives"), process.Which("alternatives"), "update-alternatives")
	return process.Command{Argv: append([]string{program}, args...)}
}

func checkName(name string) error {
	if name == "" || name[0] == '-' || strings.ContainsAny(name, "/ \t\n") {
		return fmt.Errorf("%q is not the name of an alternative", name)
	}
	return nil
}

// Current returns the path that is chosen for a name, or "".
func Current(h *system.Host, name string) string {
	if group, ok := system.Expected[Group](h.Forecast, name); ok {
		return group.Current
	}
	path, _ := os.Readlink("/etc/alternatives/" + name) // Without a link, nothing is chosen.
	return path
}

// Display returns the program's own description of a group.
func Display(h *system.Host, name string) (process.Result, error) {
	if err := checkName(name); err != nil {
		return process.Result{}, err
	}
	return process.Query(h, command("--display", name))
}

// Get describes a group.
func Get(h *system.Host, name string) (Group, error) {
	if group, ok := system.Expected[Group](h.Forecast, name); ok {
		return group, nil
	}
	shown, err := Display(h, name)
	group := Group{Name: name, Current: Current(h, name)}
	for line := range strings.Lines(shown.Stdout) {
		line = strings.TrimRight(line, ".\n")
		if path, _, ok := strings.Cut(line, " - "); ok && line[0] == '/' {
			group.Paths = append(group.Paths, path)
		} else if link, ok := strings.CutPrefix(line, "  link "+name+" is "); ok {
			group.Link = link
		} else if line == name+" - auto mode" || line == name+" - status is auto" {
			group.Auto = true
		}
	}
	if group.Link == "" && len(group.Paths) > 0 { // Red Hat's program does not show it.
		record, _ := os.ReadFile("/var/lib/alternatives/" + name)
		if lines := strings.Split(string(record), "\n"); len(lines) > 1 {
			group.Link = lines[1]
		}
	}
	return group, err
}

// Has reports whether a path is one of the choices.
func (g Group) Has(path string) bool { return slices.Contains(g.Paths, path) }

// Step is one change to a group.
type Step struct {
	after Group
	args  []string
}

// Install plans to add a choice.
func (g Group) Install(link, path, priority string) Step {
	if len(g.Paths) == 0 {
		g.Current, g.Auto = path, true
	}
	g.Link, g.Paths = link, append(slices.Clip(g.Paths), path)
	return Step{g, []string{"--install", link, g.Name, path, priority}}
}

// Remove plans to take a choice away.
func (g Group) Remove(path string) Step {
	g.Paths = slices.DeleteFunc(slices.Clone(g.Paths), func(other string) bool { return other == path })
	if g.Current == path {
		g.Current, g.Auto = cmp.Or(g.Paths...), true
	}
	return Step{g, []string{"--remove", g.Name, path}}
}

// Choose plans to pick a path by hand.
func (g Group) Choose(path string) Step {
	g.Current, g.Auto = path, false
	return Step{g, []string{"--set", g.Name, path}}
}

// Automate plans to let the priorities pick.
func (g Group) Automate() Step {
	g.Auto = true
	return Step{g, []string{"--auto", g.Name}}
}

// Expect is the dry run's twin of Apply.
func (s Step) Expect(f *system.Forecast) {
	system.Expect(f, s.after.Name, s.after)
	if s.after.Link != "" && s.after.Current != "" {
		files.ExpectSymlink(f, s.after.Current, "/etc/alternatives/"+s.after.Name, files.Attrs{})
		files.ExpectSymlink(f, "/etc/alternatives/"+s.after.Name, s.after.Link, files.Attrs{})
	}
}

// Apply makes the change, and returns what the program said.
func (s Step) Apply(w system.Writer) (string, error) {
	said, err := process.Output(process.Run(w, command(s.args...)))
	return strings.TrimSpace(said), err
}
