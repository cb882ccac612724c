// Package fileserver serves salt:// paths. An environment is a stack of
// roots, and the first root that has a path wins. A root is any fs.FS.
package fileserver

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// Root is one tree of files.
type Root struct {
	FS fs.FS
	// Name goes before a file's path in messages.
	Name string
	// OnDisk says that Name is the folder that FS reads.
	OnDisk bool
}

// Dir returns the root for a folder on disk.
func Dir(folder string) Root { return Root{FS: os.DirFS(folder), Name: folder, OnDisk: true} }

// AnyEnv is the environment whose roots serve all that have none of their own.
// In their folder names it stands for the environment's name.
const AnyEnv = "__env__"

// Server holds the roots of every environment. It is safe for concurrent reads.
type Server struct {
	envs  []string
	roots map[string][]Root
	// Ignore, if set, hides the paths for which it is true.
	Ignore func(path string) bool
}

// New returns a server with no roots.
func New() *Server { return &Server{roots: map[string][]Root{}} }

// Mount adds roots to an environment, below those that it has.
func (s *Server) Mount(env string, roots ...Root) {
	if _, known := s.roots[env]; !known && env != AnyEnv {
		s.envs = append(s.envs, env)
	}
	s.roots[env] = append(s.roots[env], roots...)
}

// Envs returns the environments, in the order of their first Mount.
func (s *Server) Envs() []string { return s.envs }

// Roots returns the roots of an environment.
func (s *Server) Roots(env string) []Root {
	if roots, ok := s.roots[env]; ok {
		return roots
	}
	roots := slices.Clone(s.roots[AnyEnv])
	for i, root := range roots {
		if root.OnDisk && fs.ValidPath(env) {
			roots[i] = Dir(strings.ReplaceAll(root.Name, AnyEnv, env))
		}
	}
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
func (f *File) ReadAll() ([]byte, error) { return fs.ReadFile(f.Root.FS, f.Path) }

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
	if s.ignores(clean) {
		return nil, &NotFoundError{env, name}
	}
	for _, root := range s.Roots(env) {
		info, err := fs.Stat(root.FS, clean)
		if err == nil && info.Mode().IsRegular() {
			return &File{Env: env, Path: clean, Info: info, Root: root}, nil
		}
		if err != nil && !isAbsent(err) {
			return nil, fmt.Errorf("in %s: %w", root.Name, err)
		}
	}
	return nil, &NotFoundError{env, name}
}

func (s *Server) ignores(path string) bool { return s.Ignore != nil && s.Ignore(path) }

func isAbsent(err error) bool {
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
