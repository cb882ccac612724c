package pki

import (
	"cmp"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
)

// Subject holds the arguments that name whom a certificate is for.
type Subject struct {
	Whole        value.Value `arg:"subject=None" doc:"The whole name: 'CN=a,O=b', a list of 'O=b' from the widest part on, or a dict."`
	Country      string      `arg:"C=None" doc:"The country."`
	Province     string      `arg:"ST=None" doc:"The state or province."`
	Locality     string      `arg:"L=None" doc:"The town."`
	Street       string      `arg:"STREET=None" doc:"The street."`
	Organization string      `arg:"O=None" doc:"The organization."`
	Unit         string      `arg:"OU=None" doc:"Its unit."`
	CommonName   string      `arg:"CN=None" doc:"The common name."`
	Mail         string      `arg:"MAIL=None" doc:"The mail address."`
	Email        string      `arg:"Email=None" doc:"An older name for MAIL."`
	Surname      string      `arg:"SN=None" doc:"The surname."`
	GivenName    string      `arg:"GN=None" doc:"The given name."`
}

type attribute struct {
	key, text string
	id        asn1.ObjectIdentifier
}

// attributes are in the order that a name has unless it gives its own.
func (s Subject) attributes() []attribute {
	return []attribute{
		{"C", s.Country, []int{2, 5, 4, 6}}, {"ST", s.Province, []int{2, 5, 4, 8}}, {"L", s.Locality, []int{2, 5, 4, 7}},
		{"STREET", s.Street, []int{2, 5, 4, 9}}, {"O", s.Organization, []int{2, 5, 4, 10}}, {"OU", s.Unit, []int{2, 5, 4, 11}},
		{"CN", s.CommonName, []int{2, 5, 4, 3}}, {"MAIL", cmp.Or(s.Mail, s.Email), []int{1, 2, 840, 113549, 1, 9, 1}},
		{"SN", s.Surname, []int{2, 5, 4, 4}}, {"GN", s.GivenName, []int{2, 5, 4, 42}},
	}
}

// pairs gives each "key=text" of the name, from the widest part on.
func (s Subject) pairs() (pairs []string) {
	switch whole := s.Whole.(type) {
	case value.String:
		for part := range strings.SplitSeq(strings.ReplaceAll(string(whole), `\,`, "\x00"), ",") {
			pairs = slices.Insert(pairs, 0, strings.ReplaceAll(part, "\x00", ","))
		}
	case *value.List:
		pairs = value.Strings(whole)
	default:
		dict, isDict := whole.(*value.Dict)
		for _, a := range s.attributes() {
			if isDict {
				a.text = dict.Text(a.key)
			}
			if a.text != "" {
				pairs = append(pairs, a.key+"="+a.text)
			}
		}
	}
	return pairs
}

// Encode gives the name in DER.
func (s Subject) Encode() ([]byte, error) {
	name, known := pkix.RDNSequence{}, s.attributes()
	for _, pair := range s.pairs() {
		key, text, _ := strings.Cut(strings.TrimSpace(pair), "=")
		i := slices.IndexFunc(known, func(a attribute) bool { return a.key == key })
		if i < 0 {
			return nil, fmt.Errorf("pinch knows no part '%s' of a subject", key)
		}
		tag := cmp.Or(map[string]int{"C": asn1.TagPrintableString, "MAIL": asn1.TagIA5String}[key], asn1.TagUTF8String)
		name = append(name, pkix.RelativeDistinguishedNameSET{{Type: known[i].id, Value: asn1.RawValue{Tag: tag, Bytes: []byte(text)}}})
	}
	return asn1.Marshal(name)
}

// spell gives a name in DER as RFC 4514 writes it.
func spell(der []byte) string { return decode[pkix.RDNSequence](der).String() }
