// Package ssh holds the execution functions for OpenSSH's key files.
package ssh

import (
	"cmp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system/sshkeys"
	"pinch/internal/value"
)

// Functions returns the ssh module.
func Functions() []*minion.Function {
	return append(append(knownFunctions(), keyFileFunctions()...),
		minion.DeclareEdit("ssh.auth_keys", "Describes a user's authorized keys.", open, authKeys),
		minion.DeclareEdit("ssh.set_auth_key", "Adds or updates an authorized key.", open, setAuthKey),
		minion.DeclareEdit("ssh.rm_auth_key", "Removes an authorized key.", open, removeAuthKey),
		call.Declare("ssh.check_key", "Says what authorizing a key would do: add, update or exists.", checkKey),
		call.Declare("ssh.check_key_file", "Says that of each key in a source.", checkKeyFile),
		call.Declare("ssh.set_auth_key_from_file", "Adds or updates the keys in a source.", setFromFile),
		call.Declare("ssh.rm_auth_key_from_file", "Removes the keys in a source.", removeFromFile),
	)
}

type (
	userArgs struct {
		User string `arg:"user" doc:"Whose file."`
	}
	configArgs struct {
		Config string `arg:"config='.ssh/authorized_keys'" doc:"The file, from the user's home."`
	}
	algorithmArgs struct {
		Algorithm string `arg:"fingerprint_hash_type=None" doc:"The algorithm of fingerprints. By default sha256."`
	}
	listArgs struct {
		userArgs
		configArgs
		algorithmArgs
	}
	removeArgs struct {
		userArgs
		Key string `arg:"key" doc:"The key."`
		configArgs
		algorithmArgs
	}
	setArgs struct {
		userArgs
		Key     string   `arg:"key" doc:"The key."`
		Type    string   `arg:"enc='ssh-rsa'" doc:"Its type."`
		Comment string   `arg:"comment=''" doc:"Its comment."`
		Options []string `arg:"options=None" doc:"Its options."`
		configArgs
		_ call.Ignored `arg:"cache_keys=None"`
		algorithmArgs
	}
	sourceArgs struct {
		userArgs
		Source string `arg:"source" doc:"A file of keys."`
		configArgs
		Saltenv string `arg:"saltenv=None" doc:"The environment."`
		algorithmArgs
		Options []string `arg:"options=None" doc:"Options for each key, in place of its own."`
	}
)

type fileArgs interface {
	user() string
	config() string
}

func (a userArgs) user() string     { return a.User }
func (a configArgs) config() string { return a.Config }

func open[A fileArgs](c *minion.Context, a *A) (sshkeys.Authorized, error) {
	return sshkeys.OpenAuthorized(c.Host, (*a).user(), (*a).config())
}

func authKeys(f sshkeys.Authorized, a *listArgs) (value.Value, error) {
	keys := value.NewDict()
	for _, k := range f.Keys() {
		fingerprint, err := sshkeys.Fingerprint(k.Data, a.Algorithm)
		if err != nil {
			return nil, err
		}
		options := strings.FieldsFunc(k.Options, func(r rune) bool { return r == ',' })
		keys.Set(k.Data, value.NewDict().Set("enc", value.String(k.Type)).Set("comment", value.String(k.Comment)).
			Set("options", value.StringList(options...)).Set("fingerprint", value.String(fingerprint)))
	}
	return keys, nil
}

func setAuthKey(f sshkeys.Authorized, a *setArgs) (value.Value, error) {
	outcome, err := f.Set(a.key())
	return done(outcome), err
}

func (a *setArgs) key() sshkeys.Key {
	return sshkeys.Key{Options: strings.Join(a.Options, ","), Type: a.Type, Data: a.Key, Comment: a.Comment}
}

func done(o sshkeys.Outcome) value.Value {
	return []value.String{sshkeys.Unchanged: "no change", sshkeys.Added: "new", sshkeys.Replaced: "replace"}[o]
}

func due(o sshkeys.Outcome) value.Value {
	return []value.String{sshkeys.Unchanged: "exists", sshkeys.Added: "add", sshkeys.Replaced: "update"}[o]
}

func removeAuthKey(f sshkeys.Authorized, a *removeArgs) (value.Value, error) {
	return removal(f.Remove(a.Key)), nil
}

func removal(wasThere bool) value.Value {
	if wasThere {
		return value.String("Key removed")
	}
	return value.String("Key not present")
}

// checkKey edits the file in memory only.
func checkKey(c *minion.Context, a *setArgs) (value.Value, error) {
	f, err := open(c, a)
	if err != nil {
		return nil, err
	}
	outcome, err := f.Set(a.key())
	return due(outcome), err
}

// each opens the user's file, and hands it each key of the source.
func (a *sourceArgs) each(c *minion.Context, use func(sshkeys.Authorized, sshkeys.Key) error) (sshkeys.Authorized, error) {
	f, err := open(c, a)
	text, bad := source.Read(source.InEnv(c, a.Saltenv), source.Spec{URL: a.Source})
	if err = cmp.Or(err, bad); err != nil {
		return f, err
	}
	keys, err := sshkeys.KeysIn(a.Source, text, a.Options)
	for _, key := range keys {
		err = cmp.Or(err, use(f, key))
	}
	return f, err
}

func checkKeyFile(c *minion.Context, a *sourceArgs) (value.Value, error) {
	all := value.NewDict()
	_, err := a.each(c, func(f sshkeys.Authorized, key sshkeys.Key) error {
		outcome, err := f.Set(key)
		all.Set(key.Data, due(outcome))
		return err
	})
	return all, err
}

func setFromFile(c *minion.Context, a *sourceArgs) (value.Value, error) {
	overall := sshkeys.Unchanged
	f, err := a.each(c, func(f sshkeys.Authorized, key sshkeys.Key) error {
		outcome, err := f.Set(key)
		overall = max(overall, outcome)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.Carry(f, done(overall))
}

func removeFromFile(c *minion.Context, a *sourceArgs) (value.Value, error) {
	f, err := a.each(c, func(f sshkeys.Authorized, key sshkeys.Key) error {
		f.Remove(key.Data)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.Carry(f, removal(f.Changed()))
}
