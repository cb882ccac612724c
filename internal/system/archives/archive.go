// Package archives lists and extracts tar and zip archives. It reads an archive
// through before it extracts anything, and refuses one that is damaged or that
// has an entry or a link which leads outside the target.
package archives

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"pinch/internal/glob"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

// The formats.
const (
	Tar = "tar"
	Zip = "zip"
)

// Format returns the format that a file's name implies, or "".
func Format(name string) string {
	name = strings.ToLower(name)
	for _, suffix := range []string{".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tbz", ".tar.xz", ".txz", ".tar.lzma", ".tlz", ".tar.zst", ".tzst"} {
		if strings.HasSuffix(name, suffix) {
			return Tar
		}
	}
	if strings.HasSuffix(name, ".zip") {
		return Zip
	}
	return ""
}

// Archive is an archive, and which of its members are wanted under what names.
type Archive struct {
	Content  files.Content
	Format   string
	Password string
	Options
}

// Member is one entry of an archive.
type Member struct {
	// Name is as the archive spells it. Path is where it goes, relative to the
	// target, and "." for the target itself.
	Name, Path string
	Kind       files.Kind
	// Target is where a symlink points. LinkedTo is the Path of a hard link's other name.
	Target, LinkedTo string
	Size             int64
	// Mode is nil if the archive has none.
	Mode     *files.Mode
	Modified time.Time

	hasOwner    bool
	uid, gid    int
	user, group string
}

// visitor gets each member. Its content can be opened only during the call.
type visitor func(m *Member, open func() (io.ReadCloser, error)) error

// each visits the wanted members in order.
func (a *Archive) each(h *system.Host, visit visitor) error {
	r, err := a.Content.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	count, room := 0, int64(h.Limits.ArchiveSize)
	filter := func(m *Member, open func() (io.ReadCloser, error)) error {
		// The members are kept in memory, so one with a very long name counts as several.
		if count += 1 + (len(m.Name)+len(m.Target)+len(m.LinkedTo)+len(m.user)+len(m.group))/200; count > h.Limits.ArchiveEntries {
			return fmt.Errorf("it has more than %d entries (archive_max_entries)", h.Limits.ArchiveEntries)
		}
		if m.Size > room || m.Size < 0 {
			return fmt.Errorf("it expands to more than %v (archive_max_size)", h.Limits.ArchiveSize)
		}
		room -= m.Size
		if wanted, err := a.place(m); !wanted || err != nil {
			return err
		}
		if err := context.Cause(h.Context); err != nil {
			return err
		}
		return visit(m, open)
	}
	switch a.Format {
	case Tar:
		return eachInTar(r, room, filter)
	case Zip:
		return eachInZip(r, a.Content.Size(), a.Password, filter)
	}
	return fmt.Errorf("pinch reads tar and zip archives, not '%s'", a.Format)
}

// place sets where a member goes, and reports whether it is wanted.
func (o *Options) place(m *Member) (wanted bool, err error) {
	if !o.selects(path.Clean(m.Name)) || o.Flatten && m.Kind == files.Folder {
		return false, nil
	}
	if m.Path, err = o.pathOf(m.Name); m.Path == "" {
		return false, err
	}
	if m.LinkedTo != "" {
		if m.LinkedTo, err = o.pathOf(m.LinkedTo); m.LinkedTo == "" {
			return false, cmp.Or(err, fmt.Errorf("the hard link %q leads to an entry that is stripped away", m.Name))
		}
	}
	if m.Path == "." && m.Kind != files.Folder {
		return false, fmt.Errorf("the entry %q would replace the target folder", m.Name)
	}
	return true, nil
}

// pathOf returns "" for a name of which nothing is left.
func (o *Options) pathOf(name string) (string, error) {
	renamed := name
	for _, rename := range o.renames {
		renamed = rename(renamed)
	}
	steps := strings.FieldsFunc(renamed, func(r rune) bool { return r == '/' })
	if path.IsAbs(renamed) && o.Strip == 0 || slices.Contains(steps, "..") {
		return "", fmt.Errorf("the entry %q leads outside the target folder", name)
	}
	if len(steps) <= o.Strip {
		return "", nil
	}
	if o.Flatten {
		return steps[len(steps)-1], nil
	}
	if name = path.Join(steps[o.Strip:]...); files.Within(o.Top, name) {
		return name, nil
	}
	return path.Join(o.Top, name), nil
}

// selects matches as tar does: a pattern covers all under a folder that it
// matches, and one of Exclude may match at any depth.
func (o *Options) selects(name string) bool {
	covers := func(name string) func(string) bool {
		return func(pattern string) bool {
			pattern = path.Clean(pattern)
			return glob.Match(pattern, name) || glob.Match(pattern+"/*", name)
		}
	}
	for rest, more := name, len(o.Exclude) > 0; more; _, rest, more = strings.Cut(rest, "/") {
		if slices.ContainsFunc(o.Exclude, covers(rest)) {
			return false
		} else if o.Anchored {
			break
		}
	}
	return !slices.Contains(o.Skip, name) && (len(o.Only) == 0 || slices.ContainsFunc(o.Only, covers(name)))
}

// List returns the wanted members.
func (a *Archive) List(h *system.Host) ([]*Member, error) {
	var members []*Member
	err := a.each(h, func(m *Member, _ func() (io.ReadCloser, error)) error {
		members = append(members, m)
		return nil
	})
	return members, err
}

// TopLevel returns the names that members put directly in the target, with their kinds.
func TopLevel(members []*Member) (names []string, kinds map[string]files.Kind) {
	kinds = map[string]files.Kind{}
	for _, m := range members {
		name, _, deeper := strings.Cut(m.Path, "/")
		if _, known := kinds[name]; known || name == "." {
			continue
		}
		if names, kinds[name] = append(names, name), m.Kind; deeper {
			kinds[name] = files.Folder
		}
	}
	slices.Sort(names)
	return names, kinds
}
