package packages

import (
	"errors"
	"fmt"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Group is a named set of packages.
type Group struct{ Mandatory, Default, Optional []string }

// Group reads a package group, or an environment of groups, from the repositories.
func (s *System) Group(h *system.Host, name string, o *Options) (*Group, error) {
	d, ok := s.Manager.(*dnf)
	if !ok {
		return nil, errors.New("only dnf and yum have package groups")
	}
	group := &Group{}
	return group, d.addGroup(h, group, name, o, map[string]bool{})
}

func (d *dnf) addGroup(h *system.Host, group *Group, name string, o *Options, seen map[string]bool) error {
	if err := CheckName(name); err != nil || seen[name] {
		return err
	}
	seen[name] = true
	output, err := process.Output(d.ask(h, d.command(o, "--quiet", "group", "info", name)...))
	if err == nil && strings.TrimSpace(output) == "" {
		return system.Missing("no repository has the package group '%s'", name)
	}
	var subgroups []string
	sections := map[string]*[]string{
		"mandatory packages": &group.Mandatory, "default packages": &group.Default, "optional packages": &group.Optional,
		"mandatory groups": &subgroups,
	}
	var section *[]string
	for _, line := range program.Lines(output) {
		heading, item, headed := strings.Cut(line, ":")
		if !headed {
			item = line
		} else if heading = strings.ToLower(strings.TrimSpace(heading)); heading != "" {
			section = sections[heading]
		}
		if item = strings.TrimSpace(strings.TrimLeft(item, " =+-")); section != nil && item != "" {
			*section = append(*section, item)
		}
	}
	for _, subgroup := range subgroups {
		if err := d.addGroup(h, group, subgroup, o, seen); err != nil {
			return fmt.Errorf("in the group '%s': %w", name, err)
		}
	}
	return err
}
