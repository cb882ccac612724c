package pip

import "testing"

func TestRequirements(t *testing.T) {
	for _, c := range []struct{ text, name, meets, fails string }{
		{"Zope.Interface", "zope-interface", "1", ""},
		{"a >= 1.9, < 2", "a", "1.10", "2.0.0"},
		{"a[x]==1.0", "a", "1.0.0+local", "1.0.post1"},
		{"a==1.4.*", "a", "1.4.9", "1.40"},
		{"a!=1.4.*", "a", "1.5", "1.4"},
		{"a~=1.4.2", "a", "1.4.10", "1.5"},
		{"a>=1.0", "a", "1!0.1", "1.0rc1"},
		{"a>1.0b2", "a", "1.0rc1", "1.0a3"},
		{"a>=1.0a1; python_version > '3'", "a", "1.0a1", "1.0.dev9"},
		{"git+https://example.org/x.git@v1#egg=My_Name", "my-name", "3", ""},
		{"./wheels/a-1.whl", "", "1", ""},
	} {
		if r := Parse(c.text); r.Name != c.name || !r.MetBy(c.meets) || r.MetBy(c.fails) {
			t.Errorf("%s: name %q, met by %s: %t, by %q: %t", c.text, r.Name, c.meets, r.MetBy(c.meets), c.fails, r.MetBy(c.fails))
		}
	}
}
