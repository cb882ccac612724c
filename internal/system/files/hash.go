package files

import (
	"crypto/md5"  //nolint:gosec // Trees name the algorithm.
	"crypto/sha1" //nolint:gosec // Trees name the algorithm.
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
)

// NewHash returns the algorithm that Python's hashlib has under a name.
func NewHash(algorithm string) (hash.Hash, error) {
	switch algorithm {
	case "md5":
		return md5.New(), nil //nolint:gosec // See the import.
	case "sha1":
		return sha1.New(), nil //nolint:gosec // See the import.
	case "sha224":
		return sha256.New224(), nil
	case "sha256":
		return sha256.New(), nil
	case "sha384":
		return sha512.New384(), nil
	case "sha512":
		return sha512.New(), nil
	case "sha3_256":
		return sha3.New256(), nil
	case "sha3_512":
		return sha3.New512(), nil
	}
	return nil, fmt.Errorf("unknown hash type '%s'; choose from md5, sha1, sha224, sha256, sha384 and sha512", algorithm)
}

// Hash returns the content's hash in hexadecimal.
func (c Content) Hash(algorithm string) (string, error) {
	sum, err := NewHash(algorithm)
	if err != nil {
		return "", err
	}
	r, err := c.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	if _, err := io.Copy(sum, r); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// Head returns at most the first n bytes.
func (c Content) Head(n int64) (string, error) {
	r, err := c.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, n))
	return string(data), err
}
