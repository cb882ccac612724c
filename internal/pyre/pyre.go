// Package pyre runs Python's regular expressions.
//
// A pattern is translated for two engines. The standard library's, which needs
// no time-out, runs whenever it gives Python's answer; a backtracking one runs
// the rest. Bytes that are not UTF-8 count as one character each, and pass
// through unchanged.
package pyre

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"pinch/internal/limit"
	"pinch/internal/value"
)

// Flags are those of Python's re module, with the same numbers.
type Flags int

// The Flags. ASCII also gives the classes that a pattern of bytes has in Python.
const (
	IgnoreCase Flags = 2
	Locale     Flags = 4
	Multiline  Flags = 8
	DotAll     Flags = 16
	Unicode    Flags = 32
	Verbose    Flags = 64
	ASCII      Flags = 256
)

// Unpack reads flags as Salt takes them: a number, a name such as MULTILINE or
// M, or a list of these.
func (f *Flags) Unpack(v value.Value) error {
	names := map[string]Flags{
		"I": IgnoreCase, "IGNORECASE": IgnoreCase, "L": Locale, "LOCALE": Locale, "M": Multiline, "MULTILINE": Multiline,
		"S": DotAll, "DOTALL": DotAll, "U": Unicode, "UNICODE": Unicode, "X": Verbose, "VERBOSE": Verbose,
		"A": ASCII, "ASCII": ASCII, "NOFLAG": 0,
	}
	*f = 0
	for _, item := range value.Items(v) {
		flag, ok := names[strings.ToUpper(value.Str(item))]
		if n, isNumber := value.AsInt(item); isNumber {
			flag = Flags(n)
		} else if !ok {
			return fmt.Errorf("%s is no flag of a regular expression", value.Repr(item))
		}
		*f |= flag
	}
	return nil
}

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	timeout time.Duration
	translation
	// engines has one entry for each anchoring.
	engines [anchorings]engine
}

// Compile reads a pattern that is for short texts, such as lines and names.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	return CompileWithin(limit.Default(), pattern, flags)
}

// CompileWithin is Compile with the configuration's time-out.
func CompileWithin(limits *limit.Set, pattern string, flags Flags) (*Regexp, error) {
	recent, key := recentlyCompiled.Get().(map[source]*Regexp), source{pattern, flags, limits.RegexTime}
	defer recentlyCompiled.Put(recent)
	if re := recent[key]; re != nil {
		return re, nil
	}
	t, err := translate(pattern, flags)
	re := &Regexp{pattern: pattern, timeout: limits.RegexTime, translation: t}
	if err == nil {
		err = re.prepare()
	}
	if err != nil {
		return nil, fmt.Errorf("bad regular expression %s: %w", value.Repr(value.String(pattern)), err)
	}
	if len(recent) >= mostRecent {
		clear(recent)
	}
	recent[key] = re
	return re, nil
}

// source is all that decides a Regexp.
type source struct {
	pattern string
	flags   Flags
	timeout time.Duration
}

// recentlyCompiled spares the loops of a template, and states that are alike, from compiling again.
var recentlyCompiled = sync.Pool{New: func() any { return map[source]*Regexp{} }}

const mostRecent = 128

// String returns the pattern.
func (re *Regexp) String() string { return re.pattern }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// Search returns the first match, or nil. Like the others, it fails only on a time-out.
func (re *Regexp) Search(text string) (*Match, error) { return re.first(text, anywhere) }

// Match returns the match at the start of text, or nil.
func (re *Regexp) Match(text string) (*Match, error) { return re.first(text, atStart) }

// FullMatch returns the match of the whole text, or nil.
func (re *Regexp) FullMatch(text string) (*Match, error) { return re.first(text, whole) }

func (re *Regexp) first(text string, anchor anchoring) (first *Match, err error) {
	matches, err := re.find(text, anchor, 1)
	if len(matches) > 0 {
		first = matches[0]
	}
	return first, err
}

// FindAll returns the first matches that do not overlap, or all if most is 0.
func (re *Regexp) FindAll(text string, most int) ([]*Match, error) {
	if most < 0 {
		return nil, nil
	}
	if most == 0 {
		most = -1
	}
	return re.find(text, anywhere, most)
}

// Split is Python's re.split. A group that took no part gives "".
func (re *Regexp) Split(text string, most int) ([]string, error) {
	matches, err := re.FindAll(text, most)
	var parts []string
	end := 0
	for _, m := range matches {
		parts = append(parts, text[end:m.Start()])
		for i := range re.groups {
			parts = append(parts, m.Group(i+1))
		}
		end = m.End()
	}
	return append(parts, text[end:]), err
}

// Escape is Python's re.escape.
func Escape(text string) string {
	var b strings.Builder
	for i := range len(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", text[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// Match is where a pattern matched.
type Match struct {
	text string
	// bounds holds two byte offsets for each group, or -1.
	bounds []int
}

// Start returns the byte offset of the match.
func (m *Match) Start() int { return m.bounds[0] }

// End returns the byte offset after the match.
func (m *Match) End() int { return m.bounds[1] }

// Group returns the text of a group, of which 0 is the whole match. It is ""
// for a group that took no part.
func (m *Match) Group(i int) string {
	if m.bounds[2*i] < 0 {
		return ""
	}
	return m.text[m.bounds[2*i]:m.bounds[2*i+1]]
}

// Groups is Python's match.groups(), with None for a group that took no part.
func (m *Match) Groups() value.Tuple {
	groups := make(value.Tuple, len(m.bounds)/2-1)
	for i := range groups {
		if groups[i] = value.None; m.bounds[2*i+2] >= 0 {
			groups[i] = value.String(m.Group(i + 1))
		}
	}
	return groups
}
