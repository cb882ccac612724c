package accounts

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"strings"

	"github.com/go-crypt/x/crypt"
)

// Hash returns a password as crypt(3) stores it. An empty salt is a random one.
func Hash(password, salt, algorithm string) (string, error) {
	const rounds, longestSalt, longestMD5Salt = 5000, 16, 8
	if salt == "" {
		salt = rand.Text()
	}
	if strings.ContainsAny(salt, "$:\n") {
		return "", errors.New("a salt cannot hold $, a colon or a line break")
	}
	salt = salt[:min(len(salt), longestSalt)]
	switch algorithm {
	case "sha512":
		return fmt.Sprintf("$6$%s$%s", salt, crypt.KeySHACrypt(sha512.New, []byte(password), []byte(salt), rounds)), nil
	case "sha256":
		return fmt.Sprintf("$5$%s$%s", salt, crypt.KeySHACrypt(sha256.New, []byte(password), []byte(salt), rounds)), nil
	case "md5":
		salt = salt[:min(len(salt), longestMD5Salt)]
		return fmt.Sprintf("$1$%s$%s", salt, crypt.KeyMD5Crypt([]byte(password), []byte(salt))), nil
	}
	return "", fmt.Errorf("pinch hashes passwords with sha512, sha256 or md5, not with '%s'", algorithm)
}

// HashLike hashes a password with the salt and algorithm of an existing hash,
// if it can, so that the same password gives the same hash.
func HashLike(password, existing string) (string, error) {
	if parts := strings.Split(existing, "$"); len(parts) == 4 {
		if algorithm := map[string]string{"1": "md5", "5": "sha256", "6": "sha512"}[parts[1]]; algorithm != "" {
			return Hash(password, parts[2], algorithm)
		}
	}
	return Hash(password, "", "sha512")
}
