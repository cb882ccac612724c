// Package ssh holds the execution functions for OpenSSH's key files.
package ssh

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/sshkeys"
	"pinch/internal/value"
)

// Functions returns the ssh module.
func Functions() []*minion.Function {
	return []*minion.Function{
		minion.DeclareEdit("ssh.auth_keys", "Describes a user's authorized keys.", open, authKeys),
		minion.DeclareEdit("ssh.set_auth_key", "Adds or updates an authorized key.", open, setAuthKey),
		minion.DeclareEdit("ssh.rm_auth_key", "Removes an authorized key.", open, removeAuthKey),
		call.Declare("ssh.get_known_host_entries", "Lists the recorded keys of a server, or gives None.", known),
		call.Declare("ssh.recv_known_host_entries", "Asks a server for its keys, or gives None.", scan),
	}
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
	knownArgs struct {
		userArgs
		Name   string `arg:"hostname" doc:"The server."`
		Config string `arg:"config=None" doc:"The file, from the user's home."`
		Port   int    `arg:"port=None" doc:"The server's port."`
		algorithmArgs
	}
	scanArgs struct {
		Name    string `arg:"hostname" doc:"The server."`
		Type    string `arg:"enc=None" doc:"The type of key."`
		Port    int    `arg:"port=None" doc:"The server's port."`
		Hashed  bool   `arg:"hash_known_hosts=True" doc:"Hide the server's name."`
		Timeout int    `arg:"timeout=5" doc:"Seconds to wait."`
		algorithmArgs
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
	outcome, err := f.Set(sshkeys.Key{Options: strings.Join(a.Options, ","), Type: a.Type, Data: a.Key, Comment: a.Comment})
	return []value.String{sshkeys.Unchanged: "no change", sshkeys.Added: "new", sshkeys.Replaced: "replace"}[outcome], err
}

func removeAuthKey(f sshkeys.Authorized, a *removeArgs) (value.Value, error) {
	if f.Remove(a.Key) {
		return value.String("Key removed"), nil
	}
	return value.String("Key not present"), nil
}

func known(c *minion.Context, a *knownArgs) (value.Value, error) {
	f, err := sshkeys.OpenKnown(c.Host, a.User, a.Config, sshkeys.Server{Name: a.Name, Port: a.Port, Algorithm: a.Algorithm})
	if err != nil {
		return nil, err
	}
	return sshkeys.Describe(f.Keys()), nil
}

func scan(c *minion.Context, a *scanArgs) (value.Value, error) {
	keys, err := sshkeys.Server{Name: a.Name, Port: a.Port, Type: a.Type, Algorithm: a.Algorithm, Hashed: a.Hashed, Timeout: a.Timeout}.Scan(c.Host)
	return sshkeys.Describe(keys), err
}
