package diag

import (
	"strings"
	"testing"
)

func TestErrorInRenderedTextNamesTheLineThatWasWritten(t *testing.T) {
	written := &Source{Name: "a.sls", Text: "{# one #}\né: {{ v }}\n"}
	rendered := &Source{Text: "\né: *x\n", Origins: []Span{Copied(0, written.At(9)), Computed(5, written.At(17)), Copied(7, written.At(21))}}
	cached := Errorf(rendered.At(6), "bad").WithHint("mend it")
	want := "a.sls:2:7: bad\n    2 | é: {{ v }}\n      |       ^\n  renders as: é: *x\n  hint: mend it\n  imported from a.sls:1:1"
	if got := Via("imported from", written.At(0), cached).Error(); got != want || len(cached.Notes) != 0 {
		t.Errorf("got:\n%s", got)
	}
}

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"\xef\xbb\xbfé":     "é",
		"\xff\xfe\xe9\x00":  "é",
		"\xfe\xff\x00\xe9":  "é",
		"a\n\xe9":           "f:2:1: the byte 0xe9 is not UTF-8",
		"a\x00:\x00 \x00":   "f:1:2: the file is binary, UTF-32, or UTF-16 with no byte order mark",
		"kept\r\nas it is ": "kept\r",
	} {
		source, err := Decode("f", []byte(data))
		if err != nil {
			source = &Source{Text: err.Error()}
		}
		if got, _, _ := strings.Cut(source.Text, "\n"); got != want {
			t.Errorf("%q gives %q", data, got)
		}
	}
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"mdoe": "mode", "sorce": "source", "Mode": "mode", "owner": "", "x": ""} {
		if got := Nearest(word, []string{"name", "mode", "source", "user", "y"}); got != want {
			t.Errorf("%s gives %q", word, got)
		}
	}
}
