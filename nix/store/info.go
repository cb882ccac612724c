package store

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Info is what a store records about a path.
type Info struct {
	Path string
	// Hash and Size are those of its archive.
	Hash Hash
	Size int64
	// References are sorted, and may include Path.
	References []string
	Signatures []string
	// Deriver and ContentAddress may be "".
	Deriver, ContentAddress string
}

// NarInfo is what a binary cache says about a path.
type NarInfo struct {
	Info
	URL, Compression string
}

// ParseNarInfo reads a .narinfo file.
func ParseNarInfo(text string) (*NarInfo, error) {
	n := &NarInfo{Compression: "bzip2"} // The oldest caches do not name theirs.
	for line := range strings.Lines(text) {
		key, field, ok := strings.Cut(line, ":")
		if !ok && strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("the narinfo has the line %.60q", line)
		}
		if err := n.set(key, strings.TrimSpace(field)); err != nil {
			return nil, fmt.Errorf("the narinfo's %s is wrong: %w", key, err)
		}
	}
	if n.Path == "" || n.URL == "" || n.Hash.Digest == nil || n.Size <= 0 {
		return nil, errors.New("the narinfo lacks one of StorePath, URL, NarHash and NarSize")
	}
	// No signature covers this claim, and Nix trusts a path that has it.
	if n.References = sortedSet(n.References); !n.hasAddressedPath() {
		n.ContentAddress = ""
	}
	return n, nil
}

func (n *NarInfo) set(key, field string) (err error) {
	switch key {
	case "StorePath":
		n.Path, err = field, CheckPath(field)
	case "URL":
		n.URL = field
	case "Compression":
		n.Compression = field
	case "NarHash":
		n.Hash, err = ParseHash(field, "sha256")
	case "NarSize":
		n.Size, err = strconv.ParseInt(field, 10, 63)
	case "References":
		for name := range strings.FieldsSeq(field) {
			if err := CheckPath(Dir + "/" + name); err != nil {
				return err
			}
			n.References = append(n.References, Dir+"/"+name)
		}
	case "Deriver":
		if field != "" && field != "unknown-deriver" {
			n.Deriver, err = Dir+"/"+field, CheckPath(Dir+"/"+field)
		}
	case "Sig":
		n.Signatures = append(n.Signatures, strings.Fields(field)...)
	case "CA":
		n.ContentAddress = field
	}
	return err
}

// ContentAddress spells the object's method and hash as a store records them.
func (o *Object) ContentAddress() string {
	kind := "fixed:"
	if o.Method == Text {
		kind = "text:"
	}
	return kind + methodAndAlgorithm(o.Method, o.Hash) + ":" + o.Hash.Base32()
}

// hasAddressedPath reports whether the path follows from the content address.
func (i *Info) hasAddressedPath() bool {
	kind, digest, _ := strings.Cut(i.ContentAddress, ":")
	digest, recursive := strings.CutPrefix(digest, "r:")
	hash, err := ParseHash(digest, "")
	others := slices.DeleteFunc(slices.Clone(i.References), func(path string) bool { return path == i.Path })
	if len(others) < len(i.References) {
		others = append(others, "self")
	}
	switch name := Name(i.Path); {
	case err != nil:
		return false
	case kind == "text":
		return !recursive && i.Path == ContentPath(name, Text, hash, others)
	case kind != "fixed":
		return false
	case recursive && hash.Algorithm == "sha256":
		return i.Path == makePath(strings.Join(append([]string{"source"}, others...), ":"), hash, name)
	case recursive:
		return len(others) == 0 && i.Path == ContentPath(name, Recursive, hash, nil)
	default:
		return len(others) == 0 && i.Path == ContentPath(name, Flat, hash, nil)
	}
}

// Fingerprint is the text that a signature covers.
func (i *Info) Fingerprint() string {
	return fmt.Sprintf("1;%s;sha256:%s;%d;%s", i.Path, i.Hash.Base32(), i.Size, strings.Join(i.References, ","))
}

// PublicKey is an entry of trusted-public-keys.
type PublicKey struct {
	name string
	key  ed25519.PublicKey
}

// ParsePublicKey reads "NAME:BASE64". Its error leaves out the key, which may be the secret one by mistake.
func ParsePublicKey(text string) (PublicKey, error) {
	name, encoded, _ := strings.Cut(text, ":")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || name == "" || len(key) != ed25519.PublicKeySize {
		return PublicKey{}, fmt.Errorf("%.24q is not a name, a colon and a public key of 32 bytes in base 64", name)
	}
	return PublicKey{name, key}, nil
}

// CheckSignature returns an error unless one of the keys signed the path.
func (i *Info) CheckSignature(keys []PublicKey) error {
	fault := errors.New("it is not signed")
	var forged error
	for _, signature := range i.Signatures {
		name, encoded, _ := strings.Cut(signature, ":")
		raw, _ := base64.StdEncoding.DecodeString(encoded)
		fault = fmt.Errorf("it is signed by %q, which is not in trusted-public-keys", name)
		for _, key := range keys {
			if key.name != name {
				continue
			}
			if ed25519.Verify(key.key, []byte(i.Fingerprint()), raw) {
				return nil
			}
			forged = fmt.Errorf("its signature by %q is wrong", name)
		}
	}
	if forged != nil {
		return forged
	}
	return fault
}
