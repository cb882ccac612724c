package extension

import (
	"slices"
	"strings"
	"testing"
)

func TestClaims(t *testing.T) {
	for _, c := range []struct {
		source, names string
		computed      bool
	}{
		{"def f():\n    return 'file'\n", "", false},
		{"__virtualname__ = 'a'\ndef __virtual__():\n    return __virtualname__\ndef f():\n    return 'file'\n", "a", false},
		{"__virtualname__: str = \"a\"  # comment\r\n", "a", false},
		{"__virtual_aliases__ = (\n    'a',\n    'b',\n)\n", "a b", false},
		{"def __virtual__():\r\n    if which('git'):\r\n\r\n        return 'a'\r\n    return (False, 'git')\r\n", "a", false},
		{"def __virtual__():\n    return 'a' if ok else False\n", "a", false},
		{"def __virtual__(): return 'a'\n", "a", false},
		{"def __virtual__():\n    return (\n        False,\n        'no',\n    )\n", "", false},
		{"__virtualname__ = NAME\n", "", true},
		{"def __virtual__():\n    return pick()\n", "", true},
		{"from other import __virtual__\n", "", true},
	} {
		if got := readClaims(c.source); !slices.Equal(got.names, strings.Fields(c.names)) || got.computed != c.computed {
			t.Errorf("%q claims %+v", c.source, got)
		}
	}
}
