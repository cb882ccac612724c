// Package gpg holds the execution functions for the keys of gpg, and for what they sign and encrypt.
package gpg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	return minion.Needing(gnupg.Client(), append(secrets(),
		call.Declare("gpg.list_keys", "Describes each public key.", list("--list-keys")),
		call.Declare("gpg.list_secret_keys", "Describes each secret key.", list("--list-secret-keys")),
		call.Declare("gpg.get_key", "Describes a public key, or gives False.", get(gnupg.Keychain.Find)),
		call.Declare("gpg.get_secret_key", "Describes a secret key, or gives False.", get(gnupg.Keychain.FindSecret)),
		call.Declare("gpg.import_key", "Adds the keys of a text or a file.", importKeys),
		call.Declare("gpg.receive_keys", "Gets keys from a key server.", receive),
		call.Declare("gpg.search_keys", "Describes the keys that a key server finds.", func(c *minion.Context, a *searchArgs) (value.Value, error) {
			return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return describeAll(a.Search(w, a.Server, a.Text)) })
		}),
		call.Declare("gpg.read_key", "Describes the keys of a text or a file, and adds none.", read),
		call.Declare("gpg.trust_key", "Sets the trust in a key's owner.", trust),
		call.Declare("gpg.delete_key", "Removes a key.", remove),
		call.Declare("gpg.verify", "Checks the signature of a text or a file.", verify),
	)...)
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
		Secret bool `arg:"delete_secret=False" doc:"Also remove its secret part."`
		gnupg.Keychain
		_ call.Ignored `arg:"use_passphrase=True"`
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
	searchArgs struct {
		Text   string `arg:"text" doc:"A name, an address or an ID."`
		Server string `arg:"keyserver=None" doc:"The key server."`
		gnupg.Keychain
	}
	readArgs struct {
		File        string   `arg:"path=None" doc:"The file."`
		Text        call.Raw `arg:"text=None" doc:"Or the text."`
		Fingerprint string   `arg:"fingerprint=None" doc:"Only the key with this fingerprint."`
		ID          string   `arg:"keyid=None" doc:"Only the key with this ID."`
		gnupg.Keychain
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
		if a.Text == "" {
			return "", errors.New("a text or a file is needed")
		}
		return string(a.Text), nil
	}
	data, err := files.ReadFile(h, a.File)
	return string(data), err
}

func answer(succeeded bool, format string, args ...any) *value.Dict {
	return value.NewDict().Set("res", value.Bool(succeeded)).Set("message", value.String(fmt.Sprintf(format, args...)))
}

func importKeys(c *minion.Context, a *importArgs) (value.Value, error) {
	text, err := a.content(c.Host)
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		arrivals, err := a.Import(w, text)
		result := answer(true, "Key(s) already exist in keychain.")
		var fingerprints []string
		for _, key := range arrivals {
			if fingerprints = append(fingerprints, key.Fingerprint); key.Flags != 0 {
				result = answer(true, "Successfully imported key(s).")
			}
		}
		return result.Set("fingerprints", value.StringList(slices.Compact(fingerprints)...)), err
	})
}

func receive(c *minion.Context, a *receiveArgs) (value.Value, error) {
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		arrivals, err := a.Receive(w, a.Server, a.IDs...)
		messages := value.NewList()
		for _, key := range arrivals {
			news := map[int]string{0: "already exists in keychain", 1: "added to keychain", 4: "updated: new signatures", 8: "updated: new subkeys"}
			messages.Append(value.String("Key " + key.Fingerprint + " " + cmp.Or(news[key.Flags], "updated")))
		}
		if err != nil {
			messages.Append(value.String("GPG reported failure: " + err.Error()))
			c.SetRetcode(1)
		}
		return value.NewDict().Set("res", value.Bool(err == nil)).Set("message", messages), nil
	})
}

func read(c *minion.Context, a *readArgs) (value.Value, error) {
	text, err := textArgs{a.Text, a.File}.content(c.Host)
	if err != nil {
		return nil, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) {
		keys, err := a.Read(w, text)
		return describeAll(slices.DeleteFunc(keys, func(key *gnupg.Key) bool { return !strings.HasSuffix(key.Fingerprint, cmp.Or(a.Fingerprint, a.ID)) }), err)
	})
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
	switch secret, err := a.FindSecret(c.Host, key.Fingerprint); {
	case err != nil:
		return nil, err
	case secret == nil:
		return c.Answer(a.Delete(key), answer(true, "Public key for %s deleted", key.Fingerprint))
	case !a.Secret:
		return answer(false, "Secret key exists, delete first or pass delete_secret=True."), nil
	}
	return c.Answer(system.InTurn(a.DeleteSecret(key), a.Delete(key)), answer(true, "Secret key for %s deleted\nPublic key for %[1]s deleted", key.Fingerprint))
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
