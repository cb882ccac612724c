package nixstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/nix/store"
)

// linkTarget returns what a symlink says, or "" for anything else.
func linkTarget(h *system.Host, link string) string {
	target, _ := files.Readlink(h, link)
	return target
}

func setLink(w system.Writer, target, link string) error {
	if err := files.MakeDirs(w, filepath.Dir(link), folderAttrs()); err != nil {
		return err
	}
	return files.Symlink(w, target, link, files.Attrs{})
}

// pointer returns the link through which a collector finds a root, or "" if it looks there anyway.
func (s *Store) pointer(link string) string {
	// A collector does not enter a symlink to a folder.
	if folder := resolved(filepath.Dir(link)); files.Within(resolved(s.state("gcroots")), folder) || files.Within(resolved(s.state("profiles")), folder) {
		return ""
	}
	hash, _ := store.HashOf("sha1", func(w io.Writer) error { // It fails only for an unknown algorithm.
		_, err := io.WriteString(w, link)
		return err
	})
	return s.state("gcroots/auto", hash.Base32())
}

// RootAt returns the target of a root, and whether a collector would find it.
// It is an error if something else has that name.
func (s *Store) RootAt(h *system.Host, link string) (target string, found bool, err error) {
	info, err := files.Lstat(h, link)
	if info == nil {
		return "", false, err
	}
	if target = linkTarget(h, link); store.Holder(target) == "" {
		return "", false, fmt.Errorf("%s exists, and is not a link into the Nix store", link)
	}
	pointer := s.pointer(link)
	return target, pointer == "" || linkTarget(h, pointer) == link, nil
}

// ExpectRoot is the dry run's twin of SetRoot.
func (s *Store) ExpectRoot(f *system.Forecast, link, path string) {
	files.ExpectSymlink(f, path, link, files.Attrs{})
	if pointer := s.pointer(link); pointer != "" {
		files.ExpectSymlink(f, link, pointer, files.Attrs{})
	}
}

// SetRoot makes a link that keeps a path from the collector.
func (s *Store) SetRoot(w system.Writer, link, path string) error {
	if _, err := s.Realise(w, path); err != nil {
		return err
	}
	if err := setLink(w, path, link); err != nil {
		return err
	}
	if pointer := s.pointer(link); pointer != "" {
		return setLink(w, link, pointer)
	}
	return nil
}

// roots is what a collector starts from.
type roots struct {
	paths []string
	// stale are the pointers to roots that are gone, and the files of processes that ended.
	stale []string
}

// findRoots reads the temporary roots first: a process may turn one into a link, and end.
func (s *Store) findRoots(h *system.Host) (*roots, error) {
	r := &roots{}
	if err := r.addTemporary(s.state("temproots")); err != nil {
		return nil, err
	}
	for _, folder := range []string{s.state("gcroots"), s.state("profiles")} {
		if err := r.addLinks(h, s, folder); err != nil {
			return nil, err
		}
	}
	return r, r.addInUse(resolved(store.Dir))
}

func (r *roots) add(path string) {
	if holder := store.Holder(path); holder != "" {
		r.paths = append(r.paths, holder)
	}
}

func (r *roots) addTemporary(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && (err == nil || files.IsAbsent(err)) {
			err = r.addTemporaryFile(filepath.Join(folder, entry.Name()))
		}
	}
	if files.IsAbsent(err) {
		return nil
	}
	return err
}

func (r *roots) addTemporaryFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if unowned, err := tryLock(file, unix.LOCK_SH); unowned || err != nil {
		r.stale = append(r.stale, path)
		return err
	}
	text, err := io.ReadAll(file)
	for root := range strings.SplitSeq(string(text), "\x00") {
		r.add(root)
	}
	return err
}

// removeStale looks again, since each may have come to life since.
func (r *roots) removeStale() {
	for _, path := range r.stale {
		if target, err := os.Readlink(path); err == nil {
			if _, err := os.Lstat(target); files.IsAbsent(err) {
				_ = os.Remove(path) // If it stays, it does no harm.
			}
		} else if file, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
			if unowned, _ := tryLock(file, unix.LOCK_EX); unowned {
				retire(file)
			}
			file.Close()
		}
	}
}

func (r *roots) addLinks(h *system.Host, s *Store, folder string) error {
	entries, err := files.ReadDir(h, folder)
	if err != nil && !files.IsAbsent(err) {
		return err
	}
	for _, entry := range entries {
		switch entry.Kind {
		case files.Folder:
			if err := r.addLinks(h, s, entry.Path); err != nil {
				return err
			}
		case files.Link:
			if err := r.addLink(h, s, entry.Path); err != nil {
				return err
			}
		default:
			r.add(store.Dir + "/" + entry.Name)
		}
	}
	return nil
}

// addLink follows a link that leads out of the store one more step.
func (r *roots) addLink(h *system.Host, s *Store, link string) error {
	target, err := files.Readlink(h, link)
	if err != nil && !files.IsAbsent(err) {
		return err
	}
	if store.Holder(target) != "" || target == "" {
		r.add(target)
		return nil
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	if _, err := files.Lstat(h, target); h.Forecast != nil && err == nil {
		r.add(linkTarget(h, target))
		return nil
	}
	// Any user's link counts, so this must not refuse one as a change would.
	switch second, err := os.Readlink(target); {
	case err == nil:
		r.add(second)
	case files.IsAbsent(err) && files.Within(s.state("gcroots/auto"), link):
		r.stale = append(r.stale, link)
	case !files.IsAbsent(err) && !errors.Is(err, unix.EINVAL) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.ELOOP):
		return err
	}
	return nil
}

// addInUse adds what processes run, map, have open or have in their environment.
// The kernel names a file by realDir, which differs from the store's if /nix is a symlink.
func (r *roots) addInUse(realDir string) error {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	if len(processes) == 0 {
		return errors.New("/proc is not mounted, so the store paths in use are unknown")
	}
	add := func(path string) { r.add(strings.Replace(path, realDir, store.Dir, 1)) }
	texts := []string{"/proc/sys/kernel/modprobe", "/proc/sys/kernel/fbsplash", "/proc/sys/kernel/poweroff_cmd"}
	for _, process := range processes {
		texts = append(texts, process+"/maps", process+"/environ")
		links, _ := filepath.Glob(process + "/fd/*")
		for _, link := range append(links, process+"/exe", process+"/cwd") {
			target, _ := os.Readlink(link) // The process may have ended, or be another user's.
			add(strings.TrimSuffix(target, " (deleted)"))
		}
	}
	mention := regexp.MustCompile(`(` + store.Dir + `|` + regexp.QuoteMeta(realDir) + `)/[0-9a-z]{32}-[0-9a-zA-Z+._?=-]+`)
	for _, file := range texts {
		text, _ := os.ReadFile(file)
		for _, path := range mention.FindAll(text, -1) {
			add(string(path))
		}
	}
	return nil
}
