package repos

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
)

func TestStanzaEditKeepsTheRest(t *testing.T) {
	const key = "Signed-By:\n -----BEGIN PGP PUBLIC KEY BLOCK-----\n .\n abc\n"
	text := "# First\nTypes: deb\nURIs: file:/a\nSuites: one\n\n\ntypes: deb\n# Inside\nURIs:  file:/b\nSuites: one two\nComponents: main\n" + key + "X-Own: kept"
	sources := &aptSources{entries: parseEntries("x.sources", text), texts: map[string]string{"x.sources": text}}
	found := sources.find(parseLine("deb file:/b/ two main"))
	want := strings.Replace(text, "one two", "one", 1) + "\n"
	if got := sources.replace(found, found.less(parseLine("deb file:/b/ two main"))...).text; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFindPrefersTheLiveLine(t *testing.T) {
	text := "# deb file:/a one main\r\ndeb [ arch=amd64 ] file:/a one main # why\r\n"
	found := (&aptSources{entries: parseEntries("x.list", text)}).find(parseLine("deb file:/a one main"))
	if got := found.line(); got != "deb [arch=amd64] file:/a one main # why" {
		t.Errorf("got %s", got)
	}
}

func TestDearmorJoinsKeys(t *testing.T) {
	var armored bytes.Buffer
	for _, packet := range []string{"\x99first", "\x99second"} {
		block, err := armor.Encode(&armored, "PGP PUBLIC KEY BLOCK", nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := block.Write([]byte(packet)); err != nil || block.Close() != nil {
			t.Fatal("cannot write the key")
		}
		armored.WriteString("\n")
	}
	for _, text := range []string{armored.String(), strings.ReplaceAll(armored.String(), "\n", "\r\n")} {
		if got, err := dearmor(text); got != "\x99first\x99second" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestSettingKeepsItsPlace(t *testing.T) {
	s := parseSections("x.repo", "# Top\n[a]\nbaseurl=one\n  two\n# Note\nenabled = 1\n\n[b]\nbaseurl=three")[0]
	s.set("baseurl", "=", "new")
	s.set("gpgkey", "=", "k1\nk2")
	if got, want := s.text(), "# Top\n[a]\nbaseurl=new\n# Note\nenabled = 1\ngpgkey=k1\n k2\n\n[b]\nbaseurl=three"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAFieldIsReplacedWholeHoweverItIsLaidOut(t *testing.T) {
	for old, want := range map[string]string{
		"Suites:\n one\n# two\n three\nComponents: main\n": "Suites: new\n# two\nComponents: main\n",
		"suites : one\nComponents: main\n":                 "Suites: new\nComponents: main\n",
		"Suites: one\r\n\ttwo\r\nComponents: main\r\n":     "Suites: new\r\nComponents: main\r\n",
	} {
		if got := setField(old, "Suites", "new"); got != want {
			t.Errorf("%q became %q", old, got)
		}
	}
}

func TestEachOfAptsWordsForNoDisablesAStanza(t *testing.T) {
	for word, want := range map[string]bool{"no": true, "Disable": true, "without": true, "0": true, "yes": false} {
		if got := parseStanza("Types: deb\nURIs: file:/a\nSuites: one\nEnabled: " + word + "\n").disabled; got != want {
			t.Errorf("%s: disabled is %v", word, got)
		}
	}
}

func TestTheKeyOfAPPAComesFromLaunchpad(t *testing.T) {
	answers := map[string]string{"https://api.launchpad.net/1.0/~team/+archive/tool": `{"signing_key_fingerprint": "ABCD1234"}`}
	for name, want := range map[string]string{"ppa:team/tool": "ABCD1234", "ppa:team/other": "", "deb http://localhost/ a b": ""} {
		spec := &Spec{Name: name, PPAKey: true, Fetch: func(url string) (string, error) { return answers[url], nil }}
		if ids, err := spec.DoomedKeys(); strings.Join(ids, ",") != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %v, %v", name, ids, err)
		}
	}
}

func TestALineOfSpacesPartsOnlyWholeStanzas(t *testing.T) {
	const head, tail = "Types: deb\nURIs: file:/a\n", "Suites: one\nEnabled: no\n"
	for text, want := range map[string][]string{
		head + " \n" + tail:                               {head + " \n" + tail},
		head + " \n# Why\n\t\r\n" + tail:                  {head + " \n# Why\n\t\r\n" + tail},
		"# Top\n \n" + head + tail + " \n# End\n":         {head + tail},
		head + tail + " \n# Next\n \n" + head + tail:      {head + tail, head + tail},
		head + " \n" + tail + " \n" + head + tail + " \n": {head + " \n" + tail, head + tail},
	} {
		var got []string
		for _, e := range parseEntries("x.sources", text) {
			if got = append(got, text[e.start:e.end]); !e.disabled {
				t.Errorf("%q: a stanza is not disabled", text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has the stanzas %q", text, got)
		}
	}
}

func TestMendingSparesASpaceThatAptReadsAsMeant(t *testing.T) {
	odd := strings.NewReplacer("_", "\u00a0").Replace
	for text, want := range map[string]string{
		"deb [signed-by=/k]_http://h/d one main\n":        "deb [signed-by=/k] http://h/d one main\n",
		"deb_[signed-by=/k_a=b]_http://h/d_one_main_\n":   "deb [signed-by=/k a=b] http://h/d one main \n",
		"deb http://h/d_one main # a_b\n":                 "deb http://h/d one main # a_b\n",
		"deb [signed-by=/k_l] http://h/d_e one_main\n":    "deb [signed-by=/k_l] http://h/d_e one main\n",
		"deb\tcopy:/d_e ./\n":                             "deb\tcopy:/d_e ./\n",
		"deb cdrom:[A_1 b_c]/ one main\n":                 "deb cdrom:[A_1 b_c]/ one main\n",
		"Description: a_b\n c_d\nSuites:_a\n b_c\n":       "Description: a_b\n c_d\nSuites: a\n b c\n",
		"URIs: http://h/d_e_\nSigned-By:\t/k_l\nX-A: _\n": "URIs: http://h/d_e \nSigned-By:\t/k_l\nX-A: _\n",
	} {
		if got, flaws := mend("x.list", odd(text)); got != odd(want) || (len(flaws) > 0) != (text != want) {
			t.Errorf("%q became %q, with the flaws %q", text, got, flaws)
		}
	}
	if e := parseLine(odd("deb http://h/d_e one main")); e.uris[0] != odd("http://h/d_e") {
		t.Errorf("the URI is read as %q", e.uris[0])
	}
}

func TestANameMeansAnOddSpaceOnlyInAFolder(t *testing.T) {
	for name, want := range map[string]string{
		"deb file:/a\u00a0b one main":     "file:/a\u00a0b",
		"deb http://h\u00a0one main more": "http://h",
	} {
		if got := (&Spec{Name: name}).named().uris[0]; got != want {
			t.Errorf("%q has the URI %q", name, got)
		}
	}
}

func TestMendingPartsStanzasAndDropsTheMark(t *testing.T) {
	const stanza = "Types: deb\nURIs: file:/a\nSuites: one\n"
	for text, want := range map[string]string{
		stanza + " \n" + stanza + "\t\r\n# Why\n" + stanza: stanza + " \n\n" + stanza + "\t\r\n\r\n# Why\n" + stanza,
		stanza + " \n\n" + stanza + " \n":                  stanza + " \n\n" + stanza + " \n",
		stanza + "\u00a0\n" + stanza + "\u3000\r\n":        stanza + " \n\n" + stanza + " \r\n",
		stanza + "\n\ufeff" + stanza:                       stanza + "\n" + stanza,
		"\ufeff" + stanza:                                  stanza,
	} {
		if got, flaws := mend("x.sources", text); got != want || (len(flaws) > 0) != (got != text) {
			t.Errorf("%q became %q, with the flaws %q", text, got, flaws)
		}
	}
}
