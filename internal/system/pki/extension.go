package pki

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/value"
)

// Extensions holds the arguments that become extensions. Each is in OpenSSL's notation, or a list or dict of its parts.
type Extensions struct {
	BasicConstraints value.Value `arg:"basicConstraints=None" doc:"Such as 'critical, CA:true, pathlen:0'."`
	KeyUsage         value.Value `arg:"keyUsage=None" doc:"Such as 'critical, keyCertSign, cRLSign'."`
	ExtendedKeyUsage value.Value `arg:"extendedKeyUsage=None" doc:"Such as 'serverAuth, clientAuth'."`
	SubjectKeyID     value.Value `arg:"subjectKeyIdentifier=None" doc:"'hash', or hexadecimal digits."`
	AuthorityKeyID   value.Value `arg:"authorityKeyIdentifier=None" doc:"Such as 'keyid:always'."`
	AltNames         value.Value `arg:"subjectAltName=None" doc:"Names of the kinds DNS, IP, email, URI, RID and dirName, such as 'DNS:example.org'."`
	IssuerNames      value.Value `arg:"issuerAltName=None" doc:"Such names for the issuer. 'issuer:copy' stands for those in its certificate."`
	Access           value.Value `arg:"authorityInfoAccess=None" doc:"Such as 'OCSP;URI:http://ocsp.example.org'."`
	Points           value.Value `arg:"crlDistributionPoints=None" doc:"Names, or dicts of fullname, crlissuer and reasons."`
	Policies         value.Value `arg:"certificatePolicies=None" doc:"Object identifiers, or a dict of them with their URLs and notices."`
	PolicyLimits     value.Value `arg:"policyConstraints=None" doc:"Such as 'requireExplicitPolicy:3'."`
	InhibitAny       value.Value `arg:"inhibitAnyPolicy=None" doc:"A number of certificates."`
	NameLimits       value.Value `arg:"nameConstraints=None" doc:"Such as 'critical, permitted;DNS:example.org'."`
	NoCheck          value.Value `arg:"noCheck=None" doc:"Any value marks an OCSP responder as not to be checked."`
	Features         value.Value `arg:"tlsfeature=None" doc:"Such as 'status_request'."`
}

func (e Extensions) byName() *value.Dict {
	return value.NewDict().Set("basicConstraints", e.BasicConstraints).Set("keyUsage", e.KeyUsage).Set("extendedKeyUsage", e.ExtendedKeyUsage).
		Set("subjectKeyIdentifier", e.SubjectKeyID).Set("authorityKeyIdentifier", e.AuthorityKeyID).Set("subjectAltName", e.AltNames).
		Set("issuerAltName", e.IssuerNames).Set("authorityInfoAccess", e.Access).Set("crlDistributionPoints", e.Points).
		Set("certificatePolicies", e.Policies).Set("policyConstraints", e.PolicyLimits).Set("inhibitAnyPolicy", e.InhibitAny).
		Set("nameConstraints", e.NameLimits).Set("noCheck", e.NoCheck).Set("tlsfeature", e.Features)
}

// A wish is an extension as the tree gives it, and what it may refer to. The issuer is nil for a request.
type wish struct {
	given  value.Value
	parts  []string
	key    crypto.PublicKey
	issuer *x509.Certificate
}

// A kind of extension. encode gives what asn1 can marshal, and describe reads the DER of that.
type kind struct {
	name, id string
	encode   func(wish) (any, error)
	describe func(der []byte) *value.Dict
}

func kinds() []kind {
	return []kind{
		{"basicConstraints", "2.5.29.19", basicConstraints, describeConstraints},
		{"keyUsage", "2.5.29.15", keyUsage, describeUsage},
		{"extendedKeyUsage", "2.5.29.37", extendedKeyUsage, describePurposes},
		{"subjectKeyIdentifier", "2.5.29.14", subjectKeyID, func(der []byte) *value.Dict { return valued(colons(decode[[]byte](der))) }},
		{"authorityKeyIdentifier", "2.5.29.35", authorityKeyID, describeAuthority},
		{"subjectAltName", "2.5.29.17", func(w wish) (any, error) { return generalNames(w.parts) }, describeNames},
		{"issuerAltName", "2.5.29.18", issuerNames, describeNames},
		{"authorityInfoAccess", "1.3.6.1.5.5.7.1.1", infoAccess, describeAccess},
		{"crlDistributionPoints", "2.5.29.31", distributionPoints, describePoints},
		{"freshestCRL", "2.5.29.46", distributionPoints, describePoints},
		{"certificatePolicies", "2.5.29.32", policies, describePolicies},
		{"policyConstraints", "2.5.29.36", policyConstraints, describePolicyLimits},
		{"inhibitAnyPolicy", "2.5.29.54", number, describeNumber},
		{"nameConstraints", "2.5.29.30", nameConstraints, describeNameLimits},
		{"noCheck", "1.3.6.1.5.5.7.48.1.5", func(wish) (any, error) { return asn1.NullRawValue, nil }, func([]byte) *value.Dict { return valued(value.True) }},
		{"tlsfeature", "1.3.6.1.5.5.7.1.24", tlsFeatures, describeFeatures},
		{"cRLNumber", "2.5.29.20", number, describeNumber},
		{"deltaCRLIndicator", "2.5.29.27", number, describeNumber},
		{"CRLReason", "2.5.29.21", crlReason, describeReason},
		{"invalidityDate", "2.5.29.24", invalidityDate, describeDate},
	}
}

// parts reads any notation into "key" and "key:text".
func parts(v value.Value) (all []string, critical bool) {
	if text, ok := v.(value.String); ok {
		v = value.StringList(strings.Split(string(text), ",")...)
	}
	for _, item := range value.Items(v) {
		dict, isDict := item.(*value.Dict)
		for key, v := range dict.All() {
			for _, text := range value.Strings(v) {
				all = append(all, value.Str(key)+":"+text)
			}
		}
		if !isDict {
			part, marked := strings.CutPrefix(strings.TrimSpace(value.Str(item)), "critical")
			all, critical = append(all, strings.TrimSpace(part)), critical || marked
		}
	}
	critical = critical || slices.Contains(all, "critical:True")
	return slices.DeleteFunc(all, func(part string) bool { return part == "" || strings.HasPrefix(part, "critical:") }), critical
}

// build encodes the extensions that are set.
func build(all *value.Dict, key crypto.PublicKey, issuer *x509.Certificate) (built []pkix.Extension, err error) {
	known := kinds()
	for name, given := range all.All() {
		i := slices.IndexFunc(known, func(k kind) bool { return k.name == value.Str(name) })
		if i < 0 {
			return nil, unknown(value.Str(name))
		}
		each, critical := parts(given)
		if dict, _ := given.(*value.Dict); len(each) == 0 && !critical && dict.Len() == 0 {
			continue
		}
		extension := pkix.Extension{Critical: critical}
		extension.Id, _ = objectID(known[i].id, nil) // The table is right.
		content, err := known[i].encode(wish{given, each, key, issuer})
		if err == nil {
			extension.Value, err = asn1.Marshal(content)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", known[i].name, err)
		}
		built = append(built, extension)
	}
	return built, nil
}

// kindOf describes nothing of a kind that pinch does not know.
func kindOf(e pkix.Extension) kind {
	all := append(kinds(), kind{name: e.Id.String(), id: e.Id.String(), describe: func([]byte) *value.Dict { return value.NewDict() }})
	return all[slices.IndexFunc(all, func(k kind) bool { return k.id == e.Id.String() })]
}

func describeExtensions(all []pkix.Extension) *value.Dict {
	described := value.NewDict()
	for _, e := range all {
		described.Set(kindOf(e).name, kindOf(e).describe(e.Value).Set("critical", value.Bool(e.Critical)))
	}
	return described
}

// decode gives what it can of damaged DER.
func decode[T any](der []byte) (content T) {
	_, _ = asn1.Unmarshal(der, &content)
	return content
}

func valued(v value.Value) *value.Dict { return value.NewDict().Set("value", v) }

// objectID reads one of the names, or numbers with dots.
func objectID(text string, names map[string]string) (id asn1.ObjectIdentifier, _ error) {
	for digits := range strings.SplitSeq(cmp.Or(names[text], text), ".") {
		n, err := strconv.Atoi(digits)
		if err != nil {
			return nil, unknown(text)
		}
		id = append(id, n)
	}
	return id, nil
}

// objectName is the reverse of objectID.
func objectName(id asn1.ObjectIdentifier, names map[string]string) string {
	for name, dotted := range names {
		if dotted == id.String() {
			return name
		}
	}
	return id.String()
}

func unknown(part string) error { return fmt.Errorf("pinch does not know '%s'", part) }

// compareExtensions is a tally of their names.
func compareExtensions(have, want []pkix.Extension) *value.Dict {
	return tally(have, want, func(e pkix.Extension) string { return kindOf(e).name }, func(a, b pkix.Extension) bool {
		return a.Critical == b.Critical && bytes.Equal(a.Value, b.Value)
	})
}

// tally names what is "added", "changed" and "removed", and gives nil if nothing is.
func tally[T any](have, want []T, nameOf func(T) string, same func(a, b T) bool) *value.Dict {
	var added, changed, removed []string
	left := map[string]T{}
	for _, item := range have {
		left[nameOf(item)] = item
	}
	for _, item := range want {
		if old, found := left[nameOf(item)]; !found {
			added = append(added, nameOf(item))
		} else if !same(old, item) {
			changed = append(changed, nameOf(item))
		}
		delete(left, nameOf(item))
	}
	for _, item := range have {
		if _, found := left[nameOf(item)]; found {
			removed = append(removed, nameOf(item))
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
