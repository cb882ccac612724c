// Package bundler decides what of a host's configuration goes into a bundle.
package bundler

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"pinch/fileserver"
	"pinch/fileserver/bundle"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Choices are what the command line adds to the configuration.
type Choices struct {
	// Envs, if set, are the only environments of the states to pack.
	Envs []string
	// Options are packed beside the usual ones.
	Options []string
	// Output is the file that will be written.
	Output string
	// Private are files that must stay out even if a root holds them.
	Private []string
	// Sealed says that the pillar will be encrypted, so the states may not show it.
	Sealed bool
}

type bundler struct {
	c *minion.Context
	Choices
	private []fs.FileInfo
	// replaced is the output file, if it exists and is no bundle.
	replaced fs.FileInfo
	// sealedFiles holds the files of a pillar that will be encrypted, by size.
	sealedFiles map[int64][]*fileserver.Entry
	// listed holds the entries of each root, by its name.
	listed map[string][]*fileserver.Entry
}

// Gather lists the states and the pillar. The pillar is nil if there is none.
func Gather(c *minion.Context, choices Choices) (*bundle.Contents, error) {
	b := &bundler{c: c, Choices: choices, listed: map[string][]*fileserver.Entry{}}
	b.findPrivateFiles()
	if err := b.findOutput(); err != nil {
		return nil, err
	}
	options, err := b.stateOptions()
	if err != nil {
		return nil, err
	}
	envs := choices.Envs
	if len(envs) == 0 {
		envs = c.Files.Envs()
	}
	contents := &bundle.Contents{States: bundle.Part{Options: options, Envs: envs}}
	if contents.Pillar, err = b.pillar(envs); err != nil {
		return nil, err
	}
	if b.Sealed && contents.Pillar != nil {
		b.hidePillar(contents.Pillar)
	}
	if clear(b.listed); len(choices.Envs) == 0 {
		envs = withUnlisted(envs, c.Opts.Dict("file_roots"))
	}
	if contents.States.Layers, err = b.layers(c.Files, envs); err != nil {
		return nil, err
	}
	for _, env := range choices.Envs {
		if len(c.Files.Roots(env)) == 0 {
			return nil, fmt.Errorf("there is no environment '%s'", env)
		}
	}
	if !hasFiles(contents.States.Layers) {
		return nil, errors.New("there is nothing to pack: the file roots and Git remotes hold no file")
	}
	return contents, c.Files.Err()
}

func hasFiles(layers []bundle.Layer) bool {
	return slices.ContainsFunc(layers, func(layer bundle.Layer) bool { return slices.ContainsFunc(layer.Entries, (*fileserver.Entry).IsFile) })
}

// withUnlisted adds the environments that the roots of __env__ have folders for, and __env__ itself.
func withUnlisted(envs []string, roots *value.Dict) []string {
	envs = slices.Clone(envs)
	for _, pattern := range value.Strings(roots.Get(fileserver.AnyEnv)) {
		before, after, varies := strings.Cut(filepath.Clean(pattern), fileserver.AnyEnv)
		after, _, _ = strings.Cut(after, "/")
		matches, _ := filepath.Glob(before + "*" + after) // A malformed pattern matches nothing.
		for _, match := range matches {
			if env := strings.TrimSuffix(strings.TrimPrefix(match, before), after); varies && !slices.Contains(envs, env) {
				envs = append(envs, env)
			}
		}
	}
	return append(envs, fileserver.AnyEnv)
}

func (b *bundler) layers(server *fileserver.Server, envs []string) (layers []bundle.Layer, err error) {
	for _, env := range envs {
		roots, err := server.Open(env)
		if err != nil {
			return nil, err
		}
		for _, root := range roots {
			layer, err := b.list(fileserver.Layer{Env: env, Root: root}, server)
			if err != nil {
				return nil, err
			}
			layers = append(layers, layer)
		}
	}
	return layers, nil
}
