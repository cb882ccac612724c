package pki

import (
	"encoding/asn1"
	"slices"
	"strings"

	"pinch/internal/value"
)

// A point is a place that publishes a revocation list.
type point struct {
	Name struct {
		Full []asn1.RawValue `asn1:"optional,tag:0"`
	} `asn1:"optional,tag:0"`
	Reasons asn1.BitString  `asn1:"optional,tag:1"`
	Issuer  []asn1.RawValue `asn1:"optional,tag:2"`
}

// pointReasons are in the order of their bits.
const pointReasons = "unused keyCompromise cACompromise affiliationChanged superseded cessationOfOperation certificateHold privilegeWithdrawn aACompromise"

func distributionPoints(w wish) (any, error) {
	var all []point
	for _, item := range value.Items(w.given) {
		if dict, isDict := item.(*value.Dict); isDict {
			p, err := pointOf(dict)
			if err != nil {
				return nil, err
			}
			all = append(all, p)
			continue
		}
		each, _ := parts(item)
		names, err := generalNames(each)
		if err != nil {
			return nil, err
		}
		for i := range names {
			all = append(all, point{})
			all[len(all)-1].Name.Full = names[i : i+1]
		}
	}
	return all, nil
}

func pointOf(dict *value.Dict) (p point, err error) {
	for key, v := range dict.All() {
		switch value.Str(key) {
		case "fullname":
			p.Name.Full, err = generalNames(value.Strings(v))
		case "crlissuer":
			p.Issuer, err = generalNames(value.Strings(v))
		case "reasons":
			p.Reasons, err = flags(value.Strings(v), pointReasons)
		default:
			err = unknown(value.Str(key))
		}
		if err != nil {
			break
		}
	}
	return p, err
}

func describePoints(der []byte) *value.Dict {
	all := value.NewList()
	for _, p := range decode[[]point](der) {
		var reasons []string
		for i, reason := range strings.Fields(pointReasons) {
			if p.Reasons.At(i) == 1 {
				reasons = append(reasons, reason)
			}
		}
		slices.Sort(reasons)
		all.Append(value.NewDict().Set("crlissuer", spellNames(p.Issuer)).Set("fullname", spellNames(p.Name.Full)).
			Set("reasons", value.StringList(reasons...)).Set("relativename", value.None))
	}
	return valued(all)
}
