package remote

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"pinch/fileserver"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

func (k *control) describeRoots(env string) (value.Value, error) {
	roots, err := k.c.Files.Open(env)
	described := value.NewList()
	for _, root := range roots {
		fields := []string{root.Name}
		if r := root.Revision; r != nil {
			fields = append(fields, r.Remote, r.Ref, r.Commit, r.Signer)
		}
		described.Append(value.Tuple(value.StringList(fields...).Items))
	}
	return described, err
}

// serveFile answers a question about one path of one root, and about nothing outside it.
func (k *control) serveFile(m message) (value.Value, error) {
	roots, err := k.c.Files.Open(m.text(1))
	if err != nil {
		return nil, err
	}
	number, name := m.number(2), m.text(3)
	if number < 0 || number >= int64(len(roots)) || !fs.ValidPath(name) {
		return nil, errors.New("that is outside the file roots")
	}
	switch root := roots[number]; m.kind() {
	case "lookup":
		return k.describe(root, name, value.Truth(m.at(4)), true)
	case "children":
		return k.describeChildren(root, name)
	default:
		if described, err := k.describe(root, name, true, false); err != nil || !fs.FileMode(message(described).number(1)).IsRegular() {
			return nil, fs.ErrNotExist
		}
		return k.reading.chunk(root, name, m.number(4))
	}
}

// describe returns a path's name, mode, size, link target and identity, and if asked a small file's content.
func (k *control) describe(root fileserver.Root, name string, follow, withContent bool) (value.Tuple, error) {
	stat := fs.Lstat
	if follow {
		stat = fs.Stat
	}
	info, err := stat(root.FS, name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && k.c.Files.Ignores(name) || info.Mode().IsRegular() && (k.c.Files.Escapes(root, name) || k.withholds(root, name)) {
		return nil, fs.ErrNotExist
	}
	var target string
	if info.Mode().Type() == fs.ModeSymlink {
		target, err = fs.ReadLink(root.FS, name)
	}
	fields := value.Tuple{value.String(path.Base(name)), value.Int(info.Mode()), value.Int(info.Size()), value.String(target), value.String(identity(info))}
	if withContent && info.Mode().IsRegular() && info.Size() <= smallFile {
		if content, err := fs.ReadFile(root.FS, name); err == nil { // Else reading it gives the error.
			fields = append(fields, value.Bytes(content))
		}
	}
	return fields, err
}

// withholds keeps from another machine what a symlink in a root should never
// have shown it: every host's pillar, the control's keys and the roster.
func (k *control) withholds(root fileserver.Root, name string) bool {
	if !k.job.Distant || !root.OnDisk {
		return false
	}
	actual, err := filepath.EvalSymlinks(filepath.Join(root.Name, name))
	actual, _ = filepath.Abs(actual)
	holds := func(folder string) bool {
		resolved, err := filepath.EvalSymlinks(folder)
		resolved, _ = filepath.Abs(resolved)
		return err == nil && files.Within(resolved, actual)
	}
	var private []string
	for _, option := range []string{"pki_dir", "roster_file", "gpg_keydir", "age_keydir"} {
		private = append(private, value.Strings(k.c.Opts.Get(option))...)
	}
	for _, file := range []string{"master", "master.d", "minion", "minion.d", "roster", "roster.d", "gpgkeys", "agekeys"} {
		private = append(private, filepath.Join(k.c.Config.Dir, file))
	}
	for _, folders := range k.c.Opts.Dict("pillar_roots").All() {
		private = append(private, value.Strings(folders)...)
	}
	return err != nil || slices.ContainsFunc(private, holds)
}

func identity(info fs.FileInfo) string {
	if node, ok := info.(*fileserver.Node); ok {
		return node.Place
	}
	if status, ok := info.Sys().(*syscall.Stat_t); ok && info.IsDir() {
		return fmt.Sprint(status.Dev, ":", status.Ino)
	}
	return ""
}

func (k *control) describeChildren(root fileserver.Root, folder string) (value.Value, error) {
	children, err := fs.ReadDir(root.FS, folder)
	described := value.NewList()
	for _, child := range children {
		fields, err := k.describe(root, path.Join(folder, child.Name()), false, false)
		if err == nil {
			described.Append(fields)
		} else if !fileserver.IsAbsent(err) {
			return nil, err
		}
	}
	return described, err
}

// openFile keeps the file that is being read, since not every root can seek.
type openFile struct {
	file   fs.File
	name   string
	offset int64
}

func (o *openFile) close() {
	if o.file != nil {
		_ = o.file.Close() // It was only read.
	}
	*o = openFile{}
}

func (o *openFile) chunk(root fileserver.Root, name string, offset int64) (_ value.Value, err error) {
	if full := root.Name + "/" + name; o.name != full || o.offset != offset {
		o.close()
		if o.file, err = root.FS.Open(name); err != nil {
			return nil, err
		}
		if seeker, ok := o.file.(io.Seeker); ok {
			_, err = seeker.Seek(offset, io.SeekStart)
		} else {
			_, err = io.CopyN(io.Discard, o.file, offset)
		}
		if err != nil {
			return nil, err
		}
		o.name, o.offset = full, offset
	}
	data, err := io.ReadAll(io.LimitReader(o.file, chunkSize))
	o.offset += int64(len(data))
	return value.Bytes(data), err
}
