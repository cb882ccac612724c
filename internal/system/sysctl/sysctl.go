// Package sysctl reads and sets kernel parameters, now and for the next boot.
package sysctl

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

const live = "/proc/sys"

// DefaultConfig returns the file that keeps parameters over a boot.
func DefaultConfig() string {
	if _, err := os.Stat("/run/systemd/system"); err == nil {
		return "/etc/sysctl.d/99-salt.conf"
	}
	return "/etc/sysctl.conf"
}

func swapSeparators(name string) string { return strings.NewReplacer(".", "/", "/", ".").Replace(name) }

// pathOf takes a.b.c, where "/" stands for a dot in a name, or a/b/c.
func pathOf(name string) (string, error) {
	path := name
	if i := strings.IndexAny(name, "./"); i >= 0 && name[i] == '.' {
		path = swapSeparators(name)
	}
	if !filepath.IsLocal(path) || strings.ContainsAny(name, "=\n") {
		return "", fmt.Errorf("%q is not the name of a kernel parameter", name)
	}
	return filepath.Join(live, path), nil
}

type expected string

// Get returns the value that the kernel has.
func Get(h *system.Host, name string) (string, error) {
	if text, ok := system.Expected[expected](h.Forecast, name); ok {
		return string(text), nil
	}
	path, err := pathOf(name)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	return strings.TrimSuffix(string(data), "\n"), explain(name, err)
}

func explain(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return system.Missing("the kernel has no parameter %s", name)
	}
	return err
}

// All returns the name and value of every parameter that can be read.
func All() (settings [][2]string) {
	_ = filepath.WalkDir(live, func(path string, _ fs.DirEntry, _ error) error { // It passes over what it cannot read.
		if data, err := os.ReadFile(path); err == nil {
			settings = append(settings, [2]string{swapSeparators(strings.TrimPrefix(path, live+"/")), strings.TrimSuffix(string(data), "\n")})
		}
		return nil
	})
	return settings
}

// Assign sets a parameter until the next boot.
func Assign(_ system.Writer, name, text string) error {
	path, err := pathOf(name)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return explain(name, err)
	}
	_, err = file.WriteString(text + "\n")
	return errors.Join(err, file.Close())
}

// Setting reads a line of a configuration file.
func Setting(line string) (name, text string, ok bool) {
	name, text, ok = strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	return name, strings.TrimSpace(text), ok && name != "" && name[0] != '#' && name[0] != ';'
}

func same(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// Plan is what it takes to have a parameter at a value, now and for good.
type Plan struct {
	// Listed says that the file names the parameter, and Live that the kernel has the value.
	Listed, Live bool

	name, text string
	config     *files.Draft
}

// Persist plans a change. An empty config is the default one.
func Persist(h *system.Host, name, text, config string) (*Plan, error) {
	if _, err := pathOf(name); err != nil {
		return nil, err
	}
	if text = strings.TrimSpace(text); strings.Contains(text, "\n") {
		return nil, fmt.Errorf("the value of %s must be one line", name)
	}
	if config == "" {
		config = DefaultConfig()
	}
	draft, err := files.NewDraft(h, config)
	if err != nil {
		return nil, err
	}
	current, err := Get(h, name)
	p := &Plan{Live: h.Unbooted || err == nil && same(current, text), name: name, text: text, config: draft}
	p.edit()
	return p, nil
}

func (p *Plan) edit() {
	wanted := p.name + " = " + p.text
	for i, line := range p.config.Lines() {
		if name, text, ok := Setting(line); ok && name == p.name {
			if p.Listed = true; !same(text, p.text) {
				p.config.Set(i, wanted)
			}
		}
	}
	if p.config.Info == nil {
		p.config.Append("#", "# Kernel sysctl configuration", "#")
	}
	if !p.Listed {
		p.config.Append(wanted)
	}
}

// Done reports whether there is nothing to do.
func (p *Plan) Done() bool { return p.Live && !p.config.Changed() }

// Expect is the dry run's twin of Apply.
func (p *Plan) Expect(f *system.Forecast) {
	system.Expect(f, p.name, expected(p.text))
	p.config.Expect(f)
}

// Apply writes the file first, so that an image gets it even where its build may not touch the kernel.
func (p *Plan) Apply(w system.Writer) error {
	if p.config.Changed() {
		if err := files.MakeDirs(w, filepath.Dir(p.config.Path), files.Attrs{}); err != nil {
			return err
		}
		if err := p.config.Apply(w); err != nil {
			return err
		}
	}
	if p.Live {
		return nil
	}
	if err := Assign(w, p.name, p.text); err != nil {
		return fmt.Errorf("%s has the value, but the kernel did not take it: %w", p.config.Path, err)
	}
	return nil
}
