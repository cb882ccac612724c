package docker

import (
	"archive/tar"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// File is something in a container, at the end of any links.
type File struct {
	Path string
	Mode fs.FileMode
	Size int64
}

func archivePath(id, path string) string {
	return Containers.path(id) + "/archive?noOverwriteDirNonDir=1&path=" + url.QueryEscape(path)
}

// Stat gives nil if a container has nothing at a path.
func (e Engine) Stat(h *system.Host, id, path string) (*File, error) {
	response, err := e.open(h, http.MethodHead, archivePath(id, path), nil, http.Header{})
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := base64.StdEncoding.DecodeString(response.Header.Get("X-Docker-Container-Path-Stat"))
	facts := object(string(text))
	if target := facts.Text("linkTarget"); target != "" && target != path { // The engine follows a chain to its end.
		return e.Stat(h, id, target)
	}
	mode, _ := value.AsInt(facts.Get("mode"))
	size, _ := value.AsInt(facts.Get("size"))
	return &File{path, fs.FileMode(mode), size}, err //nolint:gosec // The engine's number is a FileMode.
}

// Read gives the content of a plain file in a container.
func (e Engine) Read(h *system.Host, id string, f *File) files.Content {
	return files.Stream(f.Size, func() (io.ReadCloser, error) {
		response, err := e.open(h, http.MethodGet, archivePath(id, f.Path), nil, http.Header{})
		if err != nil {
			return nil, err
		}
		return piped(func(to io.Writer) error {
			defer response.Body.Close()
			archive := tar.NewReader(response.Body)
			if header, err := archive.Next(); err != nil || header.Typeflag != tar.TypeReg {
				return fmt.Errorf("Docker did not send the file %s", f.Path)
			}
			_, err := io.Copy(to, archive)
			return err
		}), nil
	})
}

// Write puts a file of root's in a folder of a container. Its path is within that, and missing folders are made.
func (e Engine) Write(id, folder string, f *File, content files.Content) system.Action {
	return func(w system.Writer) error {
		from, err := content.Open()
		if err != nil {
			return err
		}
		body := piped(func(to io.Writer) error {
			defer from.Close()
			archive := tar.NewWriter(to)
			err := archive.WriteHeader(&tar.Header{Name: f.Path, Mode: int64(f.Mode.Perm()), Size: content.Size(), ModTime: time.Now()})
			if err == nil {
				_, err = io.Copy(archive, from)
			}
			return cmp.Or(err, archive.Close())
		})
		defer body.Close()
		_, err = e.send(w.Host(), http.MethodPut, archivePath(id, folder), body, http.Header{"Content-Type": {"application/x-tar"}})
		return err
	}
}
