package pki

import (
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"pinch/internal/system/files"
	"pinch/internal/value"
)

// DescribeCertificate gives a certificate as data.
func DescribeCertificate(c *x509.Certificate) *value.Dict {
	fingerprints := value.NewDict()
	for _, algorithm := range []string{"md5", "sha1", "sha256"} {
		fingerprints.Set(algorithm, colons(digest(algorithm, c.Raw)))
	}
	return describe(c.PublicKey, c.RawSubject, c.Extensions).Update(describeName("issuer", c.RawIssuer)).
		Set("version", value.Int(c.Version)).Set("serial_number", colons(c.SerialNumber.Bytes())).Set("fingerprints", fingerprints).
		Set("not_before", spellTime(c.NotBefore)).Set("not_after", spellTime(c.NotAfter)).
		Set("public_key", value.String(EncodePublicKey(c.PublicKey))).
		Set("signature_algorithm", spellAlgorithm(c.SignatureAlgorithm))
}

// DescribeRevocations gives a certificate revocation list as data.
func DescribeRevocations(l *x509.RevocationList) *value.Dict {
	revoked := value.NewDict()
	for _, entry := range l.RevokedCertificateEntries {
		revoked.Set(fmt.Sprintf("%X", entry.SerialNumber.Bytes()),
			value.NewDict().Set("revocation_date", spellTime(entry.RevocationTime)).Set("extensions", describeExtensions(entry.Extensions)))
	}
	return value.NewDict().Set("issuer", describeName("issuer", l.RawIssuer).Get("issuer")).Set("last_update", spellTime(l.ThisUpdate)).
		Set("next_update", spellTime(l.NextUpdate)).Set("revoked_certificates", revoked).Set("extensions", describeExtensions(l.Extensions)).
		Set("signature_algorithm", spellAlgorithm(l.SignatureAlgorithm))
}

func spellTime(t time.Time) value.Value { return value.String(t.UTC().Format(time.DateTime)) }

func spellAlgorithm(a x509.SignatureAlgorithm) value.Value {
	if hash, isRSA := strings.CutSuffix(a.String(), "-RSA"); isRSA {
		return value.String(strings.ToLower(hash) + "WithRSAEncryption")
	}
	return value.String(strings.NewReplacer("ECDSA-", "ecdsa-with-", "Ed25519", "ed25519").Replace(a.String()))
}

// DescribeRequest gives a certificate signing request as data.
func DescribeRequest(r *x509.CertificateRequest) *value.Dict {
	id, _ := keyID(r.PublicKey) // The request parsed.
	return describe(r.PublicKey, r.RawSubject, r.Extensions).Set("public_key_hash", colons(id))
}

func describe(key crypto.PublicKey, subject []byte, extensions []pkix.Extension) *value.Dict {
	return describeName("subject", subject).Set("key_type", value.String(KindOf(key).Algorithm)).Set("key_size", KindOf(key).Bits()).
		Set("extensions", describeExtensions(extensions))
}

func colons(data []byte) value.Value {
	if len(data) == 0 {
		return value.None
	}
	return value.String(strings.ReplaceAll(fmt.Sprintf("% X", data), " ", ":"))
}

func digest(algorithm string, data []byte) []byte {
	digits, _ := files.Text(string(data)).Hash(algorithm) // The algorithms here are known.
	sum, _ := hex.DecodeString(digits)
	return sum
}

// describeName also gives Salt's hash of the name, which is not OpenSSL's.
func describeName(key string, der []byte) *value.Dict {
	name := decode[pkix.RDNSequence](der)
	parts, known := value.NewDict(), Subject{}.attributes()
	for _, part := range slices.Concat(name...) {
		if i := slices.IndexFunc(known, func(a attribute) bool { return a.id.Equal(part.Type) }); i >= 0 {
			parts.Set(known[i].key, value.String(fmt.Sprint(part.Value)))
		}
	}
	hash := digest("sha1", der)[:4]
	slices.Reverse(hash)
	return value.NewDict().Set(key, parts).Set(key+"_hash", colons(hash)).Set(key+"_str", value.String(name.String()))
}
