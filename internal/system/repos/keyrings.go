package repos

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Keys says where apt's signing keys are.
type Keys struct {
	AptKey bool   `arg:"aptkey=True" doc:"Use apt-key, where that exists."`
	Folder string `arg:"keydir=None" doc:"Where the keys are without apt-key, if not in /etc/apt/keyrings."`
}

func (k *Keys) useAptKey() bool { return k.AptKey && process.Which("apt-key") != "" }

func (k *Keys) folder() string { return cmp.Or(k.Folder, "/etc/apt/keyrings") }

// byFile describes the keys of each file. Those of apt-key have the file "".
func (k *Keys) byFile(h *system.Host) (map[string]*value.Dict, error) {
	if k.useAptKey() {
		listing, err := program.New("apt-key", "apt").Output(h, "adv", "--batch", "--list-public-keys", "--with-fingerprint", "--with-fingerprint", "--with-colons")
		return map[string]*value.Dict{"": describeKeys(listing)}, err
	}
	paths, err := filesIn(h, k.folder(), ".gpg", ".asc", ".pgp", ".key", "")
	all := map[string]*value.Dict{}
	for _, file := range paths {
		listing, err := program.New("gpg", "gpg").Query(h, "--batch", "--no-options", "--no-keyring", "--trust-model=always", "--with-colons", "--show-keys", "--", file)
		if err != nil {
			return nil, err
		}
		all[file] = describeKeys(listing.Stdout) // A file of another kind has none.
	}
	return all, err
}

// describeKeys reads gpg's records, whose fields its file DETAILS explains.
func describeKeys(listing string) *value.Dict {
	all, key, last := value.NewDict(), value.NewDict(), value.NewDict()
	for _, line := range program.Lines(listing) {
		fields := append(strings.Split(line, ":"), make([]string, 11)...)
		field := func(i int) value.Value {
			if n, err := strconv.Atoi(fields[i]); err == nil {
				return value.Int(n)
			} else if fields[i] == "" {
				return value.None
			}
			return value.String(fields[i])
		}
		switch fields[0] {
		case "pub", "sub":
			last = value.NewDict().Set("algorithm", field(3)).Set("bits", field(2)).Set("capability", field(11)).Set("date_creation", field(5)).
				Set("date_expiration", field(6)).Set("keyid", value.String(fields[4])).Set("validity", field(1))
			if fields[0] == "sub" {
				key.Set("subkey", last)
			} else {
				key = last
				all.Set(fields[4], key)
			}
		case "fpr":
			last.Set("fingerprint", value.String(fields[9]))
		case "uid":
			key.Set("uid", field(9)).Set("uid_hash", field(7))
		}
	}
	return all
}

// List describes the keys, by their ID.
func (k *Keys) List(h *system.Host) (*value.Dict, error) {
	byFile, err := k.byFile(h)
	all := value.NewDict()
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		all.Update(byFile[file])
	}
	return all, err
}

// hasKeyID takes a short ID, a long one or a fingerprint.
func hasKeyID(keys *value.Dict, id string) bool {
	id = strings.TrimPrefix(strings.ToUpper(id), "0X")
	return len(id) >= 8 && slices.ContainsFunc(value.Strings(value.Tuple(keys.Keys())), func(long string) bool {
		return strings.HasSuffix(keys.Dict(long).Text("fingerprint"), id)
	})
}

// Add stores the key that a spec gives. Without apt-key it goes to a file of that name.
func (k *Keys) Add(w system.Writer, s *Spec, name string) error {
	if len(s.KeyIDs) > 0 {
		if have, err := k.List(w.Host()); err != nil || hasKeyID(have, s.KeyIDs[0]) {
			return err
		}
	}
	if s.KeyURL+s.KeyText != "" {
		s.KeyIDs = nil
	} else if len(s.KeyIDs) == 0 || s.KeyServer == "" {
		return errors.New("a key needs path, text, or both keyserver and keyid")
	}
	if s.AptKey = k.useAptKey(); s.AptKey {
		return s.importKey(w, "", "")
	}
	if name == "" && s.KeyURL == "" {
		return errors.New("without apt-key, the key needs the argument keyfile")
	}
	keyring, err := filepath.Abs(filepath.Join(k.folder(), cmp.Or(name, path.Base(s.KeyURL))))
	if err != nil {
		return err
	}
	return s.importKey(w, keyring, "")
}

// Delete removes a key, and reports whether it was there. It spares a file that holds other keys too.
func (k *Keys) Delete(w system.Writer, id string) (found bool, err error) {
	if k.useAptKey() {
		if err := program.Operands(id); err != nil {
			return false, err
		}
		return true, run(w, "", "apt-key", "del", id)
	}
	byFile, err := k.byFile(w.Host())
	for file, keys := range byFile {
		if !hasKeyID(keys, id) {
			continue
		}
		if found = true; keys.Len() > 1 {
			return true, fmt.Errorf("%s holds other keys besides %s, so it stays", file, id)
		}
		err = errors.Join(err, files.Remove(w, file))
	}
	return found, err
}
