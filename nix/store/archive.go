package store

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"path"
)

// Files is a file system with absolute, clean paths. Of a mode, only the type
// and the owner's permission to execute matter.
type Files interface {
	// Lstat does not follow a symlink at the end of the path, and Stat does.
	Lstat(path string) (fs.FileMode, error)
	Stat(path string) (fs.FileMode, error)
	ReadFile(path string) (string, error)
	// ReadDir sorts by name.
	ReadDir(path string) ([]Entry, error)
	Readlink(path string) (string, error)
}

// Entry is an item in a folder.
type Entry struct {
	Name string
	Type fs.FileMode
}

const archiveMagic = "nix-archive-1"

// archiveWriter leaves write errors to its Flush.
type archiveWriter struct{ *bufio.Writer }

func (w archiveWriter) strings(texts ...string) {
	var padding [8]byte
	for _, text := range texts {
		w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), uint64(len(text)))) //nolint:errcheck // Flush reports it.
		w.WriteString(text)                                                               //nolint:errcheck // Flush reports it.
		w.Write(padding[:-len(text)&7])                                                   //nolint:errcheck // Flush reports it.
	}
}

// WriteTextArchive writes the NAR of one plain file.
func WriteTextArchive(to io.Writer, text string) error {
	w := archiveWriter{bufio.NewWriter(to)}
	w.strings(archiveMagic, "(", "type", "regular", "contents", text, ")")
	return w.Flush()
}

// WriteArchive writes the NAR of a path. Of what lies below it, it leaves out
// all that keep refuses.
func WriteArchive(to io.Writer, files Files, root string, keep func(path string, kind fs.FileMode) bool) error {
	w := archiveWriter{bufio.NewWriter(to)}
	w.strings(archiveMagic)
	if err := w.node(files, root, keep); err != nil {
		return err
	}
	return w.Flush()
}

func (w archiveWriter) node(files Files, name string, keep func(string, fs.FileMode) bool) error {
	mode, err := files.Lstat(name)
	if err != nil {
		return err
	}
	var text string
	switch w.strings("(", "type"); mode.Type() {
	case 0:
		if w.strings("regular"); mode&0o100 != 0 {
			w.strings("executable", "")
		}
		text, err = files.ReadFile(name)
		w.strings("contents", text)
	case fs.ModeSymlink:
		text, err = files.Readlink(name)
		w.strings("symlink", "target", text)
	case fs.ModeDir:
		w.strings("directory")
		err = w.entries(files, name, keep)
	default:
		err = fmt.Errorf("'%s' is not a file, a folder or a symlink", name)
	}
	w.strings(")")
	return err
}

func (w archiveWriter) entries(files Files, folder string, keep func(string, fs.FileMode) bool) error {
	entries, err := files.ReadDir(folder)
	for _, entry := range entries {
		if child := path.Join(folder, entry.Name); err == nil && keep(child, entry.Type) {
			w.strings("entry", "(", "name", entry.Name, "node")
			err = w.node(files, child, keep)
			w.strings(")")
		}
	}
	return err
}
