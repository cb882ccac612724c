package accounts

import (
	"fmt"

	"pinch/internal/system"
	"pinch/internal/system/process"
)

// Locality is the argument that keeps a directory such as LDAP out of it.
type Locality struct {
	Local bool `arg:"local=False" doc:"Heed only the accounts in /etc, even if a directory has the name. Adding and removing need libuser."`
}

// Scope returns the root in which a state looks for accounts.
func (l Locality) Scope() string {
	if l.Local {
		return "/"
	}
	return ""
}

// command is a call of one of the shadow tools.
type command []string

func (c *command) option(name, text string) {
	if text != "" {
		*c = append(*c, name, text)
	}
}

func (c *command) flag(name string, set bool) {
	if set {
		*c = append(*c, name)
	}
}

func (c *command) run(w system.Writer, name string) error {
	// The tools look for --root and --prefix even after "--".
	if name == "" || name[0] == '-' {
		return fmt.Errorf("%q is not the name of an account", name)
	}
	return process.Do(w, process.Command{Argv: append(c.in(w.Host()), "--", name)})
}

// tool starts a call of a shadow tool, or with local of libuser's twin.
func tool(name string, local bool) command {
	if local {
		return command{"l" + name}
	}
	return command{name}
}

// in has the tool work in the call's root. libuser's cannot, and refuse the option.
func (c command) in(h *system.Host) []string {
	if h.Root != "" && h.Root != "/" {
		c.option("--root", h.Root)
	}
	return c
}
