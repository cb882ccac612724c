package glob

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"/etc/*", "/etc/a/b", true}, {"a?c", "aéc", true}, {"a?c", "ac", false}, {"*a*b", "aXbXb", true}, {"", "a", false},
		{"[!a-c]", "d", true}, {"[!a-c]", "b", false}, {"[]]", "]", true}, {"[a-]", "-", true}, {"a[", "a[", true}, {"[]", "[]", true},
		{`a\*`, `a\b`, true}, {strings.Repeat("*a", 50) + "b", strings.Repeat("a", 500), false},
	} {
		if Match(c.pattern, c.text) != c.want {
			t.Errorf("%q against %q is not %t", c.pattern, c.text, c.want)
		}
	}
}
