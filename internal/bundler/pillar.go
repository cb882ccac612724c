package bundler

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/fileserver/bundle"
	"pinch/internal/extpillar"
	"pinch/internal/value"
)

func (b *bundler) pillar(stateEnvs []string) (part *bundle.Part, err error) {
	c := b.c
	part = &bundle.Part{Options: pick(c.Config.Given, "pillar"), Envs: c.PillarFiles.Envs()}
	if part.Layers, err = b.layers(c.PillarFiles, withUnlisted(part.Envs, c.Opts.Dict("pillar_roots"))); err != nil {
		return nil, err
	}
	for _, folders := range c.Config.Given.Dict("pillar_roots").All() {
		for _, folder := range value.Strings(folders) {
			if _, err := os.Stat(folder); err != nil && !strings.ContainsAny(folder, "*?[~") && !strings.Contains(folder, fileserver.AnyEnv) {
				c.Log.Warnf("Nothing is packed of a pillar root: %v", err)
			}
		}
	}
	external := value.NewList()
	for _, item := range value.Items(c.Config.Given.Get("ext_pillar")) {
		sources, ok := item.(*value.Dict)
		if !ok {
			return nil, errors.New("each item of ext_pillar needs the form 'name: settings'")
		}
		if sources = sources.Clone(); sources.Has("git") {
			// Its settings hold credentials, and the remotes are in the bundle.
			remotes, err := b.gitPillar(c.GitPillarEntries()[len(part.Git)], slices.Concat(stateEnvs, part.Envs))
			if err != nil {
				return nil, err
			}
			sources.Set("git", value.Int(len(part.Git)))
			part.Git = append(part.Git, remotes)
		}
		if err := b.addFolders(part, sources); err != nil {
			return nil, err
		}
		external.Append(sources)
	}
	if external.Len() > 0 {
		part.Options.Set("ext_pillar", external)
	}
	if part.Options.Len() == 0 && !hasFiles(part.Layers) {
		return nil, nil
	}
	return part, nil
}

func (b *bundler) addFolders(part *bundle.Part, sources *value.Dict) error {
	for name, settings := range sources.All() {
		folders, err := extpillar.Folders(value.Str(name), settings)
		if err != nil {
			return fmt.Errorf("ext_pillar %s: %w", value.Str(name), err)
		}
		for _, folder := range folders {
			root, err := b.c.PillarFolder(folder)
			if err != nil {
				return err
			}
			layer, err := b.list(fileserver.Layer{Env: folder, Root: root}, fileserver.New())
			if err != nil {
				return err
			}
			part.Folders = append(part.Folders, layer)
		}
	}
	return nil
}

func (b *bundler) gitPillar(settings value.Value, envs []string) (map[string][]bundle.Layer, error) {
	only := b.c.Opts.Text("pillarenv")
	usual := cmp.Or(only, b.c.Saltenv)
	if envs = append(envs, usual); !strings.Contains(value.Repr(settings), fileserver.AnyEnv) {
		usual, envs = fileserver.AnyEnv, []string{fileserver.AnyEnv}
	}
	packed := map[string][]bundle.Layer{}
	for _, current := range slices.Compact(slices.Sorted(slices.Values(envs))) {
		layers, err := b.c.GitPillar(settings, "", current)
		if err != nil && current == usual {
			return nil, err
		} else if err != nil {
			b.c.Log.Warnf("The bundle will have no pillar for the environment '%s': %v", current, err)
		}
		for _, layer := range layers {
			listed, err := b.list(layer, fileserver.New())
			if err != nil {
				return nil, err
			}
			packed[current] = append(packed[current], listed)
		}
	}
	return packed, nil
}
