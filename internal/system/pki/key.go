package pki

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"strings"

	"github.com/youmark/pkcs8"

	"pinch/internal/system"
	"pinch/internal/value"
)

var errPassphrase = errors.New("it is encrypted, and the passphrase is missing or wrong")

// Key is a private key that has been read.
type Key struct {
	crypto.Signer
	Encrypted bool
}

// LoadKey reads a private key from a path or a text. One that is not encrypted needs no passphrase.
func LoadKey(h *system.Host, source, passphrase string) (Key, error) {
	return load(h, source, PrivateKey, func(block *pem.Block) (Key, error) {
		parsed, encrypted, err := parseKey(block, []byte(passphrase))
		signer, signs := parsed.(crypto.Signer)
		switch {
		case err != nil && encrypted:
			err = errPassphrase
		case err == nil && !signs:
			err = errors.New("the key cannot sign")
		}
		return Key{signer, encrypted}, err
	})
}

func parseKey(block *pem.Block, passphrase []byte) (key any, encrypted bool, err error) {
	der := block.Bytes
	if encrypted = strings.HasPrefix(block.Type, "ENCRYPTED"); encrypted {
		defer func() {
			if recover() != nil { // The library panics on a damaged length.
				err = errPassphrase
			}
		}()
		key, _, err = pkcs8.ParsePrivateKey(der, passphrase)
		return key, true, err
	}
	if encrypted = block.Headers["DEK-Info"] != ""; encrypted {
		der, _ = x509.DecryptPEMBlock(block, passphrase) //nolint:staticcheck // Old keys are only read. With a wrong passphrase, nothing below parses.
	}
	if key, err = x509.ParsePKCS1PrivateKey(der); err != nil {
		if key, err = x509.ParseECPrivateKey(der); err != nil {
			key, err = x509.ParsePKCS8PrivateKey(der)
		}
	}
	return key, encrypted, err
}

// LoadPublicKey reads a public key, or that of a certificate, a request or a private key.
func LoadPublicKey(h *system.Host, source, passphrase string) (crypto.PublicKey, error) {
	if certificate, err := LoadCertificate(h, source); err == nil {
		return certificate.PublicKey, nil
	}
	if request, err := LoadRequest(h, source); err == nil {
		return request.PublicKey, nil
	}
	if private, err := LoadKey(h, source, passphrase); err == nil {
		return private.Public(), nil
	} else if private.Encrypted {
		return nil, err
	}
	return load(h, source, "PUBLIC KEY", func(b *pem.Block) (any, error) { return x509.ParsePKIXPublicKey(b.Bytes) })
}

// EncodePublicKey gives PEM text, or "" for what is no key.
func EncodePublicKey(key crypto.PublicKey) string {
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return ""
	}
	return encode("PUBLIC KEY", der)
}

// KeyKind is an algorithm and, where it has a choice, a size in bits.
type KeyKind struct {
	Algorithm string
	Size      int
}

// KindOf describes a key.
func KindOf(key crypto.PublicKey) KeyKind {
	switch key := key.(type) {
	case *rsa.PublicKey:
		return KeyKind{"rsa", key.N.BitLen()}
	case *ecdsa.PublicKey:
		return KeyKind{"ec", key.Params().BitSize}
	}
	return KeyKind{"ed25519", 0}
}

// Bits gives the size, or None.
func (k KeyKind) Bits() value.Value {
	if k.Size == 0 {
		return value.None
	}
	return value.Int(k.Size)
}

// NewKey holds the arguments that describe a private key.
type NewKey struct {
	Algorithm  string `arg:"algo='rsa'" doc:"rsa, ec or ed25519."`
	Size       int    `arg:"keysize=None" doc:"Its bits: by default 2048 for rsa, and 256 for ec."`
	Passphrase string `arg:"passphrase=None" doc:"What encrypts it."`
	Bits       int    `arg:"bits=None" doc:"An older name for keysize."`
}

// Kind fills in the default size.
func (n NewKey) Kind() KeyKind {
	return KeyKind{n.Algorithm, cmp.Or(n.Size, n.Bits, map[string]int{"rsa": 2048, "ec": 256}[n.Algorithm])}
}

// Generate makes a key, and encodes it.
func (n NewKey) Generate() (_ string, err error) {
	var key crypto.Signer
	k := n.Kind()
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
	return n.Encode(key)
}

// Encode gives a key as PKCS #8 in PEM, under the passphrase if there is one.
func (n NewKey) Encode(key crypto.Signer) (string, error) {
	der, err := pkcs8.MarshalPrivateKey(key, []byte(n.Passphrase), nil)
	if n.Passphrase != "" {
		return encode("ENCRYPTED "+PrivateKey, der), err
	}
	return encode(PrivateKey, der), err
}

// SameKey reports whether two public keys are one.
func SameKey(a, b crypto.PublicKey) bool {
	key, ok := a.(interface{ Equal(crypto.PublicKey) bool })
	return ok && key.Equal(b)
}

// signature gives the algorithm with which a key signs a digest such as "sha256".
func signature(key crypto.Signer, digest string) (x509.SignatureAlgorithm, error) {
	kind := KindOf(key.Public()).Algorithm
	algorithm, known := map[string]x509.SignatureAlgorithm{
		"rsa sha256": x509.SHA256WithRSA, "rsa sha384": x509.SHA384WithRSA, "rsa sha512": x509.SHA512WithRSA,
		"ec sha256": x509.ECDSAWithSHA256, "ec sha384": x509.ECDSAWithSHA384, "ec sha512": x509.ECDSAWithSHA512,
	}[kind+" "+strings.ToLower(digest)]
	switch {
	case kind == "ed25519":
		return x509.PureEd25519, nil
	case !known:
		return 0, errors.New("the digest is sha256, sha384 or sha512")
	}
	return algorithm, nil
}
