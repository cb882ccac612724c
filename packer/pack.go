package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// packTree writes what may lie on the guest's disk: the states.
func (c *config) packTree(ctx context.Context, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	a := archive{Writer: tar.NewWriter(file)}
	for _, private := range []string{c.LocalPillarRoots, c.MinionConfig, c.GrainsFile} {
		a.hide(private)
	}
	switch scratch := filepath.Dir(path); {
	case c.LocalStateTree != "":
		err = a.addFolder("salt", c.LocalStateTree, nil)
		for _, formula := range c.Formulas {
			err = errors.Join(err, a.addFormula(ctx, formula, scratch))
		}
	case c.GitURL != "":
		err = a.addGitBundle(ctx, "states.git", c.GitURL, c.GitRef, scratch)
	}
	return errors.Join(err, a.addText("packed", nil), a.Close(), file.Close())
}

// packPrivate returns what may hold secrets. The guest keeps it in memory.
func (c *config) packPrivate(g *guest) ([]byte, error) {
	var packed bytes.Buffer
	a := archive{Writer: tar.NewWriter(&packed)}
	files := map[string]string{"conf/minion": c.MinionConfig, "conf/grains": c.GrainsFile, "bundle": c.Bundle, "identity": c.Identity}
	for i, key := range c.TrustedKeys {
		files[keyName(i)] = key
	}
	var faults []error
	for name, path := range files {
		if path != "" {
			faults = append(faults, a.addFile(name, path))
		}
	}
	if c.LocalPillarRoots != "" {
		faults = append(faults, a.addFolder("pillar", c.LocalPillarRoots, nil))
	}
	options := c.options(g)
	// The option would replace one in minion_config, and the file is merged with it.
	if c.Grains != nil && c.GrainsFile == "" {
		faults = append(faults, a.addJSON("conf/grains", c.Grains))
	} else if c.Grains != nil {
		options["grains"] = c.Grains
	}
	faults = append(faults, a.addJSON("conf/minion.d/zz-packer.conf", options), a.addText("run.sh", []byte(shellScript("run.sh", map[string]string{
		"work": g.work, "memory": g.memory, "tree": c.RemoteStateTree, "pillar": c.RemotePillarRoots,
		"keep_tree": flag(c.KeepTree), "keep_binary": flag(c.KeepBinary), "command": c.command(g),
	}))), a.Close())
	return packed.Bytes(), errors.Join(faults...)
}

func keyName(i int) string { return fmt.Sprintf("keys/%d", i) }

func (a archive) addJSON(name string, data any) error {
	text, err := json.Marshal(data)
	return errors.Join(err, a.addText(name, text))
}

// options returns the configuration that lies over minion_config.
func (c *config) options(g *guest) map[string]any {
	options := map[string]any{"minion_id_caching": nil}
	if c.MinionConfig == "" {
		options["pillar_roots"] = map[string]any{"base": []string{c.RemotePillarRoots}}
		if c.LocalStateTree != "" {
			options["file_roots"] = map[string]any{"base": []string{c.RemoteStateTree}}
		}
	}
	if c.Pillar != nil {
		options["pillar_override"] = c.Pillar
	}
	var keys []string
	for i := range c.TrustedKeys {
		keys = append(keys, g.memory+"/"+keyName(i))
	}
	if c.Bundle != "" && keys != nil {
		options["bundle_trusted_keys"] = keys
	}
	if c.GitURL != "" {
		options["fileserver_backend"], options["gitfs_remotes"] = []string{"gitfs"}, []string{g.work + "/states.git"}
		options["gitfs_base"], options["gitfs_root"] = c.GitRef, c.GitRoot
		if c.GitPin != "" {
			options["gitfs_pin"] = c.GitPin
		}
		if keys != nil {
			options["gitfs_trusted_keys"] = keys
		}
	}
	return options
}

// command is the call of pinch, as shell text.
func (c *config) command(g *guest) string {
	cache := g.work
	if settings, _ := os.ReadFile(c.MinionConfig); bytes.Contains(settings, []byte("ext_pillar")) {
		cache = g.memory // A pillar from Git is kept there.
	}
	line := []string{
		g.work + "/pinch", "--config-dir", g.memory + "/conf", "--cachedir", cache + "/cache",
		"--retcode-passthrough", "--progress", "--no-color", "--log-level", cmp.Or(c.LogLevel, "warning"),
	}
	if c.Bundle != "" {
		line = append(line, "--bundle", g.memory+"/bundle")
		if c.LocalPillarRoots != "" {
			line = append(line, "--pillar-root", c.RemotePillarRoots)
		}
	}
	if c.Identity != "" {
		line = append(line, "--identity", g.memory+"/identity")
	}
	if line = append(line, "state.apply"); c.CustomState != "" {
		line = append(line, c.CustomState)
	}
	for i, word := range line {
		line[i] = quote(word)
	}
	return strings.Join(line, " ") + " " + c.SaltCallArgs
}
