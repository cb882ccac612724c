package archives

import (
	"archive/zip"
	"cmp"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
)

// CreateZip packs files and folders, and returns their names in the archive.
// A name is relative to base if the path lies under it. The files are read and
// written as runas, if that is set.
func CreateZip(w system.Writer, path, base, runas string, sources []string) (names []string, err error) {
	err = process.AsUser(w.Host(), runas, func() error {
		names, err = createZip(w, path, base, runas, sources)
		return err
	})
	return names, err
}

func createZip(w system.Writer, path, base, runas string, sources []string) (names []string, err error) {
	h := w.Host()
	var entries []files.Entry
	add := func(e files.Entry, _ int) bool {
		if e.Kind == files.Link {
			e.Info, _ = files.Stat(h, e.Path)
		}
		name := strings.TrimPrefix(e.Path, "/")
		if files.Within(filepath.Clean(base), e.Path) {
			name, _ = filepath.Rel(base, e.Path)
		}
		if e.Name = name; e.Is(files.Folder) {
			e.Name += "/"
		}
		if (e.Is(files.Folder) || e.Is(files.Regular)) && e.Path != filepath.Clean(path) {
			entries, names = append(entries, e), append(names, e.Name)
		}
		return true
	}
	for _, source := range sources {
		if !filepath.IsAbs(source) {
			source = filepath.Join(base, source)
		}
		info, err := files.Stat(h, source)
		if info == nil {
			return nil, cmp.Or(err, system.Missing("%s does not exist", source))
		}
		if add(files.Entry{Path: filepath.Clean(source), Info: info}, 0); info.Is(files.Folder) {
			if err := files.Walk(h, source, add); err != nil {
				return nil, err
			}
		}
	}
	return names, files.Write(w, path, files.Stream(0, func() (io.ReadCloser, error) {
		reader, writer := io.Pipe()
		go func() {
			writer.CloseWithError(process.AsUser(h, runas, func() error { return writeZip(h, writer, entries) }))
		}()
		return reader, nil
	}), files.Attrs{})
}

func writeZip(h *system.Host, out io.Writer, entries []files.Entry) error {
	archive := zip.NewWriter(out)
	for _, e := range entries {
		// The walk lists folders on other threads, which have pinch's own rights.
		if e.Is(files.Folder) {
			if _, err := files.ReadDir(h, e.Path); err != nil {
				return err
			}
		}
		header, mode := &zip.FileHeader{Name: e.Name, Method: zip.Deflate, Modified: e.Modified}, fs.FileMode(e.Mode).Perm()
		if e.Is(files.Folder) {
			mode |= fs.ModeDir
		}
		header.SetMode(mode)
		member, err := archive.CreateHeader(header)
		if err == nil && e.Is(files.Regular) {
			err = copyFile(h, member, e.Path)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func copyFile(h *system.Host, to io.Writer, path string) error {
	r, err := files.Open(h, path)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(to, r)
	return err
}
