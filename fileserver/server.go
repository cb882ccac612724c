// Package fileserver serves salt:// paths. An environment is a stack of
// roots, and the first root that has a path wins. A root is any fs.FS, so a
// served file need not be on disk: source.File.Path gives it a path.
package fileserver

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
)

// Server stacks the roots of its backends. It is safe for concurrent use.
type Server struct {
	backends []Backend
	// Ignore, if set, hides the paths for which it is true.
	Ignore func(path string) bool
	// Confine serves no file through a symlink that leaves its root on disk, and lists
	// nothing through a link to a folder there. HideLinks leaves such a root's links out of listings.
	Confine, HideLinks bool

	failure atomic.Pointer[error]
}

// New returns a server of backends. An earlier one lies over a later one.
func New(backends ...Backend) *Server { return &Server{backends: backends} }

// Err returns the first failure of a backend. Some callers take a file that
// cannot be had for one that is absent, so a run asks before it trusts what
// it compiled.
func (s *Server) Err() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *Server) fail(err error) error {
	s.failure.CompareAndSwap(nil, &err)
	return err
}

// Envs returns the environments of all backends. Err tells if one failed.
func (s *Server) Envs() []string {
	var all []string
	for _, backend := range s.backends {
		envs, err := backend.Envs()
		if err != nil {
			_ = s.fail(err)
		}
		for _, env := range envs {
			if !slices.Contains(all, env) {
				all = append(all, env)
			}
		}
	}
	return all
}

// Open returns the roots of an environment. A backend may fetch them first.
func (s *Server) Open(env string) (all []Root, err error) {
	for _, backend := range s.backends {
		roots, err := backend.Roots(env)
		if err != nil {
			return nil, s.fail(err)
		}
		if all == nil {
			all = slices.Clip(roots)
		} else {
			all = append(all, roots...)
		}
	}
	return all, nil
}

// Roots is Open for a caller that leaves failures to Err.
func (s *Server) Roots(env string) []Root {
	roots, _ := s.Open(env)
	return roots
}

// File is a file that a root holds.
type File struct {
	Env string
	// Path is relative to the root, and clean.
	Path string
	// Info describes the file that a symlink leads to.
	Info fs.FileInfo
	Root Root
}

// Name is what messages call the file: its path on disk, if it has one.
func (f *File) Name() string { return strings.TrimSuffix(f.Root.Name, "/") + "/" + f.Path }

// Open opens the file for reading.
func (f *File) Open() (io.ReadCloser, error) { return f.Root.FS.Open(f.Path) }

// ReadAll returns the whole content.
func (f *File) ReadAll() ([]byte, error) {
	if f.Root.OnDisk {
		return readDisk(f.Name(), f.Info.Size())
	}
	return fs.ReadFile(f.Root.FS, f.Path)
}

// NotFoundError says that no root has a path. It is an fs.ErrNotExist.
type NotFoundError struct{ Env, Path string }

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("salt://%s was not found in saltenv '%s'", e.Path, e.Env)
}

func (e *NotFoundError) Unwrap() error { return fs.ErrNotExist }

// Find returns the regular file at a path. It never walks a root.
func (s *Server) Find(env, name string) (*File, error) {
	clean, err := cleanPath(name)
	if err != nil {
		return nil, err
	}
	if s.Ignores(clean) {
		return nil, &NotFoundError{env, name}
	}
	roots, err := s.Open(env)
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		info, err := fs.Stat(root.FS, clean)
		if err == nil && info.Mode().IsRegular() && !s.Escapes(root, clean) {
			return &File{Env: env, Path: clean, Info: info, Root: root}, nil
		}
		if err != nil && !IsAbsent(err) {
			return nil, fmt.Errorf("in %s: %w", root.Name, err)
		}
	}
	return nil, &NotFoundError{env, name}
}

// Ignores reports whether a path is hidden.
func (s *Server) Ignores(path string) bool { return s.Ignore != nil && s.Ignore(path) }

// Escapes reports whether Confine withholds a path of a root.
func (s *Server) Escapes(root Root, name string) bool {
	if !s.Confine || !root.OnDisk {
		return false
	}
	resolve := func(path string) string {
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path) // What leads nowhere is "", and so outside.
		return path
	}
	inside, err := filepath.Rel(resolve(root.Name), resolve(filepath.Join(root.Name, name)))
	return err != nil || !filepath.IsLocal(inside)
}

// IsAbsent reports whether an error from a root only says that a path is not there.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

func cleanPath(name string) (string, error) {
	clean := path.Clean(strings.TrimLeft(name, "/"))
	if !fs.ValidPath(clean) {
		return "", fmt.Errorf("salt://%s leads outside the file roots", name)
	}
	return clean, nil
}

// ParseURL splits "salt://path?saltenv=name". The environment is env unless
// the URL names one.
func ParseURL(url, env string) (name, urlEnv string, ok bool) {
	name, ok = strings.CutPrefix(url, "salt://")
	if !ok {
		return "", "", false
	}
	if before, after, named := strings.Cut(name, "?saltenv="); named {
		name, env = before, after
	}
	return strings.TrimPrefix(name, "|"), env, true
}
