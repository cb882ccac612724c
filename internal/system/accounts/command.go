package accounts

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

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
	return patiently(w, "", append(c.in(w.Host()), "--", name))
}

// The tools wait for the C library's lock, but give up at once on a file such as /etc/passwd.lock.
const (
	lockPatience = 15 * time.Second
	lockPollTime = 250 * time.Millisecond
)

func patiently(w system.Writer, input string, argv []string) error {
	for deadline := time.Now().Add(lockPatience); ; {
		result, err := process.Run(w, process.Command{Argv: argv, Stdin: strings.NewReader(input)})
		if err != nil || result.Code == 0 || !strings.Contains(result.Stderr, "cannot lock") || os.Geteuid() != 0 || time.Now().After(deadline) {
			return cmp.Or(err, result.Failure())
		}
		if err := w.Host().Sleep(lockPollTime); err != nil {
			return err
		}
	}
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
