package textedit

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"pinch/internal/limit"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// edits each turn "key=old" into "key=new".
func edits() map[string]func(string) (string, error) {
	return map[string]func(string) (string, error){
		"replace": func(text string) (string, error) {
			return (&Replace{Pattern: `^key=\w+`, Repl: value.String("key=new"), Flags: pyre.Multiline}).Apply(limit.Default(), text, false)
		},
		"line": func(text string) (string, error) {
			return (&Line{Mode: "replace", Match: `^key=\w+$`, Content: new("key=new"), Indent: true}).Apply(text)
		},
		"keyvalue": func(text string) (string, error) {
			return (&KeyValue{Separator: "=", Count: 1}).Apply(text, value.NewDict().Set("key", value.String("new"))).Text, nil
		},
	}
}

func TestEditKeepsEveryOtherByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 300 {
		end := pick("\n", "\r\n")
		other := func() string { return pick("caf\xe9", "é \u2028 x", "trailing  ", "\tform\ffeed", "") }
		before := pick("", byteOrderMark) + pick("", other()+end)
		after := pick("", end, end+other(), end+other()+end+end)
		for name, edit := range edits() {
			if got, err := edit(before + "key=old" + after); got != before+"key=new"+after {
				t.Fatalf("%s made %q of %q (%v)", name, got, before+"key=old"+after, err)
			}
		}
	}
}

func TestAddedLineIsNotAddedOrChangedAgain(t *testing.T) {
	for _, repl := range []string{`a\tb`, `a\nb`, `a\\b`, "a+b"} {
		for _, pattern := range []string{"^a.*", "^never"} {
			edit := &Replace{Pattern: pattern, Repl: value.String(repl), Flags: pyre.Multiline, Append: true}
			once, err := edit.Apply(limit.Default(), "x", false)
			twice, _ := edit.Apply(limit.Default(), once, false)
			spansLines := strings.Contains(repl, `\n`) && pattern != "^never"
			if err != nil || !strings.HasPrefix(once, "x\na") || once != twice && !spansLines {
				t.Errorf("%s for %s gave %q, then %q (%v)", repl, pattern, once, twice, err)
			}
		}
	}
}

func TestLongFileHasTheDiffOfAShortOne(t *testing.T) {
	var lines []string
	for n := range 2 * mostExactLines {
		lines = append(lines, strconv.Itoa(n))
	}
	diffOf := func(lines []string) string {
		text := JoinLines(lines)
		return Diff(text, strings.NewReplacer("\n5\n", "\ncaf\xe9\n", "\n40\n", "\n").Replace(text))
	}
	if long, short := diffOf(lines), diffOf(lines[:100]); long != short || !strings.Contains(long, "-5\n+café\n") {
		t.Errorf("got\n%s\nwant\n%s", long, short)
	}
	text := JoinLines(lines)
	for edited, want := range map[string]string{
		strings.Replace(text, "\n7000\n", "\n", 1): "@@ -6998,7 +6998,6 @@\n 6997\n 6998\n 6999\n-7000\n 7001\n 7002\n 7003\n",
		text + "more\n":  "@@ -9998,3 +9998,4 @@\n 9997\n 9998\n 9999\n+more\n",
		"first\n" + text: "@@ -1,3 +1,4 @@\n+first\n 0\n 1\n 2\n",
	} {
		if got := Diff(text, edited); got != "--- \n+++ \n"+want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestEncode(t *testing.T) {
	for _, c := range []struct{ encoding, onError, want string }{
		{"cp1252", "strict", "\xe9\x80"},
		{"ISO-8859-15", "strict", "\xe9\xa4"},
		{"latin-1", "replace", "\xe9?"},
		{"ascii", "xmlcharrefreplace", "&#233;&#8364;"},
		{"utf-16", "strict", "\xff\xfe\xe9\x00\xac\x20"},
		{"latin-1", "strict", ""},
		{"klingon", "strict", ""},
	} {
		if got, err := Encode("é€", c.encoding, c.onError); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s with %s gave %q (%v)", c.encoding, c.onError, got, err)
		}
	}
}
