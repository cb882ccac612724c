package extension

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/synced"
	"pinch/internal/value"
)

// folder is the Python files of one kind, from every place that has some.
type folder struct {
	// files are by their path within the folder.
	files   map[string]*fileserver.File
	modules []*module
	err     error
}

// place is one folder of modules.
type place struct {
	files     *fileserver.Server
	env, path string
}

// places returns where to look, in order of precedence.
func (t *Tree) places(c *minion.Context, kind Kind) (found []place) {
	onDisk := func(folder string) {
		found = append(found, place{fileserver.Of("base", fileserver.Dir(folder)), "base", "."})
	}
	for _, folder := range value.Strings(c.Opts.Get("module_dirs")) {
		onDisk(filepath.Join(folder, string(kind)))
		onDisk(filepath.Join(folder, "_"+string(kind)))
	}
	for _, env := range t.envs {
		found = append(found, place{t.files, env, "_" + string(kind)})
	}
	// The default is the cache of a Salt that may once have run here, and its copies may be stale.
	if c.Config.Given.Has("extension_modules") {
		onDisk(filepath.Join(c.Opts.Text("extension_modules"), string(kind)))
	}
	for _, folder := range value.Strings(c.Opts.Get(kind.traits().option)) {
		onDisk(folder)
	}
	return found
}

func (t *Tree) folder(c *minion.Context, kind Kind) *folder {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.folders[kind] == nil {
		t.folders[kind] = readFolder(c, kind, t.places(c, kind))
	}
	return t.folders[kind]
}

func readFolder(c *minion.Context, kind Kind, places []place) *folder {
	f := &folder{files: map[string]*fileserver.File{}}
	for _, p := range places {
		entries, err := p.files.List(p.env, p.path, true)
		// A run reports the failure of a backend itself.
		if f.err = cmp.Or(f.err, err); err != nil && p.files.Err() == nil {
			c.Log.Errorf("Cannot list _%s: %v", kind, err)
		}
		for _, entry := range entries {
			name := strings.TrimPrefix(entry.Path, p.path+"/")
			if path.Ext(name) == ".py" && entry.IsFile() && f.files[name] == nil && synced.Admitted(c.Opts, string(kind), name) {
				f.files[name] = &entry.File
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		stem, isPackage := strings.CutSuffix(name, "/__init__.py")
		if stem = strings.TrimSuffix(stem, ".py"); !strings.ContainsAny(stem, "/.") && !strings.HasPrefix(stem, "_") {
			f.modules = append(f.modules, readModule(kind, stem, f.files[name], isPackage))
		}
	}
	return f
}

// readSource leaves bytes that are not UTF-8 to Python, which heeds a coding line.
func readSource(file *fileserver.File) (*diag.Source, error) {
	data, err := file.ReadAll()
	if err != nil {
		return nil, err
	}
	if source, undecodable := diag.Decode(file.Name(), data); undecodable == nil {
		return source, nil
	}
	return &diag.Source{Name: file.Name(), Text: string(data)}, nil
}
