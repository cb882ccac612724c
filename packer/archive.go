package main

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// archive is a tar file that is being written.
type archive struct {
	*tar.Writer
	// private are the files and folders that addFolder leaves out.
	private []fs.FileInfo
}

// hide keeps a file, or a folder and all in it, out of the archive. A link to one of them stays out too.
func (a *archive) hide(name string) {
	if top, err := filepath.EvalSymlinks(name); name != "" && err == nil {
		_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error { // What cannot be read cannot be packed.
			if info, err := os.Stat(path); err == nil {
				a.private = append(a.private, info)
			}
			return nil
		})
	}
}

func (a archive) isPrivate(info fs.FileInfo) bool {
	return slices.ContainsFunc(a.private, func(private fs.FileInfo) bool { return os.SameFile(private, info) })
}

func (a archive) addText(name string, text []byte) error {
	if err := a.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(text))}); err != nil {
		return err
	}
	_, err := a.Write(text)
	return err
}

func (a archive) addFile(name, from string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = a.WriteHeader(&tar.Header{Name: name, Mode: int64(info.Mode().Perm()), Size: info.Size(), ModTime: info.ModTime()})
	}
	if err == nil {
		_, err = io.Copy(a, file)
	}
	return err
}

// addFolder keeps a symlink that stays in its own folder or below, and packs
// what any other leads to. above holds the folders on the way here.
func (a archive) addFolder(name, from string, above []fs.FileInfo) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return fmt.Errorf("the symlink %s leads in a circle", from)
	}
	if a.isPrivate(info) {
		return fmt.Errorf("%s is in local_pillar_roots too, which must not reach the guest's disk", from)
	}
	entries, err := os.ReadDir(from)
	faults := []error{err, a.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755})}
	for _, entry := range entries {
		inside, outside := path.Join(name, entry.Name()), filepath.Join(from, entry.Name())
		target, _ := os.Readlink(outside)
		switch leadsTo, err := os.Stat(outside); {
		case entry.Name() == ".git", err == nil && a.isPrivate(leadsTo):
		case filepath.IsLocal(target):
			faults = append(faults, a.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: inside, Linkname: filepath.ToSlash(target)}))
		case err != nil:
			faults = append(faults, err)
		case leadsTo.IsDir():
			faults = append(faults, a.addFolder(inside, outside, append(above, info)))
		case leadsTo.Mode().IsRegular():
			faults = append(faults, a.addFile(inside, outside))
		}
	}
	return errors.Join(faults...)
}
