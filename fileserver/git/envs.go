package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"pinch/fileserver"
	"pinch/internal/glob"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// stateRemote is one entry of gitfs_remotes. It maps environments to refs.
type stateRemote struct {
	*remote
	// envs holds gitfs_saltenv, with the remote's own saltenv over it.
	envs map[string]*value.Dict

	mu sync.Mutex
	// batch holds the refs of all environments, once those were asked for. A
	// highstate reads a top file from each, so they are fetched together.
	batch []string
	names func() ([]string, error)
}

func (c *Client) stateRemote(item value.Value) (*stateRemote, error) {
	url, settings, err := splitRemote(item)
	if err != nil {
		return nil, err
	}
	common, err := c.remote(url, settings, "gitfs_", "name", "mountpoint", "all_saltenvs", "saltenv", "saltenv_whitelist", "saltenv_blacklist")
	if err != nil {
		return nil, err
	}
	r := &stateRemote{remote: common, envs: map[string]*value.Dict{}}
	r.names = sync.OnceValues(r.listEnvs)
	for _, table := range []value.Value{c.Opts.Get("gitfs_saltenv"), r.own.Get("saltenv")} {
		envs, err := keyed(table, nil)
		for env, settings := range envs.All() {
			own, fault := keyed(settings, []string{"ref", "root", "mountpoint", "pin"})
			r.envs[value.Str(env)], err = r.envs[value.Str(env)].Clone().Update(own), cmp.Or(err, fault)
		}
		if err != nil {
			return nil, fmt.Errorf("the saltenv of %s: %w", r.repository.at.shown, err)
		}
	}
	if ref := r.envs["base"].Text("ref"); ref != "" && ref != r.base() {
		c.Log.Warnf("As in Salt, the ref '%s' under the saltenv 'base' has no effect; set gitfs_base, or the remote's base", ref)
	}
	return r, nil
}

func (r *stateRemote) setting(env, name string) value.Value {
	return cmp.Or(r.envs[env].Get(name), r.get(name))
}

func (r *stateRemote) exposes(env string) bool {
	lists := func(option string) bool {
		return slices.ContainsFunc(value.Strings(r.get(option)), func(pattern string) bool {
			whole, err := pyre.Compile(`\A(?:`+pattern+`)\Z`, 0)
			if err != nil || glob.Match(pattern, env) {
				return glob.Match(pattern, env)
			}
			found, _ := whole.Search(env) // A name is too short to time a search out.
			return found != nil
		})
	}
	return !lists("saltenv_blacklist") && (!value.Truth(r.get("saltenv_whitelist")) || lists("saltenv_whitelist"))
}

// refOf returns the ref that serves an environment, or "". A ref that the
// configuration names must exist.
func (r *stateRemote) refOf(env string) (ref string, named bool) {
	switch mapped := r.envs[env].Text("ref"); {
	case !r.exposes(env):
		return "", false
	case r.own.Has("all_saltenvs"):
		return r.own.Text("all_saltenvs"), true
	case env == "base":
		return r.base(), r.text("base") != "" || r.template.pin != "" || r.template.keys != nil
	case mapped != "":
		// A table for all remotes may name a ref that only some of them have.
		return mapped, r.own.Has("saltenv") || len(value.Items(r.global.Get("gitfs_remotes"))) == 1
	case r.envs[env].Has("pin"):
		return env, true
	case r.template.pin != "" || value.Truth(r.get("disable_saltenv_mapping")):
		return "", false
	case r.isMapped(env) && r.text("fallback") == "":
		return "", false
	}
	return env, false
}

// isMapped reports whether a ref serves an environment of another name, and so none of its own.
func (r *stateRemote) isMapped(ref string) bool {
	for env, settings := range r.envs {
		if settings.Text("ref") == ref && env != "base" {
			return true
		}
	}
	return ref == r.base()
}

func (r *stateRemote) root(env string) ([]fileserver.Root, error) {
	ref, named := r.refOf(env)
	if ref == "" {
		return nil, nil
	}
	root, badRoot := folderOption("root", r.setting(env, "root"))
	mountpoint, badMountpoint := folderOption("mountpoint", r.setting(env, "mountpoint"))
	pin, badPin := readPin(r.setting(env, "pin"))
	if err := cmp.Or(badRoot, badMountpoint, badPin); err != nil {
		return nil, fmt.Errorf("Git remote %s: %w", r.repository.at.shown, err)
	}
	r.mu.Lock()
	batch := r.batch
	r.mu.Unlock()
	s, err := r.checkout(ref, pin, batch)
	if errors.Is(err, errNoSuchRef) && !named && pin == "" {
		if env == "base" {
			r.repository.Log.Warnf("%v; it serves no base environment unless gitfs_base names a ref", err)
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if _, err := s.resolve(root+"/.", true); err != nil && env == "base" {
		r.repository.Log.Warnf("Git remote %s has no folder '%s' in '%s'", r.repository.at.shown, root, ref)
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	r.repository.announce("Environment '"+env+"'", s)
	return []fileserver.Root{s.asRoot(root, mountpoint)}, nil
}

// listEnvs names the environments. A pinned remote has only those that the
// configuration names, or a new branch could bring a top file of its own.
func (r *stateRemote) listEnvs() ([]string, error) {
	envs := slices.DeleteFunc(append(slices.Collect(maps.Keys(r.envs)), "base"), func(env string) bool {
		ref, _ := r.refOf(env)
		return ref == ""
	})
	if r.template.pin != "" || r.envs["base"].Has("pin") || value.Truth(r.get("disable_saltenv_mapping")) {
		return envs, nil
	}
	r.repository.mu.Lock()
	err := r.repository.list()
	r.repository.mu.Unlock()
	if err != nil {
		return nil, fmt.Errorf("Git remote %s: %w", r.repository.at.shown, err)
	}
	var found, batch []string
	for _, name := range slices.Sorted(maps.Keys(r.repository.listed)) {
		env, kind := shortName(name), map[bool]string{true: "tag", false: "branch"}[strings.HasPrefix(name, tags)]
		if slices.Contains(r.template.kinds, kind) && !r.isMapped(env) && r.exposes(env) && !slices.Contains(envs, env) {
			if found = append(found, env); !r.own.Has("all_saltenvs") {
				batch = append(batch, name)
			}
		}
	}
	r.mu.Lock()
	r.batch = batch
	r.mu.Unlock()
	return append(envs, slices.DeleteFunc(found, r.isUnusable)...), nil
}

// isUnusable leaves out a ref that nobody named and no key vouches for, so that
// an unsigned feature branch does not stop every host. To ask for it still fails.
func (r *stateRemote) isUnusable(env string) bool {
	if r.template.keys == nil && r.repository.offline == nil {
		return false
	}
	_, err := r.root(env)
	if err != nil {
		r.repository.Log.Warnf("Leaving out the environment '%s': %v", env, err)
	}
	return err != nil
}
