package jinja

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pinch/internal/value"
)

type urlizeArgs struct {
	Limit    *int     `arg:"trim_url_limit=None" doc:"Show at most this much of a URL."`
	NoFollow bool     `arg:"nofollow=False" doc:"Add nofollow to rel."`
	Target   string   `arg:"target=None" doc:"The target of each link."`
	Rel      string   `arg:"rel=None" doc:"More words for rel."`
	Schemes  []string `arg:"extra_schemes=None" doc:"More prefixes that start a URL, such as ftp://."`
}

var webAddress = sync.OnceValue(func() *regexp.Regexp {
	const (
		label    = `[\pL\pN_%-]`
		prefixed = `(https?://|www\.)(` + label + `+\.)*([a-z]{2,63}|xn--[\pL\pN_%]{2,59})`
		bare     = `(` + label + `{2,63}\.)+(com|net|int|edu|gov|org|info|mil)`
		numeric  = `https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}\])`
	)
	return regexp.MustCompile(`(?i)^(` + prefixed + `|` + bare + `|` + numeric + `)(:\d{1,5})?([/?#]\S*)?$`)
})

var mailAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\S+@\w[\w.-]*\.\w+$`) })

func urlizeFilter(s *State, v value.Value, a *urlizeArgs) (value.Value, error) {
	text, err := escapedText(v)
	rel := append(strings.Fields(a.Rel), "noopener")
	if a.NoFollow {
		rel = append(rel, "nofollow")
	}
	slices.Sort(rel)
	attributes := ` rel="` + escapeHTML(strings.Join(slices.Compact(rel), " ")) + `"`
	if a.Target != "" {
		attributes += ` target="` + escapeHTML(a.Target) + `"`
	}
	text = mapWords(text, func(r rune) bool { return !isSpace(r) }, func(word string) string {
		start, end := withoutPunctuation(word)
		return word[:start] + a.link(word[start:end], attributes) + word[end:]
	})
	return s.current.storable(Markup(text)), err
}

// withoutPunctuation finds the part of a word inside the marks round it. It
// keeps a closing bracket that has its partner in that part.
func withoutPunctuation(word string) (start, end int) {
	strip := func(text string, cut func(string, string) string, marks ...string) string {
		for before := ""; before != text; {
			before = text
			for _, mark := range marks {
				text = cut(text, mark)
			}
		}
		return text
	}
	rest := strip(word, strings.TrimPrefix, "(", "&lt;")
	start = len(word) - len(rest)
	end = start + len(strip(rest, strings.TrimSuffix, ")", ".", ",", "&gt;"))
	for _, pair := range [...][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
		opened := strings.Count(word[start:end], pair[0])
		if opened <= strings.Count(word[start:end], pair[1]) {
			continue
		}
		for range min(opened, strings.Count(word[end:], pair[1])) {
			end += strings.Index(word[end:], pair[1]) + len(pair[1])
		}
	}
	return start, end
}

func (a *urlizeArgs) link(word, attributes string) string {
	anchor := func(href, attributes, label string) string {
		return `<a href="` + href + `"` + attributes + `>` + label + `</a>`
	}
	address, isMailto := strings.CutPrefix(word, "mailto:")
	switch {
	case webAddress().MatchString(word):
		href := word
		if !strings.HasPrefix(word, "http://") && !strings.HasPrefix(word, "https://") {
			href = "https://" + word
		}
		if a.Limit != nil && runeCount(word) > *a.Limit {
			word = runeSlice(word, 0, max(*a.Limit, 0)) + "..."
		}
		return anchor(href, attributes, word)
	case mailAddress().MatchString(address) && (isMailto || !strings.Contains(word, ":") && !strings.HasPrefix(word, "www.") && word[0] != '@'):
		return anchor("mailto:"+address, "", address)
	case slices.ContainsFunc(a.Schemes, func(scheme string) bool { return word != scheme && strings.HasPrefix(word, scheme) }):
		return anchor(word, attributes, word)
	}
	return word
}
