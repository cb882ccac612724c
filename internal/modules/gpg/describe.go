package gpg

import (
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/gnupg"
	"pinch/internal/value"
)

func describe(key *gnupg.Key) *value.Dict {
	described := value.NewDict()
	note := func(name, text string) {
		if text != "" {
			described.Set(name, value.String(text))
		}
	}
	note("keyid", key.ID)
	note("fingerprint", key.Fingerprint)
	if key.Users != nil {
		described.Set("uids", value.StringList(key.Users...))
	}
	note("keyLength", key.Length)
	note("created", key.Created)
	if note("expires", key.Expires); key.Expires != "" {
		described.Set("expired", value.Bool(key.Expired))
	}
	note("ownerTrust", key.Trust.String())
	note("trust", key.Validity.String())
	if key.Subkeys != nil {
		subkeys, _ := describeAll(key.Subkeys, nil)
		described.Set("subkeys", subkeys)
	}
	return described
}

func describeAll(keys []*gnupg.Key, err error) (value.Value, error) {
	all := value.NewList()
	for _, key := range keys {
		all.Append(describe(key))
	}
	return all, err
}

func list(command string) func(*minion.Context, *gnupg.Keychain) (value.Value, error) {
	return func(c *minion.Context, k *gnupg.Keychain) (value.Value, error) {
		return describeAll(k.List(c.Host, command))
	}
}

func get(find func(gnupg.Keychain, *system.Host, string) (*gnupg.Key, error)) func(*minion.Context, *keyArgs) (value.Value, error) {
	return func(c *minion.Context, a *keyArgs) (value.Value, error) {
		key, err := find(a.Keychain, c.Host, a.id())
		if key == nil {
			return value.False, err
		}
		return describe(key), nil
	}
}
