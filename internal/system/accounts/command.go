package accounts

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/files"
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
	return c.patiently(w, "", "--", name)
}

// The tools wait for the C library's lock, but give up at once on a file such as /etc/passwd.lock.
const (
	lockPatience = 15 * time.Second
	lockPollTime = 250 * time.Millisecond
)

func (c *command) patiently(w system.Writer, input string, operands ...string) error {
	if err := c.enter(w.Host()); err != nil {
		return err
	}
	argv := slices.Concat(*c, operands)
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

// enter has the tool work in the call's root.
func (c *command) enter(h *system.Host) error {
	switch {
	case h.Root == "" || h.Root == "/":
		return nil
	case strings.HasPrefix((*c)[0], "l"):
		return fmt.Errorf("local cannot go with root, since %s works only on this host", (*c)[0])
	case !files.IsDir(h, h.Root+"/etc"): // The tools would take that for a held lock.
		return fmt.Errorf("the root %s has no folder etc, and so no accounts", h.Root)
	}
	c.option("--root", h.Root)
	return nil
}
