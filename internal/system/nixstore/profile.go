package nixstore

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// Generation is one of the links that a profile can point at. Its zero value is none.
type Generation struct {
	Number int
	Path   string
	made   time.Time
}

// Profile is a link to one of several numbered links, which are roots.
type Profile struct {
	s    *Store
	Link string
	// Generations are sorted by number.
	Generations []Generation
	Current     Generation
}

// Profile reads a profile, which need not exist.
func (s *Store) Profile(h *system.Host, name string) (*Profile, error) {
	link, err := s.Place(name)
	if err != nil {
		return nil, err
	}
	p := &Profile{s: s, Link: link}
	return p, p.read(h)
}

func (p *Profile) linkOf(number int) string { return fmt.Sprintf("%s-%d-link", p.Link, number) }

// numberOf returns 0 for a name that is not a generation's.
func (p *Profile) numberOf(name string) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, filepath.Base(p.Link)+"-"), "-link"))
	if number < 1 || name != filepath.Base(p.linkOf(number)) {
		return 0
	}
	return number
}

func (p *Profile) read(h *system.Host) error {
	p.Generations, p.Current = nil, Generation{}
	info, err := files.Lstat(h, p.Link)
	if err != nil {
		return err
	}
	current := p.numberOf(filepath.Base(linkTarget(h, p.Link)))
	if info != nil && current == 0 {
		return fmt.Errorf("%s exists, and is not a Nix profile", p.Link)
	}
	entries, err := files.ReadDir(h, filepath.Dir(p.Link))
	if err != nil && !files.IsAbsent(err) {
		return err
	}
	for _, entry := range entries {
		if number := p.numberOf(entry.Name); number > 0 && entry.Is(files.Link) {
			generation := Generation{number, linkTarget(h, entry.Path), entry.Modified}
			if generation.made.IsZero() { // A dry run foresees it.
				generation.made = time.Now()
			}
			if p.Generations = append(p.Generations, generation); number == current {
				p.Current = generation
			}
		}
	}
	slices.SortFunc(p.Generations, func(a, b Generation) int { return cmp.Compare(a.Number, b.Number) })
	return nil
}

// locked reads the profile again under Nix's lock, and changes it.
func (p *Profile) locked(w system.Writer, change func() error) error {
	if err := files.MakeDirs(w, filepath.Dir(p.Link), folderAttrs()); err != nil {
		return err
	}
	link, err := files.Resolve(w.Host(), filepath.Dir(p.Link))
	if err != nil {
		return err
	}
	lock, err := lockPath(w.Host(), filepath.Join(link, filepath.Base(p.Link)))
	if err != nil {
		return err
	}
	defer retire(lock)
	if err := p.read(w.Host()); err != nil {
		return err
	}
	return change()
}

// Holds reports whether the profile points at a path, and a collector would see that.
func (p *Profile) Holds(h *system.Host, path string) bool {
	_, found, _ := p.s.RootAt(h, p.linkOf(p.Current.Number))
	return found && p.Current.Path == path
}

// Next returns the generation that Set would switch to. As in Nix, that is the
// newest one if it has this path, and else a new one.
func (p *Profile) Next(path string) Generation {
	var last Generation
	if n := len(p.Generations); n > 0 {
		last = p.Generations[n-1]
	}
	if last.Path == path {
		return last
	}
	return Generation{Number: last.Number + 1, Path: path}
}

// Previous returns the generation before the current one.
func (p *Profile) Previous() (Generation, error) {
	for _, generation := range slices.Backward(p.Generations) {
		if generation.Number < p.Current.Number {
			return generation, nil
		}
	}
	return Generation{}, fmt.Errorf("%s has no earlier generation to go back to", p.Link)
}

// Expect is the dry run's twin of Set and Switch.
func (p *Profile) Expect(f *system.Forecast, to Generation) {
	p.s.ExpectRoot(f, p.linkOf(to.Number), to.Path)
	files.ExpectSymlink(f, filepath.Base(p.linkOf(to.Number)), p.Link, files.Attrs{})
}

// Set points the profile at a path.
func (p *Profile) Set(w system.Writer, path string) error {
	return p.locked(w, func() error { return p.point(w, p.Next(path)) })
}

// Switch points the profile at one of its generations.
func (p *Profile) Switch(w system.Writer, to Generation) error {
	return p.locked(w, func() error { return p.point(w, to) })
}

func (p *Profile) point(w system.Writer, to Generation) error {
	link := p.linkOf(to.Number)
	target, found, err := p.s.RootAt(w.Host(), link)
	if err == nil && (!found || target != to.Path) { // A generation that stays keeps its date.
		err = p.s.SetRoot(w, link, to.Path)
	}
	if err != nil {
		return err
	}
	p.Current = to
	return setLink(w, filepath.Base(link), p.Link)
}

// Old returns the generations but the current one. If before is set, it
// returns only those that a newer one had replaced by then.
func (p *Profile) Old(before time.Time) (numbers []int) {
	replaced := before.IsZero()
	for _, generation := range slices.Backward(p.Generations) {
		if replaced && generation.Number != p.Current.Number {
			numbers = append(numbers, generation.Number)
		}
		replaced = replaced || generation.made.Before(before)
	}
	slices.Reverse(numbers)
	return numbers
}

// ExpectDeleted is the dry run's twin of DeleteOld.
func (p *Profile) ExpectDeleted(f *system.Forecast, numbers []int) {
	for _, number := range numbers {
		files.ExpectGone(f, p.linkOf(number))
	}
}

// DeleteOld deletes what Old returns.
func (p *Profile) DeleteOld(w system.Writer, before time.Time) (numbers []int, err error) {
	err = p.locked(w, func() error {
		for _, number := range p.Old(before) {
			if err := files.Remove(w, p.linkOf(number)); err != nil {
				return err
			}
			numbers = append(numbers, number)
		}
		return nil
	})
	return numbers, err
}
