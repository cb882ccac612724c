// Package sshauth holds the states for the keys with which a user may log in.
package sshauth

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/sshkeys"
	"pinch/internal/value"
)

// Functions returns the ssh_auth states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("ssh_auth.present", "Lets a key log in as a user.", present),
		state.Declare("ssh_auth.absent", "Takes a key out of a user's authorized keys.", absent),
		state.Declare("ssh_auth.manage", "Lets exactly these keys log in as a user.", manage),
	}
}

type (
	settings struct {
		User    string       `arg:"user" doc:"Whose keys."`
		Type    string       `arg:"enc='ssh-rsa'" doc:"The type of the key."`
		Comment string       `arg:"comment=''" doc:"The comment of the key."`
		Source  string       `arg:"source=''" doc:"A file of keys, in place of the name."`
		Options []string     `arg:"options=None" doc:"Options of the key, such as 'no-pty'."`
		Config  string       `arg:"config='.ssh/authorized_keys'" doc:"The file, from the user's home. It may have %u and %h."`
		_       call.Ignored `arg:"fingerprint_hash_type=None"`
	}
	keyArgs struct {
		Name string `arg:"name" doc:"The key, or a whole line."`
		settings
	}
	manageArgs struct {
		Name string   `arg:"name" doc:"A name for the state."`
		Keys []string `arg:"ssh_keys" doc:"The keys, or whole lines."`
		settings
	}
)

// keys returns the keys that are meant, and what Salt calls them.
func (s *settings) keys(c *state.Context, name string) (keys []sshkeys.Key, title string, err error) {
	if s.Source == "" {
		key := sshkeys.Key{Options: strings.Join(s.Options, ","), Type: s.Type, Comment: s.Comment}.Named(name)
		return []sshkeys.Key{key}, key.Data, nil
	}
	text, err := source.Read(c.Context, source.Spec{URL: s.Source})
	if err == nil {
		keys, err = sshkeys.KeysIn(s.Source, text, s.Options)
	}
	return keys, name, err
}

func present(c *state.Context, a *keyArgs) (state.Result, error) {
	keys, title, err := a.keys(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	f, err := sshkeys.OpenAuthorized(c.Host, a.User, a.Config)
	if err != nil {
		return state.Result{}, err
	}
	overall, listed := sshkeys.Unchanged, ""
	for _, key := range keys {
		outcome, err := f.Set(key)
		if err != nil {
			return state.Result{}, err
		}
		if overall = max(overall, outcome); outcome != sshkeys.Unchanged {
			listed += fmt.Sprintf("Set to %s: %s\n", []string{sshkeys.Added: "add", sshkeys.Replaced: "update"}[outcome], key.Data)
		}
	}
	verb, change := "added", "New"
	switch overall {
	case sshkeys.Unchanged:
		return state.Done("The authorized host key %s is already present for user %s", title, a.User), nil
	case sshkeys.Replaced:
		verb, change = "updated", "Updated"
	}
	if a.Source == "" {
		listed = fmt.Sprintf("Key %s for user %s is set to be %s", title, a.User, verb)
	}
	done := state.Done("The authorized host key %s for user %s was %s", title, a.User, verb)
	return c.Carry(f, state.Result{Comment: listed}, done.With(value.NewDict().Set(title, value.String(change))))
}

func absent(c *state.Context, a *keyArgs) (state.Result, error) {
	keys, title, err := a.keys(c, a.Name)
	if err != nil {
		return state.Result{}, err
	}
	f, err := sshkeys.OpenAuthorized(c.Host, a.User, a.Config)
	if _, noUser := errors.AsType[*system.MissingError](err); err != nil && !noUser {
		return state.Result{}, err
	}
	listed := ""
	for _, key := range keys {
		if err == nil && f.Remove(key.Data) {
			listed += "Set to remove: " + key.Data + "\n"
		}
	}
	if listed == "" {
		return c.Unchanged("Key not present", "Key is already absent"), nil
	}
	if a.Source == "" {
		listed = fmt.Sprintf("Key %s for user %s is set for removal", title, a.User)
	}
	return c.Carry(f, state.Result{Comment: listed}, state.Done("Key removed").With(value.NewDict().Set(title, value.String("Removed"))))
}

// manage adds before it removes, so that a bad key in the list locks no one out.
func manage(c *state.Context, a *manageArgs) (result state.Result, err error) {
	var wanted []sshkeys.Key
	if len(a.Keys) == 0 && a.Source != "" {
		a.Keys = []string{a.Name}
	}
	for _, name := range a.Keys {
		keys, _, err := a.keys(c, name)
		if err != nil {
			return result, err
		}
		// Beside a source, a listed key is not added, but neither is it removed.
		wanted = append(append(wanted, keys...), sshkeys.Key{}.Named(name))
		step, err := present(c, &keyArgs{name, a.settings})
		if step.Changed() {
			step.Comment = ""
		}
		if err != nil || !result.Add(step, nil) {
			return result, err
		}
	}
	f, err := sshkeys.OpenAuthorized(c.Host, a.User, a.Config)
	if err != nil {
		return result, err
	}
	for _, old := range f.Keys() {
		if !slices.ContainsFunc(wanted, func(k sshkeys.Key) bool { return k.Data == old.Data }) && f.Remove(old.Data) {
			removed := state.Result{Changes: value.NewDict().Set(old.Data, value.String("Key removed"))}
			result.Add(c.Carry(f, state.Done("%s Key set for removal", old.Data), removed))
		}
	}
	result.Extra = value.NewDict().Set("name", value.String(""))
	return result, nil
}
