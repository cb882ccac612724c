package store

import (
	"fmt"
	"strings"
)

// Dir is the folder that store paths name.
const Dir = "/nix/store"

const (
	pathDigestSize = 20
	pathHashLength = 32
	longestName    = 211
)

// CheckName returns an error unless name can follow the hash of a store path.
func CheckName(name string) error {
	first, _, _ := strings.Cut(name, "-")
	if name == "" || len(name) > longestName || first == "." || first == ".." {
		return fmt.Errorf("'%s' cannot be the name of a store path", name)
	}
	for _, r := range name {
		if !isNameCharacter(r) {
			return fmt.Errorf("'%s' cannot be the name of a store path, because of the character %q", name, r)
		}
	}
	return nil
}

func isNameCharacter(r rune) bool {
	return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || strings.ContainsRune("+-._?=", r)
}

// Holder returns the store path that a path is or lies in, or "".
func Holder(path string) string {
	rest, inside := strings.CutPrefix(path, Dir+"/")
	base, _, _ := strings.Cut(rest, "/")
	digits, name, _ := strings.Cut(base, "-")
	if !inside || len(digits) != pathHashLength || decodeBase32(digits, pathDigestSize) == nil || CheckName(name) != nil {
		return ""
	}
	return Dir + "/" + base
}

// makePath names an object of a kind, by the SHA-256 of what defines it.
func makePath(kind string, inner Hash, name string) string {
	folded := make([]byte, pathDigestSize)
	for i, b := range SHA256(kind + ":sha256:" + inner.Base16() + ":" + Dir + ":" + name).Digest {
		folded[i%pathDigestSize] ^= b
	}
	return Dir + "/" + Hash{Digest: folded}.Base32() + "-" + name
}

// ContentPath returns the path of a content-addressed object. Only a Text may
// have references, which must be sorted.
func ContentPath(name string, method Method, hash Hash, references []string) string {
	switch {
	case method == Text:
		return makePath(strings.Join(append([]string{"text"}, references...), ":"), hash, name)
	case method == Recursive && hash.Algorithm == "sha256":
		return makePath("source", hash, name)
	}
	return makePath("output:out", SHA256(fixedOutput(method, hash)), name)
}

func fixedOutput(method Method, hash Hash) string {
	return "fixed:out:" + methodAndAlgorithm(method, hash) + ":" + hash.Base16() + ":"
}

func methodAndAlgorithm(method Method, hash Hash) string {
	if method == Recursive {
		return "r:" + hash.Algorithm
	}
	return hash.Algorithm
}

// CheckPath returns an error unless path is a store path, and not something inside one.
func CheckPath(path string) error {
	if path == "" || Holder(path) != path {
		return fmt.Errorf("%q is not a store path, such as %s/HASH-NAME", path, Dir)
	}
	return nil
}

// HashPart returns the 32 digits of a store path.
func HashPart(path string) string { return path[len(Dir)+1:][:pathHashLength] }

// Name returns what follows the digits of a store path.
func Name(path string) string { return path[len(Dir)+pathHashLength+2:] }
