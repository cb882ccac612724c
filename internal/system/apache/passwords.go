package apache

import (
	"cmp"
	"errors"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/textedit"
)

var errLineBreak = errors.New("a name or password for htpasswd cannot hold a line break")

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
	return strings.Contains("\n"+string(text), "\n"+user+":"), cmp.Or(err, textedit.CheckNarrow(p.Path, string(text)))
}

func (p Passwords) with(letters, password string) program.Program {
	return Htpasswd().As(p.Runas).Fed(password+"\n").With("-"+letters, "--", p.Path)
}

// WrongPassword is an exit code of htpasswd.
const WrongPassword = 3

// Verify reports whether a user has this password.
func (p Passwords) Verify(h *system.Host, user, password string) (bool, error) {
	const noUser = 6
	result, err := p.with("iv", password).Query(h, user)
	if err != nil || result.Code == WrongPassword || result.Code == noUser {
		return false, err
	}
	return result.Code == 0, result.Failure()
}

// Set adds a user, or changes the password.
func (p Passwords) Set(w system.Writer, user, password string) (process.Result, error) {
	if strings.ContainsAny(user+password, "\r\n") {
		return process.Result{}, errLineBreak
	}
	if strings.ContainsAny(p.Options, "nDv") {
		return process.Result{}, errors.New("with the option n, D or v, htpasswd stores no password")
	}
	letters := "i" + strings.NewReplacer("-", "", "c", "", "b", "").Replace(p.Options) // With c it would empty the file.
	text, err := files.ReadFile(w.Host(), p.Path)
	if err := textedit.CheckNarrow(p.Path, string(text)); err != nil {
		return process.Result{}, err
	}
	if files.IsAbsent(err) {
		letters += "c"
	} else if len(text) > 0 && text[len(text)-1] != '\n' { // htpasswd would join the new line to the last.
		if err := files.Write(w, p.Path, files.Text(string(text)+"\n"), files.Attrs{}); err != nil {
			return process.Result{}, err
		}
	}
	return p.with(letters, password).Run(w, user)
}

// Delete removes a user.
func (p Passwords) Delete(w system.Writer, user string) (process.Result, error) {
	return p.with("D", "").Run(w, user)
}
