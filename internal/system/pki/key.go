// Package pki makes and reads private keys, certificates and requests for them.
package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// Text gives PEM text that an argument holds, or names by its path.
func Text(h *system.Host, source string) (string, error) {
	if strings.Contains(source, "-----BEGIN") {
		return source, nil
	}
	if !strings.HasPrefix(source, "/") {
		return "", errors.New("a key or certificate must be an absolute path, or PEM text")
	}
	text, err := files.ReadFile(h, source)
	if files.IsAbsent(err) {
		err = system.Missing("%s does not exist", source)
	}
	return string(text), err
}

// Blocks gives the PEM blocks whose type ends in kind.
func Blocks(text, kind string) (blocks []*pem.Block) {
	for block, rest := pem.Decode([]byte(strings.TrimPrefix(text, "\ufeff"))); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, kind) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Load reads the first PEM block of a kind from a path or a text.
func Load[T any](h *system.Host, source, kind string, parse func([]byte) (T, error)) (none T, _ error) {
	text, err := Text(h, source)
	if err != nil {
		return none, err
	}
	if text == source {
		source = "the text"
	}
	blocks := Blocks(text, kind)
	switch {
	case blocks == nil:
		return none, fmt.Errorf("%s holds no %s in PEM", source, strings.ToLower(kind))
	case strings.HasPrefix(blocks[0].Type, "ENCRYPTED") || blocks[0].Headers["DEK-Info"] != "":
		return none, fmt.Errorf("%s is encrypted, and pinch reads no key that has a passphrase", source)
	}
	return parse(blocks[0].Bytes)
}

// LoadKey reads a private key.
func LoadKey(h *system.Host, source string) (crypto.Signer, error) {
	return Load(h, source, "PRIVATE KEY", func(der []byte) (crypto.Signer, error) {
		if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
			return key, nil
		}
		if key, err := x509.ParseECPrivateKey(der); err == nil {
			return key, nil
		}
		key, err := x509.ParsePKCS8PrivateKey(der)
		signer, signs := key.(crypto.Signer)
		if err == nil && !signs {
			err = errors.New("the key cannot sign")
		}
		return signer, err
	})
}

// Encode gives one PEM block.
func Encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// KeyKind is an algorithm and, where it has a choice, a size in bits.
type KeyKind struct {
	Algorithm string
	Size      int
}

// KindOf describes a key.
func KindOf(key crypto.Signer) KeyKind {
	switch key := key.(type) {
	case *rsa.PrivateKey:
		return KeyKind{"rsa", key.N.BitLen()}
	case *ecdsa.PrivateKey:
		return KeyKind{"ec", key.Params().BitSize}
	}
	return KeyKind{"ed25519", 0}
}

// Generate makes a key, as PKCS #8 in PEM.
func (k KeyKind) Generate() (_ string, err error) {
	var key any
	switch curve := map[int]elliptic.Curve{256: elliptic.P256(), 384: elliptic.P384(), 521: elliptic.P521()}[k.Size]; {
	case k.Algorithm == "rsa":
		key, err = rsa.GenerateKey(rand.Reader, k.Size)
	case k.Algorithm == "ec" && curve != nil:
		key, err = ecdsa.GenerateKey(curve, rand.Reader)
	case k == KeyKind{"ed25519", 0}:
		_, key, err = ed25519.GenerateKey(rand.Reader)
	default:
		err = errors.New("a key is rsa, or ec with 256, 384 or 521 bits, or ed25519 with no keysize")
	}
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return Encode("PRIVATE KEY", der), err
}

// SameKey reports whether two public keys are one.
func SameKey(a, b crypto.PublicKey) bool {
	key, ok := a.(interface{ Equal(crypto.PublicKey) bool })
	return ok && key.Equal(b)
}

// Signature gives the algorithm with which a key signs a digest such as "sha256".
func Signature(key crypto.Signer, digest string) (x509.SignatureAlgorithm, error) {
	algorithm, known := map[string]x509.SignatureAlgorithm{
		"rsa sha256": x509.SHA256WithRSA, "rsa sha384": x509.SHA384WithRSA, "rsa sha512": x509.SHA512WithRSA,
		"ec sha256": x509.ECDSAWithSHA256, "ec sha384": x509.ECDSAWithSHA384, "ec sha512": x509.ECDSAWithSHA512,
	}[KindOf(key).Algorithm+" "+strings.ToLower(digest)]
	switch {
	case KindOf(key).Algorithm == "ed25519":
		return x509.PureEd25519, nil
	case !known:
		return 0, errors.New("the digest is sha256, sha384 or sha512")
	}
	return algorithm, nil
}
