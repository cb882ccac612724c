// Package hostname sets the host's name.
package hostname

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/network"
)

// Plan is what it takes for the host to have a name, now and after a boot.
type Plan struct {
	// Old is the name that the kernel has.
	Old string

	name          string
	stored, hosts *files.Draft
}

// Set plans a change. Where /etc/hosts lists the old name, it gets the new one, so that the host can still look itself up.
func Set(h *system.Host, name string) (_ *Plan, err error) {
	const longest = 64
	if name == "" || len(name) > longest || name[0] == '-' || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "" {
		return nil, fmt.Errorf("%q is no host name: that has up to %d letters, digits, dots and dashes", name, longest)
	}
	p := &Plan{Old: network.Hostname(), name: name}
	if p.stored, err = files.NewDraft(h, "/etc/hostname"); err != nil {
		return nil, err
	}
	if p.hosts, err = files.NewDraft(h, "/etc/hosts"); err != nil {
		return nil, err
	}
	isName := func(line string) bool { return strings.TrimSpace(line) != "" && line[0] != '#' }
	if i := slices.IndexFunc(p.stored.Lines(), isName); i < 0 {
		p.stored.Append(name)
	} else if strings.TrimSpace(p.stored.Lines()[i]) != name {
		p.stored.Set(i, name)
	}
	if p.Old != name && p.Old != "localhost" {
		p.renameInHosts()
	}
	return p, nil
}

func (p *Plan) renameInHosts() {
	for i, line := range p.hosts.Lines() {
		entry, comment, hasComment := strings.Cut(strings.TrimRight(line, "\r\n"), "#")
		fields := strings.Fields(entry)
		if slices.Index(fields, p.Old) > 0 {
			for at, field := range fields {
				if domain, isFull := strings.CutPrefix(field, p.Old+"."); field == p.Old {
					fields[at] = p.name
				} else if isFull && at > 0 && !strings.Contains(p.name, ".") {
					fields[at] = p.name + "." + domain
				}
			}
			if hasComment {
				fields = append(fields, "#"+comment)
			}
			p.hosts.Set(i, fields[0]+"\t"+strings.Join(fields[1:], " "))
		}
	}
}

// Changed reports whether there is anything to do.
func (p *Plan) Changed() bool { return p.Old != p.name || p.stored.Changed() }

// Expect is the dry run's twin of Apply.
func (p *Plan) Expect(f *system.Forecast) {
	p.stored.Expect(f)
	p.hosts.Expect(f)
}

// Apply sets the kernel's name first, since that is the step that a container refuses.
func (p *Plan) Apply(w system.Writer) error {
	if p.Old != p.name {
		if err := unix.Sethostname([]byte(p.name)); err != nil {
			return fmt.Errorf("cannot set the host name: %w", err)
		}
	}
	var faults error
	for _, draft := range []*files.Draft{p.stored, p.hosts} {
		if draft.Changed() {
			faults = errors.Join(faults, draft.Apply(w))
		}
	}
	return faults
}
