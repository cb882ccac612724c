package archives

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

// Extraction puts an archive's members into a folder.
type Extraction struct {
	*Archive
	Target string
	// Owner overrides the archive's owners, except for the target itself.
	Owner files.Attrs
	// Reowned is set once Owner made a difference.
	Reowned bool

	// checked has the folders that are known to lie inside realTarget.
	checked    map[string]bool
	realTarget string
	ids        map[string]*int
}

// Run extracts an archive that Check accepted. Each file is whole or not there.
func (e *Extraction) Run(w system.Writer) (err error) {
	if err := files.MakeDirs(w, e.Target, files.Attrs{}); err != nil {
		return err
	}
	if e.realTarget, err = files.Resolve(w.Host(), e.Target); err != nil {
		return err
	}
	e.checked = map[string]bool{".": true}
	var folders []*Member
	err = e.each(w.Host(), func(m *Member, open func() (io.ReadCloser, error)) error {
		if m.Kind == files.Folder {
			if !e.keeps(w.Host(), e.at(m.Path)) {
				folders = append(folders, m)
			}
			// Until all is in, the folder must stay writable.
			attrs := files.Attrs{Mode: e.attrs(w.Host(), m).Mode}
			if attrs.Mode != nil {
				attrs = attrs.WithMode(*attrs.Mode | 0o700)
			}
			if err := e.enter(w, path.Dir(m.Path), files.Attrs{}); err != nil {
				return err
			}
			if err := e.enter(w, m.Path, attrs); err != nil {
				return err
			}
			return e.reopen(w, m)
		}
		if err := e.enter(w, path.Dir(m.Path), files.Attrs{}); err != nil {
			return err
		}
		return e.place(w, m, open)
	})
	if err != nil {
		return err
	}
	return e.finishFolders(w, folders)
}

// keeps reports whether the options spare a folder that is there already.
func (e *Extraction) keeps(h *system.Host, folder string) bool {
	present, _ := files.Lstat(h, folder)
	return (e.KeepFolders || e.KeepOld) && present.Is(files.Folder) || e.KeepFolderLinks && present.Is(files.Link)
}

// reopen makes a folder writable that an earlier extraction closed.
func (e *Extraction) reopen(w system.Writer, m *Member) error {
	mode := e.attrs(w.Host(), m).Mode
	if mode == nil || *mode&0o700 == 0o700 || e.keeps(w.Host(), e.at(m.Path)) {
		return nil
	}
	return files.SetAttrs(w, e.at(m.Path), files.Attrs{}.WithMode(*mode|0o700))
}

func (e *Extraction) at(name string) string { return filepath.Join(e.realTarget, name) }

// enter makes a folder, unless a symlink that is already on disk takes it outside.
func (e *Extraction) enter(w system.Writer, folder string, attrs files.Attrs) error {
	if e.checked[folder] {
		return nil
	}
	if err := e.confine(w, folder); err != nil {
		return err
	}
	e.checked[folder] = true
	return files.MakeDirs(w, e.at(folder), attrs)
}

func (e *Extraction) confine(w system.Writer, name string) error {
	actual, err := files.Resolve(w.Host(), e.at(name))
	if err == nil && !files.Within(e.realTarget, actual) {
		return fmt.Errorf("%s leads outside the target folder, to %s", e.at(name), actual)
	}
	return err
}

func (e *Extraction) place(w system.Writer, m *Member, open func() (io.ReadCloser, error)) error {
	h, target := w.Host(), e.at(m.Path)
	present, err := files.Lstat(h, target)
	if err != nil || present != nil && (e.KeepOld || e.KeepNewer && !present.Modified.Before(m.Modified)) {
		return err
	}
	if m.Kind == files.Link || present.Is(files.Link) {
		e.checked = map[string]bool{".": true}
	}
	switch attrs := e.attrs(h, m); {
	case m.LinkedTo != "":
		if err := e.confine(w, m.LinkedTo); err != nil {
			return err
		}
		return files.HardLink(w, e.at(m.LinkedTo), target)
	case m.Kind == files.Link:
		return files.Symlink(w, m.Target, target, attrs)
	case m.Kind == files.Regular:
		return files.WriteWith(w, target, files.Stream(m.Size, open), files.Options{Attrs: attrs, Fresh: true, Modified: e.modified(m)})
	case present.Is(m.Kind):
		return nil
	default:
		return files.MakeNode(w, target, m.Kind, 0, attrs)
	}
}

func (e *Extraction) finishFolders(w system.Writer, folders []*Member) error {
	for _, m := range slices.Backward(folders) {
		if err := e.confine(w, m.Path); err != nil {
			return err
		}
		if modified := e.modified(m); !modified.IsZero() {
			_ = files.SetTimes(w, e.at(m.Path), modified, modified) // The folder may be another user's.
		}
		if err := files.SetAttrs(w, e.at(m.Path), e.attrs(w.Host(), m)); err != nil {
			return err
		}
	}
	return nil
}

func (e *Extraction) modified(m *Member) time.Time {
	if e.NoTimes {
		return time.Time{}
	}
	return m.Modified
}

func (e *Extraction) attrs(h *system.Host, m *Member) (attrs files.Attrs) {
	if m.Mode != nil && !e.NoModes {
		if attrs.Mode = m.Mode; e.Masked {
			attrs = attrs.WithMode(*m.Mode & 0o777 &^ files.Mode(h.Umask))
		}
	}
	born := files.Info{UID: os.Geteuid(), GID: os.Getegid()}
	if m.hasOwner && !e.NoOwner && born.UID == 0 {
		born.UID, born.GID = e.id(h, owner.UID, "u", m.user, m.uid), e.id(h, owner.GID, "g", m.group, m.gid)
		attrs.UID, attrs.GID = &born.UID, &born.GID
	}
	if m.Path == "." {
		return attrs
	}
	e.Reowned = e.Reowned || !e.Owner.Unmet(&born).IsZero()
	return e.Owner.Or(attrs)
}

// id prefers the archive's name of a user or group to its number, as tar does.
func (e *Extraction) id(h *system.Host, lookUp func(*system.Host, value.Value) (*int, error), kind, name string, number int) int {
	if name == "" || e.NumericOwner {
		return number
	}
	id, known := e.ids[kind+name]
	if !known {
		if id, _ = lookUp(h, value.String(name)); e.ids == nil {
			e.ids = map[string]*int{}
		}
		e.ids[kind+name] = id
	}
	if id == nil {
		return number
	}
	return *id
}

// Expect is the dry run's twin of Run. The content of a file is read from the
// archive only if a later state asks for it.
func (e *Extraction) Expect(h *system.Host, f *system.Forecast, members []*Member) {
	files.ExpectDirs(f, e.Target, files.Attrs{})
	byPath := map[string]*Member{}
	for _, m := range members {
		target, attrs := filepath.Join(e.Target, m.Path), e.attrs(h, m)
		if byPath[m.Path] = m; m.LinkedTo != "" {
			byPath[m.Path] = byPath[m.LinkedTo]
		}
		switch m.Kind {
		case files.Folder:
			files.ExpectDirs(f, target, attrs)
		case files.Link:
			files.ExpectSymlink(f, m.Target, target, attrs)
		default:
			files.ExpectFile(f, target, e.contentOf(h, byPath[m.Path]), attrs)
		}
	}
}

func (a *Archive) contentOf(h *system.Host, wanted *Member) files.Content {
	return files.Stream(wanted.Size, func() (io.ReadCloser, error) {
		reader, writer := io.Pipe()
		go func() {
			writer.CloseWithError(a.each(h, func(m *Member, open func() (io.ReadCloser, error)) error {
				if m.Path != wanted.Path {
					return nil
				}
				r, err := open()
				if err != nil {
					return err
				}
				defer r.Close()
				if _, err := io.Copy(writer, r); err != nil {
					return err
				}
				return io.EOF
			}))
		}()
		return reader, nil
	})
}
