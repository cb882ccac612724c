package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
)

// mostHops is how far Git follows symbolic refs, and alternates.
const mostHops = 5

// readRefs passes over a broken ref, as Git does. For go-git, one empty file spoils them all.
func (folder folderOrigin) readRefs() (refs, error) {
	// Git packs a ref before it removes its file, so in this order none is missed.
	texts, err := folder.looseRefs()
	if err != nil {
		return nil, err
	}
	packed, err := os.ReadFile(filepath.Join(string(folder), "packed-refs"))
	if unlessMissing(err) != nil {
		return nil, err
	}
	for line := range strings.Lines(string(packed)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if _, isLoose := texts[name]; !isLoose && isWholeID(id) {
			texts[name] = id
		}
	}
	listed := refs{}
	for name, text := range texts {
		for range mostHops {
			if target, isSymbolic := strings.CutPrefix(text, "ref:"); isSymbolic {
				text = texts[strings.TrimSpace(target)]
			}
		}
		if isWholeID(text) {
			listed.add(name, plumbing.NewHash(text))
		}
	}
	return listed, nil
}

// looseRefs returns the text of each ref that has a file of its own.
func (folder folderOrigin) looseRefs() (map[string]string, error) {
	texts := map[string]string{}
	return texts, addLooseRefs(texts, os.DirFS(string(folder)), "refs", mostHops)
}

func addLooseRefs(texts map[string]string, root fs.FS, top string, hops int) error {
	return fs.WalkDir(root, top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, ".lock") || strings.Contains(name, "/.") {
			return unlessMissing(err)
		}
		if target, _ := fs.ReadLink(root, name); strings.HasPrefix(target, "refs/") { // The older form of a symbolic ref.
			texts[name] = "ref:" + target
			return nil
		}
		text, err := fs.ReadFile(root, name)
		if err == nil {
			texts[name] = strings.TrimSpace(string(text))
		} else if errors.Is(err, syscall.EISDIR) && hops > 0 { // A symlink to a folder of refs.
			return addLooseRefs(texts, root, name, hops-1)
		}
		return unlessMissing(err)
	})
}

// unlessMissing passes over a path that leads to no file, as Git does.
func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.EISDIR) {
		return nil
	}
	return err
}
