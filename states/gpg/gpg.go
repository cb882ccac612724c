// Package gpg holds the states for the public keys of gpg.
package gpg

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/gnupg"
	"pinch/internal/value"
)

// Functions returns the gpg states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("gpg.present", "Puts public keys in a keychain, and fetches an expired one again.", present),
		state.Declare("gpg.absent", "Takes public keys out of a keychain.", absent),
	}
}

type (
	keysArgs struct {
		Name string   `arg:"name" doc:"A key's ID of 16 digits, or its fingerprint."`
		Keys []string `arg:"keys=None" doc:"Several, in place of name."`
		gnupg.Keychain
	}
	presentArgs struct {
		keysArgs
		Server     string   `arg:"keyserver=None" doc:"The key server."`
		Trust      string   `arg:"trust=None" doc:"unknown, not_trusted, marginally, fully or ultimately."`
		Sources    []string `arg:"source=None" doc:"Files of keys to try if the server fails."`
		SkipServer bool     `arg:"skip_keyserver=False" doc:"Ask no server."`
		Text       string   `arg:"text=None" doc:"The keys themselves, in place of a server."`
	}
	absentArgs struct {
		keysArgs
		RemoveEmpty bool `arg:"keyring_absent_if_empty=False" doc:"Remove the file keyring once it has no keys."`
	}
)

func (a *keysArgs) ids() []string {
	if len(a.Keys) == 0 {
		return []string{a.Name}
	}
	return a.Keys
}

func (a *presentArgs) importFrom(w system.Writer, keys, id string) error {
	key, err := gnupg.Extract(keys, id)
	if key == "" || err != nil {
		return cmp.Or(err, fmt.Errorf("the key %s is not among those given", id))
	}
	_, err = a.Import(w, key)
	return err
}

// fetch tries each place that may have the key.
func (a *presentArgs) fetch(c *state.Context, w system.Writer, id string) error {
	if a.Text != "" {
		return a.importFrom(w, a.Text, id)
	}
	failures := errors.New("no source has the key " + id)
	if !a.SkipServer {
		if _, failures = a.Receive(w, a.Server, id); failures == nil {
			return nil
		}
	}
	for _, address := range a.Sources {
		keys, err := source.Read(c.Context, source.Spec{URL: address})
		if err == nil {
			if err = a.importFrom(w, keys, id); err == nil {
				return nil
			}
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", address, err))
	}
	return failures
}

func present(c *state.Context, a *presentArgs) (result state.Result, _ error) {
	for _, id := range a.ids() {
		step, err := a.ensure(c, id)
		if step.Comment = "Key " + id + ":\n  * " + strings.ReplaceAll(step.Comment, "\n", "\n  * "); err != nil {
			return result, err
		}
		result.Add(step, nil)
	}
	return result, nil
}

func (a *presentArgs) ensure(c *state.Context, id string) (result state.Result, err error) {
	var level gnupg.Trust
	if err := level.Unpack(value.String(a.Trust)); err != nil && a.Trust != "" {
		return result, call.BadArgument("trust", "%v", err)
	}
	key, err := a.Find(c.Host, id)
	if err != nil {
		return result, err
	}
	changes := value.NewDict()
	if key != nil && !key.Expired {
		result = state.Done("GPG Public Key %s already in keychain", id)
	} else if result.Add(c.Act(func(w system.Writer) (err error) {
		if err = a.fetch(c, w, id); err == nil {
			if key, err = a.Find(w.Host(), id); err == nil && (key == nil || key.Expired) {
				err = fmt.Errorf("the key %s is still missing or expired", id)
			}
		}
		return err
	}, state.Done("Would have added %s to GPG keychain", id), state.Done("Added %s to GPG keychain", id))) {
		changes.Set("added", value.True)
	}
	switch {
	case level == "", result.Status == state.Failed:
	case key != nil && key.Trust == level:
		result.Add(state.Done("GPG Public Key %s already in correct trust state", id), nil)
	case result.Add(c.Act(func(w system.Writer) error { return a.SetTrust(key, level)(w) },
		state.Done("Would have set trust level for %s to %s", id, a.Trust), state.Done("Set trust level for %s to %s", id, a.Trust))):
		changes.Set("trust", value.String(a.Trust))
	}
	if changes.Len() > 0 {
		result.Changes = value.NewDict().Set(id, changes)
	}
	return result, nil
}

func absent(c *state.Context, a *absentArgs) (result state.Result, _ error) {
	deleted := value.NewList()
	for _, id := range a.ids() {
		key, err := a.Find(c.Host, id)
		if key == nil {
			result.Add(state.Done("%s not found in GPG keychain", id), err)
		} else if result.Add(c.Act(a.Delete(key), state.Done("Would have deleted %s from GPG keychain", id), state.Done("Deleted %s from GPG keychain", id))) {
			deleted.Append(value.String(id))
			result.Changes = value.NewDict().Set("deleted", deleted)
		}
	}
	if !a.RemoveEmpty || result.Status == state.Failed || !files.IsFile(c.Host, a.Keyring) {
		return result, nil
	}
	left, err := a.List(c.Host, "--list-keys")
	if err == nil && (len(left) == 0 || result.Status == state.Pending && len(left) == len(deleted.Items)) {
		result.Add(c.Act(func(w system.Writer) error { return files.Remove(w, a.Keyring) }, state.Done("Would have removed empty keyring file %s", a.Keyring),
			state.Done("Removed empty keyring file %s", a.Keyring).Noting("removed", a.Keyring)))
	}
	return result, err
}
