package archives

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// Check refuses an archive that must not be extracted to target. members come from List.
func (a *Archive) Check(h *system.Host, members []*Member, target string) error {
	links, regular := symlinks{root: path.Clean(target), targets: map[string]string{}}, map[string]bool{}
	for _, m := range members {
		folder, inside := links.resolve(path.Dir(m.Path))
		actual := path.Join(folder, path.Base(m.Path))
		switch {
		case !inside:
			return fmt.Errorf("the entry %q leads outside the target folder", m.Name)
		case m.Kind == files.CharDevice || m.Kind == files.BlockDevice:
			return fmt.Errorf("the entry %q is a device file", m.Name)
		case m.LinkedTo != "" && !regular[m.LinkedTo]:
			return fmt.Errorf("the hard link %q leads to no file of the archive", m.Name)
		case m.Kind == files.Link:
			links.targets[actual] = m.Target
		case m.Kind != files.Folder:
			delete(links.targets, actual)
		}
		regular[m.Path] = m.Kind == files.Regular
	}
	for _, m := range members {
		if _, inside := links.resolve(m.Path); !inside {
			return fmt.Errorf("the link %q, to %q, leads outside the target folder", m.Name, m.Target)
		}
	}
	if a.Format == Zip { // Listing a tar has read it through already.
		return a.each(h, readThrough)
	}
	return nil
}

func readThrough(m *Member, open func() (io.ReadCloser, error)) error {
	r, err := open()
	if err == nil {
		defer r.Close()
		_, err = io.Copy(io.Discard, r)
	}
	if err != nil {
		return fmt.Errorf("%q: %w", m.Name, err)
	}
	return nil
}

// NeedsPassword reports whether any member is encrypted.
func (a *Archive) NeedsPassword(h *system.Host) (bool, error) {
	err := (&Archive{Content: a.Content, Format: a.Format}).each(h, readThrough)
	if errors.Is(err, ErrNeedsPassword) {
		return true, nil
	}
	return false, err
}

// symlinks are the symlinks of an archive that is extracted to root.
type symlinks struct {
	root    string
	targets map[string]string
}

// resolve follows a path through the links, and reports whether it stays inside all the way.
func (s symlinks) resolve(name string) (resolved string, inside bool) {
	const mostFollows = 40
	steps := strings.Split(name, "/")
	resolved = "."
	for follows := 0; len(steps) > 0; {
		next := path.Join(resolved, steps[0])
		steps = steps[1:]
		target, isLink := s.targets[next]
		switch {
		case next == ".." && s.root == "/": // The root is its own parent.
		case next == "..", path.IsAbs(target) && !files.Within(s.root, target):
			return "", false
		case isLink && follows == mostFollows: // A loop leads nowhere.
			return next, true
		case isLink:
			follows++
			if path.IsAbs(target) {
				resolved, target = ".", target[len(s.root):]
			}
			steps = append(strings.Split(target, "/"), steps...)
		default:
			resolved = next
		}
	}
	return resolved, true
}
