// Package sshknownhosts holds the states for the keys of SSH servers.
package sshknownhosts

import (
	"errors"
	"fmt"
	"slices"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/sshkeys"
)

// Functions returns the ssh_known_hosts states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("ssh_known_hosts.present", "Records the keys of a server. Unless given the key, it asks the server.", present),
		state.Declare("ssh_known_hosts.absent", "Forgets the keys of a server.", absent),
	}
}

type (
	nameArgs struct {
		Name string `arg:"name" doc:"The server."`
		User string `arg:"user=None" doc:"Whose file. By default the system's."`
	}
	configArgs struct {
		Config string `arg:"config=None" doc:"The file, from the user's home."`
	}
	absentArgs struct {
		nameArgs
		configArgs
	}
	presentArgs struct {
		nameArgs
		Fingerprint string `arg:"fingerprint=None" doc:"Take only the key with this hash, in hexadecimal pairs."`
		Key         string `arg:"key=None" doc:"The key, which needs 'enc'."`
		Port        int    `arg:"port=None" doc:"The server's port."`
		Type        string `arg:"enc=None" doc:"The type of key."`
		configArgs
		Hashed    bool   `arg:"hash_known_hosts=True" doc:"Hide the server's name in the new lines."`
		Timeout   int    `arg:"timeout=5" doc:"Seconds to wait for the server."`
		Algorithm string `arg:"fingerprint_hash_type=None" doc:"The algorithm of the fingerprint. By default sha256."`
	}
)

func (a *presentArgs) server() sshkeys.Server {
	return sshkeys.Server{Name: a.Name, Port: a.Port, Type: a.Type, Algorithm: a.Algorithm, Hashed: a.Hashed, Timeout: a.Timeout}
}

func (a *presentArgs) pinned(k sshkeys.HostKey) bool {
	return k.Data == a.Key || k.Fingerprint == a.Fingerprint
}

func (a *presentArgs) wanted(h *system.Host) ([]sshkeys.HostKey, error) {
	if a.Key != "" {
		key, err := a.server().Given(a.Key)
		return []sshkeys.HostKey{key}, err
	}
	keys, err := a.server().Scan(h)
	switch i := slices.IndexFunc(keys, a.pinned); {
	case err != nil:
		return nil, err
	case len(keys) == 0:
		return nil, fmt.Errorf("%s did not answer with any key", a.Name)
	case a.Fingerprint == "":
		return keys, nil
	case i < 0:
		return nil, fmt.Errorf("no key of %s has the fingerprint %s", a.Name, a.Fingerprint)
	default: // The fingerprint vouches for no other key.
		return keys[i : i+1], nil
	}
}

func (a *presentArgs) satisfied(h *system.Host, stored []sshkeys.HostKey) (bool, error) {
	if a.Key != "" || a.Fingerprint != "" || len(stored) == 0 {
		return slices.ContainsFunc(stored, a.pinned), nil
	}
	offered, err := a.wanted(h)
	data := func(keys []sshkeys.HostKey) (all []string) {
		for _, k := range keys {
			if a.server().Wants(k) {
				all = append(all, k.Data)
			}
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	return slices.Equal(data(offered), data(stored)), err
}

func (a *presentArgs) saved(config string, first sshkeys.HostKey) state.Result {
	switch {
	case a.Key != "":
		return state.Done("%s's key saved to %s (key: %s)", a.Name, config, a.Key)
	case a.Fingerprint != "":
		return state.Done("%s's key saved to %s (fingerprint: %s)", a.Name, config, a.Fingerprint)
	case a.Type != "":
		return state.Done("%s's %s key saved to %s (key: %s)", a.Name, a.Type, config, first.Data)
	}
	return state.Done("%s's key(s) saved to %s", a.Name, config)
}

func present(c *state.Context, a *presentArgs) (state.Result, error) {
	if a.Key != "" && a.Fingerprint != "" {
		return state.Result{}, errors.New(`give either "key" or "fingerprint", not both`)
	}
	f, err := sshkeys.OpenKnown(c.Host, a.User, a.Config, a.server())
	if err != nil {
		return state.Result{}, err
	}
	stored, config := f.Keys(), sshkeys.KnownPath(a.User, a.Config)
	if done, err := a.satisfied(c.Host, stored); err != nil || done {
		return c.Unchanged("%s already exists in %s", "Host %s is already in %s", a.Name, config), err
	}
	verb := "added to"
	if len(stored) > 0 {
		verb = "updated in"
	}
	pending := fmt.Sprintf("Key for %s is set to be %s %s", a.Name, verb, config)
	return c.Change(state.Change{Comment: pending, Expect: f.Expect, Apply: func(w system.Writer) (state.Result, error) {
		keys, err := a.wanted(w.Host())
		if err == nil {
			err = f.Set(keys...)
		}
		if err != nil {
			return state.Result{}, err
		}
		return a.saved(config, keys[0]).With(state.OldNew(sshkeys.Describe(stored), sshkeys.Describe(keys))), f.Apply(w)
	}})
}

func absent(c *state.Context, a *absentArgs) (state.Result, error) {
	f, err := sshkeys.OpenKnown(c.Host, a.User, a.Config, sshkeys.Server{Name: a.Name})
	if err != nil || len(f.Keys()) == 0 {
		return state.Done("Host is already absent"), err
	}
	changes, config := state.OldNew(sshkeys.Describe(f.Keys()), sshkeys.Describe(nil)), sshkeys.KnownPath(a.User, a.Config)
	if err := f.Set(); err != nil {
		return state.Result{}, err
	}
	return c.Carry(f, state.Done("Key for %s is set to be removed from %s", a.Name, config),
		state.Done("Key for %s was removed from %s", a.Name, config).With(changes))
}
