package docker

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/docker"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// copying returns the functions that take files between the host and the engine.
func copying() []*minion.Function {
	return []*minion.Function{
		call.Declare("docker.save", "Writes an image to an archive, which only its owner may read.", save),
		call.Declare("docker.load", "Reads the images of such an archive, and lists them under `Images`.", load),
		call.Declare("docker.copy_from", "Copies a file out of a container.", copyFrom),
		call.Declare("docker.copy_to", "Copies a file into a container, as root's.", copyTo),
	}
}

type (
	roomArgs struct {
		Overwrite bool `arg:"overwrite=False" doc:"Replace a file that exists."`
		Makedirs  bool `arg:"makedirs=False" doc:"Create missing folders."`
	}
	saveArgs struct {
		nameArgs
		Path string `arg:"path" doc:"The archive."`
		roomArgs
		Compression string `arg:"compression=None" doc:"gzip, which is the default for a path that ends in .gz or .tgz."`
	}
	loadArgs struct {
		Path       string `arg:"path" doc:"The archive's path or URL."`
		Repository string `arg:"repository=None" doc:"One more name for the new image."`
		Tag        string `arg:"tag='latest'" doc:"Its tag."`
	}
	endsArgs struct {
		nameArgs
		Source string `arg:"source" doc:"The file. Outside a container it may be a URL."`
		Dest   string `arg:"dest" doc:"The copy, or a folder for it."`
	}
	copyFromArgs struct {
		endsArgs
		roomArgs
	}
	copyToArgs struct {
		endsArgs
		_ call.Ignored `arg:"exec_driver=None"`
		roomArgs
	}
)

// check refuses a place for a new file, given whether that and its folder exist.
func (a roomArgs) check(path string, exists, hasFolder bool) error {
	switch {
	case !filepath.IsAbs(path):
		return fmt.Errorf("'%s' is not an absolute path", path)
	case exists && !a.Overwrite:
		return fmt.Errorf("%s exists. Only with overwrite=True is it replaced.", path)
	case !hasFolder && !a.Makedirs:
		return fmt.Errorf("%s does not exist. With makedirs=True it is created.", filepath.Dir(path))
	}
	return nil
}

func (a roomArgs) write(h *system.Host, path string, content files.Content, mode files.Mode) system.Action {
	if err := a.check(path, files.Exists(h, path), files.IsDir(h, filepath.Dir(path))); err != nil {
		return system.Refuse(err)
	}
	return system.InTurn(func(w system.Writer) error { return files.MakeDirs(w, filepath.Dir(path), files.Attrs{}) },
		func(w system.Writer) error { return files.Write(w, path, content, files.Attrs{}.WithMode(mode)) })
}

func save(c *minion.Context, a *saveArgs) (value.Value, error) {
	packing := cmp.Or(a.Compression, filepath.Ext(a.Path))
	if strings.HasSuffix(packing, "bz2") || strings.HasSuffix(packing, "xz") || a.Compression != "" && !strings.HasPrefix(packing, "gz") {
		return nil, call.BadArgument("compression", "pinch compresses an image only with gzip")
	}
	image, err := find(c, docker.Images, a.Name)
	if err != nil {
		return nil, err
	}
	name := docker.Tagged(a.Name) // An archive has the name by which it was asked for.
	if !slices.Contains(value.Strings(image.Get("RepoTags")), name) {
		name = image.Text("Id")
	}
	size, _ := value.AsInt(image.Get("Size"))
	if _, err := c.Answer(a.write(c.Host, a.Path, engine(c).Save(c.Host, name, size, strings.Contains(packing, "gz")), 0o600), nil); err != nil {
		return nil, err
	}
	written, err := files.Stat(c.Host, a.Path)
	if err != nil {
		return nil, err
	}
	return value.NewDict().Set("Path", value.String(a.Path)).Set("Size", value.Int(written.Size)).Set("Size_Human", spellSize(written.Size)), nil
}

func load(c *minion.Context, a *loadArgs) (value.Value, error) {
	archive, err := source.Fetch(c, a.Path)
	if err != nil {
		return nil, err
	}
	defer archive.Discard(c)
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		names, err := engine(c).Load(w, archive.Content)
		result := value.NewDict().Set("Path", value.String(a.Path)).Set("Images", value.StringList(names...))
		switch {
		case err != nil, a.Repository == "":
			return result, err
		case len(names) != 1:
			return nil, fmt.Errorf("%s holds %d images, so none was named %s", a.Path, len(names), a.Repository)
		}
		return result.Set("Image", value.String(a.Repository+":"+a.Tag)), engine(c).Tag(names[0], a.Repository, a.Tag)(w)
	})
}

func copyFrom(c *minion.Context, a *copyFromArgs) (value.Value, error) {
	container, err := find(c, docker.Containers, a.Name)
	if err != nil {
		return nil, err
	}
	file, err := engine(c).Stat(c.Host, container.Text("Id"), a.Source)
	if err != nil || file == nil || !file.Mode.IsRegular() {
		return nil, cmp.Or(err, fmt.Errorf("%s has no plain file %s", a.Name, a.Source))
	}
	if files.IsDir(c.Host, a.Dest) {
		a.Dest = filepath.Join(a.Dest, filepath.Base(a.Source))
	}
	return c.Answer(a.write(c.Host, a.Dest, engine(c).Read(c.Host, container.Text("Id"), file), files.Mode(file.Mode.Perm())), value.True)
}

func copyTo(c *minion.Context, a *copyToArgs) (value.Value, error) {
	container, err := find(c, docker.Containers, a.Name)
	if err != nil {
		return nil, err
	}
	file, err := source.Fetch(c, a.Source)
	if err != nil {
		return nil, err
	}
	defer file.Discard(c)
	stat := func(path string) (found *docker.File) {
		if err == nil {
			found, err = engine(c).Stat(c.Host, container.Text("Id"), path)
		}
		return found
	}
	old, dest := stat(a.Dest), &docker.File{Path: filepath.Clean(a.Dest), Mode: 0o644}
	if old != nil && old.Mode.IsDir() {
		dest.Path = filepath.Join(a.Dest, filepath.Base(a.Source))
		old = stat(dest.Path)
	}
	dest = cmp.Or(old, dest)
	folder := filepath.Dir(dest.Path) // The nearest one that exists, since the engine finds a volume by it.
	for stat(folder) == nil && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	if err = cmp.Or(err, a.check(dest.Path, old != nil, folder == filepath.Dir(dest.Path))); err != nil {
		return nil, err
	}
	dest.Path, _ = filepath.Rel(folder, dest.Path) // It lies in there.
	return c.Answer(engine(c).Write(container.Text("Id"), folder, dest, file.Content), value.True)
}
