package pki

import (
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/value"
)

// The extensions that say which key it is, and what it may do.

type constraints struct {
	CA      bool `asn1:"optional"`
	PathLen int  `asn1:"optional,default:-1"`
}

func basicConstraints(w wish) (_ any, err error) {
	constraints := constraints{PathLen: -1}
	for _, part := range w.parts {
		switch key, text, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(part, " ", "")), ":"); key {
		case "ca":
			constraints.CA, err = strconv.ParseBool(text)
		case "pathlen":
			constraints.PathLen, err = strconv.Atoi(text)
		default:
			err = unknown(part)
		}
		if err != nil {
			return nil, unknown(part)
		}
	}
	return constraints, nil
}

func describeConstraints(der []byte) *value.Dict {
	c := decode[constraints](der)
	return value.NewDict().Set("ca", value.Bool(c.CA)).Set("pathlen", limit(c.PathLen))
}

// limit gives None for the -1 that stands for a number left out.
func limit(n int) value.Value {
	if n < 0 {
		return value.None
	}
	return value.Int(n)
}

// keyUsages are in the order of their bits.
const keyUsages = "digitalSignature nonRepudiation keyEncipherment dataEncipherment keyAgreement keyCertSign cRLSign encipherOnly decipherOnly"

// flags sets the bit of each word. The names are in the order of the bits.
func flags(words []string, names string) (bits asn1.BitString, _ error) {
	bits.Bytes = make([]byte, 2)
	for _, word := range words {
		i := slices.Index(strings.Fields(names), word)
		if i < 0 {
			return bits, unknown(word)
		}
		bits.Bytes[i/8] |= 0x80 >> (i % 8)
		bits.BitLength = max(bits.BitLength, i+1)
	}
	bits.Bytes = bits.Bytes[:(bits.BitLength+7)/8]
	return bits, nil
}

func keyUsage(w wish) (any, error) { return flags(w.parts, keyUsages) }

func describeUsage(der []byte) *value.Dict {
	described, bits := value.NewDict(), decode[asn1.BitString](der)
	for i, usage := range strings.Fields(keyUsages) {
		described.Set(usage, value.Bool(bits.At(i) == 1))
	}
	return described
}

func purposes() map[string]string {
	const pkix, microsoft = "1.3.6.1.5.5.7.3.", "1.3.6.1.4.1.311."
	return map[string]string{
		"serverAuth": pkix + "1", "clientAuth": pkix + "2", "codeSigning": pkix + "3", "emailProtection": pkix + "4", "timeStamping": pkix + "8",
		"OCSPSigning": pkix + "9", "ipsecIKE": pkix + "17", "pkInitKDC": "1.3.6.1.5.2.3.5", "msSmartcardLogin": microsoft + "20.2.2",
		"msCodeInd": microsoft + "2.1.21", "msCodeCom": microsoft + "2.1.22", "msCTLSign": microsoft + "10.3.1", "msEFS": microsoft + "10.3.4",
	}
}

func extendedKeyUsage(w wish) (any, error) {
	var ids []asn1.ObjectIdentifier
	for _, part := range w.parts {
		id, err := objectID(part, purposes())
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func describePurposes(der []byte) *value.Dict {
	names := value.NewList()
	for _, id := range decode[[]asn1.ObjectIdentifier](der) {
		names.Append(value.String(objectName(id, purposes())))
	}
	return valued(names)
}

func keyID(key crypto.PublicKey) ([]byte, error) {
	var info struct {
		Algorithm asn1.RawValue
		Key       asn1.BitString
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	if err == nil {
		_, err = asn1.Unmarshal(der, &info)
	}
	return digest("sha1", info.Key.Bytes), err
}

func subjectKeyID(w wish) (any, error) {
	if slices.Contains(w.parts, "hash") {
		return keyID(w.key)
	}
	return hex.DecodeString(strings.ReplaceAll(strings.Join(w.parts, ""), ":", ""))
}

type authority struct {
	Key    []byte          `asn1:"optional,tag:0"`
	Issuer []asn1.RawValue `asn1:"optional,tag:1"`
	Serial asn1.RawValue   `asn1:"optional"`
}

func authorityKeyID(w wish) (_ any, err error) {
	given, issuer := w.parts, w.issuer
	if issuer == nil {
		return nil, errors.New("a request has no issuer")
	}
	var id authority
	if slices.Contains(given, "keyid") || slices.Contains(given, "keyid:always") {
		if id.Key = issuer.SubjectKeyId; id.Key == nil {
			id.Key, err = keyID(issuer.PublicKey)
		}
	}
	// A certificate that signs itself has no serial number yet.
	if issuer.SerialNumber != nil && (id.Key == nil || slices.Contains(given, "issuer:always")) {
		serial, _ := asn1.Marshal(issuer.SerialNumber)
		id.Issuer = []asn1.RawValue{{Class: asn1.ClassContextSpecific, Tag: 4, IsCompound: true, Bytes: issuer.RawIssuer}}
		id.Serial = asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: 2, Bytes: serial[2:]}
	}
	return id, err
}

func describeAuthority(der []byte) *value.Dict {
	id := decode[authority](der)
	described := value.NewDict().Set("keyid", colons(id.Key)).Set("issuer", value.None).Set("issuer_sn", colons(id.Serial.Bytes))
	if len(id.Issuer) > 0 {
		described.Set("issuer", spellNames(id.Issuer))
	}
	return described
}

func tlsFeatures(w wish) (any, error) {
	var numbers []int
	for _, part := range w.parts {
		n := map[string]int{"status_request": 5, "status_request_v2": 17}[part]
		if n == 0 {
			return nil, unknown(part)
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

func describeFeatures(der []byte) *value.Dict {
	names := value.NewList()
	for _, n := range decode[[]int](der) {
		names.Append(value.String(map[int]string{5: "status_request", 17: "status_request_v2"}[n]))
	}
	return valued(names)
}
