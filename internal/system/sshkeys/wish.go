package sshkeys

import (
	"errors"
	"fmt"
	"slices"

	"pinch/internal/system"
)

// Wish says which keys of a server are to be recorded. Embed it.
type Wish struct {
	Fingerprint string `arg:"fingerprint=None" doc:"Take only the key with this hash, in hexadecimal pairs."`
	Key         string `arg:"key=None" doc:"The key, which needs 'enc'."`
	Port        int    `arg:"port=None" doc:"The server's port."`
	Type        string `arg:"enc=None" doc:"The type of key."`
	Config      string `arg:"config=None" doc:"The file, from the user's home."`
	Hashed      bool   `arg:"hash_known_hosts=True" doc:"Hide the server's name in the new lines."`
	Timeout     int    `arg:"timeout=5" doc:"Seconds to wait for the server."`
	Algorithm   string `arg:"fingerprint_hash_type=None" doc:"The algorithm of the fingerprint. By default sha256."`
}

// Recording is a wish for one server, and the file that is to meet it.
type Recording struct {
	Known
	wish *Wish
}

// Open reads a user's file, or with "" the system's.
func (a *Wish) Open(h *system.Host, user, name string) (Recording, error) {
	if a.Key != "" && a.Fingerprint != "" {
		return Recording{}, errors.New(`give either "key" or "fingerprint", not both`)
	}
	f, err := OpenKnown(h, user, a.Config, Server{Name: name, Port: a.Port, Type: a.Type, Algorithm: a.Algorithm, Hashed: a.Hashed, Timeout: a.Timeout})
	return Recording{f, a}, err
}

func (r Recording) pinned(k HostKey) bool {
	return k.Data == r.wish.Key || k.Fingerprint == r.wish.Fingerprint
}

func (r Recording) wanted(h *system.Host) ([]HostKey, error) {
	if r.wish.Key != "" {
		key, err := r.server.given(r.wish.Key)
		return []HostKey{key}, err
	}
	keys, err := r.server.Scan(h)
	switch i := slices.IndexFunc(keys, r.pinned); {
	case err != nil:
		return nil, err
	case len(keys) == 0:
		return nil, system.Unforeseen(fmt.Errorf("%s did not answer with any key", r.server.Name))
	case r.wish.Fingerprint == "":
		return keys, nil
	case i < 0:
		return nil, fmt.Errorf("no key of %s has the fingerprint %s", r.server.Name, r.wish.Fingerprint)
	default: // The fingerprint vouches for no other key.
		return keys[i : i+1], nil
	}
}

// Met reports whether the file has the keys. Unless the wish pins one, that may ask the server.
func (r Recording) Met(h *system.Host) (bool, error) {
	stored := r.Keys()
	if r.wish.Key != "" || r.wish.Fingerprint != "" || len(stored) == 0 {
		return slices.ContainsFunc(stored, r.pinned), nil
	}
	offered, err := r.wanted(h)
	data := func(keys []HostKey) (all []string) {
		for _, k := range keys {
			if r.server.wants(k) {
				all = append(all, k.Data)
			}
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	return slices.Equal(data(offered), data(stored)), err
}

// Record writes the keys, and returns them.
func (r Recording) Record(w system.Writer) ([]HostKey, error) {
	keys, err := r.wanted(w.Host())
	if err == nil {
		err = r.Set(keys...)
	}
	if err != nil {
		return nil, err
	}
	return keys, r.Apply(w)
}
