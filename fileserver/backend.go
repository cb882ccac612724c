package fileserver

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Backend is a place that files come from: folders, Git remotes, a bundle or
// another host. It must be safe for concurrent use. It is asked at every
// look-up, so one that is slow to answer remembers its answers.
type Backend interface {
	// Envs names the environments that it serves.
	Envs() ([]string, error)
	// Roots returns the roots of an environment, and none if it does not serve it.
	Roots(env string) ([]Root, error)
}

// Root is one tree of files.
type Root struct {
	// FS needs fs.ReadLinkFS to show symlinks. NewFS makes one of a Tree.
	FS fs.FS
	// Name goes before a file's path in messages. Parsed files are remembered
	// by it, so two roots with different files need different names.
	Name string
	// OnDisk says that Name is the folder that FS reads.
	OnDisk bool
	// Revision is set for a root that comes from Git.
	Revision *Revision
}

// Revision says which commit a root shows.
type Revision struct {
	// Remote holds no credentials.
	Remote string `json:"remote"`
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
	// Signer is "" unless a trusted key vouched for the commit.
	Signer string `json:"signer,omitempty"`
}

func (r *Revision) String() string {
	text := r.Remote + " " + r.Ref + " is commit " + r.Commit
	if r.Signer == "" {
		return text + ", with no signature checked"
	}
	return text + ", signed by " + r.Signer
}

// Dir returns the root for a folder on disk.
func Dir(folder string) Root { return Root{FS: os.DirFS(folder), Name: folder, OnDisk: true} }

// Sub returns the root of a folder in this one. Only on disk can ".." lead out of it.
func (r Root) Sub(folder string) Root {
	if r.OnDisk {
		return Dir(filepath.Join(r.Name, folder))
	}
	return Root{FS: subFS{r.FS, path.Join(".", path.Clean("/"+folder))}, Name: path.Join(r.Name, folder), Revision: r.Revision}
}

// AnyEnv is the environment whose roots serve all that have none of their own.
// In their folder names it stands for the environment's name.
const AnyEnv = "__env__"

// Mounts is a backend whose roots are all known at the start.
type Mounts struct {
	envs  []string
	roots map[string][]Root
}

// Mount adds roots to an environment, below those that it has.
func (m *Mounts) Mount(env string, roots ...Root) *Mounts {
	if m.roots == nil {
		m.roots = map[string][]Root{}
	}
	if _, known := m.roots[env]; !known && env != AnyEnv {
		m.envs = append(m.envs, env)
	}
	m.roots[env] = append(m.roots[env], roots...)
	return m
}

// Envs returns the environments, in the order of their first Mount.
func (m *Mounts) Envs() ([]string, error) { return m.envs, nil }

// Roots returns the roots of an environment, or else those of AnyEnv.
func (m *Mounts) Roots(env string) ([]Root, error) {
	if roots, ok := m.roots[env]; ok {
		return roots, nil
	}
	roots := slices.Clone(m.roots[AnyEnv])
	for i, root := range roots {
		if root.OnDisk && fs.ValidPath(env) {
			roots[i] = Dir(strings.ReplaceAll(root.Name, AnyEnv, env))
		}
	}
	return roots, nil
}

// Of returns a server of one environment.
func Of(env string, roots ...Root) *Server { return New(new(Mounts).Mount(env, roots...)) }

// Layer is one remote of a Git pillar.
type Layer struct {
	Env  string
	Root Root
	// Mounted says that it only lends files to the others, and has no top file.
	Mounted bool
}
