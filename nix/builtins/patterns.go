package builtins

import (
	"regexp"
	"strings"

	"pinch/nix/eval"
)

func (l *library) definePatterns() {
	l.binary("match", l.match)
	l.binary("split", l.split)
}

type patternKey struct {
	text  string
	whole bool
}

// pattern is a compiled regular expression. In later, ^ matches nowhere, for a
// search that starts within a string.
type pattern struct{ first, later *regexp.Regexp }

func (l *library) pattern(v value, whole bool) *pattern {
	key := patternKey{l.Text(v), whole}
	if l.patterns[key] == nil {
		p := &pattern{first: l.compile(key, `\A`)}
		if p.later = p.first; !whole && strings.Contains(key.text, "^") {
			p.later = l.compile(key, `[^\x00-\x{10FFFF}]`)
		}
		l.patterns[key] = p
	}
	return l.patterns[key]
}

func (l *library) compile(key patternKey, caret string) *regexp.Regexp {
	translated, ok := translate(key.text, caret)
	if key.whole {
		translated = `\A(?:` + translated + `)\z`
	}
	compiled, err := regexp.Compile("(?s)" + widen(translated))
	if !ok || err != nil {
		panic(l.Errorf("invalid regular expression '%s'", key.text).WithHint("Nix has POSIX extended expressions, so write [[:digit:]] for \\d"))
	}
	if !key.whole {
		compiled.Longest()
	}
	return compiled
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 })
}

// widen makes a character of each byte, since Nix matches bytes and Go characters.
func widen(text string) string {
	if isASCII(text) {
		return text
	}
	var b strings.Builder
	for _, c := range []byte(text) {
		b.WriteRune(rune(c))
	}
	return b.String()
}

func narrow(text string) value {
	if isASCII(text) {
		return eval.NewString(text)
	}
	var b []byte
	for _, r := range text {
		b = append(b, byte(r))
	}
	return eval.NewString(string(b))
}

func groups(text string, bounds []int) value {
	items := make([]value, len(bounds)/2-1)
	for i := range items {
		if items[i] = eval.Null; bounds[2*i+2] >= 0 {
			items[i] = narrow(text[bounds[2*i+2]:bounds[2*i+3]])
		}
	}
	return eval.NewList(items...)
}

func (l *library) match(expression, s value) value {
	p, text := l.pattern(expression, true), widen(l.String(s).Text)
	if bounds := p.first.FindStringSubmatchIndex(text); bounds != nil {
		return groups(text, bounds)
	}
	return eval.Null
}

// split searches for itself, because Go skips an empty match right after another match.
func (l *library) split(expression, s value) value {
	p, text := l.pattern(expression, false), widen(l.String(s).Text)
	var items []value
	taken := 0
	for search, start := p.first, 0; start <= len(text); search = p.later {
		bounds := search.FindStringSubmatchIndex(text[start:])
		if bounds == nil {
			break
		}
		items = append(items, narrow(text[taken:start+bounds[0]]), groups(text[start:], bounds))
		taken = start + bounds[1]
		if start = taken; bounds[0] == bounds[1] {
			if start++; start < len(text) && text[taken] >= 0x80 {
				start++
			}
		}
	}
	if items == nil {
		return eval.NewList(s)
	}
	return eval.NewList(append(items, narrow(text[taken:]))...)
}
