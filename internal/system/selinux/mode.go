package selinux

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// Mode returns Enforcing, Permissive or Disabled.
func Mode(h *system.Host) (string, error) {
	lines, err := ask(h, "getenforce")
	return strings.Join(slices.Concat(lines...), " "), err
}

// Config is the file that sets the mode at boot.
type Config struct {
	*files.Draft
	// Mode is what it set when it was read.
	Mode string
	line int
}

// OpenConfig reads it.
func OpenConfig(h *system.Host) (Config, error) {
	draft, err := files.NewDraft(h, "/etc/selinux/config")
	if err != nil {
		return Config{}, err
	}
	for i, line := range draft.Lines() {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "SELINUX="); ok && text != "" {
			return Config{draft, strings.ToUpper(text[:1]) + strings.ToLower(text[1:]), i}, nil
		}
	}
	return Config{}, system.Missing("%s sets no mode", draft.Path)
}

// ModeChange is the move to a mode, now and for the next boot. It is a system.Plan.
type ModeChange struct {
	Config
	// From is the mode that differs, and To the wanted one.
	From, To string
	// live is the mode to switch the kernel to, or "".
	live string
}

// SetMode plans the move to a mode, in any of its spellings.
func SetMode(h *system.Host, name string) (m ModeChange, err error) {
	m.To = map[string]string{
		"enforcing": "Enforcing", "1": "Enforcing", "on": "Enforcing", "permissive": "Permissive", "0": "Permissive", "off": "Permissive", "disabled": "Disabled",
	}[strings.ToLower(name)]
	if m.To == "" {
		return m, fmt.Errorf("%s is not an accepted mode", name)
	}
	if m.From, err = Mode(h); err != nil {
		return m, err
	}
	if m.Config, err = OpenConfig(h); err != nil {
		return m, err
	}
	if m.Mode != m.To {
		m.Set(m.line, "SELINUX="+strings.ToLower(m.To))
	}
	// Only a boot turns SELinux on or off. Until then, the nearest to off is permissive.
	if live := strings.Replace(m.To, "Disabled", "Permissive", 1); m.From != "Disabled" && m.From != live {
		m.live = live
	}
	if m.From == m.To {
		m.From = m.Mode
	}
	return m, nil
}

// Changed reports whether there is anything to do.
func (m ModeChange) Changed() bool { return m.live != "" || m.Config.Changed() }

// Apply writes the file, and switches the kernel.
func (m ModeChange) Apply(w system.Writer) error {
	if err := m.Config.Apply(w); err != nil || m.live == "" {
		return err
	}
	return Command{"setenforce", m.live}.Apply(w)
}
