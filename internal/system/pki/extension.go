package pki

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Extensions holds the arguments that become extensions. Each is in OpenSSL's notation, or a list or dict of its parts.
type Extensions struct {
	BasicConstraints value.Value      `arg:"basicConstraints=None" doc:"Such as 'critical, CA:true, pathlen:0'."`
	KeyUsage         value.Value      `arg:"keyUsage=None" doc:"Such as 'critical, keyCertSign, cRLSign'."`
	ExtendedKeyUsage value.Value      `arg:"extendedKeyUsage=None" doc:"Such as 'serverAuth, clientAuth'."`
	SubjectKeyID     value.Value      `arg:"subjectKeyIdentifier=None" doc:"'hash', or hexadecimal digits."`
	AuthorityKeyID   value.Value      `arg:"authorityKeyIdentifier=None" doc:"Such as 'keyid:always'."`
	AltNames         value.Value      `arg:"subjectAltName=None" doc:"Names of the kinds DNS, IP, email and URI, such as 'DNS:example.org'."`
	_                call.Unsupported `arg:"issuerAltName=None"`
	_                call.Unsupported `arg:"authorityInfoAccess=None"`
	_                call.Unsupported `arg:"crlDistributionPoints=None"`
	_                call.Unsupported `arg:"certificatePolicies=None"`
	_                call.Unsupported `arg:"policyConstraints=None"`
	_                call.Unsupported `arg:"inhibitAnyPolicy=None"`
	_                call.Unsupported `arg:"nameConstraints=None"`
	_                call.Unsupported `arg:"noCheck=None"`
	_                call.Unsupported `arg:"tlsfeature=None"`
}

// parts reads any notation into "key" and "key:text".
func parts(v value.Value) (all []string, critical bool) {
	if text, ok := v.(value.String); ok {
		v = value.StringList(strings.Split(string(text), ",")...)
	}
	for _, item := range value.Items(v) {
		dict, isDict := item.(*value.Dict)
		for key, v := range dict.All() {
			all = append(all, value.Str(key)+":"+value.Str(v))
		}
		if !isDict {
			part, marked := strings.CutPrefix(strings.TrimSpace(value.Str(item)), "critical")
			all, critical = append(all, strings.TrimSpace(part)), critical || marked
		}
	}
	critical = critical || slices.Contains(all, "critical:True")
	return slices.DeleteFunc(all, func(part string) bool { return part == "" || strings.HasPrefix(part, "critical:") }), critical
}

// build encodes the extensions for a key. The issuer is nil for a request.
func (e Extensions) build(key crypto.PublicKey, issuer *x509.Certificate) (built []pkix.Extension, err error) {
	for _, kind := range []struct {
		id     int
		given  value.Value
		encode func([]string) (any, error)
	}{
		{19, e.BasicConstraints, basicConstraints},
		{15, e.KeyUsage, keyUsage},
		{37, e.ExtendedKeyUsage, extendedKeyUsage},
		{14, e.SubjectKeyID, func(given []string) (any, error) { return subjectKeyID(given, key) }},
		{35, e.AuthorityKeyID, func(given []string) (any, error) { return authorityKeyID(given, issuer) }},
		{17, e.AltNames, altNames},
	} {
		if given, critical := parts(kind.given); len(given) > 0 {
			extension := pkix.Extension{Id: []int{2, 5, 29, kind.id}, Critical: critical}
			content, err := kind.encode(given)
			if err == nil {
				extension.Value, err = asn1.Marshal(content)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", nameOf(extension), err)
			}
			built = append(built, extension)
		}
	}
	return built, nil
}

func nameOf(e pkix.Extension) string {
	names := map[string]string{
		"2.5.29.19": "basicConstraints", "2.5.29.15": "keyUsage", "2.5.29.37": "extendedKeyUsage",
		"2.5.29.14": "subjectKeyIdentifier", "2.5.29.35": "authorityKeyIdentifier", "2.5.29.17": "subjectAltName",
	}
	if name := names[e.Id.String()]; name != "" {
		return name
	}
	return e.Id.String()
}

func unknown(part string) error { return fmt.Errorf("pinch does not know '%s'", part) }

type constraints struct {
	CA      bool `asn1:"optional"`
	PathLen int  `asn1:"optional,default:-1"`
}

func basicConstraints(given []string) (_ any, err error) {
	constraints := constraints{PathLen: -1}
	for _, part := range given {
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

// keyUsages are in the order of their bits.
const keyUsages = "digitalSignature nonRepudiation keyEncipherment dataEncipherment keyAgreement keyCertSign cRLSign encipherOnly decipherOnly"

func keyUsage(given []string) (any, error) {
	names := strings.Fields(keyUsages)
	bits := asn1.BitString{Bytes: make([]byte, 2)}
	for _, part := range given {
		i := slices.Index(names, part)
		if i < 0 {
			return nil, unknown(part)
		}
		bits.Bytes[i/8] |= 0x80 >> (i % 8)
		bits.BitLength = max(bits.BitLength, i+1)
	}
	bits.Bytes = bits.Bytes[:(bits.BitLength+7)/8]
	return bits, nil
}

func purposes() map[string]int {
	return map[string]int{"serverAuth": 1, "clientAuth": 2, "codeSigning": 3, "emailProtection": 4, "timeStamping": 8, "OCSPSigning": 9}
}

func purposeID(number int) asn1.ObjectIdentifier { return []int{1, 3, 6, 1, 5, 5, 7, 3, number} }

func extendedKeyUsage(given []string) (any, error) {
	var ids []asn1.ObjectIdentifier
	for _, part := range given {
		n := purposes()[part]
		if n == 0 {
			return nil, unknown(part)
		}
		ids = append(ids, purposeID(n))
	}
	return ids, nil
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

func subjectKeyID(given []string, key crypto.PublicKey) (any, error) {
	if given[0] == "hash" {
		return keyID(key)
	}
	return hex.DecodeString(strings.ReplaceAll(given[0], ":", ""))
}

type authority struct {
	Key    []byte          `asn1:"optional,tag:0"`
	Issuer []asn1.RawValue `asn1:"optional,tag:1"`
	Serial asn1.RawValue   `asn1:"optional"`
}

func authorityKeyID(given []string, issuer *x509.Certificate) (_ any, err error) {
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

func altNames(given []string) (any, error) {
	var names []asn1.RawValue
	for _, part := range given {
		kind, text, _ := strings.Cut(part, ":")
		text = strings.TrimSpace(text)
		name := asn1.RawValue{Class: asn1.ClassContextSpecific, Bytes: []byte(text)}
		name.Tag = map[string]int{"email": 1, "dns": 2, "uri": 6, "ip": 7, "ip address": 7}[strings.ToLower(kind)]
		if name.Tag == 7 {
			address, _ := netip.ParseAddr(text)
			name.Bytes = address.AsSlice()
		}
		if name.Tag == 0 || len(name.Bytes) == 0 || strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
			return nil, fmt.Errorf("'%s' is not a DNS, IP, email or URI name in ASCII", part)
		}
		names = append(names, name)
	}
	return names, nil
}

// compareExtensions names those that are "added", "changed" and "removed", and gives nil if there are none.
func compareExtensions(have, want []pkix.Extension) *value.Dict {
	var added, changed, removed []string
	for _, e := range want {
		if i := indexOf(have, e); i < 0 {
			added = append(added, nameOf(e))
		} else if have[i].Critical != e.Critical || !bytes.Equal(have[i].Value, e.Value) {
			changed = append(changed, nameOf(e))
		}
	}
	for _, e := range have {
		if indexOf(want, e) < 0 {
			removed = append(removed, nameOf(e))
		}
	}
	if len(added)+len(changed)+len(removed) == 0 {
		return nil
	}
	return value.NewDict().Set("added", value.StringList(added...)).Set("changed", value.StringList(changed...)).Set("removed", value.StringList(removed...))
}

// indexOf finds an extension of the same kind, or gives -1.
func indexOf(all []pkix.Extension, e pkix.Extension) int {
	return slices.IndexFunc(all, func(other pkix.Extension) bool { return other.Id.Equal(e.Id) })
}
