// Package gpg holds the execution functions for the public keys of gpg, and for signatures.
package gpg

import (
	"cmp"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/gnupg"
	"pinch/internal/value"
)

// Functions returns the gpg module.
func Functions() []*minion.Function {
	return minion.Needing(gnupg.Client(),
		call.Declare("gpg.list_keys", "Describes each public key.", list("--list-keys")),
		call.Declare("gpg.list_secret_keys", "Describes each secret key.", list("--list-secret-keys")),
		call.Declare("gpg.get_key", "Describes a public key, or gives False.", func(c *minion.Context, a *keyArgs) (value.Value, error) {
			key, err := a.Find(c.Host, a.id())
			if key == nil {
				return value.False, err
			}
			return describe(key), nil
		}),
		call.Declare("gpg.import_key", "Adds the keys of a text or a file.", importKeys),
		call.Declare("gpg.receive_keys", "Gets keys from a key server.", receive),
		call.Declare("gpg.export_key", "Gives public keys as text.", export),
		call.Declare("gpg.trust_key", "Sets the trust in a key's owner.", trust),
		call.Declare("gpg.delete_key", "Removes a public key.", remove),
		call.Declare("gpg.verify", "Checks the signature of a text or a file.", verify),
	)
}

type (
	idArgs struct {
		ID          string `arg:"keyid=None" doc:"The key's ID of 16 digits."`
		Fingerprint string `arg:"fingerprint=None" doc:"Or its fingerprint."`
	}
	keyArgs struct {
		idArgs
		gnupg.Keychain
	}
	deleteArgs struct {
		idArgs
		_ call.Unsupported `arg:"delete_secret=False"`
		gnupg.Keychain
	}
	trustArgs struct {
		idArgs
		Level gnupg.Trust `arg:"trust_level" doc:"unknown, not_trusted, marginally, fully or ultimately."`
		gnupg.Keychain
	}
	textArgs struct {
		Text call.Raw `arg:"text=None" doc:"The text."`
		File string   `arg:"filename=None" doc:"Or the file."`
	}
	importArgs struct {
		textArgs
		gnupg.Keychain
	}
	receiveArgs struct {
		Server string          `arg:"keyserver=None" doc:"The key server."`
		IDs    shell.CommaList `arg:"keys" doc:"The keys."`
		gnupg.Keychain
	}
	exportArgs struct {
		IDs shell.CommaList  `arg:"keyids=None" doc:"The keys. By default all."`
		_   call.Unsupported `arg:"secret=False"`
		gnupg.Keychain
		Bare bool `arg:"bare=False" doc:"Give only the text."`
	}
	verifyArgs struct {
		textArgs
		Signature string `arg:"signature=None" doc:"The file of a detached signature."`
		gnupg.Keychain
	}
)

func (a idArgs) id() string { return cmp.Or(a.Fingerprint, a.ID) }

func (a textArgs) content(h *system.Host) (string, error) {
	if a.File == "" {
		return string(a.Text), nil
	}
	data, err := files.ReadFile(h, a.File)
	return string(data), err
}

func answer(succeeded bool, format string, args ...any) *value.Dict {
	return value.NewDict().Set("res", value.Bool(succeeded)).Set("message", value.String(fmt.Sprintf(format, args...)))
}

func describe(key *gnupg.Key) *value.Dict {
	described := value.NewDict().Set("keyid", value.String(key.ID)).Set("fingerprint", value.String(key.Fingerprint)).
		Set("uids", value.StringList(key.Users...)).Set("keyLength", value.String(key.Length)).Set("created", value.String(key.Created))
	if key.Expires != "" {
		described.Set("expires", value.String(key.Expires)).Set("expired", value.Bool(key.Expired))
	}
	return described.Set("ownerTrust", value.String(key.Trust.String())).Set("trust", value.String(key.Validity.String()))
}

func list(command string) func(*minion.Context, *gnupg.Keychain) (value.Value, error) {
	return func(c *minion.Context, k *gnupg.Keychain) (value.Value, error) {
		keys, err := k.List(c.Host, command)
		all := value.NewList()
		for _, key := range keys {
			all.Append(describe(key))
		}
		return all, err
	}
}

func importKeys(c *minion.Context, a *importArgs) (value.Value, error) {
	text, err := a.content(c.Host)
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		fingerprints, changed, err := a.Import(w, text)
		result := answer(true, "Key(s) already exist in keychain.")
		if changed {
			result = answer(true, "Successfully imported key(s).")
		}
		return result.Set("fingerprints", value.StringList(fingerprints...)), err
	})
}

func receive(c *minion.Context, a *receiveArgs) (value.Value, error) {
	steps, messages := []system.Action{}, value.NewList()
	for _, id := range a.IDs {
		steps = append(steps, a.Receive(a.Server, id))
		messages.Append(value.String("Key " + id + " added to keychain"))
	}
	return c.Answer(system.InTurn(steps...), value.NewDict().Set("res", value.True).Set("message", messages))
}

func export(c *minion.Context, a *exportArgs) (value.Value, error) {
	text, err := a.Export(c.Host, a.IDs...)
	if a.Bare {
		return value.String(text), err
	}
	return value.NewDict().Set("res", value.Bool(text != "")).Set("comment", value.String(text)), err
}

func trust(c *minion.Context, a *trustArgs) (value.Value, error) {
	key, err := a.Find(c.Host, a.id())
	if key == nil {
		return answer(false, "Key not available in keychain."), err
	}
	return c.Answer(a.SetTrust(key, a.Level), answer(true, "Setting ownership trust to %s.", a.Level).Set("fingerprint", value.String(key.Fingerprint)))
}

func remove(c *minion.Context, a *deleteArgs) (value.Value, error) {
	key, err := a.Find(c.Host, a.id())
	if key == nil {
		return answer(false, "Key not available in keychain."), err
	}
	return c.Answer(a.Delete(key), answer(true, "Public key for %s deleted", key.Fingerprint))
}

func verify(c *minion.Context, a *verifyArgs) (value.Value, error) {
	text, err := a.content(c.Host)
	if err != nil {
		return nil, err
	}
	signer, err := a.Verify(c.Host, text, a.Signature)
	if signer == nil {
		return answer(false, "The signature could not be verified."), err
	}
	return answer(true, "The signature is verified.").Set("username", value.String(signer.User)).Set("key_id", value.String(signer.ID)).
		Set("trust_level", value.String(signer.Trust[:1]+strings.ToLower(signer.Trust[1:]))), nil
}
