package pki

import (
	"encoding/asn1"
	"errors"
	"math/big"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

// The extensions that name the policies under which a certificate is issued, and limit them.

type (
	policy struct {
		ID         asn1.ObjectIdentifier
		Qualifiers []qualifier `asn1:"optional"`
	}
	qualifier struct {
		ID      asn1.ObjectIdentifier
		Content asn1.RawValue
	}
	notice struct {
		Reference struct {
			Organization string `asn1:"utf8"`
			Numbers      []int
		} `asn1:"optional"`
		Text string `asn1:"optional,utf8"`
	}
)

func policies(w wish) (any, error) {
	given, isDict := w.given.(*value.Dict)
	if !isDict {
		given = value.NewDict()
		for _, part := range w.parts {
			given.Set(part, value.NewList())
		}
	}
	var all []policy
	for name, qualifiers := range given.All() {
		if value.Str(name) == "critical" {
			continue
		}
		id, err := objectID(value.Str(name), nil)
		p := policy{ID: id}
		for _, item := range value.Items(qualifiers) {
			q, failure := qualifierOf(item)
			p.Qualifiers, err = append(p.Qualifiers, q), errors.Join(err, failure)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

// qualifierOf reads the URL of a practice statement, or the dict of a notice.
func qualifierOf(item value.Value) (q qualifier, err error) {
	dict, isNotice := item.(*value.Dict)
	if !isNotice {
		return qualifier{[]int{1, 3, 6, 1, 5, 5, 7, 2, 1}, asn1.RawValue{Tag: asn1.TagIA5String, Bytes: []byte(value.Str(item))}}, nil
	}
	n := notice{Text: dict.Text("text")}
	n.Reference.Organization = dict.Text("organization")
	if err = call.Unpack(&n.Reference.Numbers, value.OrNone(dict.Get("noticeNumbers"))); err == nil {
		q.ID = []int{1, 3, 6, 1, 5, 5, 7, 2, 2}
		q.Content.FullBytes, err = asn1.Marshal(n)
	}
	return q, err
}

func describePolicies(der []byte) *value.Dict {
	all := value.NewList()
	for _, p := range decode[[]policy](der) {
		qualifiers := value.NewList()
		for _, q := range p.Qualifiers {
			if q.Content.Tag == asn1.TagIA5String {
				qualifiers.Append(value.NewDict().Set("practice_statement", value.String(q.Content.Bytes)))
				continue
			}
			n, numbers := decode[notice](q.Content.FullBytes), value.NewList()
			for _, number := range n.Reference.Numbers {
				numbers.Append(value.Int(number))
			}
			qualifiers.Append(value.NewDict().Set("organizataion", value.String(n.Reference.Organization)). // Salt spells it so.
															Set("notice_numbers", numbers).Set("explicit_text", value.String(n.Text)))
		}
		all.Append(value.NewDict().Set(p.ID.String(), qualifiers))
	}
	return valued(all)
}

type policyLimits struct {
	Explicit int `asn1:"optional,default:-1,tag:0"`
	Mapping  int `asn1:"optional,default:-1,tag:1"`
}

func policyConstraints(w wish) (any, error) {
	limits := policyLimits{-1, -1}
	for _, part := range w.parts {
		key, digits, _ := strings.Cut(strings.ReplaceAll(part, " ", ""), ":")
		field := map[string]*int{"requireExplicitPolicy": &limits.Explicit, "inhibitPolicyMapping": &limits.Mapping}[key]
		n, err := strconv.Atoi(digits)
		if field == nil || err != nil || n < 0 {
			return nil, unknown(part)
		}
		*field = n
	}
	return limits, nil
}

func describePolicyLimits(der []byte) *value.Dict {
	limits := decode[policyLimits](der)
	return value.NewDict().Set("inhibitPolicyMapping", limit(limits.Mapping)).Set("requireExplicitPolicy", limit(limits.Explicit))
}

func number(w wish) (any, error) {
	text := strings.TrimPrefix(strings.Join(w.parts, ","), "value:")
	if n, valid := new(big.Int).SetString(text, 10); valid && n.Sign() >= 0 {
		return n, nil
	}
	return nil, unknown(text)
}

func describeNumber(der []byte) *value.Dict {
	if n := decode[*big.Int](der); n != nil {
		return valued(value.FromBig(n))
	}
	return valued(value.None)
}
