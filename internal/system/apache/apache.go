// Package apache switches the parts of Debian's Apache on and off, and edits its password files.
package apache

import (
	"errors"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

var errLineBreak = errors.New("a name or password for htpasswd cannot hold a line break")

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

// Htpasswd is the program that edits password files.
func Htpasswd() program.Program { return program.New("htpasswd", "apache2-utils") }

// Passwords is a file of htpasswd. Options are that program's letters, and Runas who runs it.
type Passwords struct{ Path, Options, Runas string }

// Has reports whether a user is in the file, which need not exist.
func (p Passwords) Has(h *system.Host, user string) (bool, error) {
	text, err := files.ReadFile(h, p.Path)
	if files.IsAbsent(err) {
		return false, nil
	}
	return strings.Contains("\n"+string(text), "\n"+user+":"), err
}

func (p Passwords) with(letters, password string) program.Program {
	return Htpasswd().As(p.Runas).Fed(password+"\n").With("-"+letters, "--", p.Path)
}

// Verify reports whether a user has this password.
func (p Passwords) Verify(h *system.Host, user, password string) (bool, error) {
	const wrongPassword, noUser = 3, 6
	result, err := p.with("iv", password).Query(h, user)
	if err != nil || result.Code == wrongPassword || result.Code == noUser {
		return false, err
	}
	return result.Code == 0, result.Failure()
}

// Set adds a user, or changes the password.
func (p Passwords) Set(w system.Writer, user, password string) (process.Result, error) {
	if strings.ContainsAny(user+password, "\r\n") {
		return process.Result{}, errLineBreak
	}
	letters := "i" + strings.NewReplacer("-", "", "c", "", "b", "").Replace(p.Options) // With c it would empty the file.
	if !files.Exists(w.Host(), p.Path) {
		letters += "c"
	}
	return p.with(letters, password).Run(w, user)
}

// Delete removes a user.
func (p Passwords) Delete(w system.Writer, user string) (process.Result, error) {
	return p.with("D", "").Run(w, user)
}
