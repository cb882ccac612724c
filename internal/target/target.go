// Package target decides whether a host matches a target of a top file.
package target

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/nested"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// Host is what targets are matched against.
type Host struct {
	ID             string
	Grains, Pillar *value.Dict
	Nodegroups     *value.Dict
	// Fetch, if set, stands in for Grains and Pillar. It returns one top-level
	// entry of "grain" or "pillar", or nil.
	Fetch func(source, name string) (value.Value, error)
	// guess, if set, answers in place of the grains and the pillar.
	guess func() bool
}

// data returns as much of the grains or the pillar as a target needs.
func (h Host) data(source string, names ...string) (*value.Dict, error) {
	if h.Fetch == nil && source == "grain" {
		return h.Grains, nil
	} else if h.Fetch == nil {
		return h.Pillar, nil
	}
	part := value.NewDict()
	for _, name := range names {
		if entry, err := h.Fetch(source, name); err != nil {
			return nil, err
		} else if entry != nil {
			part.Set(name, entry)
		}
	}
	return part, nil
}

// MatchValue is Match for a target that may be a list, as those of the kind "list" often are.
func (h Host) MatchValue(kind string, target value.Value) (bool, error) {
	separator := " "
	if kind == "list" {
		separator = ","
	}
	return h.Match(kind, strings.Join(value.Strings(target), separator), "")
}

func kinds() []string {
	return []string{"glob", "pcre", "list", "grain", "grain_pcre", "pillar", "pillar_pcre", "pillar_exact", "ipcidr", "nodegroup", "compound"}
}

// Match matches a target of a kind such as "glob" or "compound". The delimiter,
// "" for the usual one, separates the steps of a grain's or a pillar's path.
func (h Host) Match(kind, target, delimiter string) (bool, error) {
	if h.guess != nil && (strings.HasPrefix(kind, "grain") || strings.HasPrefix(kind, "pillar") || kind == "ipcidr") {
		return h.guess(), nil
	}
	switch kind {
	case "glob":
		return glob.Match(target, h.ID), nil
	case "pcre":
		return matchesRegexp(target, h.ID)
	case "list":
		return slices.Contains(strings.Split(target, ","), h.ID), nil
	case "grain", "grain_pcre", "pillar", "pillar_pcre", "pillar_exact":
		return h.matchData(kind, target, cmp.Or(delimiter, nested.Delimiter))
	case "ipcidr":
		return h.inNetwork(target)
	case "nodegroup":
		return h.compound([]string{"N@" + target}, nil)
	case "compound":
		return h.compound(strings.Fields(target), nil)
	}
	return false, (&diag.Error{Err: fmt.Errorf("unknown matcher '%s'", kind)}).WithHint(diag.DidYouMean(kind, kinds()))
}

// MatchID is Match for a host of which only the ID is known. decided is false
// if the answer depends on its grains or pillar.
func (h Host) MatchID(kind, target string) (matched, decided bool, err error) {
	const mostFacts = 10
	facts := 0
	for answers := 0; answers>>facts == 0; answers++ { // The first round counts the facts.
		facts = 0
		h.guess = func() bool { facts++; return answers>>(facts-1)&1 == 1 }
		this, err := h.Match(kind, target, "")
		if err != nil || facts > mostFacts || answers > 0 && this != matched {
			return false, false, err
		}
		matched = this
	}
	return matched, true, nil
}

func matchesRegexp(pattern, text string) (bool, error) {
	compiled, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, err
	}
	found, err := compiled.Match(text)
	return found != nil, err
}

func (h Host) inNetwork(target string) (bool, error) {
	network, err := netip.ParsePrefix(target)
	if address, notAddress := netip.ParseAddr(target); notAddress == nil {
		network = netip.PrefixFrom(address, address.BitLen())
	} else if err != nil {
		return false, fmt.Errorf("'%s' is no IP address or network", target)
	}
	grains, err := h.data("grain", "ipv4", "ipv6")
	if err != nil {
		return false, err
	}
	for _, text := range append(value.Strings(grains.Get("ipv4")), value.Strings(grains.Get("ipv6"))...) {
		if address, err := netip.ParseAddr(text); err == nil && network.Contains(address.WithZone("")) {
			return true, nil
		}
	}
	return false, nil
}

// dataMatcher matches "path:pattern" against grains or pillar, ignoring case.
type dataMatcher struct {
	kind, delimiter string
	err             error
}

func (h Host) matchData(kind, target, delimiter string) (bool, error) {
	source, _, _ := strings.Cut(kind, "_")
	first, _, _ := strings.Cut(target, delimiter)
	data, err := h.data(source, first)
	if err != nil {
		return false, err
	}
	m := dataMatcher{kind: kind, delimiter: delimiter}
	matched := m.anySplit(data, target)
	if matched {
		return true, nil
	}
	return false, m.err
}

// anySplit tries each delimiter as the end of the path, since a pattern may
// hold the delimiter too. A step of "*" stands for every key.
func (m *dataMatcher) anySplit(data *value.Dict, target string) bool {
	if pattern, wild := strings.CutPrefix(target, "*"+m.delimiter); wild {
		if m.matches(data, pattern) {
			return true
		}
		for _, child := range data.All() {
			if m.matches(child, pattern) {
				return true
			}
		}
	}
	for end := strings.LastIndex(target, m.delimiter); end >= 0; end = strings.LastIndex(target[:end], m.delimiter) {
		found := nested.Get(data, target[:end], m.delimiter)
		if found != nil && m.matches(found, target[end+len(m.delimiter):]) {
			return true
		}
	}
	return false
}

// matches is true for a scalar that matches, a list with such an item, and a
// dict with such a key or path.
func (m *dataMatcher) matches(found value.Value, pattern string) bool {
	items, isList := value.AsSlice(found)
	if !isList {
		items = []value.Value{found}
	}
	return slices.ContainsFunc(items, func(item value.Value) bool {
		dict, isDict := item.(*value.Dict)
		if !isDict {
			return m.scalar(item, pattern)
		}
		hasKey := slices.ContainsFunc(dict.Keys(), func(key value.Value) bool { return m.scalar(key, pattern) })
		return hasKey || m.anySplit(dict, pattern)
	})
}

func (m *dataMatcher) scalar(v value.Value, pattern string) bool {
	text, pattern := strings.ToLower(value.Str(v)), strings.ToLower(pattern)
	switch {
	case strings.HasSuffix(m.kind, "_pcre"):
		matched, err := matchesRegexp(pattern, text)
		if err != nil {
			m.err = err
		}
		return matched
	case strings.HasSuffix(m.kind, "_exact"):
		return text == pattern
	}
	return glob.Match(pattern, text)
}
