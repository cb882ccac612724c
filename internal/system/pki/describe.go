package pki

import (
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"fmt"
	"net/netip"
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
	algorithm := c.SignatureAlgorithm.String()
	if hash, isRSA := strings.CutSuffix(algorithm, "-RSA"); isRSA {
		algorithm = strings.ToLower(hash) + "WithRSAEncryption"
	}
	return describe(c.PublicKey, c.RawSubject, c.Extensions).Update(describeName("issuer", c.RawIssuer)).
		Set("version", value.Int(c.Version)).Set("serial_number", colons(c.SerialNumber.Bytes())).Set("fingerprints", fingerprints).
		Set("not_before", value.String(c.NotBefore.UTC().Format(time.DateTime))).Set("not_after", value.String(c.NotAfter.UTC().Format(time.DateTime))).
		Set("public_key", value.String(EncodePublicKey(c.PublicKey))).
		Set("signature_algorithm", value.String(strings.NewReplacer("ECDSA-", "ecdsa-with-", "Ed25519", "ed25519").Replace(algorithm)))
}

// DescribeRequest gives a certificate signing request as data.
func DescribeRequest(r *x509.CertificateRequest) *value.Dict {
	id, _ := keyID(r.PublicKey) // The request parsed.
	return describe(r.PublicKey, r.RawSubject, r.Extensions).Set("public_key_hash", colons(id))
}

func describe(key crypto.PublicKey, subject []byte, extensions []pkix.Extension) *value.Dict {
	described := value.NewDict()
	for _, e := range extensions {
		described.Set(nameOf(e), describeExtension(e).Set("critical", value.Bool(e.Critical)))
	}
	return describeName("subject", subject).Set("key_type", value.String(KindOf(key).Algorithm)).Set("key_size", KindOf(key).Bits()).Set("extensions", described)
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
	var name pkix.RDNSequence
	_, _ = asn1.Unmarshal(der, &name) // It comes from something that parsed.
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

// describeExtension gives nothing for a kind that pinch does not know, and what it can for a damaged one.
func describeExtension(e pkix.Extension) *value.Dict {
	described := value.NewDict()
	read := func(into any) { _, _ = asn1.Unmarshal(e.Value, into) }
	switch nameOf(e) {
	case "basicConstraints":
		c := constraints{PathLen: -1}
		read(&c)
		if described.Set("ca", value.Bool(c.CA)).Set("pathlen", value.None); c.PathLen >= 0 {
			described.Set("pathlen", value.Int(c.PathLen))
		}
	case "keyUsage":
		var bits asn1.BitString
		read(&bits)
		for i, usage := range strings.Fields(keyUsages) {
			described.Set(usage, value.Bool(bits.At(i) == 1))
		}
	case "extendedKeyUsage":
		var ids []asn1.ObjectIdentifier
		read(&ids)
		described.Set("value", namePurposes(ids))
	case "subjectKeyIdentifier":
		var id []byte
		read(&id)
		described.Set("value", colons(id))
	case "authorityKeyIdentifier":
		var id authority
		read(&id)
		if described.Set("keyid", colons(id.Key)).Set("issuer", value.None).Set("issuer_sn", colons(id.Serial.Bytes)); len(id.Issuer) > 0 {
			described.Set("issuer", spellNames(id.Issuer))
		}
	case "subjectAltName":
		var names []asn1.RawValue
		read(&names)
		described.Set("value", spellNames(names))
	}
	return described
}

func namePurposes(ids []asn1.ObjectIdentifier) *value.List {
	names := value.NewList()
	for _, id := range ids {
		name := id.String()
		for known, number := range purposes() {
			if id.Equal(purposeID(number)) {
				name = known
			}
		}
		names.Append(value.String(name))
	}
	return names
}

func spellNames(names []asn1.RawValue) *value.List {
	spelled := value.NewList()
	for _, name := range names {
		address, _ := netip.AddrFromSlice(name.Bytes)
		text := string(name.Bytes)
		if text, known := map[int]string{1: "mail:" + text, 2: "DNS:" + text, 4: "dirName:" + spell(name.Bytes), 6: "URI:" + text, 7: "IP:" + address.String()}[name.Tag]; known {
			spelled.Append(value.String(text))
		}
	}
	return spelled
}
