package docker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/json"
)

// Recipe holds the arguments that say how to build an image.
type Recipe struct {
	Dockerfile string       `arg:"dockerfile=None" doc:"For a build, the file's path within the folder."`
	Variables  value.Value  `arg:"buildargs=None" doc:"The values of its ARG lines."`
	Cache      bool         `arg:"cache=True" doc:"Use the layers of earlier builds."`
	_          call.Ignored `arg:"rm=True"`
}

// Build makes an image of a folder.
func (e Engine) Build(folder, image string, r Recipe) system.Action {
	return func(w system.Writer) error {
		dockerfile := cmp.Or(r.Dockerfile, "Dockerfile")
		if !files.IsFile(w.Host(), filepath.Join(folder, dockerfile)) {
			return system.Missing("%s has no %s", folder, dockerfile)
		}
		variables, err := json.Dump(Pairs(r.Variables, "="), json.Options{})
		if err != nil {
			return err
		}
		query := url.Values{"t": {image}, "dockerfile": {dockerfile}, "buildargs": {variables}, "nocache": {value.Str(value.Bool(!r.Cache))}}
		reader := piped(func(to io.Writer) error { return pack(to, folder, dockerfile) })
		defer reader.Close()
		_, err = e.transfer(w, "/build?"+query.Encode(), reader, http.Header{"Content-Type": {"application/x-tar"}})
		return err
	}
}

// pack writes a folder as an archive, less what its .dockerignore names.
func pack(to io.Writer, folder, dockerfile string) error {
	listed, err := os.ReadFile(filepath.Join(folder, ".dockerignore"))
	if err != nil && !files.IsAbsent(err) {
		return err
	}
	patterns, _ := ignorefile.ReadAll(bytes.NewReader(listed)) // Memory can be read.
	ignored, err := patternmatcher.New(append(patterns, "!"+dockerfile))
	if err != nil {
		return err
	}
	archive, tree := tar.NewWriter(to), os.DirFS(folder)
	return cmp.Or(fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if skip, fault := ignored.MatchesOrParentMatches(name); skip || fault != nil || err != nil || name == "." {
			return cmp.Or(fault, err)
		}
		return add(archive, tree, name, entry)
	}), archive.Close())
}

func add(archive *tar.Writer, tree fs.FS, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil || entry.Type() == fs.ModeSocket {
		return err
	}
	target, _ := fs.ReadLink(tree, name) // Only a link has one.
	header, err := tar.FileInfoHeader(info, target)
	if err != nil {
		return err
	}
	header.Name = name
	if err := archive.WriteHeader(header); err != nil || !entry.Type().IsRegular() {
		return err
	}
	file, err := tree.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(archive, file)
	return err
}
