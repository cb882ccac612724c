package eval

import (
	"io/fs"
	"os"

	"pinch/nix/store"
)

// Disk is the host's file system.
type Disk struct{}

func modeOf(info fs.FileInfo, err error) (fs.FileMode, error) {
	if err != nil {
		return 0, err
	}
	return info.Mode(), nil
}

func (Disk) Lstat(path string) (fs.FileMode, error) { return modeOf(os.Lstat(path)) }
func (Disk) Stat(path string) (fs.FileMode, error)  { return modeOf(os.Stat(path)) }
func (Disk) Readlink(path string) (string, error)   { return os.Readlink(path) }

func (Disk) ReadFile(path string) (string, error) {
	content, err := os.ReadFile(path)
	return string(content), err
}

func (Disk) ReadDir(path string) ([]store.Entry, error) {
	found, err := os.ReadDir(path)
	entries := make([]store.Entry, len(found))
	for i, entry := range found {
		entries[i] = store.Entry{Name: entry.Name(), Type: entry.Type()}
	}
	return entries, err
}
