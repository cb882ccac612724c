// Package mounts reads and changes what is mounted, the swap areas, and fstab.
package mounts

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// Entry is a line of fstab, or of the kernel's list of mounts.
type Entry struct {
	Device, Point, Type string
	Options             []string
	Dump, Pass          string
}

// Escape spells a field as fstab does.
func Escape(field string) string {
	return strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`).Replace(field)
}

// cutRemark splits off a comment that follows the fields, with the blanks before it.
func cutRemark(line string) (fields, remark string) {
	for i := 1; i < len(line); i++ {
		if line[i] == '#' && (line[i-1] == ' ' || line[i-1] == '\t') {
			fields = strings.TrimRight(line[:i], " \t")
			return fields, line[len(fields):]
		}
	}
	return line, ""
}

func parse(line string) (Entry, bool) {
	line, _ = cutRemark(line)
	f := strings.Fields(line)
	if len(f) < 4 || f[0][0] == '#' {
		return Entry{}, false
	}
	f = append(f, "0", "0")
	return Entry{files.UnescapeMountField(f[0]), files.UnescapeMountField(f[1]), f[2], strings.Split(files.UnescapeMountField(f[3]), ","), f[4], f[5]}, true
}

func parseAll(lines []string) (entries []Entry) {
	for _, line := range lines {
		if e, ok := parse(line); ok {
			entries = append(entries, e)
		}
	}
	return entries
}

func (e Entry) String() string {
	return fmt.Sprintf("%s\t\t%s\t%s\t%s\t%s %s", Escape(e.Device), Escape(e.Point), Escape(e.Type), Escape(strings.Join(e.Options, ",")), Escape(e.Dump), Escape(e.Pass))
}

// field returns a field by the name that match_on has for it.
func (e Entry) field(name string) (string, bool) {
	text, ok := map[string]string{
		"device": e.Device, "name": strings.TrimRight(e.Point, "/"), "fstype": e.Type, "dump": e.Dump, "pass_num": e.Pass,
		"opts": strings.Join(slices.Sorted(slices.Values(e.Options)), ","),
	}[name]
	return text, ok
}

func (e Entry) agrees(other Entry, fields ...string) bool {
	return !slices.ContainsFunc(fields, func(name string) bool {
		mine, _ := e.field(name)
		theirs, _ := other.field(name)
		return mine != theirs
	})
}

// Fstab is the file being edited. It is a system.Plan.
type Fstab struct{ *files.Draft }

// OpenFstab reads it.
func OpenFstab(h *system.Host, path string) (Fstab, error) {
	draft, err := files.NewDraft(h, path)
	return Fstab{draft}, err
}

// Entries returns what it lists.
func (f Fstab) Entries() []Entry { return parseAll(f.Lines()) }

// Set adds an entry, or replaces the one that agrees with it in the fields
// matchOn. It reports whether there was one. "auto" is the device or, where
// one device may be mounted many times, the mount point.
func (f Fstab) Set(e Entry, matchOn ...string) (replaced bool, err error) {
	if len(matchOn) == 0 || matchOn[0] == "auto" {
		matchOn = []string{"device"}
		if slices.Contains(strings.Fields("none tmpfs sysfs proc fusectl debugfs securityfs devtmpfs cgroup nfs nfs4 glusterfs btrfs"), e.Type) {
			matchOn = []string{"name"}
		}
	}
	for _, name := range matchOn {
		if _, ok := e.field(name); !ok {
			return false, fmt.Errorf("match_on: fstab has no field %q", name)
		}
	}
	if _, ok := parse(e.String()); !ok || slices.Contains([]string{e.Device, e.Point, e.Type, strings.Join(e.Options, "")}, "") {
		return false, fmt.Errorf("an entry of %s needs a device, a mount point, a type and options", f.Path)
	}
	if slices.ContainsFunc(f.Entries(), func(old Entry) bool { return e.agrees(old, "device", "name", "fstype", "opts", "dump", "pass_num") }) {
		return true, nil
	}
	for i, line := range f.Lines() {
		if old, ok := parse(line); ok && e.agrees(old, matchOn...) {
			_, remark := cutRemark(line)
			f.Draft.Set(i, e.String()+remark)
			return true, nil
		}
	}
	f.Append(e.String())
	return false, nil
}

// Remove removes the entries of a mount point, or only those of a device too.
func (f Fstab) Remove(point, device string) bool {
	return f.DeleteFunc(func(line string) bool {
		e, ok := parse(line)
		return ok && e.agrees(Entry{Point: point}, "name") && (device == "" || device == e.Device)
	})
}
