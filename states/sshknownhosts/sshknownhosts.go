// Package sshknownhosts holds the states for the keys of SSH servers.
package sshknownhosts

import (
	"fmt"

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
	absentArgs struct {
		nameArgs
		Config string `arg:"config=None" doc:"The file, from the user's home."`
	}
	presentArgs struct {
		nameArgs
		sshkeys.Wish
	}
)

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
	f, err := a.Open(c.Host, a.User, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	stored, config := f.Keys(), sshkeys.KnownPath(a.User, a.Config)
	if done, err := f.Met(c.Host); err != nil || done {
		return c.Unchanged("%s already exists in %s", "Host %s is already in %s", a.Name, config), err
	}
	verb := "added to"
	if len(stored) > 0 {
		verb = "updated in"
	}
	pending := fmt.Sprintf("Key for %s is set to be %s %s", a.Name, verb, config)
	return c.Change(state.Change{Comment: pending, Expect: f.Expect, Apply: func(w system.Writer) (state.Result, error) {
		keys, err := f.Record(w)
		if err != nil {
			return state.Result{}, err
		}
		return a.saved(config, keys[0]).With(state.OldNew(sshkeys.Describe(stored), sshkeys.Describe(keys))), nil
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
