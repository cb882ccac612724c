package bundle

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// Archive is the states or the pillar of a bundle. It is a fileserver.Backend.
type Archive struct {
	// Options is the configuration that was packed with it.
	Options *value.Dict

	name     string
	manifest manifest
	mounts   fileserver.Mounts
	files    map[string]*zip.File
	children map[string][]string
	// trusted says that a trusted key vouches for what the manifest claims.
	trusted bool
}

func openArchive(name string, content *io.SectionReader, trusted bool) (*Archive, error) {
	a := &Archive{name: name, trusted: trusted, files: map[string]*zip.File{}, children: map[string][]string{}}
	if err := a.load(content); err != nil {
		return nil, fmt.Errorf("its archive is malformed: %w", err)
	}
	return a, nil
}

func (a *Archive) load(content *io.SectionReader) error {
	r, err := zip.NewReader(content, content.Size())
	if err != nil {
		return err
	}
	for _, file := range r.File {
		// Readers allocate what an entry claims, and deflate cannot shrink more than this.
		const bestRatio = 1032
		name := strings.TrimSuffix(file.Name, "/")
		if !isPlainPath(name) || a.files[name] != nil || file.CompressedSize64 > uint64(content.Size()) || file.UncompressedSize64/bestRatio > file.CompressedSize64 {
			return fmt.Errorf("the entry %q is not allowed", file.Name)
		}
		a.files[name], a.children[path.Dir(name)] = file, append(a.children[path.Dir(name)], name)
	}
	described, err := a.read(manifestName)
	if err == nil {
		err = json.Unmarshal(described, &a.manifest)
	}
	if err != nil {
		return err
	}
	if a.manifest.Version != Version {
		return fmt.Errorf("its manifest has format %d", a.manifest.Version)
	}
	for _, m := range a.manifest.Roots {
		a.mounts.Mount(m.Env, a.root(m))
	}
	return a.loadOptions()
}

func isPlainPath(name string) bool {
	return name != "." && fs.ValidPath(strings.ToValidUTF8(name, "?"))
}

func (a *Archive) loadOptions() error {
	data, err := a.read(optionsName)
	if err != nil {
		return err
	}
	source, err := diag.Decode(a.name+"/"+optionsName, data)
	if err != nil {
		return err
	}
	options, err := yaml.Load(source, nil)
	a.Options, _ = options.(*value.Dict)
	return err
}

func (a *Archive) read(name string) ([]byte, error) {
	return fs.ReadFile(a.root(mount{Folder: "."}).FS, name)
}

func (a *Archive) root(m mount) fileserver.Root {
	root := fileserver.Root{FS: fileserver.NewFS(folder{a, m.Folder}), Name: a.name + "/" + m.Folder}
	if m.Revision != nil {
		if root.Revision = new(*m.Revision); !a.trusted {
			root.Revision.Signer = ""
		}
	}
	return root
}

// Envs names the environments that were packed.
func (a *Archive) Envs() ([]string, error) { return a.manifest.Envs, nil }

// Roots returns the roots of an environment.
func (a *Archive) Roots(env string) ([]fileserver.Root, error) { return a.mounts.Roots(env) }

// GitPillar returns the remotes of a 'git' entry of ext_pillar, whose settings
// in a bundle are its number.
func (a *Archive) GitPillar(settings value.Value, only, current string) (layers []fileserver.Layer, err error) {
	number, ok := value.AsInt(settings)
	if !ok || number < 0 || number >= int64(len(a.manifest.Git)) {
		return nil, fmt.Errorf("%s holds no such Git pillar", a.name)
	}
	mounts, ok := a.manifest.Git[number][current]
	if !ok {
		if mounts, ok = a.manifest.Git[number][fileserver.AnyEnv]; !ok {
			return nil, fmt.Errorf("%s holds no Git pillar for the environment '%s'", a.name, current)
		}
	}
	for _, m := range mounts {
		if only == "" || m.Env == only {
			layers = append(layers, fileserver.Layer{Env: m.Env, Root: a.root(m), Mounted: m.Mounted})
		}
	}
	return layers, nil
}

// Folder returns the copy of a folder that an external pillar reads, or of one within it.
func (a *Archive) Folder(name string) (fileserver.Root, error) {
	for _, m := range a.manifest.Folders {
		if inner, err := filepath.Rel(m.Env, name); err == nil && filepath.IsLocal(inner) {
			return a.root(m).Sub(inner), nil
		}
	}
	return fileserver.Root{}, fmt.Errorf("the bundle does not hold %s, which lies outside the folders that ext_pillar names", name)
}

// folder is one root in an archive. It is a fileserver.Tree.
type folder struct {
	*Archive
	top string
}

func describe(file *zip.File, follow bool) *fileserver.Node {
	node := &fileserver.Node{Base: path.Base(file.Name), Bits: file.Mode(), Length: int64(file.UncompressedSize64)}
	if file.Comment != "" && !follow {
		node.Bits, node.Target = fs.ModeSymlink|0o777, file.Comment
	}
	return node
}

func (f folder) Lookup(name string, follow bool) (*fileserver.Node, error) {
	if name == "." {
		return &fileserver.Node{Base: ".", Bits: fs.ModeDir | 0o755}, nil
	}
	file := f.files[path.Join(f.top, name)]
	if file == nil || follow && file.Mode().Type() == fs.ModeSymlink {
		return nil, fs.ErrNotExist
	}
	return describe(file, follow), nil
}

func (f folder) Children(name string) (nodes []*fileserver.Node, err error) {
	for _, child := range slices.Sorted(slices.Values(f.children[path.Join(f.top, name)])) {
		nodes = append(nodes, describe(f.files[child], false))
	}
	return nodes, nil
}

func (f folder) Content(name string) (io.ReadCloser, error) {
	if file := f.files[path.Join(f.top, name)]; file != nil {
		return file.Open()
	}
	return nil, fs.ErrNotExist
}
