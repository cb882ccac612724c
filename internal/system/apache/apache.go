// Package apache switches the parts of Debian's Apache on and off, and edits its password files.
package apache

import (
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
)

// Client is Apache's control program.
func Client() program.Program { return program.New("apache2ctl", "apache2") }

// Kind is a kind of part, as a2enmod and its like spell it.
type Kind string

// The kinds.
const (
	Module Kind = "mod"
	Site   Kind = "site"
	Conf   Kind = "conf"
)

// IsEnabled reports whether a part is on.
func (k Kind) IsEnabled(h *system.Host, name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".conf"), ".load")
	links := map[Kind][]string{
		Module: {"mods-enabled/" + name + ".load"},
		Site:   {"sites-enabled/" + name + ".conf", "sites-enabled/000-" + name + ".conf"},
		Conf:   {"conf-enabled/" + name + ".conf"},
	}
	return slices.ContainsFunc(links[k], func(link string) bool { return files.IsLink(h, "/etc/apache2/"+link) })
}

// Switch turns a part on or off.
func (k Kind) Switch(name string, on bool) system.Action {
	if on {
		return program.New("a2en"+string(k), "apache2").ActionOn(name)
	}
	return program.New("a2dis"+string(k), "apache2", "--force").ActionOn(name)
}
