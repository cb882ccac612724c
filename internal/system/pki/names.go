package pki

import (
	"cmp"
	"encoding/asn1"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"pinch/internal/value"
)

// The extensions that are made of general names, such as "DNS:example.org".

// The tags of a general name.
const (
	tagEmail     = 1
	tagDNS       = 2
	tagDirectory = 4
	tagURI       = 6
	tagIP        = 7
	tagObject    = 8
)

func generalName(part string) (name asn1.RawValue, err error) {
	kind, text, _ := strings.Cut(part, ":")
	text = strings.TrimSpace(text)
	name = asn1.RawValue{Class: asn1.ClassContextSpecific, Bytes: []byte(text)}
	name.Tag = map[string]int{"email": tagEmail, "dns": tagDNS, "dirname": tagDirectory, "uri": tagURI, "ip": tagIP, "ip address": tagIP, "rid": tagObject}[strings.ToLower(kind)]
	switch name.Tag {
	case tagDNS:
		if isASCII(text) {
			break
		}
		text, _ = idna.ToASCII(strings.ToLower(text)) // What it cannot convert is refused below.
		name.Bytes = []byte(text)
	case tagDirectory:
		name.IsCompound = true
		name.Bytes, err = Subject{Whole: value.String(text)}.Encode()
		return name, err
	case tagObject:
		id, _ := objectID(text, nil)
		der, _ := asn1.Marshal(id) // Either fault leaves no bytes.
		name.Bytes = decode[asn1.RawValue](der).Bytes
	case tagIP:
		address, _ := netip.ParseAddr(text)
		if name.Bytes = address.AsSlice(); strings.Contains(text, "/") {
			if _, network, err := net.ParseCIDR(text); err == nil {
				name.Bytes = slices.Concat(network.IP, net.IP(network.Mask))
			}
		}
	}
	if name.Tag == 0 || len(name.Bytes) == 0 || !isASCII(text) {
		return name, fmt.Errorf("'%s' is not a DNS name, a dirName, or an IP, email, URI or RID name in ASCII", part)
	}
	return name, nil
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}

func generalNames(parts []string) (names []asn1.RawValue, _ error) {
	for _, part := range parts {
		name, err := generalName(part)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// spellName gives no kind for a name that pinch does not know.
func spellName(name asn1.RawValue) (kind, text string) {
	kind = map[int]string{tagEmail: "mail", tagDNS: "DNS", tagDirectory: "dirName", tagURI: "URI", tagIP: "IP", tagObject: "RID"}[name.Tag]
	switch half := len(name.Bytes) / 2; {
	case name.Tag == tagDirectory:
		return kind, spell(name.Bytes)
	case name.Tag == tagObject:
		der, _ := asn1.Marshal(asn1.RawValue{Tag: asn1.TagOID, Bytes: name.Bytes})
		return kind, decode[asn1.ObjectIdentifier](der).String()
	case name.Tag == tagIP && (half == net.IPv4len || half == net.IPv6len):
		return kind, (&net.IPNet{IP: name.Bytes[:half], Mask: name.Bytes[half:]}).String()
	case name.Tag == tagIP:
		address, _ := netip.AddrFromSlice(name.Bytes)
		return kind, address.StringExpanded()
	}
	return kind, string(name.Bytes)
}

func spellNames(names []asn1.RawValue) *value.List {
	spelled := value.NewList()
	for _, name := range names {
		if kind, text := spellName(name); kind != "" {
			spelled.Append(value.String(kind + ":" + text))
		}
	}
	return spelled
}

func describeNames(der []byte) *value.Dict { return valued(spellNames(decode[[]asn1.RawValue](der))) }

func issuerNames(w wish) (any, error) {
	const copied = "issuer:copy"
	names, err := generalNames(slices.DeleteFunc(slices.Clone(w.parts), func(part string) bool { return part == copied }))
	if err != nil || !slices.Contains(w.parts, copied) {
		return names, err
	}
	if w.issuer != nil {
		for _, e := range w.issuer.Extensions {
			if kindOf(e).name == "subjectAltName" {
				return append(decode[[]asn1.RawValue](e.Value), names...), nil
			}
		}
	}
	return nil, errors.New("the issuer has no subjectAltName to copy")
}

// labelled reads "label;DNS:x", which a dict spells with a colon.
func labelled(part string) (label string, name asn1.RawValue, err error) {
	i := strings.IndexAny(part, ";:")
	name, err = generalName(part[i+1:])
	return part[:max(i, 0)], name, err
}

type access struct {
	Method   asn1.ObjectIdentifier
	Location asn1.RawValue
}

func accessMethods() map[string]string {
	return map[string]string{"OCSP": "1.3.6.1.5.5.7.48.1", "caIssuers": "1.3.6.1.5.5.7.48.2", "caRepository": "1.3.6.1.5.5.7.48.5"}
}

func infoAccess(w wish) (any, error) {
	var all []access
	for _, part := range w.parts {
		label, location, badName := labelled(part)
		method, err := objectID(label, accessMethods())
		if err = cmp.Or(badName, err); err != nil {
			return nil, err
		}
		all = append(all, access{method, location})
	}
	return all, nil
}

func describeAccess(der []byte) *value.Dict {
	all := value.NewList()
	for _, a := range decode[[]access](der) {
		_, text := spellName(a.Location)
		all.Append(value.NewDict().Set(objectName(a.Method, accessMethods()), value.String(text)))
	}
	return valued(all)
}

type (
	subtree    struct{ Base asn1.RawValue }
	nameLimits struct {
		Permitted []subtree `asn1:"optional,tag:0"`
		Excluded  []subtree `asn1:"optional,tag:1"`
	}
)

func nameConstraints(w wish) (any, error) {
	var limits nameLimits
	for _, part := range w.parts {
		label, name, err := labelled(part)
		list := map[string]*[]subtree{"permitted": &limits.Permitted, "excluded": &limits.Excluded}[label]
		switch {
		case err != nil:
			return nil, err
		case list == nil:
			return nil, unknown(label)
		case name.Tag == tagIP && !strings.Contains(part, "/"):
			return nil, fmt.Errorf("'%s' is not a network such as 10.0.0.0/8", part)
		}
		*list = append(*list, subtree{name})
	}
	return limits, nil
}

func describeNameLimits(der []byte) *value.Dict {
	spelled := func(trees []subtree) value.Value {
		var names []asn1.RawValue
		for _, tree := range trees {
			names = append(names, tree.Base)
		}
		return spellNames(names)
	}
	limits := decode[nameLimits](der)
	return value.NewDict().Set("excluded", spelled(limits.Excluded)).Set("permitted", spelled(limits.Permitted))
}
