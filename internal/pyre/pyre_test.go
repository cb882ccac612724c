package pyre_test

import (
	"slices"
	"strings"
	"testing"

	"pinch/internal/pyre"
	"pinch/internal/value"
)

// The results are those of Python 3.11, on bytes where the text is not UTF-8.
func TestSub(t *testing.T) {
	for _, c := range []struct {
		pattern                 string
		flags                   pyre.Flags
		replacement, text, want string
	}{
		{`x*`, 0, "-", "abxd", "-a-b--d-"},
		{`|a`, 0, "-", "a", "---"},
		{`a$`, 0, "b", "a\na\n", "a\nb\n"},
		{`^#?(Port) .*$`, pyre.Multiline, `\1 2222`, "# caf\xe9\n#Port 22\n", "# caf\xe9\nPort 2222\n"},
		{`(?<!x)c`, pyre.ASCII, `[\g<0>]`, "\xe9c\xfe", "\xe9[c]\xfe"},
		{"caf\xe9", 0, "x", "caf\xe9 caf\xe8", "x caf\xe8"},
		{`\w+`, 0, "w", "né 1", "w w"},
		{`\w+\b`, pyre.ASCII, "w", "né 1", "wé w"},
		{`(?P<q>['"]).*?(?P=q)`, 0, `\g<q>`, `"a'b" 'c'`, `" '`},
		{`(<)?a(?(1)>|!)`, 0, `\1`, "<a> a! a>", "<  a>"},
		{`a++a|[[:x]{,2}`, 0, "", "aa[:", "aa"},
		{" a # note\n [ ]b", pyre.Verbose | pyre.IgnoreCase, `\t\.`, "A B", "\t\\."},
	} {
		re, err := pyre.Compile(c.pattern, c.flags)
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := re.Sub(c.replacement, c.text, 0); got != c.want {
			t.Errorf("%s on %q: got %q, %v; want %q", c.pattern, c.text, got, err, c.want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"(": "has no ')'", "a)": "has no '('", "[a": "has no ']'", "*a": "nothing to repeat", "a**": "nothing to repeat",
		`\q`: "no escape", `a\`: "backslash", `\1`: "no group", "[z-a]": "range", "a(?i)": "very start", `(a\1)`: "itself",
	} {
		if _, err := pyre.Compile(pattern, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}

func TestAnchorsAndSplit(t *testing.T) {
	re, err := pyre.Compile(`(,)|,;`, 0)
	if err != nil {
		t.Fatal(err)
	}
	if m, _ := re.Match("a,"); m != nil {
		t.Error("Match looked past the start")
	}
	if m, _ := re.FullMatch(",;"); m == nil || value.Repr(m.Groups()) != "(None,)" {
		t.Errorf("FullMatch gave %v", m)
	}
	if parts, _ := re.Split("a,b,c", 1); !slices.Equal(parts, []string{"a", ",", "b,c"}) {
		t.Errorf("Split gave %q", parts)
	}
}

func FuzzEscapedTextMatchesItself(f *testing.F) {
	f.Add("a.b\xe9 [c]\n\\")
	f.Add(`(?P<n>a|\b[^\W-]{,2})*?(?=\1)`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = pyre.Compile(text, 0) // Any pattern gives a result or an error.
		re, err := pyre.Compile(pyre.Escape(text), pyre.Verbose)
		if err != nil {
			t.Fatal(err)
		}
		if m, err := re.FullMatch(text); m == nil {
			t.Errorf("no match: %v", err)
		}
	})
}
