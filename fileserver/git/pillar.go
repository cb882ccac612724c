package git

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"pinch/fileserver"
	"pinch/internal/value"
)

// Pillar fetches and verifies the remotes of one 'git' entry of ext_pillar, once.
// Unless only is "", it leaves out those of other environments. The branch
// __env__ stands for current.
func (c *Client) Pillar(settings value.Value, only, current string) ([]fileserver.Layer, error) {
	open, _ := c.pillars.LoadOrStore([3]string{value.Repr(settings), only, current}, sync.OnceValues(func() ([]fileserver.Layer, error) {
		return c.openPillar(settings, only, current)
	}))
	layers, err := open.(func() ([]fileserver.Layer, error))()
	return layers, cmp.Or(err, c.Err())
}

func (c *Client) openPillar(settings value.Value, only, current string) (layers []fileserver.Layer, err error) {
	for _, item := range value.Items(settings) {
		r, branch, err := c.pillarRemote(item)
		if err != nil {
			return nil, err
		}
		ref, env := r.pillarRef(branch, current)
		if only != "" && env != only {
			continue
		}
		layer, err := r.layer(ref, env)
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// pillarRemote reads "[BRANCH] URL", with or without settings.
func (c *Client) pillarRemote(item value.Value) (r *remote, branch string, err error) {
	written, settings, err := splitRemote(item)
	if err != nil {
		return nil, "", err
	}
	branch, url, named := strings.Cut(written, " ")
	if !named || strings.Contains(branch, ":") || strings.HasPrefix(branch, "/") {
		branch, url = cmp.Or(c.Opts.Text("git_pillar_branch"), "master"), written
	}
	r, err = c.remote(strings.TrimSpace(url), settings, "git_pillar_", "name", "env", "mountpoint", "all_saltenvs")
	return r, branch, err
}

func (r *remote) pillarRef(branch, current string) (ref, env string) {
	switch ref, env = branch, r.text("env"); {
	case branch == fileserver.AnyEnv && r.own.Has("all_saltenvs"):
		return r.own.Text("all_saltenvs"), current
	case branch == fileserver.AnyEnv && current == "base":
		ref = r.base()
	case branch == fileserver.AnyEnv:
		ref = current
	}
	switch {
	case env == fileserver.AnyEnv:
		return ref, current
	case env == "" && ref == r.base():
		return ref, "base"
	}
	return ref, cmp.Or(env, ref)
}

func (r *remote) layer(ref, env string) (fileserver.Layer, error) {
	root, badRoot := folderOption("root", r.get("root"))
	mountpoint, badMountpoint := folderOption("mountpoint", r.own.Get("mountpoint"))
	if err := errors.Join(badRoot, badMountpoint); err != nil {
		return fileserver.Layer{}, fmt.Errorf("Git remote %s: %w", r.repository.at.shown, err)
	}
	s, err := r.checkout(ref, r.template.pin, nil)
	if err != nil {
		return fileserver.Layer{}, err
	}
	// An empty pillar renders, and then strips files of their settings.
	if _, err := s.resolve(root+"/.", true); err != nil {
		return fileserver.Layer{}, fmt.Errorf("Git remote %s: cannot read the folder '%s' in '%s': %w", r.repository.at.shown, root, ref, err)
	}
	r.repository.announce("Pillar environment '"+env+"'", s)
	return fileserver.Layer{Env: env, Root: s.asRoot(root, mountpoint), Mounted: mountpoint != "."}, nil
}
