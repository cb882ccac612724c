package bundler

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/fileserver/bundle"
)

// copiesOfPillar returns the folders of a listing that hold a pillar file under
// its own path, as the repository of a checked-out pillar does. A top file or an
// empty one proves nothing.
func (b *bundler) copiesOfPillar(entries []*fileserver.Entry) map[string]bool {
	folders := map[string]bool{}
	for _, e := range entries {
		if !e.IsFile() || e.Info.Size() == 0 || path.Base(e.Path) == "top.sls" {
			continue
		}
		for _, secret := range b.sealedFiles[e.Info.Size()] {
			if folder, matches := strings.CutSuffix(e.Path, "/"+secret.Path); matches && !e.Root.OnDisk && sameContent(e, secret) {
				folders[folder] = true
			}
		}
	}
	return folders
}

// sameContent errs on the side of the secret.
func sameContent(a, b *fileserver.Entry) bool {
	first, errFirst := a.ReadAll()
	second, errSecond := b.ReadAll()
	return errFirst != nil || errSecond != nil || bytes.Equal(first, second)
}

// isSealedFile finds a link to a file of the pillar.
func (b *bundler) isSealedFile(e *fileserver.Entry) bool {
	return e.IsFile() && slices.ContainsFunc(b.sealedFiles[e.Info.Size()], func(secret *fileserver.Entry) bool { return fileserver.Same(secret.Info, e.Info) })
}

// findOutput notes what the bundle would replace, unless that is an earlier bundle.
func (b *bundler) findOutput() error {
	file, err := os.Open(b.Output)
	if err != nil {
		return nil // There is nothing to replace, or writing will say why not.
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if _, err := bundle.Open(b.Output, file, info.Size(), nil); err != nil && info.Size() > 0 {
		b.replaced = info
	}
	err = b.spare(b.private...)
	b.private = append(b.private, info)
	return err
}

// spare refuses to write over what the bundle is made from.
func (b *bundler) spare(inputs ...fs.FileInfo) error {
	if b.replaced != nil && slices.ContainsFunc(inputs, func(input fs.FileInfo) bool { return input != nil && fileserver.Same(input, b.replaced) }) {
		return fmt.Errorf("%s is no bundle, but a key, a configuration file or a part of the tree; name another file with -o", b.Output)
	}
	return nil
}
