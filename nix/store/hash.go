package store

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strings"
)

// Hash is a digest and the name of its algorithm.
type Hash struct {
	Algorithm string
	Digest    []byte
}

func newHasher(algorithm string) (hash.Hash, error) {
	switch algorithm {
	case "md5":
		return md5.New(), nil
	case "sha1":
		return sha1.New(), nil
	case "sha256":
		return sha256.New(), nil
	case "sha512":
		return sha512.New(), nil
	}
	return nil, fmt.Errorf("unknown hash algorithm '%s'; there are md5, sha1, sha256 and sha512", algorithm)
}

// SHA256 hashes a text.
func SHA256(text string) Hash {
	digest := sha256.Sum256([]byte(text))
	return Hash{"sha256", digest[:]}
}

// ParseHash reads "ALGORITHM-BASE64", "ALGORITHM:DIGEST" or a bare digest, in
// base 16, 32 or 64. The algorithm may be "" if the text names one.
func ParseHash(text, algorithm string) (Hash, error) {
	digits, isSRI := text, false
	if i := strings.IndexAny(text, ":-"); i >= 0 {
		if algorithm != "" && algorithm != text[:i] {
			return Hash{}, fmt.Errorf("the hash '%s' should be of the type '%s'", text, algorithm)
		}
		algorithm, digits, isSRI = text[:i], text[i+1:], text[i] == '-'
	} else if algorithm == "" {
		return Hash{}, fmt.Errorf("the hash '%s' does not say which algorithm made it", text)
	}
	hasher, err := newHasher(algorithm)
	if err != nil {
		return Hash{}, err
	}
	var digest []byte
	switch size := hasher.Size(); {
	case isSRI || len(digits) == base64.StdEncoding.EncodedLen(size):
		digest, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(digits, "="))
	case len(digits) == hex.EncodedLen(size):
		digest, err = hex.DecodeString(digits)
	case len(digits) == base32Length(size):
		digest = decodeBase32(digits, size)
	}
	if err != nil || len(digest) != hasher.Size() {
		return Hash{}, fmt.Errorf("'%s' is not a valid %s hash", text, algorithm)
	}
	return Hash{algorithm, digest}, nil
}

// Base16 returns the digest in hexadecimal.
func (h Hash) Base16() string { return hex.EncodeToString(h.Digest) }

// Base64 returns the digest in base 64.
func (h Hash) Base64() string { return base64.StdEncoding.EncodeToString(h.Digest) }

// SRI returns "ALGORITHM-BASE64".
func (h Hash) SRI() string { return h.Algorithm + "-" + h.Base64() }

const base32Digits = "0123456789abcdfghijklmnpqrsvwxyz"

func base32Length(size int) int { return (size*8 + 4) / 5 }

// Base32 returns the digest in Nix's own base 32: as one little-endian number,
// with its most significant digit first.
func (h Hash) Base32() string {
	digits := make([]byte, base32Length(len(h.Digest)))
	pending, bits, rest := 0, 0, h.Digest
	for i := len(digits) - 1; i >= 0; i-- {
		if bits < 5 && len(rest) > 0 {
			pending, bits, rest = pending|int(rest[0])<<bits, bits+8, rest[1:]
		}
		digits[i], pending, bits = base32Digits[pending&31], pending>>5, bits-5
	}
	return string(digits)
}

// decodeBase32 returns nil for what is no number of that many bytes.
func decodeBase32(digits string, size int) []byte {
	digest := make([]byte, 0, size)
	pending, bits := 0, 0
	for i := len(digits) - 1; i >= 0; i-- {
		digit := strings.IndexByte(base32Digits, digits[i])
		if digit < 0 {
			return nil
		}
		if pending, bits = pending|digit<<bits, bits+5; bits >= 8 {
			digest, pending, bits = append(digest, byte(pending)), pending>>8, bits-8
		}
	}
	if pending != 0 {
		return nil
	}
	return digest
}

// HashOf hashes all that write writes.
func HashOf(algorithm string, write func(io.Writer) error) (Hash, error) {
	hasher, err := newHasher(algorithm)
	if err != nil {
		return Hash{}, err
	}
	err = write(hasher)
	return Hash{algorithm, hasher.Sum(nil)}, err
}

// ZeroHash returns the hash whose bits are all 0.
func ZeroHash(algorithm string) (Hash, error) {
	hasher, err := newHasher(algorithm)
	if err != nil {
		return Hash{}, err
	}
	return Hash{algorithm, make([]byte, hasher.Size())}, nil
}
