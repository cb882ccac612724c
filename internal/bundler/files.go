package bundler

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/fileserver/bundle"
	"pinch/internal/value"
)

// findPrivateFiles notes what belongs to this host. A project often keeps its
// configuration in the folder that is also its file root.
func (b *bundler) findPrivateFiles() {
	settings := b.c.Config
	paths := slices.Concat(b.Private, settings.Files(), []string{settings.CacheDir, settings.IDFile()})
	for _, name := range []string{"grains", "minion_id", "gpgkeys", "agekeys"} {
		paths = append(paths, filepath.Join(settings.Dir, name))
	}
	for _, option := range []string{"pki_dir", "gpg_keydir", "age_keydir", "gitfs_privkey", "git_pillar_privkey", "log_file"} {
		paths = append(paths, value.Strings(settings.Opts.Get(option))...)
	}
	for _, name := range paths {
		if info, err := os.Stat(name); err == nil {
			b.private = append(b.private, info)
		}
	}
}

// hidePillar keeps the folders of the pillar out of the states, where they could be read in the clear.
func (b *bundler) hidePillar(pillar *bundle.Part) {
	layers := slices.Concat(pillar.Layers, pillar.Folders)
	for _, entry := range pillar.Git {
		layers = append(layers, slices.Concat(slices.Collect(maps.Values(entry))...)...)
	}
	b.sealedFiles = map[int64][]*fileserver.Entry{}
	for _, layer := range layers {
		for _, e := range layer.Entries {
			if e.IsFile() {
				b.sealedFiles[e.Info.Size()] = append(b.sealedFiles[e.Info.Size()], e)
			}
		}
		if top := topOf(layer); top != nil {
			b.private = append(b.private, top)
		}
	}
}

// topOf describes the folder that a layer serves, which may lie below a mountpoint.
func topOf(layer bundle.Layer) fs.FileInfo {
	top, _ := fs.Stat(layer.Root.FS, ".")
	for _, entry := range layer.Entries {
		if top == nil || fileserver.Same(top, top) {
			break
		}
		top = entry.Info
	}
	return top
}

func (b *bundler) isPrivate(info fs.FileInfo) bool {
	return info != nil && slices.ContainsFunc(b.private, func(private fs.FileInfo) bool { return fileserver.Same(private, info) })
}

// list returns what a layer holds, less what served would withhold.
func (b *bundler) list(layer fileserver.Layer, served *fileserver.Server) (bundle.Layer, error) {
	root := layer.Root
	if entries, known := b.listed[root.Name]; known {
		return bundle.Layer{Layer: layer, Entries: entries}, nil
	}
	server := fileserver.Of(layer.Env, root)
	// A clone's .git differs from checkout to checkout, and may hold a token.
	server.Ignore = func(name string) bool {
		return slices.Contains(strings.Split(name, "/"), ".git") || served.Ignores(name)
	}
	entries, err := server.List(layer.Env, ".", true)
	if err != nil {
		return bundle.Layer{}, err
	}
	if b.isPrivate(topOf(bundle.Layer{Layer: layer, Entries: entries})) {
		return bundle.Layer{}, fmt.Errorf("cannot pack %s in the clear: it also holds the pillar or this host's keys; --saltenv chooses what to pack", root.Name)
	}
	for _, e := range entries {
		if err := b.spare(e.Info); err != nil {
			return bundle.Layer{}, err
		}
	}
	hidden, copies := map[string]bool{}, b.copiesOfPillar(entries)
	entries = slices.DeleteFunc(entries, func(e *fileserver.Entry) bool {
		if hidden[e.Path] = hidden[path.Dir(e.Path)]; !hidden[e.Path] && b.isPrivate(e.Info) {
			hidden[e.Path] = true
			b.c.Log.Infof("Leaving out %s, which is private", e.Name())
		}
		if !hidden[e.Path] && (copies[e.Path] || b.isSealedFile(e)) {
			hidden[e.Path] = true
			b.c.Log.Warnf("Leaving out %s, which would show the pillar in the clear", e.Name())
		}
		if !hidden[e.Path] && e.Target != "" && e.Info != nil && served.Escapes(root, e.Path) {
			hidden[e.Path] = true
			b.c.Log.Warnf("Leaving out %s, which leads out of its root", e.Name())
		}
		if !hidden[e.Path] {
			b.warnOfOutsider(e)
		}
		return hidden[e.Path]
	})
	b.listed[root.Name] = entries
	return bundle.Layer{Layer: layer, Entries: entries}, nil
}

func (b *bundler) warnOfOutsider(e *fileserver.Entry) {
	if e.Target == "" || e.Info == nil || !e.Root.OnDisk {
		return
	}
	// Both lead somewhere, since the entry was found.
	top, _ := filepath.EvalSymlinks(e.Root.Name)
	target, _ := filepath.EvalSymlinks(e.Name())
	if relative, err := filepath.Rel(top, target); err != nil || !filepath.IsLocal(relative) {
		b.c.Log.Warnf("Packing %s, since the symlink %s leads there", target, e.Name())
	}
}
