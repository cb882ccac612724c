package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/helper/chroot"
	"github.com/go-git/go-billy/v5/helper/mount"
	"github.com/go-git/go-billy/v5/helper/polyfill"
	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

func (folder folderOrigin) fetch([]objectID, string) (*fetched, error) {
	own := filepath.Join(string(folder), "objects")
	folders, err := withAlternates([]string{own}, own, mostHops)
	if err != nil {
		return nil, err
	}
	var all storages
	recent := cache.NewObjectLRUDefault()
	for _, path := range folders {
		objects := mount.New(memfs.New(), "objects", chroot.New(linksFollowed{osfs.Default, osfs.Default}, path))
		all = append(all, filesystem.NewStorageWithOptions(ownObjects{polyfill.New(objects)}, recent, filesystem.Options{KeepDescriptors: true}))
	}
	return &fetched{all, all.find, all.withPrefix}, nil
}

const alternatesFile = "info/alternates"

// withAlternates adds the folders from which a folder of objects borrows.
// go-git would look for a relative one under the root folder.
func withAlternates(folders []string, objects string, hops int) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(objects, alternatesFile))
	if err != nil || hops < 0 {
		return folders, unlessMissing(err)
	}
	for path := range strings.SplitSeq(string(text), "\n") {
		if path == "" || path[0] == '#' {
			continue
		}
		if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
			path = unquoted
		}
		if !filepath.IsAbs(path) {
			path = objects + "/" + path // Join would take ".." out before the links are followed.
		}
		// A lender that is gone, or is no folder, shows as an object that is missing, if any is.
		if lender, err := filepath.EvalSymlinks(path + "/."); err == nil && !slices.Contains(folders, lender) {
			if folders, err = withAlternates(append(folders, lender), lender, hops-1); err != nil {
				return nil, err
			}
		}
	}
	return folders, nil
}

// storages are the objects of a repository and of its alternates.
type storages []*filesystem.Storage

func (all storages) find(id objectID) (plumbing.EncodedObject, error) {
	for _, storage := range all {
		if found, err := storage.EncodedObject(plumbing.AnyObject, id); !errors.Is(err, plumbing.ErrObjectNotFound) {
			return found, err
		}
	}
	return nil, plumbing.ErrObjectNotFound
}

func (all storages) withPrefix(digits string) (ids []objectID, err error) {
	start := plumbing.NewHash(digits[:len(digits)&^1])
	for _, storage := range all {
		found, err := storage.HashesWithPrefix(start[:len(digits)/2])
		if err != nil {
			return nil, err
		}
		ids = append(ids, found...)
	}
	plumbing.HashesSort(ids)
	return slices.Compact(ids), nil
}

func (all storages) Close() (err error) {
	for _, storage := range all {
		err = errors.Join(err, storage.Close())
	}
	return err
}

// linksFollowed leaves symlinks to the kernel. go-billy refuses one that leaves the
// repository, as "objects" does in the checkouts of git-new-workdir and of repo.
type linksFollowed struct {
	billy.Basic
	billy.Dir
}

// ownObjects hides the alternates from go-git. It also shows it the packs that
// "git maintenance" names loose-ID, since it reads only those named pack-ID.
type ownObjects struct{ billy.Filesystem }

type renamedPack struct{ os.FileInfo }

func (p renamedPack) Name() string { return strings.Replace(p.FileInfo.Name(), "loose-", "pack-", 1) }

func (o ownObjects) ReadDir(path string) ([]os.FileInfo, error) {
	entries, err := o.Filesystem.ReadDir(path)
	for i := 0; i < len(entries) && path == "objects/pack"; i++ {
		entries[i] = renamedPack{entries[i]}
	}
	return entries, err
}

func (o ownObjects) Open(path string) (billy.File, error) {
	if path == "objects/"+alternatesFile {
		return nil, os.ErrNotExist
	}
	file, err := o.Filesystem.Open(path)
	if id, isPack := strings.CutPrefix(path, "objects/pack/pack-"); isPack && errors.Is(err, os.ErrNotExist) {
		return o.Filesystem.Open("objects/pack/loose-" + id)
	}
	return file, err
}
