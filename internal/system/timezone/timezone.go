// Package timezone reads and sets the time zone through its files, which
// works with any init and with none. systemd notices the change by itself.
package timezone

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

const (
	zones     = "/usr/share/zoneinfo/"
	localtime = "/etc/localtime"
	nameFile  = "/etc/timezone"
	adjtime   = "/etc/adjtime"
)

// Get returns the name of the zone.
func Get(h *system.Host) (string, error) {
	target, _ := files.Readlink(h, localtime) // It may also be a copy of the zone's file.
	if _, name, ok := strings.Cut(target, "zoneinfo/"); ok {
		return name, nil
	}
	text, _, err := files.ReadText(h, nameFile)
	if name := strings.TrimSpace(text); name != "" || err != nil {
		return name, err
	}
	if !files.Exists(h, localtime) {
		return "UTC", nil
	}
	return "", errors.New("the time zone has no name: " + localtime + " is not a link into " + zones)
}

// Is reports whether the zone is this one.
func Is(h *system.Host, name string) bool {
	current, err := Get(h)
	return err == nil && current == name
}

// Change is the move to a zone. It is a system.Plan.
type Change struct {
	name string
	// named says that the host also keeps the name in /etc/timezone.
	named bool
}

// Set plans the move to a zone.
func Set(h *system.Host, name string) (Change, error) {
	if !filepath.IsLocal(name) || !files.IsFile(h, zones+name) {
		return Change{}, system.Missing("there is no time zone %q in %s", name, zones)
	}
	return Change{name, files.Exists(h, nameFile)}, nil
}

// Expect is the dry run's twin of Apply.
func (c Change) Expect(f *system.Forecast) {
	if files.ExpectSymlink(f, zones+c.name, localtime, files.Attrs{}); c.named {
		files.ExpectFile(f, nameFile, files.Text(c.name+"\n"), files.Attrs{})
	}
}

// Apply moves to the zone.
func (c Change) Apply(w system.Writer) error {
	if err := files.Symlink(w, zones+c.name, localtime, files.Attrs{}); err != nil || !c.named {
		return err
	}
	return files.Write(w, nameFile, files.Text(c.name+"\n"), files.Attrs{})
}

// Clock is the record of what the hardware clock shows.
type Clock struct{ *files.Draft }

// OpenClock reads the record.
func OpenClock(h *system.Host) (Clock, error) {
	draft, err := files.NewDraft(h, adjtime)
	return Clock{draft}, err
}

// Mode returns "UTC" or "localtime".
func (c Clock) Mode() string {
	if c.Len() > 2 && strings.TrimSpace(c.Line(2)) == "LOCAL" {
		return "localtime"
	}
	return "UTC"
}

// SetMode takes "UTC" or "localtime".
func (c Clock) SetMode(mode string) error {
	word, ok := map[string]string{"utc": "UTC", "localtime": "LOCAL"}[strings.ToLower(mode)]
	if !ok {
		return fmt.Errorf("the hardware clock shows UTC or localtime, not %q", mode)
	}
	if !strings.EqualFold(mode, c.Mode()) {
		c.Append([]string{"0.0 0 0", "0", ""}[min(c.Len(), 3):]...)
		c.Set(2, word)
	}
	return nil
}
