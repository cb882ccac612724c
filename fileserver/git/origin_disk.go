package git

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// openOnDisk finds a repository in a folder, or the file that 'git bundle' writes.
func openOnDisk(path string) (origin, error) {
	for _, candidate := range []string{path, path + ".git"} {
		if info, err := os.Stat(candidate); err == nil && info.IsDir() {
			return folderOrigin(gitDir(candidate)), nil
		} else if err == nil {
			return bundleOrigin(candidate), nil
		} else if !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	return nil, unreachableError{errors.New("there is no such folder or file")}
}

// gitDir finds the objects and refs of a bare repository, a clone, a worktree or a submodule.
func gitDir(folder string) string {
	follow := func(file, prefix string) {
		if text, err := os.ReadFile(filepath.Join(folder, file)); err == nil {
			target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
			if !filepath.IsAbs(target) {
				target = filepath.Join(folder, target)
			}
			folder = target
		}
	}
	if info, err := os.Stat(filepath.Join(folder, ".git")); err == nil && info.IsDir() {
		return filepath.Join(folder, ".git")
	}
	follow(".git", "gitdir:")
	follow("commondir", "")
	return folder
}

type folderOrigin string

func (folder folderOrigin) list() (refs, error) {
	if _, err := os.Stat(filepath.Join(string(folder), "objects")); err != nil {
		return nil, cmp.Or(permissionFault(err), errors.New("the folder is not a Git repository"))
	}
	settings, _ := os.ReadFile(filepath.Join(string(folder), "config"))
	if text := strings.ToLower(string(settings)); strings.Contains(text, "objectformat = sha256") {
		return nil, errSHA256
	} else if strings.Contains(text, "refstorage = reftable") {
		return nil, errors.New("it keeps its refs in a reftable, which pinch reads only through a server or a bundle")
	}
	return folder.readRefs()
}

func permissionFault(err error) error {
	if errors.Is(err, os.ErrPermission) {
		return err
	}
	return nil
}

type bundleOrigin string

// read parses the header, and hands on the pack that follows it.
func (path bundleOrigin) read(withPack func(io.Reader) error) (refs, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, listed := bufio.NewReader(file), refs{}
	if first, _ := r.ReadSlice('\n'); string(first) != "# v2 git bundle\n" && string(first) != "# v3 git bundle\n" {
		return nil, errors.New("the file is not one that 'git bundle' wrote")
	}
	for {
		line, err := r.ReadSlice('\n')
		id, name, _ := strings.Cut(strings.TrimSuffix(string(line), "\n"), " ")
		switch {
		case err != nil:
			return nil, errors.New("the bundle is cut short")
		case id == "":
			return listed, withPack(r)
		case id == "@object-format=sha256":
			return nil, errSHA256
		case id[0] == '-':
			return nil, errors.New("the bundle builds on commits that it does not hold; create it without a range")
		case isWholeID(id):
			listed.add(name, plumbing.NewHash(id))
		}
	}
}

func (path bundleOrigin) list() (refs, error) { return path.read(func(io.Reader) error { return nil }) }

func (path bundleOrigin) fetch(_ []objectID, spool string) (pack *fetched, err error) {
	_, err = path.read(func(r io.Reader) (err error) {
		pack, err = readPack(r, spool)
		return err
	})
	return pack, err
}
