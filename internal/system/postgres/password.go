package postgres

import (
	"crypto/hmac"
	"crypto/md5" //nolint:gosec // PostgreSQL's format, and Salt's default.
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"pinch/internal/value"
)

// Hashing is how a password is stored. The server only ever sees the hash, so its log cannot hold the password.
type Hashing int

const (
	hashMD5 Hashing = iota
	hashSCRAM
	// hashAny is for "encrypted: False", which no server since 10 allows.
	hashAny
)

// Unpack reads the argument "encrypted".
func (h *Hashing) Unpack(v value.Value) error {
	switch value.Str(v) {
	case "None", "True", "md5":
		*h = hashMD5
	case "scram-sha-256":
		*h = hashSCRAM
	case "False":
		*h = hashAny
	default:
		return errors.New("expected md5, scram-sha-256, True or False")
	}
	return nil
}

func isHash(password string) bool {
	return strings.HasPrefix(password, "SCRAM-SHA-256$") || regexp.MustCompile(`^md5[0-9a-f]{32}$`).MatchString(password)
}

func (h Hashing) hash(role, password string) (string, error) {
	switch {
	case isHash(password):
		return password, nil
	case h == hashMD5:
		return md5Hash(role, password), nil
	}
	return scramHash(password, []byte(rand.Text()[:16]), 4096)
}

func (h Hashing) matches(role, password, stored string) bool {
	if isHash(password) {
		return password == stored
	}
	parts := regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([^$]+)\$`).FindStringSubmatch(stored)
	if parts == nil {
		return h != hashSCRAM && stored == md5Hash(role, password)
	}
	rounds, _ := strconv.Atoi(parts[1])
	salt, _ := base64.StdEncoding.DecodeString(parts[2])
	again, err := scramHash(password, salt, rounds)
	return h != hashMD5 && err == nil && again == stored
}

func md5Hash(role, password string) string {
	return fmt.Sprintf("md5%x", md5.Sum([]byte(password+role))) //nolint:gosec // As above.
}

// scramHash makes the verifier of RFC 5803.
func scramHash(password string, salt []byte, rounds int) (string, error) {
	salted, err := pbkdf2.Key(sha256.New, norm.NFKC.String(password), salt, rounds, sha256.Size)
	key := func(label string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(label))
		return mac.Sum(nil)
	}
	stored, encode := sha256.Sum256(key("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", rounds, encode(salt), encode(stored[:]), encode(key("Server Key"))), err
}
