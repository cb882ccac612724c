package nixstore

import (
	"fmt"
	"path/filepath"
	"regexp"

	securejoin "github.com/cyphar/filepath-securejoin"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/services"
	"pinch/nix/store"
)

const (
	unitDir = "/etc/systemd/system"
	// attachedUnitDir is for NixOS, where unitDir is itself in the store. systemd reads both.
	attachedUnitDir = "/etc/systemd/system.attached"
)

// Unit is a link from systemd's folder into the store, with a root that keeps
// its closure. It is a system.Plan.
type Unit struct {
	s    *Store
	Link string
	// Old is what the link says, or "", and New what it should.
	Old, New string
	// pending is the root while a change is under way. It becomes root once systemd
	// knows of the change, so the next run finishes one that was cut short.
	root, pending string
}

// Unit observes the link of a unit. It is an error if another's file has that name.
func (s *Store) Unit(h *system.Host, name, path string) (*Unit, error) {
	if !regexp.MustCompile(`^[\w:@\\-][\w:.@\\-]*\.(service|socket|timer|target|path|mount|automount|swap|slice|device)$`).MatchString(name) {
		return nil, fmt.Errorf("%q is not the name of a systemd unit, such as nginx.service", name)
	}
	holder := store.Holder(path)
	if holder == "" || filepath.Clean(path) != path {
		return nil, fmt.Errorf("%q is not the plain path of a file in the Nix store", path)
	}
	u := &Unit{s: s, Link: s.Real(filepath.Join(unitDir, name)), New: path, root: s.state("gcroots/salt", name)}
	u.pending = u.root + ".pending"
	if folder, _ := files.Resolve(h, s.Real(unitDir)); store.Holder(folder) != "" {
		if files.Exists(h, u.Link) {
			return nil, fmt.Errorf("the NixOS system has its own %s", u.Link)
		}
		u.Link = s.Real(filepath.Join(attachedUnitDir, name))
	}
	info, err := files.Lstat(h, u.Link)
	if info == nil {
		return u, err
	}
	u.Old = linkTarget(h, u.Link)
	if old := store.Holder(u.Old); u.Old != path && (old == "" || old != linkTarget(h, u.root) && old != linkTarget(h, u.pending)) {
		return nil, fmt.Errorf("%s exists, and is not a link that havsorm.unit made, so it is left alone", u.Link)
	}
	return u, nil
}

// Check returns an error unless the unit is a file, or a dry run has yet to substitute it.
func (u *Unit) Check(h *system.Host) error {
	if files.Exists(h, u.s.Real(store.Holder(u.New))) && !u.s.HasFile(h, u.New) {
		return fmt.Errorf("%s is not a file", u.New)
	}
	return nil
}

// Done reports whether there is nothing to change.
func (u *Unit) Done(h *system.Host) bool {
	return u.Old == u.New && linkTarget(h, u.root) == store.Holder(u.New) && !files.IsLink(h, u.pending)
}

// Expect implements system.Plan.
func (u *Unit) Expect(f *system.Forecast) {
	u.s.ExpectRoot(f, u.root, store.Holder(u.New))
	files.ExpectSymlink(f, u.New, u.Link, files.Attrs{})
	f.ExpectAnything()
}

// enablingLinks are those that "systemctl enable" made. It points them past
// the unit's link, and past any in the store, where the next collection would leave them dangling.
func (u *Unit) enablingLinks(h *system.Host) (links []string) {
	if u.Old == "" {
		return nil
	}
	file, _ := securejoin.SecureJoin(u.s.Root, u.Old) // With no answer, only the first target counts.
	for _, pattern := range []string{"/*", "/*/*"} {
		for _, link := range files.Glob(h, u.s.Real(unitDir)+pattern) {
			if target := linkTarget(h, link); link != u.Link && !u.isAnotherUnit(h, link) && (target == u.Old || target != "" && u.s.Real(target) == file) {
				links = append(links, link)
			}
		}
	}
	return links
}

// isAnotherUnit reports whether a link has the name of a second havsorm.unit, which may share this one's file.
func (u *Unit) isAnotherUnit(h *system.Host, link string) bool {
	root := filepath.Join(filepath.Dir(u.root), filepath.Base(link))
	return root != u.root && files.IsLink(h, root)
}

// Apply implements system.Plan.
func (u *Unit) Apply(w system.Writer) error {
	holder := store.Holder(u.New)
	if old := store.Holder(u.Old); old != "" && old == linkTarget(w.Host(), u.pending) { // The link must never be without its root.
		if err := files.Rename(w, u.pending, u.root); err != nil {
			return err
		}
	}
	if err := u.s.SetRoot(w, u.pending, holder); err != nil {
		return err
	}
	for _, link := range append(u.enablingLinks(w.Host()), u.Link) {
		if err := setLink(w, u.New, link); err != nil {
			return err
		}
	}
	if u.s.Root == "/" {
		if err := services.ReloadUnits(w); err != nil {
			return err
		}
	}
	return files.Rename(w, u.pending, u.root)
}
